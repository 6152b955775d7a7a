//! What cannot be diagnosed ends in exit status 2 and one sentence that says what to do.

use std::io::{Read, Write};
use std::process::Command;

use crate::run::Run;
use crate::support::{Cluster, http, objects, programs};

const SECRET: &str = "sha256~not-to-be-shown";

/// The plugin, with no kubeconfig and no pod around it.
fn unconfigured() -> Command {
    let mut command = Command::new(programs::PLUGIN);
    command.env_clear().env("KUBECONFIG", "/nonexistent/kubeconfig");
    command
}

fn run_against(port: u16) -> Run {
    let run = Run::of(unconfigured().args(["--token", SECRET, "-s", &format!("http://me:{SECRET}@127.0.0.1:{port}")]));
    assert!(!run.stderr.contains("not-to-be-shown"), "{}", run.stderr);
    run
}

fn answering(status: u16, body: String) -> u16 {
    http::serve(move |mut stream| {
        http::Request::read(&mut stream)?;
        stream.write_all(&http::response(status, "", body.as_bytes()))
    })
}

#[test]
fn no_cluster_is_configured() {
    Run::of(&mut unconfigured()).assert_refused(&["no cluster is configured", "oc login"]);
    Run::of(unconfigured().args(["--context", "prod"])).assert_refused(&["no context \"prod\"", "get-contexts"]);
    Run::of(unconfigured().args(["--kubeconfig", "/nonexistent/own"])).assert_refused(&["/nonexistent/own"]);
}

#[test]
fn a_damaged_kubeconfig_is_named_by_its_line_and_never_quoted() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "users:\n- name: me\n  user: {{token: {SECRET}, exec: {SECRET}}}\n").unwrap();
    let run = Run::of(unconfigured().env("KUBECONFIG", file.path()));
    run.assert_refused(&["line 3"]);
    assert!(!run.stderr.contains("not-to-be-shown"));
}

#[test]
fn nothing_listens_at_the_address() {
    // A socket that is bound but does not listen keeps the port from anyone else.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    run_against(socket.local_addr().unwrap().port()).assert_refused(&["cannot reach", "refused", "check your network"]);
}

#[test]
fn the_server_never_says_a_word() {
    let port = http::serve(|mut stream| stream.read_to_end(&mut Vec::new()).map(drop));
    run_against(port).assert_refused(&["cannot reach", "timed out after 8s"]);
}

#[test]
fn the_address_is_that_of_a_web_site() {
    for status in [200, 404] {
        run_against(answering(status, "<html>".to_owned())).assert_refused(&["does not answer as a Kubernetes API"]);
    }
}

#[test]
fn a_server_that_echoes_the_token_does_not_get_it_shown() {
    let status = format!(r#"{{"kind": "Status", "message": "no use for\n{SECRET}"}}"#);
    run_against(answering(400, status)).assert_refused(&["400 Bad Request: no use for"]);
}

#[test]
fn the_login_has_expired_or_was_never_made() {
    let Some(cluster) = Cluster::shared() else { return };
    Run::of(cluster.plugin().args(["--token", SECRET])).assert_refused(&["login has expired", "oc login"]);
    Run::of(cluster.plugin().args(["--token", "two\nlines"])).assert_refused(&["the token is not valid"]);
    let anonymous = ["-s", &cluster.server(), "--insecure-skip-tls-verify"];
    Run::of(unconfigured().args(anonymous)).assert_refused(&["not logged in", "oc login"]);
}

#[test]
fn the_namespace_is_mistyped() {
    let Some(cluster) = Cluster::shared() else { return };
    cluster.api.create(&objects::namespace("ledger-system"));
    Run::of(cluster.plugin().arg("legder-system"))
        .assert_refused(&["\"legder-system\"", "did you mean ledger-system?"]);
    Run::of(cluster.plugin().arg("zzzzzz")).assert_refused(&["no namespace \"zzzzzz\"", "oc get namespaces"]);
    assert_eq!(Run::of(cluster.plugin().arg("default/secrets?")).status, Some(2));
}
