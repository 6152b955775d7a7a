use crate::plugin::on_stdin;
use crate::samples::{DENIAL, pastes};
use crate::saving::round_trip;

#[test]
fn each_paste_raises_its_rule_and_no_other() {
    for (paste, rules) in pastes() {
        assert_eq!(on_stdin(paste.as_str(), &[]).rules(), rules, "{paste}");
    }
}

#[test]
fn what_is_over_stays_over_when_line_breaks_are_lost() {
    for (paste, _) in pastes().into_iter().filter(|(_, rules)| rules.is_empty()) {
        let collapsed = paste.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(on_stdin(collapsed, &[]).rules(), [""; 0], "{paste}");
    }
}

#[test]
fn one_csv_s_success_does_not_overcome_another_s_failure() {
    let collapsed = "message: csv in namespace with no operatorgroups phase: Failed reason: NoOperatorGroup \
        - apiVersion: operators.coreos.com/v1alpha1 message: install strategy completed with no errors phase: Succeeded";
    assert_eq!(on_stdin(format!("conditions: - {collapsed}"), &[]).rules(), ["operator-group-missing"]);
}

#[test]
fn a_subscription_is_silent_only_if_the_paste_reaches_the_end_of_its_status() {
    let cut = "$ oc describe sub ledger -n books\n...\n    Healthy:  true\n    Last Updated:  2030-01-01T00:00:00Z\n  \
        Conditions:\n    Reason:  AllCatalogSourcesHealthy\n    Status:  False\n    Type:    CatalogSourcesUnhealthy\n";
    assert_eq!(on_stdin(cut, &[]).rules(), [""; 0]);
    let whole = format!("{cut}  Last Updated:  2030-01-01T00:00:00Z\n");
    assert_eq!(on_stdin(whole, &[]).rules(), ["operator-group-missing"]);
}

#[test]
fn a_fragment_takes_its_name_from_the_command_before_it() {
    let paste = "$ oc -n books get csv/ledger.v1.0.0 -o yaml\nstatus:\n  message: install timeout\n  phase: Failed\n";
    let finding = &on_stdin(paste, &[]).findings()[0];
    assert_eq!([&finding["namespace"], &finding["operator"]], ["books", "ledger"]);
}

#[test]
fn a_message_that_no_object_carries_stays_text() {
    let healthy = "status:\n  phase: Succeeded\n  requirementStatus: []\n";
    let texts = [
        format!("{healthy}Error: {DENIAL}"),
        format!("status:\n  currentCSV: a.v1.0.0\n  conditions:\n  - message: '{DENIAL}'\n    reas"),
        format!("apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: a\nstatus:\n  lastError: '{DENIAL}'\n"),
    ];
    for text in texts {
        assert_eq!(on_stdin(text.as_str(), &[]).rules(), ["rbac-forbidden"], "{text}");
    }
}

#[test]
fn a_csv_s_description_is_not_diagnosed() {
    let paste = format!(
        "Name:  a.v1.0.0\nNamespace:  books\nKind:  ClusterServiceVersion\nSpec:\n  Description:  Keeps books.\n\n\
         ## If you see\n\n```\n{DENIAL}\n```\n\n  Display Name:  A\nStatus:\n  Phase:  Succeeded\n"
    );
    let run = on_stdin(paste, &[]);
    assert_eq!(run.rules(), [""; 0]);
    assert_eq!(run.report()["operators"][0]["running"], "1.0.0");
}

#[test]
fn a_table_whose_rows_could_be_anything_is_known_by_its_command() {
    let table = "NAMESPACE   NAME     AGE\nbooks       ledger   12m\n";
    let is_read =
        |command: &str| round_trip(format!("$ oc get {command} -A\n{table}").into(), &[]).2.contains("OperatorGroup");
    assert_eq!([is_read("og"), is_read("widgets")], [true, false]);
}

#[test]
fn prose_in_which_nothing_is_recognised_is_no_error() {
    assert_eq!(on_stdin("Hello,\nour upgrade is stuck.", &[]).status, Some(0));
}

#[test]
fn yaml_that_lost_its_indentation_still_gives_its_names() {
    let paste = "status:\nmessage: one or more requirements couldn't be found\nphase: Pending\nreason: RequirementsNotMet\n\
        requirementStatus:\n- group: ''\nkind: ServiceAccount\nmessage: Service account does not exist\nname: ledger-keeper\n\
        status: NotPresent\nversion: v1\n";
    let finding = &on_stdin(paste, &[]).findings()[0];
    assert!(finding["rule"] == "rbac-requirement-unmet" && finding.to_string().contains("ledger-keeper"), "{finding}");
}

#[test]
fn a_plans_steps_in_separate_documents_add_up() {
    let step =
        |name: &str| format!("resolving: ledger.v1.0.0\nresource:\n  kind: Role\n  name: {name}\nstatus: Unknown\n");
    let saved = round_trip([step("first"), step("second")].join("---\n").into(), &[]).2;
    assert_eq!((saved.matches("\"InstallPlan\"").count(), saved.matches("\"resolving\"").count()), (1, 2), "{saved}");
}

#[test]
fn a_tables_row_with_no_namespace_is_the_csv_in_view() {
    let table = "NAME  DISPLAY  VERSION  REPLACES  PHASE\nledger-operator.v2.0.0  Ledger  2.0.0    Pending\n";
    let files = vec![("csv.txt".to_owned(), table.into()), ("dump.yaml".to_owned(), crate::samples::DUMP.into())];
    assert_eq!(on_stdin(crate::samples::tar(&files), &[]).report()["operators"].as_array().unwrap().len(), 1);
}

#[test]
fn a_catalogs_pod_is_named_by_its_catalog() {
    let rules =
        |rows: &str| on_stdin(format!("$ oc get pods -n olm\nNAME READY STATUS RESTARTS AGE\n{rows}"), &[]).rules();
    let replaced = "maps-catalog-b2c4d 0/1 Terminating 0 3s\nmaps-catalog-f5g6h 0/1 Terminating 0 2s\nmaps-catalog-j7k8l 0/1 Pending 0 1s\n";
    assert_eq!(rules("maps-catalog-x7k2p 0/1 CrashLoopBackOff 9 1h\n"), ["catalog-pod-restarting"]);
    assert_eq!(rules(replaced), ["catalog-pod-restarting"]);
    assert_eq!(rules("maps-catalog-x7k2p 1/1 Running 0 1h\nmaps-catalog-b2c4d 0/1 Pending 0 2s\n"), [""; 0]);
    assert_eq!(rules(&format!("{}x7k2p 0/1 Init:Error 0 9m\n", "1f".repeat(29))), ["bundle-unpack-failed"]);
}
