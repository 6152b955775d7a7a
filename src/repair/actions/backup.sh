# shellcheck shell=bash
# Backups. Each run has a folder of its own, so none is ever overwritten. Its journal has a line of
# FIX|WHAT|OBJECT|NAMESPACE|DETAIL for each change, which is written before the change is made.

open_backups() {
  [ -z "$RUN" ] || return 0
  mkdir -p "$BACKUP_DIR"
  [ -O "$BACKUP_DIR" ] || fail "$BACKUP_DIR belongs to another user."
  RUN=$(mktemp -d "$BACKUP_DIR/$(date -u +%Y%m%dT%H%M%SZ).XXXXXX")
  SAVED=0
  say "$LANDMARKS" >"$RUN/cluster"
  : >"$RUN/journal"
  say "Backups that an upgrade-doctor script took at $(date -u '+%Y-%m-%d %H:%M:%S UTC')." \
    "Cluster: $(kube config view --minify --output=jsonpath='{.clusters[0].cluster.server}' 2>/dev/null || true)" \
    'The file "cluster" has objects and UIDs by which to recognise it. Backups can hold credentials.' '' \
    'To put back what that run deleted or changed, with any script that upgrade-doctor writes:' \
    "  bash fix.sh --restore $(cd "$RUN" && pwd)" \
    'Objects come back with their data, labels and annotations. UIDs do not, nor can a started upgrade be undone.' '' \
    'It holds:' >"$RUN/README"
}

# record WHAT OBJECT NAMESPACE [DETAIL]
record() {
  open_backups
  say "$FIX|$1|$2|$3|${4:-}" >>"$RUN/journal"
}

# begin_fix NUMBER NAMESPACE
# shellcheck disable=SC2034 # other files use these variables
begin_fix() {
  FIX=$1 PLACE=$2
}

# witness OBJECT NAMESPACE JSONPATH: once this field has another value, OLM has started the upgrade.
witness() {
  local value
  value=$(field "$1" "$2" "$3")
  record witness "$1" "$2" "$3|$value"
}

# save_object OBJECT NAMESPACE: sets SAVED_FILE, if the object exists. A later run finds it by the UID in its name.
save_object() {
  local uid file
  SAVED_FILE=''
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
  say "  ${file##*/}: $1${2:+ in $2}" >>"$RUN/README"
  # shellcheck disable=SC2034 # for the caller
  SAVED_FILE=$file
}

# saved_field FILE JSONPATH
saved_field() {
  kube patch --local --filename="$1" --type=merge --patch='{}' --output=jsonpath="$2"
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
  record objects "$1" '' "${file##*/}"
  say "  ${file##*/}: $(grep -c . "$SCRATCH/saved" || true) object(s) of $1, as $2" | tee -a "$RUN/README"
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

# backup_version BACKUP
backup_version() {
  local name=${1##*.at-}
  say "${name%.json}"
}

# resource_for CRD BACKUP: of the CRD that was read last, at the backup's own version if that is still served.
resource_for() {
  local version
  version=$(backup_version "$2")
  has_word "$CRD_SERVED" "$version" || version=$CRD_READABLE
  say "${1%%.*}.$version.${1#*.}"
}

# differences RESOURCE BACKUP: a line for each object that lacks a field of its backup, or has another value in it.
differences() {
  kube get "$1" --all-namespaces --output=json >"$SCRATCH/live.json" || return
  contents "$SCRATCH/live.json" >"$SCRATCH/live" || return
  contents "$2" | comm -23 - "$SCRATCH/live" | awk -F '\t' '
    $2 == ".metadata.name" { missing[$1] = 1 }
    { lost[$1] = lost[$1] " " substr($2, 2) }
    END { for (name in lost) print "  " name ((name in missing) ? " is missing" : " differs in" lost[name]) }
  ' | sort
}
