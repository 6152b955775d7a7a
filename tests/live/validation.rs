//! The plugin's verdict on an object equals the API server's, for seeded schemas and objects.
//!
//! OLM runs the API server's own validator, but without the pruning and defaulting that come before it there. So the
//! schemas here have no defaults, and the objects no unknown fields and no nulls that would be dropped.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::objects::{self, Installation};
use crate::support::{Cluster, programs};

const OBJECTS: usize = 40;
const FORMATS: &[(&str, &[&str])] = &[
    (
        "date-time",
        &[
            "2031-04-01T09:30:00.5+02:00",
            "2031-04-01t09:30:00z",
            "2031-04-01",
            "2031-02-30T00:00:00Z",
            "2031-04-01T24:00:00Z",
            "2031-04-01T09:30:00",
        ],
    ),
    ("datetime", &["2031-04-01T09:30:00Z", "soon"]),
    ("date", &["2032-02-29", "2031-02-29", "2031-4-1", "20310401"]),
    ("duration", &["1h30m", "0", "3 days", "2w", "-1.5s", "10", "P1D", "5 parsecs", ""]),
    ("byte", &["aGk=", "aGk", "", "a b=", "YQ==", "Y==="]),
    ("ipv4", &["10.0.0.1", "010.0.0.1", "::ffff:10.0.0.1", "10.0.0", "256.0.0.1", "::1"]),
    ("ipv6", &["::1", "2001:db8::g", "10.0.0.1", "::ffff:10.0.0.1"]),
    ("cidr", &["10.0.0.0/8", "10.0.0.1/33", "fd00::/64", "10.0.0.0", "10.0.0.0/08"]),
    ("hostname", &["db.example.com", "db", "a-b", "my-db", "db.example.c", "-db.example.com", "db_1.example.com"]),
    ("email", &["a.b@example.com", "nobody", ""]),
    ("uri", &["https://example.com:8443/a?b=c", "/healthz", "example.com/a", ""]),
    ("mac", &["00:1b:44:11:3a:b7", "00-1B-44-11-3A-B7", "00:1b:44", "zz:1b:44:11:3a:b7"]),
    ("uuid", &["123e4567-e89b-12d3-a456-426614174000", "123E4567E89B12D3A456426614174000", "123e4567"]),
    (
        "uuid4",
        &[
            "123e4567-e89b-42d3-a456-426614174000",
            "123e4567-e89b-42d3-c456-426614174000",
            "123e4567-e89b-12d3-a456-426614174000",
        ],
    ),
    ("hexcolor", &["#fff", "a0b1c2", "#ffff"]),
    ("ssn", &["123-45-6789", "123456789"]),
    ("bsonobjectid", &["507f1f77bcf86cd799439011", "507f"]),
    ("password", &["", "anything"]),
    ("no-such-format", &["anything"]),
];
const PATTERNS: &[&str] =
    &[r"^\d+$", r"^[\w.]+$", r"(?i)^AB", r"^[[:alpha:]]*$", r"^[a[&]+$", r"^a{2}|{", r"\bb\b", r"^\S*$"];
const TEXTS: &[&str] = &["", "a", "aa", "ab", "12", "١٢", "é", "a b", "a[&", "{", "b\u{a0}"];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn schema(rng: &mut Rng, depth: usize) -> Value {
    let (small, large) = (rng.u8(..2), rng.u8(1..4));
    let mut schema = match rng.u8(..if depth == 0 { 8 } else { 12 }) {
        0 | 1 => json!({"type": "string", "format": pick(rng, FORMATS).0}),
        2 => json!({"type": "string", "pattern": pick(rng, PATTERNS)}),
        3 => json!({"type": "string", "minLength": small, "maxLength": large, "not": {"enum": ["aa"]}}),
        4 => {
            json!({"type": "integer", "format": pick(rng, &["int32", "int64"]), "minimum": small, "exclusiveMinimum": rng.bool()})
        }
        5 => {
            json!({"type": "number", "maximum": large, "exclusiveMaximum": rng.bool(), "multipleOf": pick(rng, &[1.0, 2.0])})
        }
        6 => {
            json!({"x-kubernetes-int-or-string": true, "anyOf": [{"type": "integer"}, {"type": "string"}], "pattern": pick(rng, PATTERNS)})
        }
        7 => json!({"type": "string", "enum": ["a", "ab", "12"]}),
        8 => json!({"type": "array", "items": schema(rng, depth - 1), "minItems": small, "maxItems": large}),
        9 => {
            json!({"type": "object", "additionalProperties": schema(rng, depth - 1), "minProperties": small, "maxProperties": large})
        }
        _ => {
            let mut object =
                json!({"type": "object", "properties": {"a": schema(rng, depth - 1), "b": schema(rng, depth - 1)}});
            match pick(rng, &["required", "oneOf", "anyOf", "allOf"]) {
                "required" => object["required"] = json!(["a"]),
                keyword => object[keyword] = json!([{"required": ["a"]}, {"required": ["b"]}]),
            }
            object
        }
    };
    schema["nullable"] = (rng.u8(..5) == 0).into();
    schema
}

/// Mostly of the right type, so that the other constraints decide.
fn value(rng: &mut Rng, schema: &Value) -> Value {
    if schema["nullable"] == true && rng.u8(..4) == 0 {
        return Value::Null;
    }
    let stray = pick(rng, &["boolean", "number", "integer"]);
    let kind =
        if rng.u8(..12) == 0 { stray } else { schema["type"].as_str().unwrap_or(pick(rng, &["string", "integer"])) };
    match kind {
        "boolean" => true.into(),
        "integer" => pick(rng, &[0, 1, 2, 3_i64 << 31]).into(),
        "number" => pick(rng, &[0.25, 0.5, 1.0, 3.0]).into(),
        "array" => (0..rng.u8(..3))
            .map(|_| if rng.u8(..9) == 0 { Value::Null } else { value(rng, &schema["items"]) })
            .collect(),
        "object" => {
            let names = pick(rng, &[&["a"][..], &["b"], &["a", "b"], &[]]);
            let of = |name: &str| schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
            names.iter().map(|name| (*name, value(rng, of(name)))).collect()
        }
        _ => pick(rng, FORMATS.iter().find(|(name, _)| schema["format"] == *name).map_or(TEXTS, |it| it.1)).into(),
    }
}

/// The objects that the plugin names when a waiting plan would bring `new`.
fn refused_by_plugin(name: &str, new: &Value, widgets: &[Value]) -> BTreeSet<String> {
    let mut parts = Installation::healthy(name);
    parts.crd["status"] = json!({"storedVersions": ["v1"], "conditions": [{"type": "Established", "status": "True"}]});
    parts.plan["spec"]["approved"] = false.into();
    parts.plan["status"]["phase"] = "RequiresApproval".into();
    parts.plan["status"]["plan"][1]["status"] = "Unknown".into();
    parts.plan["status"]["plan"][1]["resource"]["manifest"] = new.to_string().into();
    let mut items: Vec<Value> = parts.objects().into_iter().chain(widgets).cloned().collect();
    items.iter_mut().for_each(|object| object["metadata"]["uid"] = object["metadata"]["name"].clone());
    let mut plugin = assert_cmd::Command::new(programs::PLUGIN);
    let output = plugin
        .args(["-f", "-", "-o", "json"])
        .write_stdin(json!({"kind": "List", "items": items}).to_string())
        .output();
    let report = String::from_utf8(output.expect("the plugin to run").stdout).expect("text");
    regex::regex!(r#""source": "Widget default/(w\d+)""#).captures_iter(&report).map(|it| it[1].to_owned()).collect()
}

fn is_refused_by_server(cluster: &Cluster, widget: &Value) -> bool {
    let path =
        format!("/apis/{}/namespaces/default/widgets?dryRun=All", widget["apiVersion"].as_str().expect("a text"));
    let request =
        http::Request::post(path).header("content-type", "application/json").body(widget.to_string().into_bytes());
    let (status, reply) = cluster.api.send(request.expect("a valid request")).expect("an answer");
    assert!(matches!(status, 201 | 422), "{}", String::from_utf8_lossy(&reply));
    status == 422
}

/// `SCHEMAS=500` tries more.
#[test]
fn an_object_is_refused_exactly_if_the_api_server_refuses_it() {
    let Some(cluster) = Cluster::shared() else { return };
    let (mut refused, rounds) = (0, std::env::var("SCHEMAS").map_or(8, |it| it.parse().unwrap()));
    let mut disagreements = Vec::new();
    for seed in 0..rounds {
        let (name, mut rng) = (format!("validated-{seed}"), Rng::with_seed(seed as u64));
        let fields: Vec<_> = (0..OBJECTS / 2).map(|index| (format!("f{index}"), schema(&mut rng, index % 3))).collect();
        let mut new = objects::crd(&format!("{name}.example.com"), "Widget", &["v1"]);
        let spec = json!({"type": "object", "properties": Value::from_iter(fields.clone())});
        new["spec"]["versions"][0]["schema"]["openAPIV3Schema"] =
            json!({"type": "object", "properties": {"spec": spec}});
        cluster.api.create(&new);
        let widget = |(index, (field, schema)): (usize, &(String, Value))| {
            let metadata = json!({"name": format!("w{index}"), "namespace": "default"});
            let spec = json!({field: value(&mut rng, schema)});
            json!({"apiVersion": format!("{name}.example.com/v1"), "kind": "Widget", "metadata": metadata, "spec": spec})
        };
        let widgets: Vec<_> = fields.iter().cycle().take(OBJECTS).enumerate().map(widget).collect();
        let ours = refused_by_plugin(&name, &new, &widgets);
        for (index, widget) in widgets.iter().enumerate() {
            let (ours, schema) = (ours.contains(&format!("w{index}")), &fields[index % fields.len()].1);
            if ours != is_refused_by_server(cluster, widget) {
                disagreements.push(format!("seed {seed}, refused by us {ours}: {} under {schema}", widget["spec"]));
            }
        }
        refused += ours.len();
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(
        (rounds * OBJECTS / 5..rounds * OBJECTS * 4 / 5).contains(&refused),
        "a lopsided sample: {refused} refused"
    );
}
