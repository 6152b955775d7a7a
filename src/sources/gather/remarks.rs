//! The messages in objects that no operator in the input leads to.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::model::log::Log;
use crate::model::objects::{Crd, group_of};
use crate::model::{Kind, Snapshot};
use crate::rules::normalise;
use crate::sources::documents::fields::{kind_of, text_at, texts};
use crate::sources::logs::{Sieve, Tally};
use crate::sources::paste;

/// What an object says of itself, where the diagnosis may have no reason to look.
pub struct Remark {
    source: String,
    namespace: String,
    /// The API group, for a custom resource.
    group: Option<String>,
    messages: Vec<String>,
}

impl Remark {
    pub fn of(object: &Value) -> Option<Remark> {
        if kind_of(object).is_some_and(|kind| kind != Kind::ClusterVersion) {
            return None;
        }
        let mut status = object.get("status")?.clone();
        if let Some(Value::Array(conditions)) = status.get_mut("conditions") {
            conditions.retain(|it| it["status"] != "False" || !paste::history::names_a_failure(text_at(it, "/type")));
        }
        let messages: Vec<String> = texts(&status).into_iter().filter(|it| it.contains(' ')).map(normalise).collect();
        let group =
            Some(group_of(text_at(object, "/apiVersion"))).filter(|it| it.contains('.') && kind_of(object).is_none());
        (!messages.is_empty()).then(|| Remark {
            source: format!("{} {}, status", text_at(object, "/kind"), text_at(object, "/metadata/name")),
            namespace: text_at(object, "/metadata/namespace").to_owned(),
            group: group.map(str::to_owned),
            messages,
        })
    }
}

/// The diagnosis gets to an object by way of an operator and its CRDs. The messages of the others become text.
pub fn add_to(snapshot: &mut Snapshot, mut remarks: Vec<Remark>, wanted_namespace: Option<&str>, sieve: &Sieve) {
    remarks.retain(|it| it.namespace.is_empty() || wanted_namespace.is_none_or(|wanted| wanted == it.namespace));
    let has_operators = !snapshot.operators().is_empty();
    let defined: BTreeSet<String> = snapshot.all::<Crd>().map(|crd| crd.spec.group.clone()).collect();
    let is_out_of_reach =
        |it: &Remark| !has_operators || it.group.as_ref().is_some_and(|group| !defined.contains(group));
    for Remark { source, namespace, messages, .. } in remarks.into_iter().filter(is_out_of_reach) {
        let mut tally = Tally::new(sieve);
        for message in &messages {
            tally.add_pasted(message, None, || None);
        }
        let (excerpts, namespace) = (tally.finish(), Some(namespace).filter(|it| !it.is_empty()));
        snapshot.logs.extend((!excerpts.is_empty()).then(|| Log { source, namespace, excerpts, ..Log::default() }));
    }
}
