//! Kubernetes' quantities, such as `500m` and `2Gi`.

use regex::regex;

pub fn parse(text: &str) -> Option<f64> {
    let parts = regex!("^(.+?)([mkMGTPE]|[KMGTPE]i)?$").captures(text)?;
    let unit = parts.get(2).map_or("", |unit| unit.as_str());
    let power = match unit.chars().next() {
        Some('m') => -1,
        prefix => {
            prefix.and_then(|prefix| "KMGTPE".find(prefix.to_ascii_uppercase())).map_or(0, |index| index as i32 + 1)
        }
    };
    Some(parts[1].parse::<f64>().ok()? * if unit.ends_with('i') { 1024_f64 } else { 1000_f64 }.powi(power))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_suffix_has_its_scale() {
        let parsed = ["3", "500m", "2k", "1Ki", "1.5Gi", "1e3", "many"].map(super::parse);
        assert_eq!(parsed, [Some(3.0), Some(0.5), Some(2e3), Some(1024.0), Some(1_610_612_736.0), Some(1e3), None]);
    }
}
