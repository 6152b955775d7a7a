# shellcheck shell=bash
# Deleting a CRD and restoring its objects. From before the deletion until the restore, it is pending: see pending.sh.

# is_original CRD UID: reads the CRD, and tells whether it is the diagnosed one and its deletion has not begun.
is_original() {
  read_crd "$1"
  [ "$CRD_UID" = "$2" ] && [ -z "$CRD_DELETED" ]
}

# expect_replaceable CRD UID GENERATION...
expect_replaceable() {
  local held
  local line='{.metadata.name}|{.metadata.uid}|{.metadata.finalizers[*]}|{.metadata.ownerReferences[*].uid}'
  : >"$SCRATCH/doomed"
  while [ $# -gt 0 ]; do
    if is_original "$1" "$2"; then
      [ "$CRD_GENERATION" = "$3" ] || outdated "The CRD $1 has changed"
      kube get "$CRD_RESOURCE" --all-namespaces \
        --output=jsonpath="{range .items[*]}$1 $line{\"\\n\"}{end}" >>"$SCRATCH/doomed"
    fi
    shift 3
  done
  # An object whose owner comes back with a new UID would be collected as soon as it is restored.
  held=$(awk -F '|' '
    NR == FNR { doomed[$2] = 1; next }
    $3 { print "  " $1 " has finalizers: " $3 }
    { for (i = split($4, owners, " "); i > 0; i--) if (owners[i] in doomed) print "  " $1 " is owned by another of them" }
  ' "$SCRATCH/doomed" "$SCRATCH/doomed")
  [ -z "$held" ] || fail 'A person must decide whether to delete these objects:' "$held"
}

# delete_crd CRD UID GENERATION CHANGE...
delete_crd() {
  local crd=$1 uid=$2 backup unsaved
  if is_original "$crd" "$uid"; then
    leaves "$crd and its objects are as they were."
    expect_replaceable "$1" "$2" "$3"
    backup=$RUN/$crd.at-$CRD_READABLE.json
    kube get "$CRD_RESOURCE" --all-namespaces --output=json >"$SCRATCH/last.json"
    contents "$backup" >"$SCRATCH/saved"
    unsaved=$(contents "$SCRATCH/last.json" | comm -23 - "$SCRATCH/saved" | cut -f 1 | uniq)
    [ -z "$unsaved" ] || fail 'These objects have changed since the backup:' "$unsaved"
    mark_pending "crd/$crd" "$uid" restore "$backup"
  fi
  delete_object "crd/$crd" '' "$uid" "${@:4}" --ignore-not-found
}

# await_crd CRD OLD_UID
await_crd() {
  local since=$SECONDS state
  leaves "$1 is deleted and its objects are NOT restored. They are in the backups under $BACKUP_DIR."
  until state=$(field "crd/$1" '' '{.metadata.uid} {.status.conditions[?(@.type=="Established")].status}') &&
    [ "${state% *}" != "$2" ] && [ "${state#* }" = True ]; do
    pause "$since" "$1 to be recreated."
  done
  await_objects "$1"
}

# restore_objects CRD OLD_UID COUNT: COUNT is how many the diagnosis saw.
restore_objects() {
  local crd=$1 marker=$BACKUP_DIR/$1.$2 backup resource unrestored
  if [ ! -f "$marker.to-restore" ]; then
    [ -f "$marker.restored" ] || expect_objects "$crd" "$3"
    say 'There is nothing to restore.'
    return
  fi
  backup=$BACKUP_DIR/$(head -n 1 "$marker.to-restore")
  leaves "The objects of $crd may be partly restored. All of them are in $backup."
  read_crd "$crd"
  resource=$(resource_for "$crd" "$backup")
  if grep -q '"uid"' "$backup"; then create_objects "$backup" "$resource"; fi
  unrestored=$(differences "$resource" "$backup")
  if [ -n "$unrestored" ]; then
    warn "These objects of $crd could not be restored whole. Their backup is $backup" "$unrestored"
    UNFINISHED="$UNFINISHED some objects of $crd differ from $backup;"
  fi
  case $unrestored in *' is missing'*) ;; *) clear_pending "$marker.to-restore" ;; esac
}

# expect_objects CRD COUNT: for a CRD that someone else has replaced, or a run from another directory.
expect_objects() {
  leaves 'This step changed nothing.'
  read_crd "$1"
  list_objects "$CRD_RESOURCE" >"$SCRATCH/listed"
  [ "$(grep -c . "$SCRATCH/listed")" -ge "$2" ] ||
    fail "$1 had $2 object(s) and has been replaced, but $BACKUP_DIR has no backup of them." \
      'If this script deleted the CRD, run it from the same directory as then.'
}

# create_objects BACKUP RESOURCE: a field that no longer fits is dropped rather than the whole object, and the
# comparison afterwards names it. The new operator's webhooks may need a while to answer.
create_objects() {
  local since=$SECONDS version=${2#*.}
  kube patch --local --filename="$1" --type=merge --output=json \
    --patch="{\"apiVersion\":\"${version#*.}/${version%%.*}\",\"metadata\":{\"uid\":null,\"resourceVersion\":null}}" >"$SCRATCH/restored.json"
  until kube create --filename="$SCRATCH/restored.json" --validate=false 2>"$SCRATCH/errors"; do
    if ! grep -q -e 'failed calling webhook' -e 'conversion webhook' "$SCRATCH/errors"; then
      grep -v AlreadyExists "$SCRATCH/errors" >&2 || true
      return
    fi
    pause "$since" "a webhook to answer. $(tail -n 1 "$SCRATCH/errors")"
  done
}
