//! Reads the newest part of a container's log through a sieve.

use kube::client::Body;

use super::api::{Api, next_chunk};
use super::failure::Failure;
use super::limits::MAX_LOG_BYTES;
use super::read::{kind_path, with_query};
use crate::model::Kind;
use crate::model::log::{ContainerRef, Log};
use crate::sources::logs::{Scan, Sieve};

pub struct Tail {
    pub log: Log,
    /// The number of lines that were read, if there may be older ones.
    pub cut_at: Option<usize>,
}

struct Sifted {
    log: Log,
    lines: usize,
    bytes: usize,
}

/// The limit on bytes drops the newest lines, which matter most. So a log that reaches it is read again, with fewer.
pub async fn read(api: &Api, of: &ContainerRef, max_lines: usize, sieve: &Sieve<'_>) -> Result<Tail, Failure> {
    let mut asked = max_lines;
    loop {
        let sift_anew = async |body| sift(body, Scan::new(sieve, Log::of_container(of.clone()), Some(api.now()))).await;
        let Sifted { log, lines, bytes } = api.get_with(&target(of, asked), "*/*", sift_anew).await?;
        if bytes < MAX_LOG_BYTES || asked == 1 {
            return Ok(Tail { log, cut_at: (lines >= asked || asked < max_lines).then_some(asked) });
        }
        asked = (lines.min(asked) / 2).max(1);
    }
}

fn target(of: &ContainerRef, lines: usize) -> String {
    let mut query = vec![
        ("container", of.name.clone()),
        ("timestamps", "true".to_owned()),
        ("tailLines", lines.to_string()),
        ("limitBytes", MAX_LOG_BYTES.to_string()),
    ];
    query.extend(of.previous.then(|| ("previous", "true".to_owned())));
    with_query(&format!("{}/{}/log", kind_path(Kind::Pod, &of.namespace), of.pod), &query)
}

async fn sift(mut body: Body, mut scan: Scan<'_>) -> Result<Sifted, Failure> {
    let (mut lines, mut bytes) = (0, 0);
    while bytes < MAX_LOG_BYTES
        && let Some(chunk) = next_chunk(&mut body).await?
    {
        scan.feed(&chunk);
        lines += memchr::memchr_iter(b'\n', &chunk).count();
        bytes += chunk.len();
    }
    Ok(Sifted { log: scan.finish(), lines, bytes })
}
