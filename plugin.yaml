# Written by scripts/release.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: upgrade-doctor
spec:
  version: v0.2.0
  homepage: https://example.com/oc-upgrade-doctor
  shortDescription: Find why an OLM operator is stuck, and the fix
  description: |
    Diagnoses operators that will not install or upgrade under the Operator
    Lifecycle Manager, on a live cluster or from a must-gather. It names the
    root cause, shows the evidence, and prints the commands that repair it.
    It never writes to the cluster.
  caveats: |
    For tab completion, copy the files in this plugin's completion/ folder
    to a folder on your PATH.
  platforms:
    - selector:
        matchLabels:
          os: linux
          arch: amd64
      uri: https://example.com/oc-upgrade-doctor/releases/download/v0.2.0/upgrade-doctor-v0.2.0-linux-amd64.tar.gz
      sha256: 786ed6a15627a701b54a370e32b996e29141671c3216379af40ca21452fac46c
      bin: kubectl-upgrade_doctor
    - selector:
        matchLabels:
          os: linux
          arch: arm64
      uri: https://example.com/oc-upgrade-doctor/releases/download/v0.2.0/upgrade-doctor-v0.2.0-linux-arm64.tar.gz
      sha256: f74808f18e67a1ac57afbc600e2ef6a54c30c0b30106cab27f49625d4eeda055
      bin: kubectl-upgrade_doctor
    - selector:
        matchLabels:
          os: linux
          arch: ppc64le
      uri: https://example.com/oc-upgrade-doctor/releases/download/v0.2.0/upgrade-doctor-v0.2.0-linux-ppc64le.tar.gz
      sha256: c56002f36ec0a429a2fed8283fb941128f572218e48d6b48a42b8043856b50d8
      bin: kubectl-upgrade_doctor
    - selector:
        matchLabels:
          os: windows
          arch: amd64
      uri: https://example.com/oc-upgrade-doctor/releases/download/v0.2.0/upgrade-doctor-v0.2.0-windows-amd64.tar.gz
      sha256: 1d450f17c6647bdfcfe70467648a387cba6b58a62db77ef5e42e48558ea754cd
      bin: kubectl-upgrade_doctor.exe
