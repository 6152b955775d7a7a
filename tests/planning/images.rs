//! Bundles and catalogs as images.

use std::io::Write;
use std::net::TcpStream;
use std::sync::mpsc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::registry::Registry;
use crate::release::{Release, manifest, observed};
use crate::run::{as_stream, catalog, channel};
use crate::support::http;

impl Registry {
    fn forecast(&self, suffix: &str) -> String {
        format!("--from 1.0.0 --to docker://{}/atlas{suffix}", self.host)
    }

    #[track_caller]
    fn assert_pulls_the_doomed(&self, suffix: &str) {
        self.desk.diagnose(&self.forecast(suffix)).only("crd-stored-version-removed");
    }
}

fn doomed() -> Release {
    Release::new("2.0.0").storing(&["v2"])
}

#[test]
fn an_index_leads_to_an_image_whose_layers_cover_each_other() {
    let Some(registry) = Registry::start(false) else { return };
    let file = |path: &str, text: String| (path.to_owned(), text);
    let stray = || Release::new("0.1.0").csv.to_string();
    let layers = [
        registry.layer(&[file("manifests/older.yaml", stray())]),
        registry.layer(
            &[
                vec![file("manifests/.wh..wh..opq", String::new()), file("manifests/old.yaml", stray())],
                Release::new("2.0.0").files(),
            ]
            .concat(),
        ),
        registry.layer(&[vec![file("manifests/.wh.old.yaml", String::new())], doomed().files()].concat()),
    ];
    let (mut attestation, mut image) = (registry.push("attestation", &[]), registry.push("arm", &layers));
    attestation["platform"] = json!({"os": "unknown", "architecture": "unknown"});
    image["platform"] = json!({"os": "linux", "architecture": "arm64"});
    registry.tag("2", &json!({"schemaVersion": 2, "mediaType": "application/vnd.oci.image.index.v1+json", "manifests": [attestation, image]}));
    registry.assert_pulls_the_doomed(":2");
    registry.desk.assert_refused(&registry.forecast(":3"), "unknown");
}

#[test]
fn a_digest_is_verified_and_then_needs_no_registry() {
    let Some(mut registry) = Registry::start(false) else { return };
    let layer = registry.layer(&doomed().files());
    let by_digest = format!("@{}", registry.push("2", std::slice::from_ref(&layer))["digest"].as_str().unwrap());
    let path = registry.desk.path().join(Registry::blob_path(layer["digest"].as_str().unwrap()));
    let genuine = std::fs::read(&path).unwrap();
    std::fs::write(&path, vec![0; genuine.len()]).unwrap();
    registry.desk.assert_refused(&registry.forecast(&by_digest), "digest");
    std::fs::write(&path, genuine).unwrap();
    registry.assert_pulls_the_doomed(&by_digest);
    registry.process.kill().and_then(|()| registry.process.wait()).unwrap();
    registry.assert_pulls_the_doomed(&by_digest);
    registry.desk.assert_refused(&registry.forecast(":2"), "cannot be reached");
}

#[test]
fn an_image_past_the_limit_is_refused_before_it_is_pulled() {
    let Some(registry) = Registry::start(false) else { return };
    let mut layer = registry.layer(&doomed().files());
    layer["size"] = (2_u64 << 30).into();
    registry.push("2", &[layer]);
    registry.desk.assert_refused(&registry.forecast(":2"), "limit");
}

#[test]
fn a_login_and_a_private_ca_come_from_flags_or_from_the_container_tools() {
    let Some(registry) = Registry::start(true) else { return };
    let desk = &registry.desk;
    registry.push("2", &[registry.layer(&doomed().files())]);
    let auth = |password: &str| {
        json!({"auths": {&registry.host: {"auth": BASE64_STANDARD.encode(format!("doctor:{password}"))}}}).to_string()
    };
    desk.put("right.json", auth("open-sesame"));
    desk.put("wrong.json", auth("guess"));
    desk.assert_refused(&registry.forecast(":2 --registry-config right.json"), "--registry-ca");
    desk.assert_refused(&registry.forecast(":2 --registry-ca ca.crt"), "log in");
    desk.assert_refused(&registry.forecast(":2 --registry-ca ca.crt --registry-config wrong.json"), "log in");
    registry.assert_pulls_the_doomed(":2 --registry-ca ca.crt --registry-config right.json");
    desk.put(".docker/config.json", auth("open-sesame"));
    desk.put(
        &format!(".config/containers/certs.d/{}/ca.crt", registry.host),
        std::fs::read(desk.path().join("ca.crt")).unwrap(),
    );
    registry.assert_pulls_the_doomed(":2");
}

#[test]
fn a_proxy_is_used() {
    let Some(mut registry) = Registry::start(true) else { return };
    registry.push("2", &[registry.layer(&doomed().files())]);
    let (host, (asked, tunnels)) = (registry.host.clone(), mpsc::channel());
    let port = http::serve(move |mut client| {
        asked.send(http::Request::read(&mut client)?.target).ok();
        let mut server = TcpStream::connect(&host)?;
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        let (mut up, mut down) = (client.try_clone()?, server.try_clone()?);
        std::thread::spawn(move || std::io::copy(&mut up, &mut down));
        std::io::copy(&mut server, &mut client).map(drop)
    });
    registry.desk.environment.push(("HTTPS_PROXY", format!("http://127.0.0.1:{port}")));
    registry.desk.put(
        ".docker/config.json",
        json!({"auths": {&registry.host: {"username": "doctor", "password": "open-sesame"}}}).to_string(),
    );
    registry.assert_pulls_the_doomed(":2 --registry-ca ca.crt");
    assert_eq!(tunnels.try_recv(), Ok(registry.host.clone()));
}

#[test]
fn only_pull_fetches_what_the_cluster_names_and_through_its_mirrors() {
    let Some(registry) = Registry::start(false) else { return };
    let (desk, source) = (&registry.desk, "registry.example.com/maps/atlas");
    let bundle = registry.push("2", &[registry.layer(&doomed().files())]);
    let listed = doomed().listed(&format!("{source}@{}", bundle["digest"].as_str().unwrap()));
    let index = as_stream(&catalog(&[channel("stable", &["1.0.0", "2.0.0 <1.0.0"]), listed]));
    registry
        .push("index", &[registry.layer(&[("index/atlas.json".into(), index), ("etc/other.json".into(), "[".into())])]);
    let mirrors = json!([{"source": "registry.example.com/maps", "mirrors": [registry.host], "mirrorSourcePolicy": "NeverContactSource"}]);
    let mut objects = Release::new("1.0.0").installed();
    for (api, kind, namespace, spec) in [
        ("operators.coreos.com/v1alpha1", "CatalogSource", "olm", json!({"image": format!("{source}:index")})),
        ("config.openshift.io/v1", "ImageTagMirrorSet", "", json!({"imageTagMirrors": mirrors})),
        ("config.openshift.io/v1", "ImageDigestMirrorSet", "", json!({"imageDigestMirrors": mirrors})),
    ] {
        let mut object = observed(manifest(api, kind, "maps"), namespace);
        (object["spec"], object["status"]) = (spec, json!({"connectionState": {"lastObservedState": "READY"}}));
        objects.push(object);
    }
    desk.put_cluster(&objects);
    assert_eq!(
        desk.diagnose(&format!("-f cluster.json --catalog docker://{}/atlas:index", registry.host)).hops("forecast"),
        ["unchecked"]
    );
    assert_eq!(desk.diagnose("-f cluster.json --pull").hops("forecast"), ["fails"]);
}
