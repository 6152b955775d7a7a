//! Reads one file at a time, by its role and its content.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::deferred::{DEFERRED_BYTES, DeferredFile};
use super::insights::Record;
use super::intake::Intake;
use super::layout::{self, Role, Topic};
use super::sample::{is_binary, skip_hole, starts_objects};
use super::triage::Triage;
use super::{remarks, text};
use crate::model::coverage::{Census, Gap};
use crate::model::document;
use crate::model::log::{ContainerRef, Log};
use crate::model::objects::is_valid_name;
use crate::model::source::InputId;
use crate::sources::documents::fields::is_object;
use crate::sources::fault::{Fault, Limit};
use crate::sources::limits;
use crate::sources::logs::{Scan, Sieve};
use crate::sources::saved;

pub const BUFFER_BYTES: usize = 128 << 10;
/// How much of a file's start tells what it is.
const SAMPLE_BYTES: usize = 8 << 10;

pub struct Sieves<'t> {
    pub operator: Sieve<'t>,
    pub platform: Sieve<'t>,
}

pub struct Reader<'t> {
    sieves: &'t Sieves<'t>,
    pub intake: Intake,
    triage: Triage,
    /// How many files have yielded something, or have been held back.
    pub files_read: usize,
    /// The folders that are known to be a gather's root.
    roots: BTreeSet<String>,
    /// The files in folders and archives that were read though no layout gives them a role, each with its place.
    loose: BTreeMap<String, String>,
    /// The faults of such files, which are told unless they turn out to be a gather's extras.
    loose_faults: Vec<(String, Fault)>,
    /// Why the first file of this input that could not be read, could not.
    pub first_fault: Option<String>,
}

impl<'t> Reader<'t> {
    pub fn new(sieves: &'t Sieves<'t>, triage: Triage) -> Self {
        Reader {
            sieves,
            intake: Intake::default(),
            triage,
            files_read: 0,
            roots: BTreeSet::new(),
            loose: BTreeMap::new(),
            loose_faults: Vec::new(),
            first_fault: None,
        }
    }

    /// What a file in a folder or an archive is for; `None` if it is to be skipped.
    pub fn role_of(&mut self, path: &str, folder: &str, archive: &str) -> Option<Role> {
        // A root in one archive says nothing of what lies beside that archive.
        let place = |path: &str| format!("{archive}:/{path}");
        self.roots.extend(layout::gather_root(path, folder).map(place));
        let role = Role::in_folder(path, folder)
            .filter(|role| *role != Role::Loose || !layout::is_gather_extra(&place(path), &self.roots))?;
        self.loose.extend((role == Role::Loose).then(|| (path.to_owned(), place(path))));
        Some(role)
    }

    fn is_gather_extra(&self, name: &str) -> bool {
        self.loose.get(name).is_some_and(|place| layout::is_gather_extra(place, &self.roots))
    }

    /// Records that a file in a folder or an archive could not be read.
    pub fn note(&mut self, name: &str, role: &Role, fault: Fault) {
        self.first_fault.get_or_insert_with(|| format!("{name}: {fault}"));
        match (role, &fault) {
            (Role::Log(_) | Role::Loose | Role::ListErrors, Fault::Empty) => {}
            (Role::Loose, _) => self.loose_faults.push((name.to_owned(), fault)),
            (Role::Log(container), _) => self.triage.note(Topic::Namespace(container.namespace.clone()), name, fault),
            (Role::Objects(Some(topic)), _) => self.triage.note(topic.clone(), name, fault),
            _ => self.intake.mark_unchecked(name, &fault),
        }
    }

    pub fn file(&mut self, name: &str, role: &Role, stream: &mut dyn Read) -> Result<(), Fault> {
        let mut stream = BufReader::new(stream);
        skip_hole(&mut stream)?;
        let mut stream = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream);
        let (sample, ending) = read_up_to(&mut stream, SAMPLE_BYTES);
        if sample.trim_ascii().is_empty() && sample.len() <= SAMPLE_BYTES {
            return ending.and(Err(Fault::Empty));
        }
        if is_binary(&sample) && !matches!(role, Role::Log(_)) {
            return Err(Fault::Binary);
        }
        let (stream, objects_before) = (&mut sample.chain(stream), self.intake.objects);
        let outcome = match role {
            Role::Log(container) => self.container_log(container, stream),
            Role::Objects(Some(topic)) if !self.triage.is_known_to_matter(topic, &self.intake) => {
                self.defer(name, topic, stream)
            }
            Role::Objects(_) => self.whole(name, stream),
            Role::Insights(record) => self.insights(name, *record, stream),
            Role::ListErrors => self.list_errors(stream),
            Role::Saved => self.saved(name, stream),
            Role::Loose if starts_objects(&sample) => self.whole(name, stream),
            Role::Loose => self.loose(name, stream),
        };
        let was_refused =
            outcome.as_ref().is_err_and(|fault| fault.gap() == Gap::Limit) && self.intake.objects == objects_before;
        self.files_read += usize::from(!was_refused);
        let released = self.triage.release_known(&mut self.intake);
        self.read_deferred(released);
        ending.and(outcome)
    }

    /// Reads what was held back and has turned out to matter, and lets go of the rest.
    pub fn finish(mut self, wanted_namespace: Option<&str>) -> Intake {
        // An archive can have a gather's other folders before anything that shows it to be one.
        let logs = std::mem::take(&mut self.intake.snapshot.logs);
        self.intake.snapshot.logs = logs.into_iter().filter(|log| !self.is_gather_extra(&log.source)).collect();
        for (name, fault) in std::mem::take(&mut self.loose_faults) {
            if !self.is_gather_extra(&name) {
                self.intake.mark_unchecked(&name, &fault);
            }
        }
        self.intake.settle_proposals();
        self.intake.settle_parts();
        let workloads = self.triage.release_workloads(&mut self.intake);
        self.read_deferred(workloads);
        self.triage.keep_logs(&mut self.intake, &self.sieves.platform);
        let custom_resources = self.triage.release_custom_resources(&self.intake);
        self.read_deferred(custom_resources);
        self.intake.settle_proposals();
        self.intake.settle_parts();
        self.triage.report_gaps(&mut self.intake);
        // Whoever sends one object means it, but a gather has them all.
        let mut unplaced = std::mem::take(&mut self.intake.remarks);
        unplaced.retain(|_| self.roots.is_empty());
        remarks::add_to(&mut self.intake.snapshot, unplaced, wanted_namespace, &self.sieves.platform);
        self.intake
    }

    fn defer(&mut self, name: &str, topic: &Topic, stream: &mut dyn Read) -> Result<(), Fault> {
        let (content, ending) = read_up_to(stream, DEFERRED_BYTES);
        if let Topic::Namespace(namespace) = topic {
            self.intake.namespaces.insert(namespace.clone());
        }
        let input = self.intake.open(name);
        self.triage.defer(DeferredFile { topic: topic.clone(), name: name.to_owned(), input, content: content.into() });
        ending
    }

    fn read_deferred(&mut self, files: Vec<DeferredFile>) {
        for file in files {
            if let Err(fault) = self.text_of(file.input, &file.name, file.content.into()) {
                self.intake.mark_unchecked(&file.name, &fault);
            }
        }
    }

    fn whole(&mut self, name: &str, stream: &mut dyn Read) -> Result<(), Fault> {
        let (content, ending) = read_up_to(stream, limits::FILE_BYTES);
        if content.len() > limits::FILE_BYTES {
            return Err(Limit::File.into());
        }
        ending.and(self.text(name, content))
    }

    fn loose(&mut self, name: &str, stream: &mut dyn Read) -> Result<(), Fault> {
        let (content, ending) = read_up_to(stream, limits::PASTE_BYTES);
        if content.len() <= limits::PASTE_BYTES {
            return ending.and(self.text(name, content));
        }
        let log = Log { source: name.to_owned(), ..Log::default() };
        let (log, ending) = scan(&self.sieves.platform, log, &mut content.chain(stream));
        self.intake.snapshot.logs.push(log);
        ending
    }

    fn text(&mut self, name: &str, content: Vec<u8>) -> Result<(), Fault> {
        let input = self.intake.open(name);
        self.text_of(input, name, content)
    }

    fn text_of(&mut self, input: InputId, name: &str, content: Vec<u8>) -> Result<(), Fault> {
        let text = String::from_utf8(content).unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into_owned());
        text::read(name, input, &text, &mut self.intake, &self.sieves.platform)
    }

    fn container_log(&mut self, container: &ContainerRef, stream: &mut dyn Read) -> Result<(), Fault> {
        let sieve = if container.is_olms() { &self.sieves.platform } else { &self.sieves.operator };
        let (log, ending) = scan(sieve, Log::of_container(container.clone()), stream);
        self.intake.namespaces.insert(container.namespace.clone());
        self.triage.hold_log(container, log);
        ending
    }

    fn insights(&mut self, name: &str, record: Record, stream: &mut dyn Read) -> Result<(), Fault> {
        let (document, input) =
            (document::parse(&String::from_utf8_lossy(&read_whole(stream)?))?, self.intake.open(name));
        let objects = record.objects(document).map_err(|error| Fault::Malformed(error.to_string()))?;
        objects.into_iter().filter(is_object).try_for_each(|object| self.intake.add(object, input))
    }

    fn list_errors(&mut self, stream: &mut dyn Read) -> Result<(), Fault> {
        let (content, ending) = read_up_to(stream, limits::PASTE_BYTES);
        let text = String::from_utf8_lossy(&content);
        for (crd, error) in text.lines().filter_map(|line| line.split_once(": ")).filter(|it| is_valid_name(it.0)) {
            self.intake.snapshot.coverage.census.insert(crd.to_owned(), Census::Failed(error.to_owned()));
        }
        ending
    }

    fn saved(&mut self, name: &str, stream: &mut dyn Read) -> Result<(), Fault> {
        let (content, input) = (read_whole(stream)?, self.intake.open(name));
        for object in saved::load(&content, &mut self.intake.snapshot)? {
            self.intake.restore(document::parse(object)?, input)?;
        }
        self.intake.namespaces.extend(self.intake.snapshot.focus.clone());
        Ok(())
    }
}

fn scan(sieve: &Sieve, log: Log, stream: &mut dyn Read) -> (Log, Result<(), Fault>) {
    let (mut scan, mut stream) = (Scan::new(sieve, log, None), BufReader::with_capacity(BUFFER_BYTES, stream));
    let ending = loop {
        let length = match stream.fill_buf() {
            Ok([]) => break Ok(()),
            Ok(bytes) => {
                scan.feed(bytes);
                bytes.len()
            }
            Err(error) => break Err(error.into()),
        };
        stream.consume(length);
    };
    (scan.finish(), ending)
}

/// Reads to the end, or to one byte past the limit. What was read before an error is still of use.
fn read_up_to(stream: &mut dyn Read, limit: usize) -> (Vec<u8>, Result<(), Fault>) {
    let mut content = Vec::new();
    let ending = stream.take(limit as u64 + 1).read_to_end(&mut content);
    (content, ending.map(drop).map_err(Fault::from))
}

pub fn read_whole(stream: &mut dyn Read) -> Result<Vec<u8>, Fault> {
    match read_up_to(stream, limits::FILE_BYTES) {
        (content, _) if content.len() > limits::FILE_BYTES => Err(Limit::File.into()),
        (content, ending) => ending.map(|()| content),
    }
}
