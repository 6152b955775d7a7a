//! Seeded properties of the readers.

use fastrand::Rng;

use crate::plugin::on_stdin;
use crate::samples::{DENIAL, DUMP, gather, gzip, objects, pastes, tar, xz, zip};
use crate::saving::round_trip;

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn wrap_words(text: &str, width: usize) -> String {
    let options = textwrap::Options::new(width).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    // A table that is wrapped is no table any more.
    each_line(text, |line| if line.contains(':') { textwrap::fill(line, &options) } else { line.to_owned() })
}

fn wrap_anywhere(text: &str, width: usize) -> String {
    let wrap = |line: &str| line.chars().collect::<Vec<_>>().chunks(width).map(String::from_iter).collect::<Vec<_>>();
    each_line(text, |line| wrap(line).join("\n"))
}

fn curl_quotes(text: &str) -> String {
    text.replace(" \"", " \u{201c}").replace("\" ", "\u{201d} ").replace("\"\n", "\u{201d}\n")
}

/// What a terminal does, then what a tracker or a mail program does, then what Windows does.
fn mangle(text: &str, rng: &mut Rng) -> Vec<u8> {
    let mut text = match rng.u8(..5) {
        0 => wrap_words(text, rng.usize(70..100)),
        1 if text.lines().any(|line| line.len() > 160) => wrap_anywhere(text, 80),
        2 => text.split_whitespace().collect::<Vec<_>>().join(" "),
        3 => text.replace('\n', "\n\n"),
        _ => text.to_owned(),
    };
    let changes: [fn(&str) -> String; 5] = [
        |text| text.replace("Failed", "\x1b[1;31mFailed\x1b[0m").replace("forbidden", "\x1b[31mforbidden\x1b[m"),
        curl_quotes,
        |text| format!("Hello, our upgrade is stuck.\n\n```\n{text}\n```\n\nThanks\n"),
        |text| each_line(text, |line| format!("> > {line}")),
        |text| text.replace('\n', "\r\n"),
    ];
    for change in changes.into_iter().filter(|_| rng.bool()) {
        text = change(&text);
    }
    if rng.bool() { text.into() } else { format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect() }
}

#[test]
fn mangling_a_paste_does_not_change_its_findings() {
    let mut rng = Rng::with_seed(1);
    for (paste, rules) in pastes() {
        for _ in 0..6 {
            let mangled = mangle(&paste, &mut rng);
            let shown = String::from_utf8_lossy(&mangled).replace('\0', "");
            assert_eq!(on_stdin(mangled, &[]).rules(), rules, "{shown}");
        }
    }
}

fn damage(mut bytes: Vec<u8>, rng: &mut Rng) -> Vec<u8> {
    const SPLINTERS: [&str; 12] =
        ["\n", "  ", ": ", "- ", "\"", "'", "{", "]", "é", "...\n", "\nstatus: 1\n", "\nName: "];
    for _ in 0..rng.usize(1..8) {
        let start = rng.usize(..=bytes.len());
        let end = bytes.len().min(start + rng.usize(..60));
        let replacement = match rng.u8(..4) {
            0 => Vec::new(),
            1 => bytes[start..end].repeat(2),
            2 => vec![rng.u8(..)],
            _ => SPLINTERS[rng.usize(..SPLINTERS.len())].into(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

#[test]
fn no_damage_makes_a_reader_panic() {
    let mut rng = Rng::with_seed(2);
    let files = gather(&objects())[..3].to_vec();
    let mut seeds: Vec<Vec<u8>> = pastes().into_iter().map(|(paste, _)| paste.into()).collect();
    seeds.extend([DUMP[..4_000].into(), format!("{:#}", objects()[1]).into()]);
    seeds.extend([gzip(&tar(&files)), xz(&tar(&files)), zip(&files), tar(&files)]);
    let damaged = (0..600).map(|index| (format!("{index}.txt"), damage(seeds[index % seeds.len()].clone(), &mut rng)));
    let run = on_stdin(tar(&damaged.collect()), &[]);
    assert_eq!(run.status, Some(1), "{}", run.stderr);
}

#[test]
fn no_planted_secret_survives_in_a_report_or_a_saved_archive() {
    const CARRIERS: [&str; 10] = [
        "Authorization: Bearer @",
        "sha256~@",
        "eyJhbGciOiJSUzI1NiJ9.@.c2ln",
        "https://ann:@\u{40}proxy.example.com",
        "-----BEGIN PRIVATE KEY-----\\n@\\n-----END PRIVATE KEY-----",
        r#"{"auths":{"example.com":{"auth":"@"}}}"#,
        r#"{\"clientSecret\":\"@\"}"#,
        "DB_PASSWORD=@",
        "token: @",
        "--api-key @",
    ];
    let mut rng = Rng::with_seed(3);
    let secret: String = std::iter::repeat_with(|| rng.alphanumeric()).take(24).collect();
    // At every distance from the failure, so that some lie across the cut that makes an excerpt.
    let line = |index: usize| {
        let (planted, padding) =
            (CARRIERS[index % CARRIERS.len()].replacen('@', &secret, 1), "a ".repeat(rng.usize(..170)));
        let denial = DENIAL.replace("\"pods\"", &format!("\"kind{index}s\""));
        format!("E0304 10:00:00.000000 1 a.go:1] {planted} {padding}{denial} {padding}{planted}\n")
    };
    let (first, _, saved) = round_trip((0..50).map(line).collect::<String>().into(), &[]);
    for output in [first.stdout, saved] {
        assert!(output.contains("REDACTED"));
        assert!(!output.contains(&secret[..8]) && !output.contains(&secret[16..]), "{output}");
    }
}
