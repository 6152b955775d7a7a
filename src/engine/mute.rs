//! `--ignore`: a rule that the user has muted, everywhere or in one namespace.

#[derive(Clone, Debug)]
pub struct Mute {
    pub namespace: Option<String>,
    pub rule: String,
}

impl From<&str> for Mute {
    fn from(text: &str) -> Self {
        let (namespace, rule) = text.split_once('/').map_or((None, text), |(namespace, rule)| (Some(namespace), rule));
        Mute { namespace: namespace.map(str::to_owned), rule: rule.to_owned() }
    }
}
