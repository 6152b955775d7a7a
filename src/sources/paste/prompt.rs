//! Reads the `oc` or `kubectl` command that a pasted output came from.

use regex::regex;

use crate::model::Kind;
use crate::model::objects::is_valid_name;

const SHORT_NAMES: &[(&str, Kind)] = &[
    ("sub", Kind::Subscription),
    ("subs", Kind::Subscription),
    ("ip", Kind::InstallPlan),
    ("csv", Kind::Csv),
    ("csvs", Kind::Csv),
    ("og", Kind::OperatorGroup),
    ("catsrc", Kind::CatalogSource),
    ("crd", Kind::Crd),
    ("crds", Kind::Crd),
    ("po", Kind::Pod),
    ("deploy", Kind::Deployment),
    ("sa", Kind::ServiceAccount),
    ("co", Kind::ClusterOperator),
    ("ns", Kind::Namespace),
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prompt<'a> {
    pub kind: Option<Kind>,
    pub name: Option<&'a str>,
    pub namespace: Option<&'a str>,
}

impl<'a> Prompt<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let command = regex!(r"^(?:[^\n]{0,160}?[$#%>❯➜] *|\s*)(?:\./)?(?:oc|kubectl|k|omc|omg)(?:\.exe)? +[a-z-]");
        let arguments = &line[command.find(line)?.end() - 1..];
        // In a paste with no line breaks, the output follows on the same line.
        let is_argument = |word: &&str| !word.starts_with(['|', '$', '>', '&', ';']) && !word.ends_with(':');
        let mut words = arguments.split_whitespace().take(16).take_while(is_argument);
        let (mut namespace, mut operands) = (None, Vec::new());
        while let Some(word) = words.next() {
            match word {
                "-n" | "--namespace" => namespace = words.next(),
                "-o" | "--output" | "-l" | "--selector" | "-c" | "--context" | "--kubeconfig" => drop(words.next()),
                _ if word.starts_with('-') => {
                    let attached = ["--namespace=", "-n=", "-n"].iter().find_map(|flag| word.strip_prefix(flag));
                    namespace = attached.or(namespace);
                }
                _ => operands.extend(word.splitn(2, '/')),
            }
        }
        let (kind, name) = match operands[..] {
            ["get" | "describe" | "edit", kind, name] => (kind_named(kind), Some(name)),
            ["get" | "describe" | "edit", kind, ..] => (kind_named(kind), None),
            _ => (None, None),
        };
        let valid = |name: Option<&'a str>| name.filter(|it| is_valid_name(it));
        Some(Prompt { kind, name: valid(name), namespace: valid(namespace) })
    }

    /// The last command before a line.
    pub fn before(prompts: &[(usize, Self)], line: usize) -> Self {
        prompts[..prompts.partition_point(|(at, _)| *at < line)].last().map(|(_, prompt)| *prompt).unwrap_or_default()
    }
}

/// The kind that a command or a table means by `csv`, `pods` or `installplan.operators.coreos.com`.
pub fn kind_named(resource: &str) -> Option<Kind> {
    let word = resource.split('.').next()?.to_ascii_lowercase();
    let short = SHORT_NAMES.iter().find(|(short, _)| *short == word).map(|(_, kind)| *kind);
    short.or_else(|| Kind::ALL.iter().copied().find(|it| it.plural() == word || it.name().eq_ignore_ascii_case(&word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kind_name_and_namespace_are_read_in_any_order() {
        let expected = Prompt { kind: Some(Kind::Csv), name: Some("ledger.v1.2.0"), namespace: Some("books") };
        let lines = [
            "oc get csv ledger.v1.2.0 -n books -o yaml",
            "[me@bastion ~]$ kubectl --namespace=books describe ClusterServiceVersion/ledger.v1.2.0 | tail",
            r"PS C:\> oc.exe get -o yaml -nbooks clusterserviceversions.operators.coreos.com ledger.v1.2.0",
        ];
        for line in lines {
            assert_eq!(Prompt::parse(line), Some(expected), "{line}");
        }
        assert_eq!(Prompt::parse("we then ran oc get csv, to no avail"), None);
    }
}
