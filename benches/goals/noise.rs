//! Seeded text that looks like a busy cluster's, and in which nothing is wrong.

use fastrand::Rng;

/// Far more than gzip's window, so that repeating it compresses no better than fresh text would.
const POOL_BYTES: usize = 8_000_000;

/// Whole lines, of which any number of bytes can be drawn.
pub struct Noise(String);

impl Noise {
    pub fn new(line: fn(&mut Rng) -> String) -> Noise {
        let mut rng = Rng::with_seed(1);
        let mut pool = String::new();
        while pool.len() < POOL_BYTES {
            pool.extend([line(&mut rng).as_str(), "\n"]);
        }
        Noise(pool)
    }

    /// Pieces that end at line ends, and add up to about `bytes`.
    pub fn pieces(&self, bytes: usize) -> impl Iterator<Item = &str> {
        let rest = self.0[..bytes % self.0.len()].rfind('\n').map_or(0, |end| end + 1);
        std::iter::repeat_n(self.0.as_str(), bytes / self.0.len()).chain([&self.0[..rest]])
    }

    pub fn text(&self, bytes: usize) -> String {
        self.pieces(bytes).collect()
    }
}

fn clock(rng: &mut Rng) -> String {
    format!("09:{:02}:{:02}.{:06}", rng.u8(..60), rng.u8(..60), rng.u32(..1_000_000))
}

/// zap and klog lines. One in five is the kind of error that every healthy controller logs.
pub fn operator_line(rng: &mut Rng) -> String {
    let (time, name, id) = (clock(rng), format!("widget-{}", rng.u16(..5000)), rng.u128(..));
    let zap = |level: &str, message: &str, more: &str| {
        format!(
            r#"{{"level":"{level}","ts":"2025-03-04T{time}Z","msg":"{message}","controller":"widget","name":"{name}","reconcileID":"{id:032x}"{more}}}"#
        )
    };
    match rng.u8(..10) {
        0 => {
            let error = format!(
                r#","error":"Operation cannot be fulfilled on widgets.example.com \"{name}\": the object has been modified; please apply your changes to the latest version and try again""#
            );
            zap("error", "Reconciler error", &error)
        }
        1 => format!("E0304 {time}       1 status.go:71] failed to probe {name}: context deadline exceeded"),
        2 | 3 => {
            format!("I0304 {time}       1 request.go:697] Waited for {}ms due to client-side throttling", id % 999)
        }
        4 | 5 => zap("info", "Reconciling resource", ""),
        _ => zap("debug", "Deployment is up to date", &format!(r#","generation":{}"#, id % 97)),
    }
}

pub fn audit_line(rng: &mut Rng) -> String {
    let (time, id, project) = (clock(rng), rng.u128(..), rng.u16(..500));
    format!(
        r#"{{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata","auditID":"{id:032x}","stage":"ResponseComplete","requestURI":"/api/v1/namespaces/project-{project}/pods?limit=500","verb":"list","user":{{"username":"system:serviceaccount:project-{project}:default"}},"responseStatus":{{"code":200}},"stageTimestamp":"2025-03-04T{time}Z"}}"#
    )
}

pub fn journal_line(rng: &mut Rng) -> String {
    let (time, id) = (clock(rng), rng.u128(..));
    format!(
        r#"Mar 04 {time} node-1 kubenswrapper[2211]: I0304 {time} kubelet.go:2453] "SyncLoop (PLEG)" id="{id:032x}""#
    )
}
