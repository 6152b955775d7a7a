# shellcheck shell=bash
# A CRD's versions, and migrating its objects between them.

has_word() {
  case " $1 " in *" $2 "*) ;; *) return 1 ;; esac
}

storage_version() {
  field "crd/$1" '' '{.spec.versions[?(@.storage==true)].name}'
}

served_versions() {
  field "crd/$1" '' '{.spec.versions[?(@.served==true)].name}'
}

# The storage version, or another if that one is not served.
readable_version() {
  local storage served
  storage=$(storage_version "$1") && served=$(served_versions "$1") && [ -n "$served" ] || return
  if has_word "$served" "$storage"; then say "$storage"; else say "${served%% *}"; fi
}

# `plural.version.group`. Left to choose, the client could take another version, or one that is gone.
readable_resource() {
  local version
  version=$(readable_version "$1") && say "${1%%.*}.$version.${1#*.}"
}

# list_objects RESOURCE: a sorted line of UID, apiVersion, kind, name and namespace for each object.
list_objects() {
  local line='{.metadata.uid} {.apiVersion} {.kind} {.metadata.name} {.metadata.namespace}'
  kube get "$1" --all-namespaces --output=jsonpath="{range .items[*]}$line{\"\\n\"}{end}" | sort
}

# may_on_objects VERB CRD: the client cannot ask about a CRD that an earlier run has deleted.
may_on_objects() {
  local uid
  uid=$(field "crd/$2" '' '{.metadata.uid}')
  [ -z "$uid" ] || may "$1" "$2" ''
}

is_migrated() {
  local storage stored
  storage=$(storage_version "$1") && stored=$(field "crd/$1" '' '{.status.storedVersions[*]}') || exit
  [ "$stored" = "$storage" ]
}

# has_version CRD VERSION
has_version() {
  local versions
  versions=$(field "crd/$1" '' '{.spec.versions[*].name}') || exit
  has_word "$versions" "$2"
}

# expect_schemas CRD GENERATIONS: the risk of a rewrite was judged by these generations of the CRD.
expect_schemas() {
  local generation
  generation=$(field "crd/$1" '' '{.metadata.generation}')
  has_word "$2" "$generation" || is_migrated "$1" || outdated "The CRD $1 has changed"
}

# expect_storage_outside CRD VERSIONS
expect_storage_outside() {
  local storage
  storage=$(storage_version "$1")
  ! has_word "$2" "$storage" || fail "$1 stores $storage, the very version that is dropped. Diagnose the live cluster."
}

# await_objects CRD [VERSION]: waits until the objects can be listed.
await_objects() {
  local since=$SECONDS resource=${1%%.*}.${2:-}.${1#*.}
  until { [ -n "${2:-}" ] || resource=$(readable_resource "$1"); } &&
    kube get "$resource" --all-namespaces --output=name >/dev/null 2>"$SCRATCH/errors"; do
    pause "$since" "the objects of $1 to be readable. $(tail -n 1 "$SCRATCH/errors")"
  done
}

# switch_storage CRD VERSION PATCH
switch_storage() {
  local storage
  leaves "$1 may store $2 from now on. No object has been changed."
  storage=$(storage_version "$1")
  [ "$storage" = "$2" ] || kube patch "crd/$1" --type=json --patch="$3"
  is_migrated "$1" && return
  await_objects "$1" "$2"
  # Every API server must have seen the change, or a rewrite would store the old version again.
  sleep 10
}

# revive_version CRD VERSION PATCH
revive_version() {
  local resource
  leaves "$1 may have $2 again. No object has been changed."
  if ! has_version "$1" "$2"; then
    resource=$(readable_resource "$1")
    if list_objects "$resource" >/dev/null 2>&1; then
      say 'The objects can be read already.'
      return
    fi
    kube patch "crd/$1" --type=json --patch="$3"
  fi
  await_objects "$1"
}

# retire_version CRD VERSION PATCH
retire_version() {
  leaves "The objects are rewritten and readable. $1 may still have $2."
  if has_version "$1" "$2"; then kube patch "crd/$1" --type=json --patch="$3"; fi
}

# rewrite_objects CRD [REVIVED_VERSION]: an empty patch makes the server store an object again, at the storage version,
# and does not conflict with other writers. An object that is deleted meanwhile needs no rewrite.
rewrite_objects() {
  local crd=$1 resource attempts=5
  leaves 'Some objects may be rewritten, which does no harm. storedVersions is as it was.'
  if is_migrated "$crd" && ! has_version "$crd" "${2:-none}"; then
    say 'They are at the storage version already.'
    return
  fi
  field "crd/$crd" '' '{.metadata.uid} {.metadata.generation}' >"$SCRATCH/$crd.began"
  resource=$(readable_resource "$crd")
  list_objects "$resource" >"$SCRATCH/pending"
  while [ -s "$SCRATCH/pending" ] && ! patch_pending; do
    attempts=$((attempts - 1))
    list_objects "$resource" | comm -12 - "$SCRATCH/pending" | join -v 1 - "$SCRATCH/patched" >"$SCRATCH/left"
    mv "$SCRATCH/left" "$SCRATCH/pending"
    if [ -s "$SCRATCH/pending" ] && [ "$attempts" -eq 0 ]; then
      fail "$(head -n 5 "$SCRATCH/errors")" "$(grep -c . "$SCRATCH/pending") object(s) could not be rewritten:" \
        "$(awk 'NR <= 20 { print "  " $5 ($5 ? "/" : "") $4 }' "$SCRATCH/pending")"
    fi
    sleep 1
  done
  mv "$SCRATCH/$crd.began" "$SCRATCH/$crd.rewritten"
}

patch_pending() {
  local stub='{"apiVersion":"%s","kind":"%s","metadata":{"name":"%s","namespace":"%s"}}\n'
  awk -v stub="$stub" '{ printf stub, $2, $3, $4, $5 }' "$SCRATCH/pending" |
    kube patch --filename=- --type=merge --patch='{}' --output=jsonpath='{.metadata.uid}{"\n"}' 2>"$SCRATCH/errors" |
    sort >"$SCRATCH/patched"
}

# name_altered_objects CRD: after a rewrite that may have dropped fields.
name_altered_objects() {
  local backup altered
  for backup in "$RUN/$1".at-*.json; do
    altered=$(differences "$1" "$backup")
    [ -z "$altered" ] || warn "These objects no longer match their backup in $backup:" "$altered"
  done
}

# The resourceVersion in the patch makes the server refuse it if the CRD changes after this last look.
prune_stored_versions() {
  local crd=$1 state storage
  leaves 'The objects are rewritten. storedVersions may be as it was.'
  if is_migrated "$crd"; then
    say 'It is pruned already.'
    return
  fi
  state=$(field "crd/$crd" '' '{.metadata.uid} {.metadata.generation} {.metadata.resourceVersion}')
  storage=$(storage_version "$crd")
  [ "${state% *}" = "$(cat "$SCRATCH/$crd.rewritten")" ] || fail "The CRD $crd changed during the rewrite."
  kube patch "crd/$crd" --subresource=status --type=merge \
    --patch="{\"metadata\":{\"resourceVersion\":\"${state##* }\"},\"status\":{\"storedVersions\":[\"$storage\"]}}"
}
