//! Live collection, against a real etcd and kube-apiserver on loopback.

#[path = "../support/mod.rs"]
mod support;

mod access;
mod collection;
mod daily_use;
mod extensions;
mod fault_proxy;
mod faults;
mod proxies;
mod refusals;
mod run;
mod scenes;
mod settings;
mod validation;
