//! The answer comes first, and a reply can be sent as it is.

use serde_json::{Value, json};

use crate::support::objects::Installation;
use crate::{AN_ERROR, diagnose, run};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/stuck-upgrade");
const SCREEN: usize = 24;

fn example(arguments: &[&str]) -> String {
    run(&[&["-f", EXAMPLE, "--cli", "oc"], arguments].concat()).stdout
}

#[test]
fn the_cause_the_evidence_and_a_command_are_on_the_first_screen() {
    let report = example(&[]);
    let screen: Vec<_> = report.lines().take(SCREEN).map(str::trim).collect();
    for start in ["error[crd-stored-version-removed]", "│ risk of data loss", "oc upgrade-doctor "] {
        assert!(screen.iter().any(|line| line.starts_with(start)), "{start} in\n{report}");
    }
    assert!(
        report.contains("is still running. 5 steps, no outage.") && report.lines().last().unwrap().starts_with("Next:"),
        "{report}"
    );
    assert!(
        !report.contains(['`']) && !report.contains("--wait") && report.lines().all(|line| line.len() <= 260),
        "{report}"
    );
}

#[test]
fn what_deletes_things_is_only_in_the_details() {
    assert!(!example(&[]).contains("oc delete"));
    let details = example(&["--details"]);
    assert!(
        ["oc delete csv", "Where it stands", "managedFields/"].iter().all(|words| details.contains(words)),
        "{details}"
    );
}

#[test]
fn a_brief_is_short_and_needs_no_plugin() {
    let confirmed = example(&["-o", "brief"]);
    assert!(
        confirmed.lines().count() <= SCREEN
            && confirmed.contains("still a stored version")
            && confirmed.contains("oc get crd"),
        "{confirmed}"
    );
    assert!(confirmed.is_ascii() && !confirmed.contains("upgrade-doctor"), "{confirmed}");
    let likely = diagnose(AN_ERROR, &["-o", "brief"]).stdout;
    assert!(
        likely.contains("kubectl get ledgers") && !likely.contains("rollout restart"),
        "only a confirmed cause gets a fix: {likely}"
    );
}

#[test]
fn a_brief_claims_no_cause_that_it_lacks() {
    let brief = diagnose("ERROR: gave up on the CSV", &["-o", "brief"]).stdout;
    assert!(brief.starts_with("What we see so far") && brief.contains("To find the cause"), "{brief}");
}

#[test]
fn a_brief_tells_of_a_waiting_plan_and_asks_for_the_objects_of_the_olm_in_use() {
    let waiting = diagnose("InstallPlan install-x7k2p is in phase: RequiresApproval", &["-o", "brief"]).stdout;
    assert!(waiting.contains("waiting for approval"), "{waiting}");
    let of_v1 = diagnose("no bundles found for package \"till\"", &["-o", "json"]).json()["collect"].to_string();
    assert!(of_v1.contains("clusterextensions"), "{of_v1}");
}

#[test]
fn a_shortened_quotation_keeps_the_words_that_matched() {
    let [before, after] = ["before ", "after "].map(|word| word.repeat(30));
    let brief = diagnose(&format!("{before}csv in namespace with no operatorgroups {after}"), &["-o", "brief"]).stdout;
    assert!(brief.contains("operatorgroups ...") && !brief.contains("after after"), "{brief}");
}

#[test]
fn a_table_has_a_row_for_each_operator_and_opens_the_report_on_all() {
    let table = example(&["-o", "table"]);
    let row: Vec<_> = table.lines().nth(1).unwrap().split_whitespace().skip(2).collect();
    assert_eq!(
        row,
        ["4.8.0-202110131431", "4.9.0-202110182323", "4.9", "failing", "crd-stored-version-removed", "safe"]
    );
    assert!(example(&["-A"]).lines().nth(2).unwrap().starts_with("NAMESPACE"));
}

#[test]
fn a_healthy_cluster_of_32_operators_fits_on_one_screen() {
    let operator = |index: usize| {
        let mut parts = Installation::healthy(&format!("an-operator-with-a-long-name-{index}"));
        parts.subscription["status"]["conditions"] =
            json!([{"type": "ChannelDeprecated", "status": "True", "message": "olm.channel/stable: move on"}]);
        parts.objects().map(Value::to_string).join("\n")
    };
    let report = diagnose(&Vec::from_iter((0..32).map(operator)).join("\n"), &["-A"]).stdout;
    assert!(report.lines().count() <= SCREEN && report.contains("32 notes") && report.contains("name-31"), "{report}");
}

#[test]
fn markdown_and_json_say_when_and_by_what_they_were_written() {
    let (json, version) = (diagnose(AN_ERROR, &["-o", "json"]).json(), env!("CARGO_PKG_VERSION"));
    assert!(
        json["pluginVersion"] == version && json["generatedOn"].as_str().unwrap().parse::<jiff::civil::Date>().is_ok()
    );
    assert!(example(&["-o", "markdown"]).contains(&format!("Written by upgrade-doctor {version} on 2")));
}

#[test]
fn a_pastes_fix_has_the_names_that_it_gives_and_finds_the_others() {
    let commands = |paste: &str| {
        let report = diagnose(paste, &["-o", "json"]).json();
        Vec::from_iter(
            report["findings"][0]["fix"]
                .as_array()
                .unwrap()
                .iter()
                .filter_map(|step| step["command"].as_str().map(str::to_owned)),
        )
    };
    let named = commands("no operators found in package till in the catalog referenced by subscription shop-till");
    assert_eq!(named[0], "kubectl get subscriptions.operators.coreos.com -A");
    assert!(named.last().unwrap().contains("shop-till -n '<namespace>'"), "{named:?}");
    let of_event = commands(
        r#"Event(v1.ObjectReference{Kind:"Namespace", Namespace:"", Name:"shop"}): no operators found in package till in the catalog referenced by subscription shop-till"#,
    );
    assert!(of_event.last().unwrap().contains("shop-till -n shop"), "{of_event:?}");
    let cut_short = commands(r#"error validating existing CRs against new CRD's schema for "led"#);
    assert!(!cut_short.concat().contains(" led "), "{cut_short:?}");
}
