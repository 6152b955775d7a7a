//! How much a live collection asks of a cluster, and how long it waits. `docs/access.md` states the same.

use std::time::Duration;

pub const MAX_IN_FLIGHT: usize = 16;
/// A round goes on without its last replies once none has come for this long.
pub const STRAGGLER_PATIENCE: Duration = Duration::from_secs(1);
/// The pause before each retry, unless the server names its own.
pub const BACKOFF: [Duration; 3] = [Duration::from_millis(100), Duration::from_millis(300), Duration::from_millis(900)];
/// A server that sends `Retry-After` is shedding load or warming a cache, and expects to be asked again.
pub const MAX_INVITED_RETRIES: usize = 7;
pub const PAGE_OBJECTS: usize = 500;
pub const MAX_REPLY_BYTES: usize = 256 << 20;
pub const MAX_LIST_OBJECTS: usize = 20_000;
/// Objects of an operator's own kinds are kept whole, so their size counts too.
pub const MAX_CUSTOM_LIST_BYTES: usize = 32 << 20;
pub const LOG_LINES: usize = 10_000;
pub const LOG_LINES_CLUSTER_WIDE: usize = 2_000;
pub const MAX_LOG_BYTES: usize = 16 << 20;
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// Until the first reply of any kind, or else there is no cluster.
    pub contact: Duration,
    /// For one request, with its retries.
    pub request: Duration,
    /// For the whole collection.
    pub run: Duration,
}

impl Patience {
    const DEFAULT: Patience =
        Patience { contact: Duration::from_secs(8), request: Duration::from_secs(20), run: Duration::from_secs(50) };
    const LONGEST_REQUEST: Duration = Duration::from_secs(24 * 60 * 60);

    pub fn new(request_timeout: Option<Duration>) -> Patience {
        match request_timeout.map(|timeout| timeout.min(Self::LONGEST_REQUEST)) {
            Some(request) => Patience { contact: request, request, run: Self::DEFAULT.run.max(request * 5) },
            None => Self::DEFAULT,
        }
    }
}
