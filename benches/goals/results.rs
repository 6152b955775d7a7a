//! The figures beside their goals, as Markdown tables.

use std::fmt;

use crate::measure::Cost;

const MAX_ROUND_TRIPS: usize = 5;
const MAX_GROWTH: f64 = 10.0;

pub struct Comparison {
    pub work: String,
    pub plugin: Cost,
    pub baseline: Cost,
    /// The plugin's time, as a multiple of the baseline's.
    pub max_ratio: f64,
    pub max_megabytes: Option<f64>,
}

/// The plugin on a tenth of an input, and on the whole of it.
pub struct Growth {
    pub work: String,
    pub tenth: Cost,
    pub whole: Cost,
}

#[derive(Default)]
pub struct Results {
    pub comparisons: Vec<Comparison>,
    pub growths: Vec<Growth>,
    pub round_trips: Option<usize>,
}

impl Comparison {
    fn ratio(&self) -> f64 {
        self.plugin.seconds / self.baseline.seconds
    }

    fn is_met(&self) -> bool {
        self.ratio() <= self.max_ratio && self.max_megabytes.is_none_or(|most| self.plugin.peak_megabytes <= most)
    }
}

impl Growth {
    fn ratio(&self) -> f64 {
        self.whole.seconds / self.tenth.seconds
    }

    fn is_met(&self) -> bool {
        self.ratio() <= MAX_GROWTH
    }
}

impl Results {
    pub fn all_met(&self) -> bool {
        self.comparisons.iter().all(Comparison::is_met)
            && self.growths.iter().all(Growth::is_met)
            && self.round_trips.is_none_or(|trips| trips <= MAX_ROUND_TRIPS)
    }
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:.3} s ({:.2} s CPU, {:.0} MB)", self.seconds, self.cpu_seconds, self.peak_megabytes)
    }
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "\n| Work | Plugin | Baseline | Time ratio | Goal |\n|---|---|---|---|---|")?;
        for row @ Comparison { work, plugin, baseline, max_ratio, max_megabytes } in &self.comparisons {
            let memory = max_megabytes.map(|most| format!(" in {most} MB")).unwrap_or_default();
            let goal = format!("{max_ratio}{memory}: {}", verdict(row.is_met()));
            writeln!(out, "| {work} | {plugin} | {baseline} | {:.3} | {goal} |", row.ratio())?;
        }
        writeln!(out, "\n| Work | A tenth | The whole | Time ratio | Goal |\n|---|---|---|---|---|")?;
        for row @ Growth { work, tenth, whole } in &self.growths {
            let goal = format!("{MAX_GROWTH}: {}", verdict(row.is_met()));
            writeln!(out, "| {work} | {tenth} | {whole} | {:.1} | {goal} |", row.ratio())?;
        }
        if let Some(trips) = self.round_trips {
            let goal = format!("{MAX_ROUND_TRIPS}: {}", verdict(trips <= MAX_ROUND_TRIPS));
            writeln!(out, "\nRound trips in sequence for one namespace: {trips} (goal {goal}).")?;
        }
        Ok(())
    }
}
