use crate::plugin::on_stdin;
use crate::samples::DENIAL;

const FORMATS: [&str; 4] = ["text", "markdown", "json", "script"];

#[test]
fn no_format_shows_a_credential_or_a_control_character() {
    let line = format!(
        "password=hunter2 \x1b]0;pwned\x07 \u{9b}2J \u{202e} {DENIAL} https://ann:hunter2@proxy sha256~hunter2"
    );
    for format in FORMATS {
        let output = on_stdin(line.as_str(), &["-o", format]).stdout;
        assert!(output.contains("rbac-forbidden"), "{output}");
        for planted in ["hunter2", "pwned", "\x1b", "\u{9b}", "\u{202e}"] {
            assert!(!output.contains(planted), "{output}");
        }
    }
}

#[test]
fn anonymizing_replaces_hosts_addresses_and_people_but_no_names() {
    let line = r#"[ann@bastion7 ~]$ oc logs x
User "ann" via https://api.prod.acme.com:6443 (10.20.30.40, db.acme.com): risk of data loss updating "ledgers.acme.com": new CRD removes version v1alpha1 that is listed as a stored version on the existing CRD"#;
    let output = on_stdin(line, &["--anonymize"]).stdout;
    for private in ["\"ann\\", "bastion7", "prod.acme", "db.acme", "10.20.30.40"] {
        assert!(!output.contains(private), "{private} in {output}");
    }
    assert!(output.contains("oc get ledgers.acme.com") && output.contains("host-1"), "{output}");
}
