//! Keeps a bounded number of reads in flight, and starts new ones as replies show the need.

use std::collections::VecDeque;

use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};

use super::api::Api;
use super::fetch::Fetcher;
use super::ledger::Ledger;
use super::limits::{LOG_LINES, LOG_LINES_CLUSTER_WIDE, MAX_IN_FLIGHT};
use super::wanted::Planner;
use crate::collect::Progress;
use crate::rules::RuleTable;
use crate::scope::Scope;

/// Reads until nothing more is wanted. Every read ends, if only by running out of time.
pub async fn run(api: &Api, scope: &Scope, table: &RuleTable, progress: Progress<'_>) -> Ledger {
    let log_lines = if scope.namespace.is_some() { LOG_LINES } else { LOG_LINES_CLUSTER_WIDE };
    let fetcher = &Fetcher::new(api, table, log_lines);
    let mut planner = Planner::new(scope, table);
    let mut ledger = Ledger::default();
    let mut queue = VecDeque::new();
    let mut in_flight = FuturesUnordered::new();
    loop {
        // Planning looks at the whole snapshot, so it waits until a slot would otherwise stay empty.
        if queue.len() + in_flight.len() < MAX_IN_FLIGHT {
            queue.extend(planner.wanted(&ledger).into_iter().filter(|read| ledger.open(read)));
        }
        while in_flight.len() < MAX_IN_FLIGHT
            && let Some(read) = queue.pop_front()
        {
            in_flight.push(async move { (fetcher.fetch(&read).await, read) });
        }
        let known = ledger.outcomes.len();
        progress(&format!("reading the cluster, {} of {known} requests done", known - queue.len() - in_flight.len()));

        let Some((reply, read)) = in_flight.next().await else { return ledger };
        ledger.close(read, reply);
        while let Some(Some((reply, read))) = in_flight.next().now_or_never() {
            ledger.close(read, reply);
        }
    }
}
