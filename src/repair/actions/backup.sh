# shellcheck shell=bash
# Backups. Each run has a folder of its own, so none is ever overwritten.

open_backups() {
  [ -z "$RUN" ] || return 0
  mkdir -p "$BACKUP_DIR"
  [ -O "$BACKUP_DIR" ] || fail "$BACKUP_DIR belongs to another user."
  RUN=$(mktemp -d "$BACKUP_DIR/$(date -u +%Y%m%dT%H%M%SZ).XXXXXX")
  SAVED=0
}

# save_object OBJECT NAMESPACE: the file is named after the UID, by which a later run finds it.
save_object() {
  local uid file
  leaves 'This step changed nothing.'
  uid=$(field "$1" "$2" '{.metadata.uid}')
  [ -n "$uid" ] || return 0
  open_backups
  SAVED=$((SAVED + 1))
  file=$RUN/$(printf %03d "$SAVED")-${1#*/}.$uid.json
  kube get "$1" --namespace="$2" --output=json >"$file.part" || fail "The backup of $1 failed."
  if ! grep -q "\"$uid\"" "$file.part" || [ "$(tail -n 1 "$file.part")" != '}' ]; then
    fail "The backup of $1 is incomplete."
  fi
  mv "$file.part" "$file"
}

# saved_copy UID: prints the newest file that any run saved of an object.
saved_copy() {
  local file newest=''
  for file in "$BACKUP_DIR"/*/*."$1".json; do
    [ ! -f "$file" ] || newest=$file
  done
  say "$newest"
}

# back_up_objects CRD [VERSION]: the CRD's objects, at every served version that they may be stored in, since
# a field shows only at a version that has it.
back_up_objects() {
  local version
  leaves 'This step changed nothing.'
  read_crd "$1"
  if [ -z "$CRD_UID" ] || [ -n "$CRD_DELETED" ]; then
    say 'The CRD is deleted, so there is nothing to back up.'
    return
  fi
  [ -n "$CRD_SERVED" ] || fail "The backup failed: $1 serves no version."
  open_backups
  for version in $CRD_SERVED; do
    if has_word "$CRD_STORED $CRD_READABLE ${2:-}" "$version"; then back_up_version "$1" "$version"; fi
  done
}

# The backup is whole if it has every object that existed both before and after it was taken.
back_up_version() {
  local resource=${1%%.*}.$2.${1#*.} file=$RUN/$1.at-$2.json missing
  [ ! -e "$file" ] || return 0
  list_objects "$resource" >"$SCRATCH/before" || fail "The backup of $resource failed."
  kube get "$resource" --all-namespaces --output=json >"$file.part" || fail "The backup of $resource failed."
  list_objects "$resource" | comm -12 - "$SCRATCH/before" | cut -d ' ' -f 1 >"$SCRATCH/lasting"
  flatten "$file.part" | awk -F '\t' '$2 == ".metadata.uid" { gsub(/"/, "", $3); print $3 }' | sort >"$SCRATCH/saved"
  missing=$(comm -23 "$SCRATCH/lasting" "$SCRATCH/saved")
  if [ -n "$missing" ] || [ "$(tail -n 1 "$file.part")" != '}' ]; then
    fail "The backup of $resource is incomplete."
  fi
  mv "$file.part" "$file"
  say "Saved $(grep -c . "$SCRATCH/saved" || true) object(s) at $2."
}

# flatten FILE: a line of `namespace/name`, path and value for each field of a list as the client prints it in JSON.
flatten() {
  awk '
    { match($0, /^ */); depth = RLENGTH / 4; text = substr($0, RLENGTH + 1); sub(/,$/, "", text) }
    depth == 2 && text == "{" { count = 0; name = namespace = "" }
    depth == 2 && text == "}" { for (i = 1; i <= count; i++) print namespace name "\t" fields[i] }
    depth <= 2 || text == "}" || text == "]" { next }
    {
      if (match(text, /^"([^"\\]|\\.)*": /)) {
        path[depth] = path[depth - 1] "." substr(text, 2, RLENGTH - 4)
        text = substr(text, RLENGTH + 1)
      } else {
        path[depth] = path[depth - 1] "[" position[depth]++ "]"
      }
      if (text == "{" || text == "[") position[depth + 1] = 0
      else if (text != "{}" && text != "[]") fields[++count] = path[depth] "\t" text
      if (path[depth] == ".metadata.name") name = substr(text, 2, length(text) - 2)
      if (path[depth] == ".metadata.namespace") namespace = substr(text, 2, length(text) - 2) "/"
    }
  ' "$1"
}

# contents FILE: the fields that people set, as opposed to those that the cluster keeps.
contents() {
  flatten "$1" | awk -F '\t' '
    $2 ~ /^\.metadata\.(name$|labels\.|annotations\.)/ || $2 !~ /^\.(apiVersion$|metadata\.|status(\.|$))/
  ' | sort
}

# differences CRD BACKUP: a line for each object that lacks a field of its backup, or has another value in it.
differences() {
  read_crd "$1"
  kube get "$CRD_RESOURCE" --all-namespaces --output=json >"$SCRATCH/live.json" || return
  contents "$SCRATCH/live.json" >"$SCRATCH/live" || return
  contents "$2" | comm -23 - "$SCRATCH/live" | awk -F '\t' '
    $2 == ".metadata.name" { missing[$1] = 1 }
    { lost[$1] = lost[$1] " " substr($2, 2) }
    END { for (name in lost) print "  " name ((name in missing) ? " is missing" : " differs in" lost[name]) }
  ' | sort
}
