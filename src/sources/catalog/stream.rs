//! Cuts a file into its entries: JSON values one after another, or YAML documents.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use super::blob::Blob;
use super::builder::Builder;
use crate::model::document::{self, Refusal};
use crate::sources::fault::{Fault, Limit};
use crate::sources::limits::CATALOG_ENTRY_BYTES;

/// An entry that a chunk cuts off is parsed again with the next, so chunks are much larger than entries.
const CHUNK_BYTES: usize = 8 << 20;

pub fn read(content: &mut dyn Read, builder: &mut Builder) -> Result<(), Fault> {
    let mut text = BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(content));
    let mut start = Vec::new();
    text.by_ref().take(1 << 10).read_to_end(&mut start)?;
    let is_json = start.trim_ascii_start().starts_with(b"{");
    if is_json { json(start, text, builder) } else { yaml(start.chain(text), builder) }
}

fn json(mut buffer: Vec<u8>, mut rest: impl Read, builder: &mut Builder) -> Result<(), Fault> {
    loop {
        let wanted = CHUNK_BYTES.max(buffer.len());
        let has_more = rest.by_ref().take(wanted as u64).read_to_end(&mut buffer)? > 0;
        let mut blobs = Deserializer::from_slice(&buffer).into_iter::<Blob<&RawValue>>();
        for blob in blobs.by_ref() {
            match blob {
                Ok(blob) => builder.add(blob),
                Err(error) if error.is_eof() && has_more => break,
                Err(error) if error.is_data() => return Err(Fault::NoCatalog),
                Err(_) => return Err(Refusal::Invalid.into()),
            }
        }
        let done = blobs.byte_offset();
        buffer.drain(..done);
        match buffer.len() {
            _ if !has_more => return Ok(()),
            length if length > CATALOG_ENTRY_BYTES => return Err(Limit::CatalogEntry.into()),
            _ => {}
        }
    }
}

fn yaml(mut text: impl BufRead, builder: &mut Builder) -> Result<(), Fault> {
    let mut document = Vec::new();
    loop {
        let (start, room) =
            (document.len(), CATALOG_ENTRY_BYTES.checked_sub(document.len()).ok_or(Limit::CatalogEntry)?);
        let is_over = text.by_ref().take(room as u64 + 1).read_until(b'\n', &mut document)? == 0;
        if is_over
            || document[start..]
                .strip_prefix(b"---")
                .is_some_and(|rest| rest.first().is_none_or(u8::is_ascii_whitespace))
        {
            let finished = String::from_utf8_lossy(&document[..start]);
            document::check_before_yaml(&finished)?;
            // Another tool's file, such as a kustomization, may lie beside a catalog's.
            match yaml_serde::from_str::<Option<Blob<Value>>>(&finished) {
                Ok(blob) => blob.into_iter().for_each(|blob| builder.add(blob)),
                Err(_) => drop(document::parse(&finished)?),
            }
            document.drain(..start);
        }
        if is_over {
            return Ok(());
        }
    }
}
