# shellcheck shell=bash
# --restore: goes through a run's journal backwards. It creates what is missing, and changes only what is still as
# that run left it.

# restore_run FOLDER
restore_run() {
  local folder=$1 fix what object namespace detail marker
  case $folder in */*) ;; *) folder=./$folder ;; esac
  expect_backups "$folder"
  BACKUP_DIR=${folder%/*}
  is_cluster "$(cat "$folder/cluster")" || fail "$folder is from another cluster; its README says which."
  leaves "Some of $folder may have been put back."
  find_started_upgrades "$folder"
  sed '1!G;h;$!d' "$folder/journal" >"$SCRATCH/journal"
  while IFS='|' read -r fix what object namespace detail <&3; do
    case $what:$object in
      deleted:crd/*) undo_deletion "$object" '' "$folder/$detail" ;;
      objects:*) undo_objects "$object" "$folder" "$detail" ;;
      created:*) stays "$object${namespace:+ in $namespace}, which the run created, may be in use." ;;
      granted:*) kube delete "$object" --namespace="$namespace" --ignore-not-found ;;
      deleted:job/*) stays "$object in $namespace is OLM's to make again." ;;
      deleted:* | changed:*)
        if has_word "$STARTED" "$fix"; then
          stays "$object${namespace:+ in $namespace}: OLM has started the upgrade since, and has no rollback."
        elif [ "$what" = deleted ]; then
          undo_deletion "$object" "$namespace" "$folder/$detail"
        else
          undo_change "$object" "$namespace" "$folder/$detail"
        fi
        ;;
    esac
  done 3<"$SCRATCH/journal"
  for marker in "$BACKUP_DIR"/*.to-re*; do
    if [ -f "$marker" ] && [ "$(folder_of "$marker")" = "$folder" ] && [ -z "$UNFINISHED" ]; then clear_pending "$marker"; fi
  done
  leaves ''
  [ ! -s "$SCRATCH/stays" ] || say 'Cannot be put back:' "$(uniq "$SCRATCH/stays")"
  [ -z "$UNFINISHED" ] || fail "Not restored:${UNFINISHED%;}."
  if [ -n "$STARTED" ] && [ -s "$SCRATCH/stays" ]; then
    say 'The cluster is NOT as it was before that run: see what cannot be put back. Diagnose again.'
    return
  fi
  say 'Restored. What was created again has a new UID, and what it owned does not come back with it. Diagnose again.'
}

# find_started_upgrades FOLDER: sets STARTED to the numbers of those fixes.
find_started_upgrades() {
  local fix what object namespace path value now
  STARTED=''
  while IFS='|' read -r fix what object namespace path value <&3; do
    [ "$what" = witness ] || continue
    now=$(field "$object" "$namespace" "{.kind}:$path")
    # A plan that was retrying gives up by itself.
    [ -z "$now" ] || [ "${now#*:}" = "$value" ] || [ "${now#*:}" = "${value%Installing}Failed" ] || STARTED="$STARTED $fix"
  done 3<"$1/journal"
}

# stays SENTENCE: about something that no restore could put back.
stays() {
  say "  $1" >>"$SCRATCH/stays"
}

# undo_deletion OBJECT NAMESPACE FILE
undo_deletion() {
  local since=$SECONDS status owner owners=''
  while [ -n "$(field "$1" "$2" '{.metadata.deletionTimestamp}')" ]; do pause "$since" "$1 to go."; done
  if ! exists "$1" "$2"; then
    # It would be collected at once, since an owner that comes back has a new UID.
    for owner in $(saved_field "$3" '{.metadata.ownerReferences[*].uid}'); do
      if grep -q "|deleted|.*$owner" "$SCRATCH/journal"; then owners=',"ownerReferences":null'; fi
    done
    kube patch --local --filename="$3" --type=merge --output=json \
      --patch="{\"metadata\":{\"uid\":null,\"resourceVersion\":null$owners}}" | kube create --filename=- ||
      exists "$1" "$2"
    status=$(saved_field "$3" '{.status}')
    case $1:$status in
      subscriptions.*:?* | installplan/*:?* | csv/*:?*) put_back "$1" "$2" status "$status" '' ;;
    esac
  fi
  [ "$(field "$1" "$2" '{.spec}')" = "$(saved_field "$3" '{.spec}')" ] ||
    stays "$1${2:+ in $2} has been created anew since, and differs from $3"
}

# undo_change OBJECT NAMESPACE FILE
undo_change() {
  local part before after now paths='{.metadata.resourceVersion}' index=1
  local parts='spec metadata.labels metadata.annotations metadata.ownerReferences status'
  [ -s "$3.after" ] || return 0
  for part in $parts; do paths="$paths{\"\\n\"}{.$part}"; done
  saved_field "$3" "$paths" >"$SCRATCH/before"
  saved_field "$3.after" "$paths" >"$SCRATCH/after"
  for part in $parts; do
    index=$((index + 1))
    before=$(sed -n "${index}p" "$SCRATCH/before") after=$(sed -n "${index}p" "$SCRATCH/after")
    [ "$before" != "$after" ] || continue
    field "$1" "$2" "$paths" >"$SCRATCH/now"
    now=$(sed -n "${index}p" "$SCRATCH/now")
    if [ "$now" = "$before" ]; then
      continue
    elif [ "$now" = "$after" ] && put_back "$1" "$2" "$part" "$before" "$(head -n 1 "$SCRATCH/now")" 2>"$SCRATCH/errors"; then
      continue
    fi
    case $1:$part in
      crd/*) stays "the $part of $1: its objects are stored in another version by now, with the same data." ;;
      *:status) stays "the status of $1 in $2, which OLM has written since." ;;
      *)
        warn "The $part of $1${2:+ in $2} has changed since, and is left alone. The old one is in $3"
        UNFINISHED="$UNFINISHED $1;"
        ;;
    esac
  done
}

# put_back OBJECT NAMESPACE PART JSON RESOURCE_VERSION: if that is given, the patch fails once the object has another.
put_back() {
  local subresource='' test=''
  [ -z "$5" ] || test="{\"op\":\"test\",\"path\":\"/metadata/resourceVersion\",\"value\":\"$5\"},"
  [ "$3" != status ] || subresource=status
  say "[$test{\"op\":\"add\",\"path\":\"/$(say "$3" | tr . /)\",\"value\":${4:-null}}]" >"$SCRATCH/patch"
  kube patch "$1" --namespace="$2" --subresource="$subresource" --type=json --patch-file="$SCRATCH/patch"
}

# undo_objects CRD FOLDER FILE: creates those that went with the CRD, and compares all of them with their backup.
undo_objects() {
  local backup=$2/$3 resource unrestored
  await_objects "$1"
  # What a webhook made of an object at another version has another shape.
  [ "$CRD_CONVERSION" != Webhook ] || has_word "$CRD_SERVED" "$(backup_version "$3")" ||
    grep -qF "|deleted|crd/$1|" "$2/journal" || return 0
  resource=$(resource_for "$1" "$backup")
  if grep -qF "|deleted|crd/$1|" "$2/journal" && grep -q '"uid"' "$backup"; then create_objects "$backup" "$resource"; fi
  unrestored=$(differences "$resource" "$backup")
  if [ -n "$unrestored" ]; then
    warn "These objects of $1 differ from $backup, and are left alone:" "$unrestored"
    UNFINISHED="$UNFINISHED some objects of $1;"
  fi
}
