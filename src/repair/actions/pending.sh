# shellcheck shell=bash
# What a run has deleted and not yet put back. Until it has, two things say so: a marker in BACKUP_DIR, by which any
# later script finishes the work, and an annotation on the namespace, by which a diagnosis knows of it.
# A marker is named NAME.UID.to-restore or NAME.UID.to-reinstall. Its lines are the backup, the namespace, and whatever
# else finishing takes.

# mark_pending OBJECT UID restore|reinstall BACKUP [LINE...]
mark_pending() {
  say "${4#"$BACKUP_DIR"/}" "$PLACE" "${@:5}" >"$BACKUP_DIR/${1#*/}.$2.to-$3"
  [ -z "$PLACE" ] ||
    kube annotate namespace "$PLACE" "upgrade-doctor/unfinished.$2=$1 $(cd "$RUN" && pwd)" --overwrite >/dev/null ||
    warn 'If this run stops halfway, a diagnosis will not know of it. Run a script again from this directory.'
}

# clear_pending MARKER
clear_pending() {
  local stem=${1%.*} namespace
  namespace=$(sed -n 2p "$1")
  [ -z "$namespace" ] || kube annotate namespace "$namespace" "upgrade-doctor/unfinished.${stem##*.}-" >/dev/null || true
  mv "$1" "$stem.restored"
  : >"$SCRATCH/settled"
}

# folder_of MARKER
folder_of() {
  say "${1%/*}/$(head -n 1 "$1" | cut -d / -f 1)"
}

# is_for_this_cluster MARKER: a folder that release 0.1.0 wrote does not tell.
is_for_this_cluster() {
  [ ! -f "$(folder_of "$1")/cluster" ] || is_cluster "$(cat "$(folder_of "$1")/cluster")"
}

# name_pending [MARKER]
name_pending() {
  local marker backup
  for marker in "$BACKUP_DIR"/*.to-re*; do
    if [ ! -f "$marker" ] || [ "${1:-$marker}" != "$marker" ]; then continue; fi
    backup=$BACKUP_DIR/$(head -n 1 "$marker")
    warn "These may be deleted, and are NOT restored. Their backup is $backup"
    case $marker in
      *.to-restore) warn "$(flatten "$backup" | cut -f 1 | uniq | sed 's/^/  /')" ;;
      *) warn "  $(sed -n 3p "$marker" | cut -d '|' -f 1) in $(sed -n 2p "$marker")" ;;
    esac
  done
}

expect_nothing_pending() {
  local marker
  for marker in "$BACKUP_DIR"/*.to-re*; do
    if [ -f "$marker" ] && is_for_this_cluster "$marker"; then
      name_pending "$marker"
      ! $IS_DRY || say '    would create those again; to finish a reinstall, it would first delete what is left of its CSVs'
      $IS_DRY || UNFINISHED="$UNFINISHED a restore from $(folder_of "$marker") is still to be done;"
    fi
  done
}

# expect_backups FOLDER
expect_backups() {
  if [ ! -f "$1/journal" ] || [ ! -O "$1" ]; then
    fail "$1 is not a backup folder of yours. Run this where that run was made, and as the same user."
  fi
}

# finish_run FOLDER: for a run that was made from another directory.
finish_run() {
  BACKUP_DIR=${1%/*} finish_pending
  BACKUP_DIR=${1%/*} expect_nothing_pending
}

finish_pending() {
  local marker
  for marker in "$BACKUP_DIR"/*.to-reinstall "$BACKUP_DIR"/*.to-restore; do
    if [ ! -f "$marker" ] || [ ! -O "$marker" ] || [ ! -f "$(folder_of "$marker")/cluster" ]; then continue; fi
    is_for_this_cluster "$marker" || continue
    case $marker in *.to-restore) finish_restore "$marker" ;; *) finish_reinstall "$marker" ;; esac
  done
}

# finish_restore MARKER: while a fix is skipped, there may be nothing that would create the CRD again.
finish_restore() {
  local name=${1##*/} crd uid
  name=${name%.*}
  crd=${name%.*} uid=${name##*.}
  if is_original "$crd" "$uid"; then
    clear_pending "$1"
  elif [ -z "$UNFINISHED" ] || { [ -n "$CRD_UID" ] && [ "$CRD_UID" != "$uid" ]; }; then
    step "Restore the objects of $crd, which an earlier run deleted"
    await_crd "$crd" "$uid"
    restore_objects "$crd" "$uid" 0
  fi
}

# promise_reinstall SUBSCRIPTION NAMESPACE UID PIN CSV_TO_APPROVE PATCH [OBJECT UID]...: the objects are deleted too.
promise_reinstall() {
  [ "$(field "$1" "$2" '{.metadata.uid}')" = "$3" ] || return 0
  save_object "$1" "$2"
  PLACE=$2 mark_pending "$1" "$3" reinstall "$SAVED_FILE" "$1|$3|$4|$5|$6" "${*:7}"
}

# finish_reinstall MARKER
# shellcheck disable=SC2034 # other files use LANDMARKS
finish_reinstall() {
  local namespace subscription uid pin approved patch doomed state
  { read -r _ && read -r namespace && IFS='|' read -r subscription uid pin approved patch && read -r doomed; } <"$1"
  state=$(field "$subscription" "$namespace" '{.metadata.uid}')
  if [ -z "$state" ]; then
    if ! is_allowed outage ${approved:+upgrade}; then
      warn "Finishing the reinstall of $subscription needs ALLOW=outage${approved:+,upgrade}"
      return
    fi
    step "Finish the reinstall of $subscription, which an earlier run began"
    LANDMARKS=$(cat "$(folder_of "$1")/cluster")
    # shellcheck disable=SC2086 # names and UIDs have no spaces
    delete_each "$namespace" $doomed
    resubscribe "$subscription" "$namespace" "$uid" --type=merge --patch="$patch"
    [ -z "$approved" ] ||
      approve_next_plan "$subscription" "$namespace" "$approved" --type=merge --patch='{"spec":{"approved":true}}'
    await_operator "$namespace" "$subscription" "$pin"
  fi
  clear_pending "$1"
}

# delete_each NAMESPACE [OBJECT UID]...
delete_each() {
  local namespace=$1
  shift
  while [ $# -gt 0 ]; do
    delete_object "$1" "$namespace" "$2" delete "$1" --namespace="$namespace" --ignore-not-found
    shift 2
  done
}
