//! Reads the text of one file: its well-formed objects by a real parser, and all else as a paste.

use std::collections::BTreeSet;

use serde_json::Value;

use super::documents::{self, Piece};
use super::fault::Fault;
use super::intake::{Intake, is_object, kind_of, text_at};
use super::{layout, limits, paste};
use crate::collect::logs::{Sieve, Tally};
use crate::rules::normalise;
use crate::snapshot::Kind;
use crate::snapshot::log::Log;
use crate::snapshot::objects::{Crd, group_of};

/// What an object says of itself, where the diagnosis may have no reason to look.
pub struct Remark {
    source: String,
    namespace: String,
    /// The API group, for a custom resource.
    group: Option<String>,
    messages: Vec<String>,
}

struct Text<'a> {
    intake: &'a mut Intake,
    /// What is not a well-formed object, and has not been read as a paste yet.
    rest: String,
    tally: Tally<'a>,
    log: Log,
    /// The file's name says that it is YAML or JSON, so a fault in it is worth telling.
    is_document: bool,
    fault: Option<Fault>,
}

/// Reads as much as can be read, and returns the first fault.
pub fn read(name: &str, mut text: String, intake: &mut Intake, sieve: &Sieve) -> Result<(), Fault> {
    let log = Log { source: name.to_owned(), ..Log::default() };
    let is_document = layout::is_document(name);
    let mut reading = Text { intake, rest: String::new(), tally: Tally::new(sieve), log, is_document, fault: None };
    let is_cut = documents::close_json(&mut text) || documents::is_cut_yaml(&text);
    let mut pieces = documents::split(&text).peekable();
    while let Some(piece) = pieces.next() {
        reading.piece(&piece, is_cut && pieces.peek().is_none())?;
    }
    reading.read_rest()?;
    let cut = (is_cut && is_document).then(|| Fault::Damaged("it ends in the middle".to_owned()));
    let Text { intake, tally, log, fault, .. } = reading;
    let excerpts = tally.finish();
    if !excerpts.is_empty() {
        let last_time = excerpts.iter().filter_map(|excerpt| excerpt.last_seen).max();
        intake.snapshot.logs.push(Log { excerpts, last_time, ..log });
    }
    fault.or(cut).map_or(Ok(()), Err)
}

impl Text<'_> {
    fn piece(&mut self, piece: &Piece, is_cut: bool) -> Result<(), Fault> {
        match piece.parse() {
            Ok(mut object) if is_object(&object) && (self.is_document || !paste::is_edited(piece.text)) => {
                let ends_before_status = object["status"].is_null() && !piece.text.ends_with(['\n', '}']);
                if is_cut || ends_before_status {
                    object["metadata"]["partial"] = true.into();
                }
                return self.object(object);
            }
            Err(fault @ Fault::Limit(_)) if piece.claims_to_be_object() || self.is_document => {
                self.fault = Some(fault);
                return Ok(());
            }
            Err(fault) if self.is_document => self.fault = self.fault.take().or(Some(fault)),
            _ => {}
        }
        for line in piece.text.split_inclusive('\n').flat_map(in_parts) {
            let is_full = self.rest.len() >= limits::PASTE_BYTES;
            if is_full || (self.rest.len() >= limits::PASTE_BYTES / 4 && line.starts_with("Name:")) {
                self.read_rest()?;
            }
            self.rest += line;
        }
        self.rest.extend((!self.rest.ends_with('\n')).then_some('\n'));
        Ok(())
    }

    fn read_rest(&mut self) -> Result<(), Fault> {
        let rest = std::mem::take(&mut self.rest);
        if documents::is_list_shell(&rest) {
            return Ok(());
        }
        let paste = paste::read(&rest, &mut self.tally);
        self.log.namespace = paste.namespace;
        paste.objects.into_iter().try_for_each(|object| self.object(object))
    }

    fn object(&mut self, object: Value) -> Result<(), Fault> {
        self.intake.remarks.extend(Remark::of(&object));
        self.intake.add(object)
    }
}

/// A line in parts that are each no longer than a paste.
fn in_parts(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let part;
        (part, line) = line.split_at(line.floor_char_boundary(limits::PASTE_BYTES));
        Some(part).filter(|part| !part.is_empty())
    })
}

impl Remark {
    fn of(object: &Value) -> Option<Remark> {
        if kind_of(object).is_some_and(|kind| kind != Kind::ClusterVersion) {
            return None;
        }
        let mut status = object.get("status")?.clone();
        if let Some(Value::Array(conditions)) = status.get_mut("conditions") {
            conditions.retain(|it| it["status"] != "False" || !paste::history::names_a_failure(text_at(it, "/type")));
        }
        let messages: Vec<String> =
            documents::texts(&status).into_iter().filter(|it| it.contains(' ')).map(normalise).collect();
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
pub fn add_remarks(intake: &mut Intake, wanted_namespace: Option<&str>, sieve: &Sieve) {
    intake.remarks.retain(|it| it.namespace.is_empty() || wanted_namespace.is_none_or(|wanted| wanted == it.namespace));
    let snapshot = &mut intake.snapshot;
    let has_operators = !snapshot.operators().is_empty();
    let defined: BTreeSet<String> = snapshot.all::<Crd>().map(|crd| crd.spec.group.clone()).collect();
    let is_out_of_reach =
        |it: &Remark| !has_operators || it.group.as_ref().is_some_and(|group| !defined.contains(group));
    for Remark { source, namespace, messages, .. } in
        std::mem::take(&mut intake.remarks).into_iter().filter(is_out_of_reach)
    {
        let mut tally = Tally::new(sieve);
        for message in &messages {
            tally.add(message, || None);
        }
        let (excerpts, namespace) = (tally.finish(), Some(namespace).filter(|it| !it.is_empty()));
        snapshot.logs.extend((!excerpts.is_empty()).then(|| Log { source, namespace, excerpts, ..Log::default() }));
    }
}
