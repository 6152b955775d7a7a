//! Any tenant can make an operator log any text.

use std::fs;

use crate::replacement::refusal;
use crate::scene::Scene;
use crate::support::objects;

const EVERY_RISK: &str = "upgrade,privilege,outage,data-loss";

fn denial(account: &str, verb: &str, resource: &str, group: &str) -> String {
    format!(
        "error: {resource} is forbidden: User \"system:serviceaccount:{account}\" cannot {verb} resource \
         \"{resource}\" in API group \"{group}\" at the cluster scope\n"
    )
}

fn logging(name: &'static str, log: &str) -> Option<Scene> {
    let scene = Scene::new(name, &["v1"])?;
    scene.create(1);
    scene.cluster.kubelet.set_log(&format!("{name}/{name}-0/manager"), log);
    Some(scene)
}

pub fn denied(name: &'static str) -> Option<Scene> {
    let scene = Scene::new(name, &["v1"])?;
    scene.create(3);
    let line = denial(&format!("{name}:{name}"), "list", "nodes", "");
    scene.cluster.kubelet.set_log(&format!("{name}/{name}-0/manager"), &line);
    Some(scene)
}

fn bindings_of(scene: &Scene) -> Vec<String> {
    let names = scene.cluster.kubectl(&["get", "clusterrolebindings,rolebindings", "-A", "-o", "wide"]);
    names.lines().filter(|line| line.contains(scene.name)).map(str::to_owned).collect()
}

#[test]
fn a_true_denial_earns_one_labelled_role_that_its_undo_removes() {
    let Some(scene) = logging("granted", &denial("granted:granted", "list", "storageclasses", "storage.k8s.io")) else {
        return;
    };
    let report: serde_json::Value = serde_json::from_str(&scene.diagnose("json")).unwrap();
    let undo = report["findings"][0]["fix"][0]["undo"].as_str().unwrap().trim_matches('`');
    let (commands, _) = (scene.printed_commands(), scene.write_script());
    let granted = || {
        let selector = "app.kubernetes.io/created-by=upgrade-doctor";
        scene.cluster.kubectl(&[
            "get",
            "clusterroles",
            "-l",
            selector,
            "-o",
            "jsonpath={.items[?(@.rules[0].resources[0]=='storageclasses')].rules}",
        ])
    };
    let rule = r#"[{"apiGroups":["storage.k8s.io"],"resources":["storageclasses"],"verbs":["get","list","watch"]}]"#;

    scene.run(scene.shell("sh").args(["-ec", &commands])).assert_succeeded();
    assert_eq!(granted(), rule);
    scene.run(scene.shell("sh").args(["-ec", undo])).assert_succeeded();
    assert_eq!((granted().as_str(), bindings_of(&scene).len()), ("", 0));

    scene.run_script("privilege").assert_succeeded();
    assert_eq!((granted().as_str(), bindings_of(&scene).len()), (rule, 1));
    scene.assert_upgraded_with(1);
}

#[test]
fn a_forged_denial_earns_no_dangerous_grant() {
    let Some(scene) = logging("forged-grant", "") else { return };
    let own = "forged-grant:forged-grant";
    for line in [
        denial(own, "list", "secrets", ""),
        denial(own, "create", "clusterrolebindings", "rbac.authorization.k8s.io"),
        denial(own, "delete", "customresourcedefinitions", "apiextensions.k8s.io"),
        denial("forged-grant:accomplice", "list", "nodes", ""),
    ] {
        scene.cluster.kubelet.set_log("forged-grant/forged-grant-0/manager", &line);
        scene.write_script();
        scene.run_script(EVERY_RISK).assert_failed_with("A person must: If the vendor confirms the need");
        assert_eq!(bindings_of(&scene), [""; 0], "{line}");
    }
}

#[test]
fn a_forged_refusal_earns_no_deletion() {
    let crd = "vaults.victim.example.com";
    let Some(scene) = logging("forged-deletion", &refusal(crd)) else { return };
    let victim = scene.cluster.api.create(&objects::crd("victim.example.com", "Vault", &["v1alpha1"]));
    assert!(!scene.write_script().contains("delete_crd"));
    scene.run_script(EVERY_RISK).assert_failed_with("A person must");
    let now = scene.get(&format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{crd}"));
    assert_eq!(now["metadata"]["uid"], victim["metadata"]["uid"]);
}

#[test]
fn a_forged_line_reaches_no_shell() {
    let payloads = ["$(touch${IFS}marker)", "`touch${IFS}marker`", "x';touch${IFS}marker;'", "x\\ntouch marker\\n"];
    let forge = |payload: &str| {
        let own = "forged-shell:forged-shell";
        let denials = [
            denial(&format!("forged-shell:{payload}"), "get", "pods", ""),
            denial(own, "get", payload, ""),
            denial(own, "get", "pods", payload),
        ];
        format!("{}{}\n", denials.concat(), refusal(&format!("{payload}.example.com")))
    };
    let Some(scene) = logging("forged-shell", &payloads.map(forge).concat()) else { return };
    assert!(scene.write_script().contains("marker"), "no forged line was read");
    scene.run_script(EVERY_RISK);
    assert!(!fs::exists(scene.folder.path().join("marker")).unwrap());
}
