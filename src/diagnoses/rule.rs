//! A constant for each id in the tables, written by `build.rs`: `crd-missing` is `CRD_MISSING`.

include!(concat!(env!("OUT_DIR"), "/rule_ids.rs"));
