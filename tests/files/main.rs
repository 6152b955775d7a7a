//! `-f`, redaction and `--save`, through the real binary.

mod archives;
mod bad_input;
mod gathers;
mod layouts;
mod logs;
mod noise;
mod pastes;
mod plugin;
mod properties;
mod redaction;
mod samples;
mod saving;
mod several_inputs;
mod stuck;
mod wrappings;
