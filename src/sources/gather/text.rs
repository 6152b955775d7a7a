//! Reads the text of one file: its well-formed objects by a real parser, and all else as a paste.

use serde_json::Value;

use super::intake::Intake;
use super::layout;
use super::remarks::Remark;
use crate::model::document::Refusal;
use crate::model::log::Log;
use crate::model::source::InputId;
use crate::sources::documents::fields::is_object;
use crate::sources::documents::split::{self, Piece};
use crate::sources::fault::Fault;
use crate::sources::logs::{Sieve, Tally};
use crate::sources::{limits, paste};

struct Text<'a> {
    intake: &'a mut Intake,
    input: InputId,
    /// What is not a well-formed object, and has not been read as a paste yet.
    rest: String,
    tally: Tally<'a>,
    log: Log,
    /// The file's name says that it is YAML or JSON, so a fault in it is worth telling.
    is_document: bool,
    fault: Option<Fault>,
    /// What is around a file's objects need not be YAML, so this counts only if it has none.
    surroundings: Option<Fault>,
}

/// Reads as much as can be read, and returns the first fault.
pub fn read(name: &str, input: InputId, text: &str, intake: &mut Intake, sieve: &Sieve) -> Result<(), Fault> {
    let log = Log { source: name.to_owned(), ..Log::default() };
    let is_document = layout::is_document(name);
    let objects_before = intake.objects;
    let mut reading = Text {
        intake,
        input,
        rest: String::new(),
        tally: Tally::new(sieve),
        log,
        is_document,
        fault: None,
        surroundings: None,
    };
    let mut is_cut = false;
    for piece in split::pieces(&split::without_line_times(text)) {
        is_cut |= piece.is_cut;
        reading.piece(&piece)?;
    }
    reading.read_rest()?;
    let cut = (is_cut && is_document).then(|| Fault::Malformed("it ends in the middle".to_owned()));
    let Text { intake, tally, log, fault, surroundings, .. } = reading;
    let fault = fault.or(surroundings.filter(|_| intake.objects == objects_before));
    let excerpts = tally.finish();
    if !excerpts.is_empty() || !log.narrative.is_empty() {
        let last_time = log.last_time.or(excerpts.iter().filter_map(|excerpt| excerpt.last_seen).max());
        intake.snapshot.logs.push(Log { excerpts, last_time, ..log });
    }
    fault.or(cut).map_or(Ok(()), Err)
}

impl Text<'_> {
    fn piece(&mut self, piece: &Piece) -> Result<(), Fault> {
        match piece.parse() {
            Ok(mut object) if is_object(&object) && (self.is_document || !paste::is_edited(&piece.text)) => {
                let ends_before_status = object["status"].is_null() && !piece.text.ends_with(['\n', '}']);
                if piece.is_cut || ends_before_status {
                    object["metadata"]["partial"] = true.into();
                }
                return self.object(object);
            }
            Ok(Value::Object(fields)) if fields.is_empty() => return Ok(()),
            Err(Refusal::Invalid) if self.is_document => {
                let fault = if piece.claims_to_be_object() { &mut self.fault } else { &mut self.surroundings };
                fault.get_or_insert(Refusal::Invalid.into());
            }
            Err(refusal) if refusal != Refusal::Invalid && (piece.claims_to_be_object() || self.is_document) => {
                self.fault = Some(refusal.into());
                return Ok(());
            }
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
        if split::is_list_shell(&rest) {
            return Ok(());
        }
        let paste = paste::read(&rest, &mut self.tally);
        (self.log.namespace, self.log.narrative) = (paste.namespace, paste.narrative);
        (self.log.is_whole, self.log.last_time) = (paste.end.is_some(), paste.end);
        paste.objects.into_iter().try_for_each(|object| self.object(object))
    }

    fn object(&mut self, object: Value) -> Result<(), Fault> {
        self.intake.remarks.extend(Remark::of(&object));
        self.intake.add(object, self.input)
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
