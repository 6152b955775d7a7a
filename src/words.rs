//! Small helpers for writing sentences.

/// How many items a list names before it only counts the rest.
const LIST_LIMIT: usize = 8;

/// `1 object`, `3 objects`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > LIST_LIMIT + 1 {
        let rest = items.split_off(LIST_LIMIT).len();
        items.push(format!("{rest} more"));
    }
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// `a=1 and b=2`.
pub fn labels<'l>(labels: impl IntoIterator<Item = (&'l String, &'l String)>) -> String {
    list(labels.into_iter().map(|(key, value)| format!("{key}={value}")))
}

#[cfg(test)]
mod tests {
    use super::list;

    #[test]
    fn a_long_list_counts_what_it_leaves_out() {
        assert_eq!(list(["a", "b", "c"]), "a, b and c");
        assert_eq!(list(1..=20), "1, 2, 3, 4, 5, 6, 7, 8 and 12 more");
    }
}
