//! Fills the table's templates with the facts of a finding.
//!
//! `{fact}` is replaced, `{fact|other words}` has a default, and `[[a part]]` is left out if a fact in it is unknown.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::facts::Facts;
use crate::model::objects::is_valid_name;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{([a-z][a-z_]*)(?:\|([^{}]*))?\}").expect("a valid regex"));
static OPTIONAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[\[(.*?)\]\]").expect("a valid regex"));

/// A command made from a template.
#[derive(Debug, PartialEq)]
pub struct Command {
    pub text: String,
    /// It has real names throughout, and no `<placeholder>`.
    pub is_runnable: bool,
}

/// The facts that a template asks for.
fn fact_names(template: &str) -> impl Iterator<Item = &str> {
    PLACEHOLDER.captures_iter(template).filter_map(|found| Some(found.get(1)?.as_str()))
}

pub fn knows_all(template: &str, facts: &Facts) -> bool {
    fact_names(template).all(|name| facts.named(name).is_some())
}

/// Whether the template needs a fact that is unknown and has no default.
pub fn has_gaps(template: &str, facts: &Facts) -> bool {
    let template = without_unknown_parts(template, |name| facts.named(name).is_some());
    PLACEHOLDER.captures_iter(&template).any(|found| facts.named(&found[1]).is_none() && found.get(2).is_none())
}

/// A report shows what stands between backticks as a command, so only valid names get in there, and no fact adds any.
pub fn prose(template: &str, facts: &Facts) -> String {
    let template = without_unknown_parts(template, |name| facts.named(name).is_some());
    let fill = |found: &Captures| {
        let is_in_command = template[..found.get_match().start()].matches('`').count() % 2 == 1 && &found[1] != "oc";
        match (facts.named(&found[1]).filter(|value| !is_in_command || is_valid_name(value)), found.get(2)) {
            (Some(value), _) => value.replace('`', "'"),
            (None, Some(default)) => default.as_str().to_owned(),
            (None, None) => angled(&found[1]),
        }
    };
    PLACEHOLDER.replace_all(&template, fill).into_owned()
}

/// Fills a shell command, with `client` for `{oc}`. Facts may come from a forged log line, so only valid names get in.
pub fn command(template: &str, facts: &Facts, client: &str) -> Command {
    let name = |fact: &str| facts.named(fact).filter(|value| is_valid_name(value));
    let template = without_unknown_parts(template, |fact| name(fact).is_some());
    let mut is_runnable = true;
    let text = PLACEHOLDER.replace_all(&template, |found: &Captures| match (&found[1], found.get(2)) {
        ("oc", _) => client.to_owned(),
        (fact, default) => name(fact).or(default.map(|it| it.as_str())).map(str::to_owned).unwrap_or_else(|| {
            is_runnable = false;
            let is_quoted = template[..found.get_match().start()].matches('\'').count() % 2 == 1;
            if is_quoted { angled(fact) } else { format!("'{}'", angled(fact)) }
        }),
    });
    Command { text: text.into_owned(), is_runnable }
}

fn without_unknown_parts(template: &str, is_known: impl Fn(&str) -> bool) -> String {
    let keep = |part: &Captures| if fact_names(&part[1]).all(&is_known) { part[1].to_owned() } else { String::new() };
    OPTIONAL.replace_all(template, keep).into_owned()
}

fn angled(fact: &str) -> String {
    format!("<{}>", fact.replace('_', "-"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crd(value: &str) -> Facts {
        let mut facts = Facts::default();
        facts.set(crate::rules::Fact::Crd, value);
        facts
    }

    #[test]
    fn prose_drops_or_defaults_what_is_unknown() {
        assert_eq!(prose("{operator|It} drops[[ {version} from]] {crd}", &crd("a.b")), "It drops a.b");
    }

    #[test]
    fn a_fact_is_not_read_as_a_template() {
        assert_eq!(prose("{crd}", &crd("[[{other}]]")), "[[{other}]]");
    }

    #[test]
    fn no_fact_adds_to_a_command_in_prose() {
        assert_eq!(prose("{crd}: `oc get {crd|NAME}`", &crd("`oc delete ns a`")), "'oc delete ns a': `oc get NAME`");
    }

    #[test]
    fn only_valid_names_reach_a_command() {
        assert_eq!(command("{oc} get crd {crd}", &crd("a.b"), "oc").text, "oc get crd a.b");
        for forged in ["$(reboot)", "--all", "a;b", "a b"] {
            let made = command("{oc} get {crd} -p '{\"x\":\"{crd}\"}'", &crd(forged), "oc");
            assert_eq!(made, Command { text: "oc get '<crd>' -p '{\"x\":\"<crd>\"}'".into(), is_runnable: false });
        }
    }
}
