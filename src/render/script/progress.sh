# shellcheck shell=bash
# Which fixes run, how far they have got, and what to say when one stops.

start() {
  CHOSEN=' ' UNFINISHED='' STEP='' LEAVES='Nothing has been changed.' RUN=''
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
}

on_exit() {
  local status=$?
  rm -rf "$SCRATCH"
  if [ "$status" -ne 0 ] && [ -n "$LEAVES" ]; then
    [ -z "$STEP" ] || warn "Stopped at: $STEP" 'The steps before it are done, and none after it has run.'
    warn "$LEAVES" 'It is safe to run this script again, from the same directory.'
  fi
  [ -z "$RUN" ] || say "Backups are in $RUN"
}

# choose NUMBER SUMMARY RISK...: the fix runs only if ALLOW has every one of its risks.
choose() {
  local number=$1 summary=$2 risk needed='' is_allowed=true
  shift 2
  for risk in "$@"; do
    needed=${needed:+$needed,}$risk
    case ",${ALLOW// /}," in *",$risk,"*) ;; *) is_allowed=false ;; esac
  done
  if $is_allowed; then CHOSEN="$CHOSEN$number "; else skip "$number" "$summary" "It needs ALLOW=$needed"; fi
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
  UNFINISHED="$UNFINISHED fix $1 was skipped;"
  shift 2
  printf '  %s\n' "$@" >&2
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
  local marker
  leaves ''
  for marker in "$BACKUP_DIR"/*.to-restore; do
    [ ! -f "$marker" ] || warn "Objects of a deleted CRD still wait to be restored from $BACKUP_DIR/$(cat "$marker")"
  done
  [ -z "$UNFINISHED" ] || fail "Not finished:${UNFINISHED%;}."
  if [ "$CHOSEN" = ' ' ]; then say 'There was nothing to run.'; else say 'Done.'; fi
}

say() {
  printf '%s\n' "$@"
}

warn() {
  printf '%s\n' "$@" >&2
}

# Messages from the cluster pass through here, so control characters are removed.
fail() {
  printf '%s\n' "$@" | tr -d '\000-\010\013-\037\177' >&2
  exit 1
}

# pause SINCE WHAT: one turn of a wait that began when SECONDS was SINCE.
pause() {
  [ $((SECONDS - $1)) -lt "$WAIT_SECONDS" ] || fail "Gave up after WAIT_SECONDS=$WAIT_SECONDS waiting for $2"
  sleep 2
}
