//! Text which shows that an install is stuck, and not why.

use serde_json::json;

use crate::plugin::on_stdin;

const RULE: &str = "stuck-cause-not-shown";

/// The commands that the one finding asks for.
#[track_caller]
fn request(paste: &str) -> String {
    let run = on_stdin(paste, &[]);
    assert_eq!((run.rules(), run.status), (vec![RULE.to_owned()], Some(1)), "{paste}");
    run.report()["collect"].to_string()
}

#[test]
fn an_installer_that_gave_up_leads_to_the_reads_for_its_stage() {
    for (paste, read) in [
        (
            "FATAL install plan is not available for the subscription ledger-sub: context deadline exceeded",
            "subscriptions.operators.coreos.com ledger-sub",
        ),
        (
            "Approved InstallPlan install-x7k2p in namespace books\nerror waiting for CSV to install",
            "installplan install-x7k2p -n books",
        ),
        ("Error: unable to see the CRD after 60 seconds", "installplans,csv"),
        ("Verify that the subscription resolves ... ok\nWait for the CSV in books    [ FAILED ]", "installplans,csv"),
        ("msg: 'Creating subscription ledger-sub failed (see above)'", "subscriptions.operators.coreos.com ledger-sub"),
        ("CSV \"books/ledger.v1.0.0\" phase: Pending\nERROR: gave up on the CSV", "csv ledger.v1.0.0 -n books"),
        (
            "FAILED - RETRYING: Wait until the InstallPlan exists (1 retries left).\nfatal: [localhost]: FAILED!",
            "installplans,csv",
        ),
        (
            "[x] The time limit of ten minutes was reached, all of them spent in order\nto wait for operator ledger",
            "installplans,csv",
        ),
    ] {
        assert!(request(paste).contains(read), "{paste}");
    }
}

#[test]
fn a_table_names_every_stuck_row_in_one_finding() {
    let paste = "$ oc get csv -n books\nNAME DISPLAY VERSION REPLACES PHASE\nledger.v1.0.0 L 1.0.0 Pending\ntill.v2.0.0 T 2.0.0 Failed\n";
    assert!(request(paste).contains("csv ledger.v1.0.0 -n books"));
    assert!(on_stdin(paste, &[]).findings()[0]["evidence"].to_string().contains("till.v2.0.0"));
    assert!(
        request("$ oc get pods -n books\nledger-0 0/1 Init:0/1 0 2h\n").contains("describe pods ledger-0 -n books")
    );
}

#[test]
fn a_copied_csv_points_to_its_originals_namespace() {
    let metadata =
        json!({"name": "ledger.v1.0.0", "namespace": "shop", "uid": "1", "labels": {"olm.copiedFrom": "books"}});
    let copy = json!({"kind": "ClusterServiceVersion", "metadata": metadata, "status": {"phase": "Failed", "reason": "Copied"}});
    assert!(request(&copy.to_string()).contains("csv ledger.v1.0.0 -n books"));
}

#[test]
fn a_wait_that_goes_on_or_ended_well_and_other_timeouts_are_no_failure() {
    for paste in [
        "RETRYING: waiting for operator ledger, timeout in 20 tries",
        "$ oc wait csv/ledger.v1.0.0 --for=jsonpath={.status.phase}=Succeeded --timeout=5m",
        "CSV \"books/ledger.v1.0.0\" phase: Succeeded\nFATA timed out waiting for the CSV's pods",
        "E0304 10:00:00.000000 1 queueinformer_operator.go:319] sync \"books/ledger\" failed: subscription update timed out",
        "Created Subscription ledger\n\nerror: timed out waiting for the database",
        "the subscription controller failed to get a lease",
        "checked every CSV: 12 passed, 0 failed",
        "time=\"2030-01-01T00:00:00Z\" level=warning msg=\"update of subscription failed.\"",
        "ledger-0 0/1 ContainerCreating 0 40s",
    ] {
        assert_eq!(on_stdin(paste, &[]).rules(), [""; 0], "{paste}");
    }
}

#[test]
fn any_known_cause_takes_its_place() {
    let paste = "ledger.v1.0.0 L 1.0.0 Failed\n\nTimed out waiting for the CSV\n\nLast message: csv in namespace with no operatorgroups";
    assert_eq!(on_stdin(paste, &[]).rules(), ["operator-group-missing"]);
}
