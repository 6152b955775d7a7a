//! Finds credentials in text: by their own shape, or by the key that they are the value of.

use std::collections::BTreeSet;

use regex::{Captures, Regex, regex};

pub const MASK: &str = "REDACTED";

/// What follows `token:` in a chain of errors, or in the place of a value that is not there.
const NOT_VALUES: &[&str] = &[
    "cannot",
    "connection",
    "context",
    "could",
    "default",
    "error",
    "failed",
    "false",
    "field",
    "forbidden",
    "get",
    "invalid",
    "is",
    "missing",
    "nil",
    "no",
    "not",
    "null",
    "open",
    "post",
    "required",
    "secret",
    "secrets",
    "the",
    "timeout",
    "true",
    "type",
    "unable",
    "unauthorized",
    "unhandled",
    "unsupported",
];

/// Masks every credential. `names` are object names, which are no keys even if they sound like one.
pub fn mask(text: &str, names: &BTreeSet<String>) -> String {
    let text = shapes().iter().fold(text.to_owned(), |text, shape| mask_group(shape, &text, |_| true));
    let text = mask_group(regex!(r#"://(?<secret>[^\s/:@"]*:[^\s"]*|[^\s/:@"]+)@"#), &text, |found| {
        // Not an image's digest, as in `docker://registry:5000/operator@sha256:...`.
        !regex!(r"^[^:]*:\d+/").is_match(&found["secret"])
    });
    let is_secret = |found: &Captures| is_secret_key(&found["key"]);
    let variable = regex!(
        r#"(?i)\bname["\\]*: ?["'\\]*(?<key>[0-9a-z_.-]+)["'\\]*,?\s+["\\]*value["\\]*: ?(?<secret>\S.*?)(?:["'][,}]|\n|$)|\bname["\\]*:["\\]*(?<tight>[0-9a-z_.-]+)["\\]*,["\\]*value["\\]*:["\\]*(?<value>[^"\\]+)"#
    );
    let text = mask_group(variable, &text, |found| {
        found.name("key").or(found.name("tight")).is_some_and(|key| is_secret_key(key.as_str()))
    });
    let text = mask_group(regex!(r#"--(?<key>[a-z-]+) +(?<secret>"[^"]*|'[^']*|[^\s"-]\S*)"#), &text, is_secret);
    let refused = regex!(r#"(?<key>[0-9A-Za-z_-]+): (?:Invalid|Unsupported) value: \\*"(?<secret>[^"\\]+)"#);
    let text = mask_group(refused, &text, |found| is_secret(found) && !NOT_VALUES.contains(&&found["secret"]));
    mask_values(&text, names)
}

fn shapes() -> [&'static Regex; 8] {
    [
        regex!(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?<secret>(?:-?[^-])*)-----END"),
        regex!(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?<secret>(?:\s*[0-9A-Za-z+/=\\]{12,})+)"),
        regex!(r"(?<secret>(?:[0-9A-Za-z+/=\\]{12,}\s*)+[0-9A-Za-z+/=\\]*\s*)-----END [A-Z ]*PRIVATE KEY"),
        regex!(r"sha256~(?<secret>[0-9A-Za-z_-]+)"),
        // JSON in base64, which a JWT and a pull secret are, and PEM in base64.
        regex!(r"(?<secret>(?:(?-u:\b)(?:eyJ|ewo[gJ])|LS0tLS1CRUdJTi)[0-9A-Za-z_+/=-]{12,}(?:\.[0-9A-Za-z_+/=-]+)*)"),
        regex!(r"(?-u:\b)(?<secret>(?:gh[opsu]_|github_pat_|glpat-|xox[abprs]-|AKIA|ASIA)[0-9A-Za-z_-]{16,})"),
        regex!(
            r#"(?:(?i:authorization)["'\\]*[:=][ \["'\\]*[A-Za-z]+|Bearer|bearer(?: token)?) +(?<secret>[0-9A-Za-z_.~+/=-]{12,}|[A-Za-z_.~+/=-]*[0-9=][0-9A-Za-z_.~+/=-]*)"#
        ),
        regex!(r"(?:login (?:\S+ ){0,6}?-p[ =]|(?:curl|--user) (?:\S+ ){0,6}?-u \S+?:)(?<secret>\S+)"),
    ]
}

/// Masks the last group of each match that `applies` to, and keeps a quote that opens it.
fn mask_group(pattern: &Regex, text: &str, applies: impl Fn(&Captures) -> bool) -> String {
    let replace = |found: &Captures| match found.iter().flatten().last().filter(|_| applies(found)) {
        Some(secret) => {
            let start = secret.end() - secret.as_str().trim_start_matches(['"', '\'', '\\']).len();
            format!("{}{MASK}{}", &text[found.get_match().start()..start], &text[secret.end()..found.get_match().end()])
        }
        None => found[0].to_owned(),
    };
    pattern.replace_all(text, replace).into_owned()
}

/// Whether the value of a key so named is a credential, and not a credential's name or a setting about one.
pub fn is_secret_key(key: &str) -> bool {
    let sounds_secret = regex!(
        r"(?i-u)passw(?:or)?d|passphrase|secret|token|credential|dockerc(?:onfigjson|fg)|cookie|(?:api|access|account|private|client|tls|ssh|signing|encryption|license)[_.-]?key|(?:^|[_.-])(?:pass|pwd|auth|authorization|sig|signature)$"
    );
    let is_about_one = regex!(
        r"(?i-u)(?:name|names|namespace|refs?|path|file|dir|ur[li]|type|mode|ttl|seconds|expiry|expiration|enabled|policy|selector|review|request|store|pullsecrets)$|(?:^|/)secrets$"
    );
    // As `secretstores.external-secrets.io` and `token-refresher` are.
    let is_object_name = regex!(r"^[a-z0-9]+[./-][a-z0-9./-]+$").is_match(key)
        && !regex!(
            r"(?:password|passwd|pass|pwd|phrase|secret|token|credentials?|key|data|value|auth|json|cookie)\d*$"
        )
        .is_match(key);
    sounds_secret.is_match(key) && !is_about_one.is_match(key) && !is_object_name
}

/// Masks the values in `key=value`, `key: value` and `"key":"value"`, however the quotes are escaped.
fn mask_values(text: &str, names: &BTreeSet<String>) -> String {
    let keys = regex!(r#"(?<key>[0-9A-Za-z_.-]+)(?<quote>\\*["'])?(?<separator> ?=>? ?|:[ \t]*)"#);
    let (mut masked, mut done, mut next) = (String::new(), 0, 0);
    while let Some(found) = keys.captures_at(text, next) {
        let (whole, key) = (found.get_match(), &found["key"]);
        next = whole.end();
        let is_colon = found["separator"].starts_with(':');
        // An image's tag, a service account's name, or an object that a sentence is about.
        let is_name =
            is_colon && (text[..whole.start()].ends_with(['/', ':']) || (key.contains('-') && names.contains(key)));
        let is_prose = is_colon && found["separator"].len() > 1;
        if let Some(value) = (!is_name && is_secret_key(key)).then(|| value(&text[next..], key, is_prose)).flatten() {
            masked.extend([&text[done..next + value.start], MASK]);
            next += value.end;
            done = next;
        }
    }
    masked + &text[done..]
}

/// Where the value is in the text that follows a key, unless those words are plainly no value.
fn value(text: &str, key: &str, may_be_prose: bool) -> Option<std::ops::Range<usize>> {
    let quoted = regex!(
        r#"^(?:\[|\[\]string\{|b)?(?:\\+"(.*?)(?:\\+"|$)|"((?:\\.|"[0-9A-Za-z]|[^"\n])*)|'((?:'[0-9A-Za-z']|[^'\n])*))"#
    );
    if let Some(found) = quoted.captures(text) {
        return found.iter().flatten().last().map(|it| it.range()).filter(|it| !it.is_empty());
    }
    let bare = regex!(r#"^(?:(?:Bearer|Basic) +)?([^\s"{\[<][^\s"]*)"#).captures(text)?.get(1)?;
    let word = bare.as_str().trim_end_matches([',', ';', ')', ']', '}', '\\', '\'', '`', ':']);
    // OLM says `error updating secret: <name>: <error>`.
    let names_secret = key == "secret" && bare.as_str().ends_with(':');
    let is_prose = may_be_prose && (names_secret || NOT_VALUES.contains(&word.to_ascii_lowercase().as_str()));
    (!is_prose && !word.is_empty()).then(|| bare.start()..bare.start() + word.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_credential_is_masked() {
        let carriers = [
            "Authorization: Bearer @@",
            r#"map[Authorization:[Basic @@]]"#,
            "oc login --token=sha256~@@ --server x",
            "oc login -u me -p @@",
            "got eyJhbGciOiJSUzI1NiJ9.@@.c2ln back",
            "proxy http://me:@@@proxy.example.com:3128 refused",
            "postgres://me:a/b@@@db/books",
            "https://example.com/?a=1&access_token=@@&b=2",
            "-----BEGIN RSA PRIVATE KEY-----\nMIIEow\n@@\nab==\n-----END RSA PRIVATE KEY-----",
            "-----BEGIN PRIVATE KEY----- MIIEowIBAAKCAQEA @@",
            "@@\nab==\n-----END EC PRIVATE KEY-----",
            r#"{"auths":{"registry.example.com":{"auth":"@@"}}}"#,
            r#"body="{\"clientSecret\":\"two @@\"}""#,
            "DB_PASSWORD=@@ next",
            "adminPassword: '@@ and more'",
            "password: @@",
            "{User:me Password:@@}",
            "api-key = @@",
            "--client-secret @@",
            "- name: AWS_SECRET_ACCESS_KEY\n  value: @@",
            r#"{"name":"API_TOKEN","value":"@@"}"#,
            r#"EnvVar{Name:"API_TOKEN", Value:"@@", ValueFrom:nil}"#,
            r#"spec.password: Invalid value: "@@": too short"#,
        ];
        for carrier in carriers {
            let masked = mask(&carrier.replacen("@@", "Zq7plantedXv91", 1), &BTreeSet::new());
            assert!(!masked.contains("planted") && masked.contains(MASK), "{masked}");
            assert_eq!(mask(&masked, &BTreeSet::new()), masked);
        }
    }

    #[test]
    fn names_and_errors_that_only_sound_secret_are_kept() {
        let texts = [
            r#"updating "secretstores.external-secrets.io": new CRD removes version v1"#,
            r#"User "system:serviceaccount:vault-token:default" cannot get resource "secrets""#,
            "docker://registry.example.com:5000/team/sealed-secret@sha256:4444 and example.com/pull-secret:v1",
            "status.loginCredentialsSecret: Required value, secretName: serving-cert",
            "error updating secret: serving-cert: failed to get token: connection refused",
            "CSV aws-secret: waiting for a bearer token",
        ];
        for text in texts {
            assert_eq!(mask(text, &BTreeSet::from(["aws-secret".to_owned()])), text);
        }
    }
}
