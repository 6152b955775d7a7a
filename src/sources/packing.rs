//! How a file is packed, told from its first bytes.

use std::io::{self, BufRead, Read};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;
use lzma_rust2::XzReader;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use crate::sources::limits;

const TAR_BLOCK_BYTES: u64 = 512;

#[derive(PartialEq)]
pub enum Packing {
    Compressed(Compression),
    Tar,
    Zip,
    /// An archive of this format, which is not read.
    Unknown(&'static str),
    None,
}

#[derive(PartialEq)]
pub enum Compression {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Packing {
    pub fn of(head: &[u8]) -> Packing {
        match head {
            [0x1f, 0x8b, ..] => Packing::Compressed(Compression::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, ..] => Packing::Compressed(Compression::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Packing::Compressed(Compression::Xz),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Packing::Compressed(Compression::Zstd),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Packing::Zip,
            [b'7', b'z', 0xbc, 0xaf, ..] => Packing::Unknown("7z"),
            [b'R', b'a', b'r', b'!', 0x1a, ..] => Packing::Unknown("RAR"),
            [0x04, 0x22, 0x4d, 0x18, ..] => Packing::Unknown("LZ4"),
            _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) && head.contains(&0) => Packing::Tar,
            _ => Packing::None,
        }
    }
}

impl Compression {
    pub fn decoder<'s>(self, stream: impl BufRead + 's) -> Box<dyn Read + 's> {
        match self {
            Compression::Gzip => Box::new(MultiGzDecoder::new(stream)),
            Compression::Bzip2 => Box::new(MultiBzDecoder::new(stream)),
            Compression::Xz => Box::new(XzReader::new_mem_limit(stream, true, limits::XZ_MEMORY_KIB)),
            Compression::Zstd => Box::new(ZstdFrames { frame: None, rest: Some(stream) }),
        }
    }
}

/// The decoder stops after one frame, and a file may have many.
struct ZstdFrames<R: Read> {
    frame: Option<StreamingDecoder<R, FrameDecoder>>,
    rest: Option<R>,
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(frame) = &mut self.frame {
                match frame.read(buffer)? {
                    0 if !buffer.is_empty() => self.rest = self.frame.take().map(StreamingDecoder::into_inner),
                    length => return Ok(length),
                }
            }
            let Some(mut rest) = self.rest.take() else { return Ok(0) };
            if !rest.fill_buf()?.is_empty() {
                self.frame = Some(StreamingDecoder::new(rest).map_err(io::Error::other)?);
            }
        }
    }
}

/// Enough of a stream to tell how it is packed.
pub fn head(stream: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(TAR_BLOCK_BYTES as usize);
    stream.take(TAR_BLOCK_BYTES).read_to_end(&mut head)?;
    Ok(head)
}
