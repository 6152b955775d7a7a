//! Shows the rule table: `--list-rules`, `--explain`, and the reference in `docs/rules.md`.

use serde::Serialize;

use super::document::{Block, Line, Tone};
use super::{finding, json, markdown, steps, text};
use crate::redact::without_controls;
use crate::repair::{Action, Client};
use crate::rules::{ANY_FAILURE, ANY_IN_HOUSE, ANY_PLAN_FAILURE, ANY_POD_FAILURE};
use crate::rules::{Actor, Fact, Facts, Retry, Risk, Rule, RuleTable, Severity, TableStep, UnderV1, Voice, template};

const PREFACE: &str = "Every failure that the plugin knows. This page is what `oc upgrade-doctor --list-rules \
    -o markdown` prints. A fix here is the rule's general one: a report has real names, and the steps that suit \
    the state of the cluster.";

#[derive(Clone, Copy)]
pub enum Format {
    Text { width: usize },
    Markdown,
    Json,
}

/// A rule as users see it, with placeholders where a finding has names.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: String,
    family: String,
    title: String,
    severity: Severity,
    acts: Actor,
    explanation: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    operator: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    check: Option<String>,
    patterns: Vec<String>,
    examples: Vec<String>,
    symptom_of: Vec<String>,
    caused_by: Vec<String>,
    confirm: Vec<String>,
    fix: Vec<Action>,
    #[serde(skip_serializing_if = "Option::is_none")]
    under_v1: Option<V1Entry>,
}

/// What differs for a ClusterExtension.
#[derive(Serialize)]
struct V1Entry {
    explanation: Option<String>,
    fix: Vec<Action>,
}

/// One line for each rule as text, and the whole reference in the other formats.
pub fn list(table: &RuleTable, client: &Client, format: Format) -> String {
    let entries: Vec<Entry> = table.rules().iter().map(|rule| Entry::new(rule, client)).collect();
    let families = entries.chunk_by(|a, b| a.family == b.family);
    match format {
        Format::Json => json::write(&entries),
        Format::Text { width } => {
            let id_width = entries.iter().map(|entry| entry.id.len()).max().unwrap_or(0);
            let rows = |family: &[Entry]| Block::Figure(family.iter().map(|entry| entry.row(id_width)).collect());
            let sections = families.filter_map(|family| Block::section(&family[0].family, [rows(family)]));
            text::write(&sections.collect::<Vec<_>>(), width)
        }
        Format::Markdown => {
            let sections = families.map(|family| Block::section(&family[0].family, family.iter().map(Entry::section)));
            let title = Block::section("Rule reference", [Block::prose(PREFACE)]);
            markdown::write(&[title].into_iter().chain(sections).flatten().collect::<Vec<_>>())
        }
    }
}

pub fn explain(rule: &Rule, client: &Client, format: Format) -> String {
    let entry = Entry::new(rule, client);
    match format {
        Format::Json => json::write(&entry),
        Format::Text { width } => text::write(&[entry.section()], width),
        Format::Markdown => markdown::write(&[entry.section()]),
    }
}

impl Entry {
    fn new(rule: &Rule, client: &Client) -> Entry {
        let (mut facts, prefix) = (Facts::default(), client.prefix());
        facts.set(Fact::Oc, &prefix);
        let command = |text: &String| printable(&template::command(text, &facts, &prefix).text);
        let action = |step: &TableStep| {
            Action::advice(
                step.risk,
                printable(&template::prose(&step.title, &facts)),
                step.command.as_ref().map(command),
            )
        };
        let UnderV1 { explanation, fix, .. } = &rule.under_v1;
        let under_v1 = V1Entry {
            explanation: explanation.as_deref().map(|text| printable(text.trim())),
            fix: fix.iter().flatten().map(action).collect(),
        };
        Entry {
            id: rule.id.clone(),
            family: printable(&rule.family),
            title: printable(&rule.title),
            severity: rule.severity,
            acts: rule.acts,
            explanation: printable(rule.explanation.trim()),
            operator: rule.operator.as_deref().map(printable),
            url: rule.url.clone(),
            check: rule.check.as_deref().map(|check| printable(check.trim())),
            patterns: rule.patterns_for(Voice::Platform).map(|pattern| printable(pattern.source())).collect(),
            examples: rule.examples.iter().map(|example| printable(example)).collect(),
            symptom_of: rule.symptom_of.clone(),
            caused_by: rule.caused_by.clone(),
            confirm: rule.confirm.iter().map(command).collect(),
            fix: rule.fix.iter().map(action).chain(rule.retry.map(retry)).collect(),
            under_v1: (explanation.is_some() || fix.is_some()).then_some(under_v1),
        }
    }

    fn row(&self, id_width: usize) -> Line {
        Line::from(format!("{:id_width$}  ", self.id))
            .and(self.severity.into(), format!("{:7}", self.severity.to_string()))
            .and(Tone::Plain, format!("  {}", self.title))
    }

    fn section(&self) -> Block {
        let standing = format!("Severity: {}. Who acts: {}.", self.severity, finding::who_acts(self.acts));
        let facts = [
            Some(standing),
            self.check.as_ref().map(|check| format!("Check: {check}")),
            self.operator.as_ref().map(|package| format!("Only for the package {package}.")),
            self.url.as_ref().map(|url| format!("Read more: {url}")),
            related("Can be caused by", &self.caused_by),
            related("Can be a symptom of", &self.symptom_of),
        ];
        let mut body = vec![Block::Prose(Line::new(Tone::Strong, &self.title)), Block::prose(&self.explanation)];
        body.extend(facts.into_iter().flatten().map(|fact| Block::bullet(fact, Vec::new())));
        let messages = if self.examples.is_empty() { &self.patterns } else { &self.examples };
        body.extend(Block::section("Messages", messages.iter().cloned().map(Block::Quote)));
        body.extend(Block::section("To confirm", self.confirm.iter().cloned().map(Block::Command)));
        body.extend(steps::fix(&self.fix));
        if let Some(V1Entry { explanation, fix }) = &self.under_v1 {
            body.extend(Block::section("Under OLM v1", explanation.iter().map(Block::prose).chain(steps::fix(fix))));
        }
        Block::Section(Line::new(self.severity.into(), &self.id), body)
    }
}

/// A rule holds no secret, but a user's file can hold control characters.
fn printable(text: &str) -> String {
    without_controls(text).into_owned()
}

fn related(label: &str, ids: &[String]) -> Option<String> {
    let in_words = ids.iter().map(|id| match id.as_str() {
        ANY_FAILURE => "any other failure",
        ANY_IN_HOUSE => "any rule of your own",
        ANY_PLAN_FAILURE => "whatever stopped the InstallPlan",
        ANY_POD_FAILURE => "any trouble of a pod",
        id => id,
    });
    (!ids.is_empty()).then(|| format!("{label} {}.", in_words.collect::<Vec<_>>().join(", ")))
}

fn retry(retry: Retry) -> Action {
    let title = match retry {
        Retry::Plan => "If the InstallPlan has failed, run it again; a report has the commands that suit its state",
        Retry::Nudge => "Annotate the Subscription, so that OLM resolves again",
    };
    Action::advice(Risk::Safe, title, None)
}
