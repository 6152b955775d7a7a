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

# is_cluster LANDMARKS: lines of OBJECT|NAMESPACE|UID, of which any one proves that this is that cluster.
is_cluster() {
  local object namespace uid
  while IFS='|' read -r object namespace uid; do
    if [ -n "$uid" ] && [ "$(field "$object" "$namespace" '{.metadata.uid}' 2>"$SCRATCH/errors")" = "$uid" ]; then
      return
    fi
  done <<<"$1"
  return 1
}

# expect_cluster OBJECT NAMESPACE UID...
expect_cluster() {
  LANDMARKS=$(printf '%s|%s|%s\n' "$@")
  is_cluster "$LANDMARKS" ||
    fail "This is not the cluster that was diagnosed: $1 is missing, unreadable or has another UID." \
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
  save_object "$1" "$2"
  record deleted "$1" "$2" "${SAVED_FILE##*/}"
  leaves "$1 may be deleted or terminating. Whatever the fix has deleted so far is in the backups."
  kube "${@:4}" --timeout="${WAIT_SECONDS}s"
}

# change_object OBJECT NAMESPACE CHANGE...: a dry run tells what the change will make of it, so that a restore can
# tell whether anyone has changed it since.
change_object() {
  local state=$LEAVES
  save_object "$1" "$2"
  if [ -z "$SAVED_FILE" ]; then
    say 'It is gone already.'
    return
  fi
  kube "${@:3}" --dry-run=server --output=json >"$SAVED_FILE.after"
  record changed "$1" "$2" "${SAVED_FILE##*/}"
  leaves "$state"
  kube "${@:3}"
}

# create_object OBJECT NAMESPACE CHANGE...
create_object() {
  if exists "$1" "$2"; then
    say 'It exists already.'
    return
  fi
  record created "$1" "$2"
  kube "${@:3}"
}

# expect_startable CSV NAMESPACE DEPLOYMENT: the API server would admit that Deployment's pod. A full quota does not
# count, since the old pod makes room.
expect_startable() {
  local spec pod='{"apiVersion":"v1","kind":"Pod","metadata":{"generateName":"upgrade-doctor-"},"spec":'
  spec=$(field "$1" "$2" "{.spec.install.spec.deployments[?(@.name==\"$3\")].spec.template.spec}")
  [ -n "$spec" ] || outdated "$1 has been deleted"
  [ "$(kube auth can-i create pods --namespace="$2" 2>/dev/null)" = yes ] ||
    fail "You may not create pods in $2, and only a dry run of that shows whether the pod of $1 could start."
  say "$pod$spec}" | kube create --namespace="$2" --dry-run=server --validate=false --filename=- >/dev/null 2>"$SCRATCH/errors" ||
    grep -q 'exceeded quota' "$SCRATCH/errors" ||
    fail "The pod of $1 could not start, so the running operator is left alone:" "$(tail -n 1 "$SCRATCH/errors")"
}

# expect_grantable NAMESPACE ROLE: the API server lets nobody hand out rights that they lack.
expect_grantable() {
  say "$2" | kube apply --namespace="$1" --dry-run=server --filename=- >/dev/null ||
    fail 'You may not grant these rights.'
}

# apply_manifest OBJECT NAMESPACE MANIFEST
apply_manifest() {
  exists "$1" "$2" || record granted "$1" "$2"
  say "$3" | kube apply --namespace="$2" --filename=-
}
