# shellcheck shell=bash
# A CRD's versions, and migrating its objects between them.

has_word() {
  case " $1 " in *" $2 "*) ;; *) return 1 ;; esac
}

# read_crd CRD: sets the CRD_ variables from one look at it. They are empty if it does not exist.
# shellcheck disable=SC2034 # no script uses all of them
read_crd() {
  local state identity='{.metadata.uid}|{.metadata.generation}|{.metadata.resourceVersion}|{.metadata.deletionTimestamp}'
  local versions='{.spec.versions[*].name}|{.spec.versions[?(@.served==true)].name}'
  local storage='{.spec.versions[?(@.storage==true)].name}|{.status.storedVersions[*]}|{.spec.conversion.strategy}'
  state=$(field "crd/$1" '' "$identity|$versions|$storage") || exit
  IFS='|' read -r CRD_UID CRD_GENERATION CRD_REVISION CRD_DELETED CRD_VERSIONS CRD_SERVED CRD_STORAGE CRD_STORED \
    CRD_CONVERSION <<<"$state"
  if has_word "$CRD_SERVED" "$CRD_STORAGE"; then CRD_READABLE=$CRD_STORAGE; else CRD_READABLE=${CRD_SERVED%% *}; fi
  # Left to choose a version, the client could take one that hides fields, or one that is gone.
  CRD_RESOURCE=${1%%.*}.$CRD_READABLE.${1#*.}
}

# list_objects RESOURCE: a sorted line of UID, apiVersion, kind, name and namespace for each object.
list_objects() {
  local line='{.metadata.uid} {.apiVersion} {.kind} {.metadata.name} {.metadata.namespace}'
  kube get "$1" --all-namespaces --output=jsonpath="{range .items[*]}$line{\"\\n\"}{end}" | sort
}

# may_on_objects VERB CRD: the client cannot ask about a CRD that an earlier run has deleted.
may_on_objects() {
  if exists "crd/$2" ''; then may "$1" "$2" ''; fi
}

# Of the CRD that was read last.
is_migrated() {
  [ "$CRD_STORED" = "$CRD_STORAGE" ]
}

# expect_schemas CRD GENERATIONS: the risk of a rewrite was judged by these generations of the CRD.
expect_schemas() {
  read_crd "$1"
  has_word "$2" "$CRD_GENERATION" || is_migrated || outdated "The CRD $1 has changed"
}

# expect_storage_outside CRD VERSIONS
expect_storage_outside() {
  read_crd "$1"
  ! has_word "$2" "$CRD_STORAGE" || fail "$1 stores $CRD_STORAGE, which is dropped. Diagnose the live cluster."
}

# await_objects CRD: waits until the objects can be listed.
await_objects() {
  local since=$SECONDS
  until read_crd "$1" && list_objects "$CRD_RESOURCE" >/dev/null 2>"$SCRATCH/errors"; do
    pause "$since" "the objects of $1 to be readable. $(tail -n 1 "$SCRATCH/errors")"
  done
}

# switch_storage CRD VERSION CHANGE...
switch_storage() {
  leaves "$1 may store $2 from now on. No object has been changed."
  read_crd "$1"
  [ "$CRD_STORAGE" = "$2" ] || change_object "crd/$1" '' "${@:3}"
  await_objects "$1"
  # Every API server must have seen the change, or a rewrite would store the old version again.
  is_migrated || sleep 10
}

# revive_version CRD VERSION CHANGE...
revive_version() {
  leaves "$1 may have $2 again. No object has been changed."
  read_crd "$1"
  if ! has_word "$CRD_VERSIONS" "$2"; then
    if list_objects "$CRD_RESOURCE" >/dev/null 2>&1; then
      say 'The objects can be read already.'
      return
    fi
    change_object "crd/$1" '' "${@:3}"
  fi
  await_objects "$1"
}

# retire_version CRD VERSION CHANGE...
retire_version() {
  leaves "The objects are rewritten and readable. $1 may still have $2."
  read_crd "$1"
  has_word "$CRD_VERSIONS" "$2" || return 0
  expect_rewritten "$1"
  change_object "crd/$1" '' "${@:3}"
}

# rewrite_objects CRD [REVIVED_VERSION]: an empty patch makes the server store an object again, at the storage version,
# and does not conflict with other writers. An object that is deleted meanwhile needs no rewrite.
rewrite_objects() {
  local crd=$1 attempts=5
  leaves 'Some objects may be rewritten, which does no harm. storedVersions is as it was.'
  read_crd "$crd"
  if is_migrated && ! has_word "$CRD_VERSIONS" "${2:-none}"; then
    say 'They are at the storage version already.'
    return
  fi
  list_objects "$CRD_RESOURCE" >"$SCRATCH/pending"
  while [ -s "$SCRATCH/pending" ] && ! patch_listed "$SCRATCH/pending" --type=merge --patch='{}'; do
    attempts=$((attempts - 1))
    list_objects "$CRD_RESOURCE" | comm -12 - "$SCRATCH/pending" | join -v 1 - "$SCRATCH/patched" >"$SCRATCH/left"
    mv "$SCRATCH/left" "$SCRATCH/pending"
    if [ -s "$SCRATCH/pending" ] && [ "$attempts" -eq 0 ]; then
      fail "$(head -n 5 "$SCRATCH/errors")" "$(grep -c . "$SCRATCH/pending") object(s) could not be rewritten:" \
        "$(awk 'NR <= 20 { print "  " $5 ($5 ? "/" : "") $4 }' "$SCRATCH/pending")"
    fi
    sleep 1
  done
  REWRITTEN="$CRD_UID $CRD_GENERATION"
}

# expect_rewritten CRD: the CRD that was read last is still the one whose objects were rewritten.
expect_rewritten() {
  [ "$CRD_UID $CRD_GENERATION" = "${REWRITTEN:-}" ] || fail "The CRD $1 changed during the rewrite."
}

# patch_listed FILE PATCH_FLAGS...: for objects as list_objects prints them. Leaves the UIDs of those that it patched.
patch_listed() {
  local stub='{"apiVersion":"%s","kind":"%s","metadata":{"name":"%s","namespace":"%s"}}\n'
  awk -v stub="$stub" '{ printf stub, $2, $3, $4, $5 }' "$1" |
    kube patch --filename=- "${@:2}" --output=jsonpath='{.metadata.uid}{"\n"}' 2>"$SCRATCH/errors" |
    sort >"$SCRATCH/patched"
}

# move_field_owners CRD VERSIONS: server-side apply fails for an object whose managedFields name a version that the
# CRD has lost. Objects that need the same patch are patched together.
move_field_owners() {
  local attempts=5 patch
  leaves 'Some objects may have their managedFields updated, which does no harm.'
  read_crd "$1"
  until list_stale_owners "${1#*.}" "$2" >"$SCRATCH/stale" && [ ! -s "$SCRATCH/stale" ]; do
    [ "$attempts" -gt 0 ] || fail "$(head -n 5 "$SCRATCH/errors")" "The managedFields of $1 could not be updated."
    attempts=$((attempts - 1))
    cut -d '|' -f 2 "$SCRATCH/stale" | sort -u | while read -r patch; do
      grep -F "|$patch" "$SCRATCH/stale" | cut -d '|' -f 1 >"$SCRATCH/alike"
      patch_listed "$SCRATCH/alike" --type=json --patch="$patch" || sleep 1
    done
  done
}

# list_stale_owners GROUP VERSIONS: of the CRD that was read last, each object that names one, with a `|` and its patch.
list_stale_owners() {
  local line='{.metadata.uid} {.apiVersion} {.kind} {.metadata.name} {.metadata.namespace}'
  kube get "$CRD_RESOURCE" --all-namespaces 2>"$SCRATCH/errors" \
    --output=jsonpath="{range .items[*]}$line|{.metadata.managedFields[*].apiVersion}{\"\\n\"}{end}" |
    awk -F '|' -v old=" $2 " -v group="$1" -v new="$CRD_READABLE" '
      function op(verb, i, version) {
        return sprintf("{\"op\":\"%s\",\"path\":\"/metadata/managedFields/%d/apiVersion\",\"value\":\"%s/%s\"}", verb, i, group, version)
      }
      {
        patch = ""
        for (i = split($2, named, " "); i > 0; i--) {
          version = substr(named[i], length(group) + 2)
          if (version != new && index(old, " " version " ")) patch = patch "," op("test", i - 1, version) "," op("replace", i - 1, new)
        }
        if (patch) print $1 "|[" substr(patch, 2) "]"
      }'
}

# name_altered_objects CRD: after a rewrite that may have dropped fields.
name_altered_objects() {
  local backup altered
  read_crd "$1"
  for backup in "$RUN/$1".at-*.json; do
    altered=$(differences "$CRD_RESOURCE" "$backup")
    [ -z "$altered" ] || warn "These objects no longer match their backup in $backup:" "$altered"
  done
}

# The resourceVersion in the patch makes the server refuse it if the CRD changes after this last look.
prune_stored_versions() {
  leaves 'The objects are rewritten. storedVersions may be as it was.'
  read_crd "$1"
  if is_migrated; then
    say 'It is pruned already.'
    return
  fi
  expect_rewritten "$1"
  change_object "crd/$1" '' patch "crd/$1" --subresource=status --type=merge \
    --patch="{\"metadata\":{\"resourceVersion\":\"$CRD_REVISION\"},\"status\":{\"storedVersions\":[\"$CRD_STORAGE\"]}}"
}
