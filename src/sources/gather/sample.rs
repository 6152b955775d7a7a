//! What a file is, by its first few kilobytes.

use std::io::{self, BufRead};

use regex::bytes::regex;

use crate::sources::logs::record;

/// This many NULs in a row are a hole in a text, as a log has that was truncated while it was being written.
const HOLE: &[u8] = &[0; 32];

pub fn skip_hole(stream: &mut impl BufRead) -> io::Result<()> {
    let mut is_hole = stream.fill_buf()?.starts_with(HOLE);
    while is_hole {
        let length = stream.fill_buf()?.iter().take_while(|byte| **byte == 0).count();
        stream.consume(length);
        is_hole = length > 0;
    }
    Ok(())
}

/// Whether a file starts as YAML, JSON or `oc describe` output does, and not as a log.
pub fn starts_objects(sample: &[u8]) -> bool {
    let start = regex!(
        r#"(?m-u)^(?:[\d\[][!-~]{7,34} )?(?:- |  )?(?:apiVersion|items|kind):|^Name:  |^ {0,8}[\[{]*\s*"(?:apiVersion|items|kind)":"#
    );
    start.is_match(sample) && (sample.starts_with(b"{") || !record::has_header(sample))
}

/// A few control characters are at home in a terminal's transcript. One byte in ten of random data is one.
pub fn is_binary(sample: &[u8]) -> bool {
    let sample = regex!(r"(?-u)\x00{32,}").replace_all(sample, b"");
    let odd = sample.iter().filter(|byte| matches!(byte, 0..=6 | 0x0e..=0x1a | 0x1c..=0x1f)).count();
    odd * 50 > sample.len()
}
