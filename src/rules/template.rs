//! Fills the table's templates with the facts of a finding.
//!
//! `{fact}` is replaced, `{fact|other words}` has a default, and `[[a part]]` is left out if a fact in it is unknown.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::snapshot::access::Access;
use crate::snapshot::objects::is_valid_name;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{([a-z][a-z_]*)(?:\|([^{}]*))?\}").expect("a valid regex"));
static OPTIONAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[\[(.*?)\]\]").expect("a valid regex"));

/// Named values, from a pattern's placeholders or from a check. An empty value counts as unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Facts(BTreeMap<String, String>);

impl Facts {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// The fact, or an empty text.
    pub fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        let value = value.to_string();
        if !value.is_empty() {
            self.0.insert(name.to_owned(), value);
        }
    }

    pub fn forget(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn set_if_unknown(&mut self, name: &str, value: impl ToString) {
        if self.get(name).is_none() {
            self.set(name, value);
        }
    }

    /// The request that a denial is about.
    pub fn access(&self) -> Option<Access> {
        let resource = [self.get("resource"), self.get("subresource")].into_iter().flatten().collect::<Vec<_>>();
        Some(Access {
            user: self.get("user")?.to_owned(),
            verb: self.get("verb")?.to_owned(),
            group: self.text("group").to_owned(),
            resource: resource.join("/"),
            namespace: self.text("denied_in").to_owned(),
            name: self.text("name").to_owned(),
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

/// A command made from a template.
#[derive(Debug, PartialEq)]
pub struct Command {
    pub text: String,
    /// It has real names throughout, and no `<placeholder>`.
    pub is_runnable: bool,
}

pub fn is_fact_name(name: &str) -> bool {
    name.starts_with(|it: char| it.is_ascii_lowercase()) && name.chars().all(|it| it.is_ascii_lowercase() || it == '_')
}

/// The facts that a template asks for.
pub fn fact_names(template: &str) -> impl Iterator<Item = &str> {
    PLACEHOLDER.captures_iter(template).filter_map(|found| Some(found.get(1)?.as_str()))
}

/// Whether the template needs a fact that is unknown and has no default.
pub fn has_gaps(template: &str, facts: &Facts) -> bool {
    let template = without_unknown_parts(template, |name| facts.get(name).is_some());
    PLACEHOLDER.captures_iter(&template).any(|found| facts.get(&found[1]).is_none() && found.get(2).is_none())
}

pub fn prose(template: &str, facts: &Facts) -> String {
    let template = without_unknown_parts(template, |name| facts.get(name).is_some());
    let fill = |found: &Captures| match (facts.get(&found[1]), found.get(2)) {
        (Some(value), _) => value.to_owned(),
        (None, Some(default)) => default.as_str().to_owned(),
        (None, None) => angled(&found[1]),
    };
    PLACEHOLDER.replace_all(&template, fill).into_owned()
}

/// Fills a shell command, with `client` for `{oc}`. Facts may come from a forged log line, so only valid names get in.
pub fn command(template: &str, facts: &Facts, client: &str) -> Command {
    let name = |fact: &str| facts.get(fact).filter(|value| is_valid_name(value));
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
        facts.set("crd", value);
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
    fn only_valid_names_reach_a_command() {
        assert_eq!(command("{oc} get crd {crd}", &crd("a.b"), "oc").text, "oc get crd a.b");
        for forged in ["$(reboot)", "--all", "a;b", "a b"] {
            let made = command("{oc} get {crd} -p '{\"x\":\"{crd}\"}'", &crd(forged), "oc");
            assert_eq!(made, Command { text: "oc get '<crd>' -p '{\"x\":\"<crd>\"}'".into(), is_runnable: false });
        }
    }
}
