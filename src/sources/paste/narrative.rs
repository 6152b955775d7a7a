//! Keeps the lines in which an installer, a script or a person speaks of OLM's objects.

use regex::regex;

use super::clean::FENCE;
use crate::rules::normalise;
use crate::sources::logs::olm;

const MAX_LINES: usize = 200;
const MAX_LINE_BYTES: usize = 2_000;

/// The last such lines. Their neighbours come too, since a line may have been wrapped.
pub fn of(text: &str) -> Vec<String> {
    let subject = regex!(
        r"(?i)subscription|install ?plan|\bcsvs?\b|clusterserviceversion|\bcrds?\b|customresourcedef|catalog ?source|olm-operator|catalog-operator|packageserver|install olm|wait.*operator|operator.*(?:ready|install)"
    );
    let lines: Vec<&str> = text.lines().map(|line| &line[..line.floor_char_boundary(MAX_LINE_BYTES)]).collect();
    let speaks: Vec<bool> = lines.iter().map(|line| subject.is_match(line)).collect();
    let is_near = |at: usize| speaks[at.saturating_sub(1)..speaks.len().min(at + 2)].contains(&true);
    let kept = (0..lines.len())
        .rev()
        .filter(|at| is_near(*at) || (at + 1 < lines.len() && is_near(at + 1)))
        .take(MAX_LINES)
        .map(|at| {
            let line = normalise(lines[at]);
            if is_near(at) && line != FENCE && !is_olms_own(&line) { line } else { String::new() }
        });
    let mut kept: Vec<String> = kept.collect();
    kept.dedup();
    kept.reverse();
    if kept.iter().all(String::is_empty) { Vec::new() } else { kept }
}

/// OLM logs failures all day, and tries again.
fn is_olms_own(line: &str) -> bool {
    let marks = regex!(
        r#"queueinformer_operator\.go|operator-lifecycle-manager/|"controllers\.|"controllerGroup": ?"operators\.coreos|level=\w+ .* id=\S{5}\b"#
    );
    marks.is_match(line) || olm::remark(line).is_some()
}
