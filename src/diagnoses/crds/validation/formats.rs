//! The formats that Kubernetes checks, with the meaning that kube-openapi's `strfmt` gives them.

use std::net::{IpAddr, Ipv6Addr};

use regex::regex;

use crate::model::duration;

/// `None` where the answer would take one of Go's own parsers.
type Judge = fn(&str) -> Option<bool>;

pub const ALL: &[(&str, Judge)] = &[
    ("bsonobjectid", |it| Some(regex!("^[0-9a-fA-F]{24}$").is_match(it))),
    ("byte", |it| Some(!it.is_empty() && it.len() % 4 == 0 && regex!("^[A-Za-z0-9+/]+={0,2}$").is_match(it))),
    ("cidr", |it| Some(is_cidr(it))),
    ("creditcard", |_| None),
    ("date", |it| Some(is_date(it))),
    ("date-time", |it| Some(is_date_time(it))),
    ("duration", |it| Some(duration::is_go_notation(it) || has_amount_with_unit(it))),
    ("email", email),
    ("hexcolor", |it| Some(regex!("^#?([0-9a-fA-F]{3}){1,2}$").is_match(it))),
    ("hostname", hostname),
    ("ipv4", |it| Some(it.contains('.') && sloppy_address(it).is_some())),
    ("ipv6", |it| Some(it.parse::<Ipv6Addr>().is_ok())),
    ("isbn", |_| None),
    ("isbn10", |_| None),
    ("isbn13", |_| None),
    ("k8s-long-name", |it| (it.len() <= 253 && it.split('.').all(is_label)).then_some(true)),
    ("k8s-short-name", |it| (it.len() <= 63 && is_label(it)).then_some(true)),
    ("mac", mac),
    ("rgbcolor", |_| None),
    ("ssn", |it| Some(regex!("^[0-9]{3}[- ][0-9]{2}[- ][0-9]{4}$").is_match(it))),
    ("uri", uri),
    ("uuid", |it| Some(uuid_marks(it).is_some())),
    ("uuid3", |it| Some(matches!(uuid_marks(it), Some(('3', _))))),
    ("uuid4", |it| Some(matches!(uuid_marks(it), Some(('4', '8' | '9' | 'a' | 'b'))))),
    ("uuid5", |it| Some(matches!(uuid_marks(it), Some(('5', '8' | '9' | 'a' | 'b'))))),
];

/// Those whose judge always answers. The two for names are unknown before Kubernetes 1.34, and so refuse nothing here.
const EXACT: &str = "bsonobjectid byte cidr date date-time duration hexcolor ipv4 ipv6 ssn uuid uuid3 uuid4 uuid5";

/// Dashes in a format's name make no difference, and any other format is ignored.
pub fn known(format: &str) -> Option<&'static str> {
    let letters = |name: &str| name.replace('-', "");
    ALL.iter().map(|(name, _)| *name).find(|name| !format.is_empty() && letters(name) == letters(format))
}

pub fn is_exact(format: &str) -> bool {
    EXACT.split(' ').any(|exact| exact == format)
}

fn is_date(text: &str) -> bool {
    regex!("^[0-9]{4}-[0-9]{2}-[0-9]{2}$").is_match(text) && text.parse::<jiff::civil::Date>().is_ok()
}

fn is_date_time(text: &str) -> bool {
    let time = regex!("^([01][0-9]|2[0-3])(:[0-5][0-9]){2}(.[0-9]+)?(z|[+-][0-9]{2}:[0-9]{2})$");
    let text = text.to_lowercase();
    let mut parts = text.split('t');
    parts.next().is_some_and(is_date) && parts.next().is_some_and(|it| time.is_match(it))
}

fn has_amount_with_unit(text: &str) -> bool {
    let unit = regex!("^(ns|us|µs|ms|s|m|h|hr|d|w|wk)$|^(nano|micro|milli|sec|min|hour|day|week)");
    regex!(r"[0-9][\t\n\f\r ]*([A-Za-zµ]+)").captures_iter(text).any(|amount| unit.is_match(&amount[1].to_lowercase()))
}

/// Kubernetes still accepts leading zeros.
fn sloppy_address(text: &str) -> Option<IpAddr> {
    regex!("(^|[.:])0+([0-9a-fA-F])").replace_all(text, "$1$2").parse().ok()
}

fn is_cidr(text: &str) -> bool {
    let Some((address, length)) = text.split_once('/') else { return false };
    let longest = sloppy_address(address).map(|address| if address.is_ipv4() { 32 } else { 128 });
    let length = length.parse::<u32>().ok().filter(|_| !length.starts_with('+'));
    length.zip(longest).is_some_and(|(length, longest)| length <= longest)
}

fn email(text: &str) -> Option<bool> {
    let is_plain = regex!(r"^[A-Za-z0-9_+-]+(\.[A-Za-z0-9_+-]+)*@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*$").is_match(text);
    (is_plain || !text.contains('@')).then_some(is_plain)
}

fn uri(text: &str) -> Option<bool> {
    let plain = regex!(
        r"^([A-Za-z][A-Za-z0-9+.-]*://[A-Za-z0-9.-]*(:[0-9]*)?)?(/([A-Za-z0-9/._~?&=:@+,#-]|%[0-9A-Fa-f]{2})*)?$"
    );
    match regex!(r"^(/|\*$|[A-Za-z][A-Za-z0-9+.-]*:)").is_match(text) {
        true => plain.is_match(text).then_some(true),
        false => Some(false),
    }
}

fn hostname(text: &str) -> Option<bool> {
    let name = regex!(r"^[[:alnum:]](-?[[:alnum:]]*)$|^([[:alnum:]]([[:alnum:]-]*[[:alnum:]])?\.)+[[:alpha:]]{2,}$");
    let has_only_letters = text.is_ascii() && !text.contains(['$', '+', '<', '=', '>', '^', '`', '|', '~']);
    has_only_letters.then(|| text.len() <= 255 && text.split('.').all(|it| it.len() <= 63) && name.is_match(text))
}

fn mac(text: &str) -> Option<bool> {
    let is_plain = regex!("^[[:xdigit:]]{2}((:[[:xdigit:]]{2}){5}|(-[[:xdigit:]]{2}){5})$").is_match(text);
    (is_plain || !regex!("^[[:xdigit:]:.-]{12,}$").is_match(text)).then_some(is_plain)
}

fn is_label(text: &str) -> bool {
    regex!("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$").is_match(text)
}

/// The digits that tell its version and its variant.
fn uuid_marks(text: &str) -> Option<(char, char)> {
    let is_uuid = regex!("^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$").is_match(text);
    let mut digits = text.chars().filter(|it| is_uuid && *it != '-').map(|it| it.to_ascii_lowercase());
    Some((digits.nth(12)?, digits.nth(3)?))
}
