//! Sends reads side by side, in rounds, until the diagnosis has nothing more to ask.

use std::collections::VecDeque;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::time::timeout;

use super::api::Api;
use super::collection::Collection;
use super::fetch::Fetcher;
use super::limits::{LOG_LINES, LOG_LINES_CLUSTER_WIDE, MAX_IN_FLIGHT, STRAGGLER_PATIENCE};
use super::plan::{Inquiry, next_reads};
use crate::model::Scope;
use crate::rules::RuleTable;
use crate::sources::progress::Progress;

/// Each read is sent once and ends, if only by running out of time, so the rounds end too.
pub async fn run(
    api: &Api,
    collection: &mut Collection,
    scope: &Scope,
    table: &RuleTable,
    inquire: Inquiry<'_>,
    progress: Progress<'_>,
) {
    let log_lines = if scope.namespace.is_some() { LOG_LINES } else { LOG_LINES_CLUSTER_WIDE };
    let fetcher = &Fetcher::new(api, table, log_lines);
    let (mut queue, mut in_flight) = (VecDeque::new(), FuturesUnordered::new());
    let (mut has_news, mut is_stalled) = (true, false);
    loop {
        collection.snapshot.now = Some(api.now());
        if has_news && queue.is_empty() && (in_flight.is_empty() || is_stalled) {
            let reads = next_reads(collection, scope, inquire);
            queue.extend(reads.into_iter().filter(|read| collection.open(read)));
            has_news = false;
        }
        while in_flight.len() < MAX_IN_FLIGHT
            && let Some(read) = queue.pop_front()
        {
            in_flight.push(async move { (fetcher.fetch(&read).await, read) });
        }
        let known = collection.outcomes.len();
        progress(&format!("reading the cluster, {} of {known} requests done", known - queue.len() - in_flight.len()));
        match timeout(STRAGGLER_PATIENCE, in_flight.next()).await {
            Ok(Some((reply, read))) => {
                collection.close(read, reply);
                (has_news, is_stalled) = (true, false);
            }
            Ok(None) => return,
            Err(_) => is_stalled = true,
        }
    }
}
