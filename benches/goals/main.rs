//! Measures the plugin against its speed goals, each beside its baseline. `docs/performance.md` has the method.

mod archive;
mod catalog;
mod live;
mod log;
mod measure;
mod noise;
mod results;
mod scene;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use results::Results;

/// Measures the plugin against its speed goals. It exits 1 if one is missed, and stops at a wrong diagnosis.
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench goals --")]
struct Arguments {
    /// What to measure; the default is everything
    rows: Vec<Row>,
    /// Shrinks or grows the inputs. The goals are set for 1
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Write the generated files into this folder and leave them there, for a profiler
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// Passed by `cargo bench`, and not by `cargo test --all-targets`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Row {
    /// One namespace, live, and its round trips
    Namespace,
    /// -A on 1,000 namespaces with 10,000 copied CSVs
    Cluster,
    /// 1 GB of log
    Log,
    /// A must-gather archive of 2 GB
    Archive,
    /// A catalog of 1 GB
    Catalog,
    /// How the time grows with the number of failing operators
    Operators,
}

fn main() -> io::Result<ExitCode> {
    if !std::env::args().any(|word| word == "--bench") {
        return Ok(ExitCode::SUCCESS);
    }
    let arguments = Arguments::parse();
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let folder = arguments.keep.as_deref().unwrap_or(scratch.path());
    std::fs::create_dir_all(folder)?;
    let scaled = |full: usize| ((full as f64 * arguments.scale) as usize).max(10);
    let mut results = Results::default();
    for row in if arguments.rows.is_empty() { Row::value_variants() } else { &arguments.rows } {
        match row {
            Row::Namespace => live::one_namespace(&mut results),
            Row::Cluster => live::all_namespaces(scaled(1_000), &mut results),
            Row::Log => log::measure(folder, scaled(1_000_000_000), &mut results)?,
            Row::Archive => archive::measure(folder, scaled(2_000_000_000), &mut results)?,
            Row::Catalog => catalog::measure(folder, scaled(1_000_000_000), &mut results)?,
            Row::Operators => scene::measure_dump(folder, scaled(1_000), &mut results)?,
        }
    }
    write!(io::stdout(), "{results}")?;
    Ok(if results.all_met() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
