//! Replaces host names, addresses and user names, each always by the same stand-in.
//!
//! A host name looks just like an API group or a CRD's name, which must stay. So each is learnt from the words
//! around it, anywhere in the snapshot, and only a name that nothing explains is judged by its ending.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use regex::{Captures, Regex, regex};

use crate::model::objects::Pod;
use crate::model::{Kind, Snapshot};

/// These tell nothing about whose cluster it is, and much about what failed.
const PUBLIC_DOMAINS: &[&str] = &[
    "k8s.io",
    "x-k8s.io",
    "kubernetes.io",
    "openshift.io",
    "coreos.com",
    "operatorframework.io",
    "operatorhub.io",
    "opendatahub.io",
    "redhat.com",
    "redhat.io",
    "quay.io",
    "docker.io",
    "gcr.io",
    "ghcr.io",
    "github.com",
    "golang.org",
    "localhost",
    "svc",
    "cluster.local",
    STAND_IN_DOMAIN,
];
const STAND_IN_DOMAIN: &str = "invalid";
const MAX_NODE_PARTS: usize = 24;
/// These are everyday words too, and nobody's own name.
const COMMON_USERS: &[&str] =
    &["admin", "root", "core", "user", "operator", "default", "system", "kubeadmin", "kube:admin"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    Host,
    Address,
    User,
}

pub struct Anonymizer {
    /// Object names and API groups.
    kept: BTreeSet<String>,
    /// These are masked even inside a longer name, such as a static pod's.
    nodes: BTreeSet<String>,
    learnt: RefCell<BTreeMap<String, Sort>>,
    stand_ins: RefCell<BTreeMap<Sort, BTreeMap<String, usize>>>,
}

impl Anonymizer {
    pub fn new(snapshot: &Snapshot, names: &BTreeSet<String>) -> Self {
        let texts = texts(snapshot);
        let mut kept = names.clone();
        kept.extend(texts.iter().flat_map(|text| found_by(&api_contexts(), text)).map(str::to_owned));
        let groups: Vec<String> = kept.iter().filter_map(|name| Some(name.split_once("s.")?.1.to_owned())).collect();
        kept.extend(groups);
        let nodes = snapshot.nodes.iter().chain(snapshot.all::<Pod>().map(|pod| &pod.spec.node_name));
        let with_short_form = nodes.flat_map(|node| [node.as_str(), node.split('.').next().unwrap_or_default()]);
        let is_name = |node: &&str| node.contains(char::is_alphabetic) && !is_public(node);
        let nodes = with_short_form.filter(is_name).map(str::to_owned).collect();
        let anonymizer = Anonymizer { kept, nodes, learnt: RefCell::default(), stand_ins: RefCell::default() };
        texts.iter().for_each(|text| anonymizer.learn(text));
        anonymizer
    }

    pub fn text(&self, text: &str) -> String {
        self.replace(text, |word| self.looks_like_host(word))
    }

    /// A command is full of API groups, so nothing in it is judged by its looks.
    pub fn command(&self, command: &str) -> String {
        self.replace(command, |_| false)
    }

    fn learn(&self, text: &str) {
        let is_private = |host: &&str| !is_public(host) && host.contains(char::is_alphabetic);
        let hosts = found_by(&host_contexts(), text).into_iter().filter(is_private).map(|host| (host, Sort::Host));
        let is_person = |user: &&str| !user.starts_with("system:") && !COMMON_USERS.contains(user);
        let users = found_by(&user_contexts(), text).into_iter().filter(is_person).map(|user| (user, Sort::User));
        let unexplained = hosts.chain(users).filter(|(word, _)| word.len() > 2 && !self.kept.contains(*word));
        self.learnt.borrow_mut().extend(unexplained.map(|(word, sort)| (word.to_ascii_lowercase(), sort)));
    }

    fn replace(&self, text: &str, looks_like_host: impl Fn(&str) -> bool) -> String {
        let text = &self.without_nodes(text);
        self.learn(text);
        let sort = |word: &str| match self.learnt.borrow().get(&word.to_ascii_lowercase()) {
            Some(sort) => Some(*sort),
            None => looks_like_host(word).then_some(Sort::Host),
        };
        let replace =
            |found: &Captures| sort(&found[0]).map_or_else(|| found[0].to_owned(), |it| self.stand_in(it, &found[0]));
        // First what has several words in it: mail addresses, and a quoted name such as `CN=Ann Lee`.
        let text = regex!(r#"[0-9A-Za-z][\w.+-]*@[A-Za-z][0-9A-Za-z-]*(?:\.[0-9A-Za-z-]+)*\.[A-Za-z]{2,}"#)
            .replace_all(text, |mail: &Captures| self.stand_in(Sort::User, &mail[0]));
        let text = regex!(r#"([Uu]ser \\*")([^"\\]+)"#).replace_all(&text, |found: &Captures| match sort(&found[2]) {
            Some(sort) => format!("{}{}", &found[1], self.stand_in(sort, &found[2])),
            None => found[0].to_owned(),
        });
        self.addresses(&regex!(r"[0-9A-Za-z](?:[0-9A-Za-z_.-]*[0-9A-Za-z])?").replace_all(&text, replace))
    }

    fn without_nodes(&self, text: &str) -> String {
        let replace = |found: &Captures| {
            let (mut masked, mut rest) = (String::new(), &found[0]);
            while !rest.is_empty() {
                let ends = || rest.match_indices(['-', '.']).map(|(at, _)| at).chain([rest.len()]);
                let node = ends().take(MAX_NODE_PARTS).filter(|end| self.nodes.contains(&rest[..*end])).last();
                let end = node.or(ends().next()).unwrap_or(rest.len());
                masked +=
                    &if node.is_some() { self.stand_in(Sort::Host, &rest[..end]) } else { rest[..end].to_owned() };
                let separator;
                (separator, rest) = rest[end..].split_at(usize::from(end < rest.len()));
                masked += separator;
            }
            masked
        };
        if self.nodes.is_empty() {
            text.to_owned()
        } else {
            regex!(r"[0-9A-Za-z.-]+").replace_all(text, replace).into_owned()
        }
    }

    fn addresses(&self, text: &str) -> String {
        let candidates = regex!(
            r"(^|[^0-9A-Za-z_.])(?i-u)(\d{1,3}(?:\.\d{1,3}){3}\b|[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){1,6}:(?:[0-9.]{7,15}|[0-9a-f]{1,4}\b|:))"
        );
        let replace = |found: &Captures| match found[2].parse::<IpAddr>() {
            Ok(address) if !address.is_unspecified() => {
                format!("{}{}", &found[1], self.stand_in(Sort::Address, &address.to_string()))
            }
            _ => found[0].to_owned(),
        };
        candidates.replace_all(text, replace).into_owned()
    }

    fn looks_like_host(&self, word: &str) -> bool {
        let ending = regex!(
            r"(?i-u)\.(?:com|net|org|io|edu|gov|mil|int|biz|dev|cloud|internal|intranet|intra|local|localdomain|corp|lan|lab|home|example|test|a[etu]|b[er]|c[ahnoz]|d[ek]|e[su]|f[ir]|hk|i[elnt]|jp|kr|mx|n[loz]|p[lt]|ru|s[aeg]|t[rw]|u[ks]|za)$"
        );
        // A resource is a plural or a kind, perhaps a version, and a group.
        let group = regex!(r"^(?:[a-z0-9]+s|[A-Z][0-9A-Za-z]*)\.(?:v\d[a-z0-9]*\.)?(.+)")
            .captures(word)
            .and_then(|it| it.get(1));
        let is_kept = self.kept.contains(word) || group.is_some_and(|group| self.kept.contains(group.as_str()));
        ending.is_match(word) && !is_kept && !is_public(word)
    }

    fn stand_in(&self, sort: Sort, value: &str) -> String {
        let mut stand_ins = self.stand_ins.borrow_mut();
        let numbers = stand_ins.entry(sort).or_default();
        let next = numbers.len() + 1;
        let number = *numbers.entry(value.to_ascii_lowercase()).or_insert(next);
        match sort {
            Sort::Host => format!("host-{number}.{STAND_IN_DOMAIN}"),
            Sort::Address => format!("ip-{number}"),
            Sort::User => format!("user-{number}"),
        }
    }
}

fn is_public(host: &str) -> bool {
    PUBLIC_DOMAINS
        .iter()
        .any(|domain| host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
}

fn host_contexts() -> [&'static Regex; 6] {
    [
        regex!(
            r"(?:https?|docker|oci|grpc|tcp|ssh|ldaps?|socks5|postgres(?:ql)?|mysql|redis)://(?:[^\s/@]*@)?([0-9A-Za-z][0-9A-Za-z.-]*[0-9A-Za-z])"
        ),
        regex!(r"(?:dial tcp:? |lookup )([0-9A-Za-z][0-9A-Za-z.-]*)(?::| on )"),
        regex!(r"([a-z0-9][a-z0-9-]*(?:\.[a-z0-9-]+)*\.[a-z]{2,})(?::\d+)?/[a-z0-9/._-]+(?:@sha256)?:[0-9A-Za-z]"),
        regex!(r#"(?i-u)\b(?:host|hostname|nodename)["\\]*(?:=|: ?)["\\]*([0-9a-z][0-9a-z]*[0-9.-][0-9a-z.-]*)"#),
        regex!(r#"(?:[Nn]ode \\*"|Successfully assigned \S+ to )([0-9a-z][0-9a-z.-]*[0-9a-z])"#),
        regex!(r"\[[a-z][0-9a-z._-]*@([0-9A-Za-z.-]+) "),
    ]
}

fn user_contexts() -> [&'static Regex; 5] {
    [
        regex!(r#"[Uu]ser \\*"([^"\\]+)"#),
        regex!(
            r#"(?i-u)\b(?:user|username|user_name|requester|creator)(?:["\\]*(?:=|: ?)["\\]+|=)([0-9a-z][0-9a-z_.:@-]*)"#
        ),
        regex!(r"--(?:as|user|username)[= ]'?([0-9A-Za-z][0-9A-Za-z_.:@-]*)"),
        regex!(r"(?:/home/|/Users/|\\Users\\)([0-9A-Za-z][0-9A-Za-z_.-]*)"),
        regex!(r"\[([a-z][0-9a-z._-]*)@[0-9A-Za-z.-]+ "),
    ]
}

/// Where a message names an API group, a CRD or a webhook.
fn api_contexts() -> [&'static Regex; 4] {
    [
        regex!(r#"(?:^|[\s"(=])([a-z0-9][a-z0-9.-]+)/v\d+(?:(?:alpha|beta)\d+)?(?:[\s",:)\\]|$)"#),
        regex!(
            r#"(?:[Gg]roups?|CRD|crd|CustomResourceDefinition[a-z0-9.]*|loss updating|schema|schema for|webhook|discovery)["\\]*:? ?[\["'\\]*([a-z0-9-]+\.[a-z0-9.-]*[a-z])"#
        ),
        regex!(r#"([a-z0-9]+s\.[a-z0-9.-]+) (?:\\*"|is forbidden)"#),
        regex!(r"(?-u:\b)[A-Z][a-z][0-9A-Za-z]*\.(?:v\d[a-z0-9]*\.)?([a-z0-9-]+\.[a-z0-9.-]*[a-z])"),
    ]
}

fn found_by<'t>(contexts: &[&Regex], text: &'t str) -> Vec<&'t str> {
    let found = contexts.iter().flat_map(|context| context.captures_iter(text));
    found.filter_map(|found| Some(found.get(1)?.as_str())).collect()
}

/// Everything in a snapshot that a report or a saved archive could quote.
fn texts(snapshot: &Snapshot) -> Vec<String> {
    let objects = Kind::ALL.iter().flat_map(|kind| snapshot.objects.documents(*kind).unwrap_or_default());
    let custom = snapshot.objects.all_custom().map(|object| object.document.to_string());
    let logged = snapshot
        .logs
        .iter()
        .flat_map(|log| log.excerpts.iter().map(|it| &it.text).chain(&log.tail).chain(&log.narrative));
    objects
        .map(|object| object.to_string())
        .chain(custom)
        .chain(logged.chain(&snapshot.cluster.server).cloned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::log::Log;

    fn anonymized(text: &str) -> String {
        let snapshot =
            Snapshot { logs: vec![Log { tail: vec![text.to_owned()], ..Log::default() }], ..Snapshot::default() };
        Anonymizer::new(&snapshot, &BTreeSet::new()).text(text)
    }

    #[test]
    fn one_value_has_one_stand_in() {
        assert_eq!(
            anonymized(
                r#"User "ann" got https://proxy01:3128 (10.1.2.3, [fd00::1]:53): ann cannot reach PROXY01 at 10.1.2.3:80"#
            ),
            r#"User "user-1" got https://host-1.invalid:3128 (ip-1, [ip-2]:53): user-1 cannot reach host-1.invalid at ip-1:80"#
        );
        assert_eq!(anonymized("bo@acme.com runs db.acme.co.uk"), "user-1 runs host-1.invalid");
    }

    #[test]
    fn api_groups_versions_and_times_are_kept() {
        let text = r#"12:30:45 main.go:12 loss updating "ledgers.acme.com": Ledger.acme.com "a" in acme.com/v1 of ledger.4.8.0.1, User "system:serviceaccount:a:b" at https://hook.books.svc:443"#;
        assert_eq!(anonymized(text), text);
    }
}
