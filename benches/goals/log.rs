//! A noisy operator log with one real failure at its end, beside ripgrep.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use crate::measure::{Timed, announce, side_by_side};
use crate::noise::{Noise, operator_line};
use crate::results::{Comparison, Growth, Results};
use crate::scene::failure_line;

/// Eight of the phrases that the rule table searches for.
const LITERALS: [&str; 8] = [
    "risk of data loss updating",
    "status.storedVersions",
    "is forbidden: User",
    "no matches for kind",
    "the server could not find the requested resource",
    "constraints not satisfiable",
    "conversion webhook for",
    "does not implement the protobuf marshalling interface",
];

pub fn measure(folder: &Path, bytes: usize, results: &mut Results) -> io::Result<()> {
    announce("Writing the logs");
    let (tenth, whole) = (folder.join("tenth.log"), folder.join("whole.log"));
    write(&tenth, bytes / 10)?;
    write(&whole, bytes)?;
    let path = whole.to_string_lossy();
    let patterns = LITERALS.iter().flat_map(|literal| ["-e", literal]);
    // Without `--count`, ripgrep might stop at its first match.
    let ripgrep: Vec<&str> = ["rg", "-i", "-F", "--count", &path].into_iter().chain(patterns).collect();
    let baseline = Timed::baseline(Command::new("time"), &ripgrep);

    announce("Measuring the logs");
    let [tenth, plugin, baseline] =
        side_by_side(5, [Timed::plugin_on_file(&tenth, 1), Timed::plugin_on_file(&whole, 1), baseline]);
    let work = format!("{} MB of log", bytes / 1_000_000);
    results.growths.push(Growth { work: work.clone(), tenth, whole: plugin });
    results.comparisons.push(Comparison { work, plugin, baseline, max_ratio: 1.2, max_megabytes: Some(100.0) });
    Ok(())
}

fn write(path: &Path, bytes: usize) -> io::Result<()> {
    let mut file = File::create(path)?;
    Noise::new(operator_line).pieces(bytes).try_for_each(|piece| file.write_all(piece.as_bytes()))?;
    file.write_all(failure_line("shop").as_bytes())?;
    file.sync_all()
}
