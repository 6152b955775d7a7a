# shellcheck shell=bash
# Single objects. OBJECT is `resource/name`, and NAMESPACE is empty for a cluster-scoped one.
# CHANGE... is the printed command's own arguments, which a function runs once its checks have passed.

# field OBJECT NAMESPACE JSONPATH: prints nothing if the object does not exist, and fails if it cannot be read.
field() {
  kube get "$1" --namespace="$2" --ignore-not-found --output=jsonpath="$3"
}

# exists OBJECT NAMESPACE
exists() {
  local uid
  uid=$(field "$1" "$2" '{.metadata.uid}') || exit
  [ -n "$uid" ]
}

# expect_cluster OBJECT NAMESPACE UID...: any one of the objects proves that this is the diagnosed cluster.
expect_cluster() {
  local object=$1 uid
  while [ $# -gt 0 ]; do
    uid=$(field "$1" "$2" '{.metadata.uid}' 2>"$SCRATCH/errors") || uid=''
    [ "$uid" != "$3" ] || return 0
    shift 3
  done
  fail "This is not the cluster that was diagnosed: $object is missing, unreadable or has another UID." \
    "$(tail -n 1 "$SCRATCH/errors")"
}

expect_subresource_flag() {
  local help
  help=$(kube patch --subresource=status --help 2>&1) || help=''
  case $help in
    *--subresource*) ;;
    *) fail 'The client is too old: --subresource came in kubectl 1.24 and oc 4.11.' ;;
  esac
}

# may VERB OBJECT NAMESPACE [SUBRESOURCE]: OBJECT may be a resource alone.
may() {
  local scope=--all-namespaces
  [ -z "$3" ] || scope=--namespace=$3
  kube auth can-i "$1" "$2" "$scope" --subresource="${4:-}" >/dev/null 2>&1 ||
    fail "You may not $1 ${4:+the $4 of }$2${3:+ in $3}, which the fix needs."
}

outdated() {
  fail "$1 since the diagnosis. Diagnose again, and write a new script."
}

# expect_same OBJECT NAMESPACE UID
expect_same() {
  local uid
  uid=$(field "$1" "$2" '{.metadata.uid}')
  [ "$uid" = "$3" ] || outdated "$1 has been deleted or replaced"
}

# expect_present OBJECT NAMESPACE: passes if the user may not look.
expect_present() {
  local uid
  uid=$(field "$1" "$2" '{.metadata.uid}' 2>/dev/null) || return 0
  [ -n "$uid" ] || outdated "$1 has been deleted"
}

# delete_object OBJECT NAMESPACE UID CHANGE...: a namesake that was created since is left alone.
delete_object() {
  local uid
  uid=$(field "$1" "$2" '{.metadata.uid}')
  if [ "$uid" != "$3" ]; then
    say 'It is gone already.'
    return
  fi
  leaves "$1 may be deleted or terminating. Whatever the fix has deleted so far is in the backups."
  kube "${@:4}" --timeout="${WAIT_SECONDS}s"
}

# expect_grantable NAMESPACE ROLE: the API server lets nobody hand out rights that they lack.
expect_grantable() {
  say "$2" | kube apply --namespace="$1" --dry-run=server --filename=- >/dev/null ||
    fail 'You may not grant these rights.'
}

# apply_manifest NAMESPACE MANIFEST
apply_manifest() {
  say "$2" | kube apply --namespace="$1" --filename=-
}
