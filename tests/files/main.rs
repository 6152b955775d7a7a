//! `-f`, redaction and `--save`, through the real binary.

mod archives;
mod bad_input;
mod gathers;
mod logs;
mod pastes;
mod plugin;
mod properties;
mod redaction;
mod samples;
mod saving;
mod several_inputs;
