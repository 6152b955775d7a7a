//! Reads rule files: the built-in ones, and those given with `--rules`.

use regex::regex;
use serde::Deserialize;

use super::pattern::Pattern;
use super::rule::{GROUPS, Rule, Voice};
use super::table::RuleTable;
use super::text::normalise;

const FORMAT_VERSION: u32 = 1;
const MAX_FILE_BYTES: usize = 1 << 20;

/// A mistake in a rule file.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct RuleFileError {
    line: usize,
    problem: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with `version` and `rules`")]
struct RuleFile {
    #[serde(rename = "version")]
    _version: u32,
    family: Option<String>,
    rules: Vec<Rule>,
}

/// Read first and alone, so that a later format is named as such and not by its first unknown field.
#[derive(Deserialize)]
#[serde(expecting = "a map with `version` and `rules`")]
struct Header {
    version: u32,
}

impl RuleTable {
    /// The built-in rules. A test validates them, so a run need not.
    pub fn built_in(files: impl Iterator<Item = &'static str>) -> RuleTable {
        let files = files.map(|text| parse(text).expect("the built-in rule files are valid"));
        RuleTable { rules: files.flatten().map(|rule| Rule { is_built_in: true, ..rule }).collect() }
    }

    /// Adds the rules of a user's file, after trying each on its own examples.
    pub fn add_file(&mut self, text: &str) -> Result<(), RuleFileError> {
        if text.len() > MAX_FILE_BYTES {
            let problem = format!("the file is too large: expected at most {MAX_FILE_BYTES} bytes");
            return Err(RuleFileError { line: 1, problem });
        }
        let Header { version } = yaml_serde::from_str(text)?;
        if version != FORMAT_VERSION {
            let problem = format!("this release reads format version {FORMAT_VERSION}, not {version}");
            return Err(RuleFileError { line: line_of(text, "version:", 0), problem });
        }
        let first_new = self.rules.len();
        // Only the built-in table may license the deletion of a CRD.
        self.rules.extend(parse(text)?.into_iter().map(|rule| Rule {
            documented_deletions: Vec::new(),
            since: None,
            ..rule
        }));
        for index in first_new..self.rules.len() {
            let rule = &self.rules[index];
            let has_no_pattern = rule.patterns_for(Voice::Platform).next().is_none();
            let mistake = if self.rules[..index].iter().any(|earlier| earlier.id == rule.id && earlier.since.is_none())
            {
                Err(Mistake::new(&rule.id, "expected an id that no other rule has".to_owned()))
            } else if has_no_pattern {
                Err(Mistake::new(&rule.id, "expected `patterns` or `status_patterns`".to_owned()))
            } else {
                self.validate(rule)
            };
            mistake.map_err(|Mistake { near, problem }| {
                let start = line_of(text, &format!("id: {}", rule.id), 0);
                RuleFileError { line: line_of(text, &near, start - 1), problem: format!("rule {}: {problem}", rule.id) }
            })?;
            let Rule { patterns, status_patterns, .. } = &mut self.rules[index];
            patterns.iter_mut().chain(status_patterns).for_each(Pattern::unload);
        }
        Ok(())
    }

    pub(super) fn validate(&self, rule: &Rule) -> Result<(), Mistake> {
        if rule.id.is_empty() || !rule.id.chars().all(|it| matches!(it, 'a'..='z' | '0'..='9' | '-')) {
            return Err(Mistake::new(&rule.id, "expected an id of lower-case letters, digits and dashes".to_owned()));
        }
        if rule.fix.is_empty() {
            return Err(Mistake::new("fix:", "expected at least one step in `fix`".to_owned()));
        }
        if rule.url.as_ref().is_some_and(|url| !regex!(r"^https?://[!-~]+$").is_match(url)) {
            return Err(Mistake::new("url:", "expected an address that starts with https:// or http://".to_owned()));
        }
        for pattern in rule.patterns_for(Voice::Platform) {
            pattern.compile().map_err(|error| {
                let problem = match error {
                    regex::Error::CompiledTooBig(_) => "the pattern is too large: expected smaller repeats".to_owned(),
                    other => {
                        format!("expected a valid regex: {}", other.to_string().lines().last().unwrap_or_default())
                    }
                };
                Mistake::new(pattern.literal(), problem)
            })?;
        }
        let mut linked = rule.yields_to.iter().chain(&rule.symptom_of).chain(&rule.caused_by);
        if let Some(unknown) = linked.find(|id| self.get(id).is_none() && !GROUPS.contains(&id.as_str())) {
            let nearest = self.nearest(unknown).unwrap_or_default();
            return Err(Mistake::new(unknown, format!("expected a rule's id, such as {nearest}, found {unknown}")));
        }
        // A file that loaded once must go on loading, whatever rules a later release adds.
        let is_rival = |other: &Rule| rule.is_built_in || other.since.is_none();
        let fires = |text: &&String| {
            self.matches_among(is_rival, &normalise(text), Voice::Platform).iter().any(|found| found.rule.id == rule.id)
        };
        if let Some(example) = rule.examples.iter().find(|text| !fires(text)) {
            return Err(Mistake::new(example, format!("expected a pattern to match the example: {example}")));
        }
        if let Some(miss) = rule.near_misses.iter().find(fires) {
            return Err(Mistake::new(miss, format!("expected no pattern to match the near miss: {miss}")));
        }
        Ok(())
    }
}

#[derive(Debug)]
pub(super) struct Mistake {
    /// Words by which to find the line.
    near: String,
    problem: String,
}

impl Mistake {
    fn new(near: &str, problem: String) -> Mistake {
        Mistake { near: near.chars().take(40).collect(), problem }
    }
}

impl From<yaml_serde::Error> for RuleFileError {
    fn from(error: yaml_serde::Error) -> Self {
        let line = error.location().map_or(1, |location| location.line());
        let text = error.to_string();
        RuleFileError { line, problem: text.split(" at line ").next().unwrap_or_default().to_owned() }
    }
}

fn parse(text: &str) -> Result<Vec<Rule>, yaml_serde::Error> {
    let file: RuleFile = yaml_serde::from_str(text)?;
    let family = file.family.unwrap_or_else(|| "Your own rules".to_owned());
    Ok(file.rules.into_iter().map(|rule| Rule { family: family.clone(), ..rule }).collect())
}

/// The number of the first line after `skipped` lines that has the words, or else of the first line after them.
fn line_of(text: &str, words: &str, skipped: usize) -> usize {
    let words = words.to_ascii_lowercase();
    skipped + 1 + text.lines().skip(skipped).position(|line| line.to_ascii_lowercase().contains(&words)).unwrap_or(0)
}
