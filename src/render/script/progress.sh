# shellcheck shell=bash
# Which fixes run, how far they have got, and what to say when one stops.

run() {
  start "$@"
  main
  finish
}

# start ARGUMENT...
# shellcheck disable=SC2034 # other files use these variables
start() {
  CHOSEN=' ' UNFINISHED='' STEP='' LEAVES='Nothing has been changed.' RUN='' FIX=0 PLACE='' LANDMARKS='' IS_DRY=false
  case "$# ${1:-}" in
    '0 ' | '2 --restore') ;;
    '1 --dry-run') IS_DRY=true ;;
    *) fail 'Usage: [ALLOW=risk,risk] bash fix.sh [--dry-run | --restore BACKUP-FOLDER]' 'Nothing has been run.' ;;
  esac
  case $WAIT_SECONDS in '' | *[!0-9]*) fail 'WAIT_SECONDS must be a number.' ;; esac
  local risk
  for risk in ${ALLOW//,/ }; do
    case $risk in
      safe | upgrade | privilege | outage | data-loss) ;;
      *) fail "ALLOW takes upgrade, privilege, outage and data-loss, not $risk." ;;
    esac
  done
  SCRATCH=$(mktemp -d "${TMPDIR:-/tmp}/upgrade-doctor.XXXXXX")
  trap on_exit EXIT
  trap 'exit 130' HUP INT TERM
  if [ $# -eq 2 ]; then
    restore_run "${2%/}"
    exit
  fi
}

on_exit() {
  local status=$?
  rm -rf "$SCRATCH"
  if [ "$status" -ne 0 ] && [ -n "$LEAVES" ]; then
    [ -z "$STEP" ] || warn "Stopped at: $STEP" 'The steps before it are done, and none after it has run.'
    warn "$LEAVES" 'It is safe to run this script again, from the same directory.'
    name_pending
  fi
  [ -z "$RUN" ] || say "Backups are in $RUN" "To put things back: bash fix.sh --restore $RUN"
}

# is_allowed RISK...
is_allowed() {
  local risk
  for risk in "$@"; do
    case ",${ALLOW// /}," in *",$risk,"*) ;; *) return 1 ;; esac
  done
}

# choose NUMBER SUMMARY RISK...: the fix runs only if ALLOW has every one of its risks.
choose() {
  local number=$1 summary=$2 needed
  shift 2
  needed=$(IFS=, && say "$*")
  if $IS_DRY || is_allowed "$@"; then
    CHOSEN="$CHOSEN$number "
  else
    skip "$number" "$summary" "It needs ALLOW=$needed"
  fi
}

# guard NUMBER FUNCTION: a check that fails skips its own fix, and no other.
guard() {
  local status
  chosen "$1" || return 0
  # As part of a condition, the checks would run on past a failure.
  set +e
  (
    set -e
    "$2"
  ) 2>"$SCRATCH/objection"
  status=$?
  set -e
  [ "$status" -eq 0 ] || skip "$1" 'a check failed.' "$(cat "$SCRATCH/objection")"
}

# depend NUMBER OTHER...
depend() {
  local other
  for other in "${@:2}"; do
    if chosen "$1" && ! chosen "$other"; then skip "$1" "it depends on fix $other, which is skipped."; fi
  done
}

# chosen NUMBER...: whether all these fixes run.
chosen() {
  local number
  for number in "$@"; do
    case $CHOSEN in *" $number "*) ;; *) return 1 ;; esac
  done
}

# skip NUMBER SUMMARY REASON...
skip() {
  warn "Skipped fix $1: $2"
  UNFINISHED="$UNFINISHED fix $1 was skipped;" CHOSEN=${CHOSEN/ $1 / }
  shift 2
  [ $# -eq 0 ] || warn "$(printf '  %s\n' "$@")"
}

step() {
  STEP=$1
  leaves 'This step may or may not have taken effect.'
  say "==> $1"
}

# leaves STATE: what to tell the admin if the script stops from here on.
leaves() {
  LEAVES=$1
}

finish() {
  leaves ''
  expect_nothing_pending
  [ -z "$UNFINISHED" ] || fail "Not finished:${UNFINISHED%;}."
  if $IS_DRY; then
    say 'That was a dry run: every check passed, and nothing was changed.'
  elif [ "$CHOSEN" = ' ' ] && [ ! -e "$SCRATCH/settled" ]; then
    say 'There was nothing to run.'
  else
    say 'Done.'
  fi
}

is_dry_run() {
  $IS_DRY
}

# preview NUMBER FUNCTION
preview() {
  if $IS_DRY && chosen "$1"; then "$2"; fi
}

# would VERB OBJECT NAMESPACE
would() {
  say "    would $1 $2${3:+ in $3}"
}

# would_for_each VERB CRD
would_for_each() {
  read_crd "$2"
  [ -n "$CRD_UID" ] || return 0
  if list_objects "$CRD_RESOURCE" >"$SCRATCH/listed" 2>/dev/null; then
    awk -v verb="$1" '{ print "    would " verb " " $3 " " $5 ($5 ? "/" : "") $4 }' "$SCRATCH/listed" | sort
  else
    would "$1" "each object of $2, which cannot be listed yet"
  fi
}

say() {
  printf '%s\n' "$@"
}

# Messages from the cluster pass through here, so control characters are removed.
warn() {
  printf '%s\n' "$@" | tr -d '\000-\010\013-\037\177' >&2
}

fail() {
  warn "$@"
  exit 1
}

# pause SINCE WHAT: one turn of a wait that began when SECONDS was SINCE.
pause() {
  [ $((SECONDS - $1)) -lt "$WAIT_SECONDS" ] || fail "Gave up after WAIT_SECONDS=$WAIT_SECONDS waiting for $2"
  sleep 2
}
