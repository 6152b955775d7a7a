//! Tells which object a line of OLM's own logs is about, and whether it says that the object is well.

use regex::{Regex, regex};

use crate::model::Kind;
use crate::model::objects::ObjectRef;

/// In lower case. One of them is in each line that ends an object's errors, or makes them final.
pub const TURNING_PHRASES: [&str; 7] = [
    "state.state=ready",
    "state.state=shutdown",
    "removed client for deleted catalogsource",
    "install strategy completed with no errors",
    "phase=succeeded",
    "phase=complete",
    "phase=failed",
];

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// Or gone.
    Well,
    /// It stays as it is until a line says otherwise.
    Stuck,
    Unsaid,
}

pub struct Remark {
    pub object: ObjectRef,
    pub state: State,
}

/// Reads a normalised line.
pub fn remark(line: &str) -> Option<Remark> {
    let about = |kind: &str, wording: &Regex| {
        let found = wording.captures(line)?;
        Some(ObjectRef::new(kind, &found["namespace"], &found["name"]))
    };
    let remark = |object, is_well, is_stuck| {
        let state = if is_well {
            State::Well
        } else if is_stuck {
            State::Stuck
        } else {
            State::Unsaid
        };
        Some(Remark { object, state })
    };
    let [catalog, csv, plan] = [Kind::CatalogSource, Kind::Csv, Kind::InstallPlan].map(Kind::name);
    if let Some(object) =
        about(catalog, regex!(r"state\.Key\.Namespace=(?<namespace>\S+) state\.Key\.Name=(?<name>\S+) "))
    {
        return remark(object, line.contains("State=READY") || line.contains("State=SHUTDOWN"), true);
    }
    if let Some(object) =
        about(catalog, regex!(r#"deleted catalogsource" source="\{(?<name>\S+) (?<namespace>[^\s}]+)"#))
    {
        return remark(object, true, false);
    }
    let blamed = [
        regex!(r"error using catalogsource (?<namespace>[a-z0-9-]+)/(?<name>[a-z0-9.-]+):"),
        regex!(r"resolver cache from source (?<name>[a-z0-9.-]+)/(?<namespace>[a-z0-9-]+):"),
        regex!(r"error using catalog (?<name>[a-z0-9.-]+) \(in namespace (?<namespace>[a-z0-9-]+)\)"),
        regex!(r#" catalog="\{(?<name>\S+) (?<namespace>[^\s}]+)"#),
        regex!(r"catalogsource\.name=(?<name>\S+) catalogsource\.namespace=(?<namespace>\S+)"),
    ];
    if let Some(object) = blamed.into_iter().find_map(|wording| about(catalog, wording)) {
        return remark(object, false, false);
    }
    let event = regex!(r#"Kind:"ClusterServiceVersion", Namespace:"(?<namespace>[^"]+)", Name:"(?<name>[^"]+)""#);
    if let Some(object) = about(csv, event) {
        return remark(object, line.contains("install strategy completed with no errors"), false);
    }
    // A CSV's line has the phase in which OLM found it, also when it goes on to say that the CSV is unhealthy.
    if let Some(object) = about(csv, regex!(r" csv=(?<name>\S+) (?:.* )?namespace=(?<namespace>\S+) phase=")) {
        return remark(object, line.contains("phase=Succeeded") && !line.contains(" error="), false);
    }
    if let Some(object) = about(plan, regex!(r" ip=(?<name>\S+) namespace=(?<namespace>\S+) phase=")) {
        return remark(object, line.contains("phase=Complete"), line.contains("phase=Failed"));
    }
    remark(about("", regex!(r#"sync (?:\{"\w+" )?"(?<namespace>[a-z0-9-]+)/(?<name>[^"]+)"\}? failed"#))?, false, false)
}
