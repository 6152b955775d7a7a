//! Why the settings lead to no cluster.

/// What is wrong with the user's settings. No message quotes a value that could be a credential.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("no cluster is configured; log in with `oc login`, set KUBECONFIG, or diagnose saved files with -f")]
    NoCluster,
    #[error("the kubeconfig has no {kind} \"{name}\"; `oc config get-{kind}s` lists those that it has")]
    NoSuchEntry { kind: &'static str, name: String },
    #[error("cannot read the {what} {path}: {why}; correct the file or its path")]
    File { what: &'static str, path: String, why: String },
    #[error("the {0} is not valid; correct it in the kubeconfig, the flags or the environment")]
    Invalid(&'static str),
    #[error("the credential plugin {program} {why}; see that it works by itself, or log in again with `oc login`")]
    ExecPlugin { program: String, why: String },
    #[error("this system trusts no certificate authority; name the cluster's with --certificate-authority")]
    NoTrustStore,
}
