//! Against a real API server, where a forecast must fetch what it needs and its script must prevent the failure.

use serde_json::{Value, json};

use crate::release::{CRD, Release, map};
use crate::run::{channel, desk_with};
use crate::support::{Cluster, objects};

#[test]
fn the_script_prevents_what_is_foreseen() {
    let Some(cluster) = Cluster::shared() else { return };
    let (old, new) = (Release::new("1.0.0").storing(&["v2", "v1"]), Release::new("2.0.0").storing(&["v2"]));
    cluster.api.create(&objects::namespace("geo"));
    cluster.api.create(&Release::new("0.9.0").storing(&["v1", "v2"]).crd);
    let mut world = map(5);
    world["metadata"]["namespace"] = "geo".into();
    cluster.api.create(&world);
    cluster.api.patch(
        &format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{CRD}"),
        &json!({"spec": old.crd["spec"]}),
    );
    let mut catalog = objects::Installation::healthy("olm").catalog;
    catalog["metadata"]["name"] = "maps".into();
    for mut object in old.installed().into_iter().take(5).chain([catalog]) {
        object["metadata"] = json!({"name": object["metadata"]["name"], "namespace": object["metadata"]["namespace"]});
        cluster.api.create(&object);
    }

    let desk = desk_with(&[], &[channel("stable", &["1.0.0", "2.0.0 <1.0.0"]), new.embedded()]);
    new.write(desk.path());
    let shell = |line: &str| cluster.command("bash").args(["-c", line]).current_dir(desk.path()).output().unwrap();
    let outcomes = || {
        let report = |flags: &str| {
            serde_json::from_slice::<Value>(&shell(&format!("kubectl upgrade-doctor geo {flags} -o json")).stdout)
                .unwrap()
        };
        [
            report("--to 2.0.0")["forecasts"][0]["outcome"].take(),
            report("--catalog catalog.json")["routes"][0]["hops"][0]["forecast"].take(),
        ]
    };
    assert_eq!(outcomes(), ["fails"; 2]);
    let script = shell("kubectl upgrade-doctor geo --to 2.0.0 -o script > fix.sh; bash fix.sh");
    assert!(script.status.success(), "{}", String::from_utf8_lossy(&script.stderr));
    assert_eq!(outcomes(), ["clear"; 2]);
    assert_eq!(cluster.kubectl(&["get", "csv", "-n", "geo", "-o", "name"]).lines().count(), 1);
}
