//! Reads one file at a time, by its role and its content.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};
use std::sync::LazyLock;

use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::bytes::Regex;

use super::fault::{Fault, Limit};
use super::held::{HELD_BYTES, Held, HeldFile};
use super::intake::{Intake, is_object};
use super::layout::{self, Role, Topic};
use super::{documents, limits};
use crate::collect::logs::Sieve;
use crate::collect::saved;
use crate::snapshot::coverage::Census;
use crate::snapshot::log::{ContainerRef, Log};
use crate::snapshot::objects::{OLM_CONTROLLERS, is_valid_name};

pub const BUFFER_BYTES: usize = 128 << 10;
/// How much of a file's start tells what it is.
const SAMPLE_BYTES: usize = 8 << 10;

static STARTS_OBJECTS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?m-u)^(?:- )?(?:apiVersion|items|kind):|^Name:  |^ {0,8}[\[{]*\s*"(?:apiVersion|items|kind)":"#;
    Regex::new(pattern).expect("a valid regex")
});

pub struct Sieves<'t> {
    pub operator: Sieve<'t>,
    pub platform: Sieve<'t>,
}

pub struct Reader<'t> {
    sieves: &'t Sieves<'t>,
    pub intake: Intake,
    /// How many files have been read, or held back.
    pub files_read: usize,
    workloads: Held,
    custom_resources: Held,
    /// The folders that are known to be a gather's root.
    roots: BTreeSet<String>,
    /// What went wrong with the files of a topic, which is told only if the topic turns out to matter.
    faults: Vec<(Topic, String, Fault)>,
}

impl<'t> Reader<'t> {
    pub fn new(sieves: &'t Sieves<'t>, intake: Intake) -> Self {
        let (workloads, custom_resources) = Default::default();
        Reader {
            sieves,
            intake,
            files_read: 0,
            workloads,
            custom_resources,
            roots: BTreeSet::new(),
            faults: Vec::new(),
        }
    }

    /// What a file in a folder or an archive is for; `None` if it is to be skipped.
    pub fn role_of(&mut self, path: &str) -> Option<Role> {
        self.roots.extend(layout::gather_root(path).map(str::to_owned));
        Role::of(path).filter(|role| *role != Role::Loose || !self.is_gather_extra(path))
    }

    /// Whether a loose file lies in one of the folders that a gather's scripts add beside the objects.
    fn is_gather_extra(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(slash, _)| &path[..=slash]);
        folders.rev().chain([""]).skip(1).any(|folder| self.roots.contains(folder))
    }

    /// Records that a file in a folder or an archive could not be read.
    pub fn note(&mut self, name: &str, role: &Role, fault: Fault) {
        let topic = match (role, &fault) {
            (Role::Log(_), Fault::Empty) | (Role::Loose, Fault::Empty | Fault::Binary) => return,
            (Role::Log(container), _) => Topic::Namespace(container.namespace.clone()),
            (Role::Objects(Some(topic)), _) => topic.clone(),
            _ => return self.intake.mark_unchecked(name, &fault),
        };
        self.faults.push((topic, name.to_owned(), fault));
    }

    pub fn file(&mut self, name: &str, role: &Role, stream: &mut dyn Read) -> Result<(), Fault> {
        let mut stream = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream);
        let (sample, ending) = read_up_to(&mut stream, SAMPLE_BYTES);
        if sample.trim_ascii().is_empty() && sample.len() <= SAMPLE_BYTES {
            return ending.and(Err(Fault::Empty));
        }
        if is_binary(&sample) && !matches!(role, Role::Log(_)) {
            return Err(Fault::Binary);
        }
        let stream = &mut sample.chain(stream);
        let outcome = match role {
            Role::Log(container) => self.container_log(container, stream),
            Role::Objects(Some(topic)) if !self.is_known_to_matter(topic) => self.hold(name, topic, stream),
            Role::Objects(_) => self.whole(name, role, stream),
            Role::ListErrors => self.list_errors(stream),
            Role::Saved => self.saved(stream),
            Role::Loose if STARTS_OBJECTS.is_match(&sample) => self.whole(name, role, stream),
            Role::Loose => self.loose(name, stream),
        };
        self.files_read += usize::from(!matches!(outcome, Err(Fault::Limit(_))));
        self.release_workloads();
        ending.and(outcome)
    }

    fn is_known_to_matter(&self, topic: &Topic) -> bool {
        matches!(topic, Topic::Namespace(namespace) if self.intake.operator_namespaces.contains(namespace))
    }

    fn hold(&mut self, name: &str, topic: &Topic, stream: &mut dyn Read) -> Result<(), Fault> {
        let (mut content, ending) = read_up_to(stream, HELD_BYTES);
        content.shrink_to_fit();
        let held = match topic {
            Topic::Namespace(namespace) => {
                self.intake.namespaces.insert(namespace.clone());
                &mut self.workloads
            }
            Topic::Group(_) => &mut self.custom_resources,
        };
        held.push(HeldFile { topic: topic.clone(), name: name.to_owned(), content });
        ending
    }

    fn release_workloads(&mut self) {}

    fn whole(&mut self, name: &str, role: &Role, stream: &mut dyn Read) -> Result<(), Fault> {
        let (content, ending) = read_up_to(stream, limits::FILE_BYTES);
        if content.len() > limits::FILE_BYTES {
            return Err(Limit::File.into());
        }
        ending.and(self.text(name, role, &String::from_utf8_lossy(&content)))
    }

    fn loose(&mut self, name: &str, stream: &mut dyn Read) -> Result<(), Fault> {
        let (content, ending) = read_up_to(stream, limits::PASTE_BYTES);
        let log = Log { source: name.to_owned(), ..Log::default() };
        ending.and(self.log(&self.sieves.platform, log, &mut content.chain(stream)))
    }

    fn text(&mut self, _name: &str, _role: &Role, text: &str) -> Result<(), Fault> {
        for piece in documents::split(text) {
            let document = piece.parse()?;
            if is_object(&document) {
                self.intake.add(document)?;
            }
        }
        Ok(())
    }

    fn container_log(&mut self, container: &ContainerRef, stream: &mut dyn Read) -> Result<(), Fault> {
        let ContainerRef { namespace, pod, name, previous } = container;
        let is_olm = OLM_CONTROLLERS.contains(&name.as_str());
        let source = format!("{}log of pod {pod}, container {name}", if *previous { "previous " } else { "" });
        self.intake.namespaces.insert(namespace.clone());
        let log = Log { source, container: Some(container.clone()), ..Log::default() };
        self.log(if is_olm { &self.sieves.platform } else { &self.sieves.operator }, log, stream)
    }

    fn log(&mut self, sieve: &Sieve, log: Log, stream: &mut dyn Read) -> Result<(), Fault> {
        let (mut scan, mut stream) = (sieve.scan(log, None), BufReader::with_capacity(BUFFER_BYTES, stream));
        let ending = loop {
            match stream.fill_buf() {
                Ok([]) => break Ok(()),
                Ok(bytes) => scan.feed(bytes),
                Err(error) => break Err(error.into()),
            }
            stream.consume(BUFFER_BYTES);
        };
        self.intake.snapshot.logs.push(scan.finish());
        ending
    }

    fn list_errors(&mut self, stream: &mut dyn Read) -> Result<(), Fault> {
        let (content, ending) = read_up_to(stream, limits::PASTE_BYTES);
        let text = String::from_utf8_lossy(&content);
        for (crd, error) in text.lines().filter_map(|line| line.split_once(": ")).filter(|it| is_valid_name(it.0)) {
            self.intake.snapshot.coverage.census.insert(crd.to_owned(), Census::Failed(error.to_owned()));
        }
        ending
    }

    fn saved(&mut self, stream: &mut dyn Read) -> Result<(), Fault> {
        Ok(saved::load(&read_whole(stream)?, &mut self.intake.snapshot)?)
    }

    /// Reads what was held back and has turned out to matter, and lets go of the rest.
    pub fn finish(mut self) -> Intake {
        for file in self.workloads.release(|_| true).into_iter().chain(self.custom_resources.release(|_| true)) {
            let _ = self.text(&file.name, &Role::Objects(None), &String::from_utf8_lossy(&file.content));
        }
        self.intake.settle_parts();
        self.intake
    }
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

/// A few control characters are at home in a terminal's transcript. One byte in ten of random data is one.
fn is_binary(sample: &[u8]) -> bool {
    let odd = sample.iter().filter(|byte| matches!(byte, 0..=6 | 0x0e..=0x1a | 0x1c..=0x1f)).count();
    odd * 50 > sample.len()
}
