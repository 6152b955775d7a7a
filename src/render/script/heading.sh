#!/usr/bin/env bash
# Fixes written by upgrade-doctor. Read them, then:
#
#   bash fix.sh --dry-run                  check everything and name what would change, but change nothing
#   ALLOW=risk,risk bash fix.sh            repair
#   bash fix.sh --restore BACKUP-FOLDER    put back what a run deleted or changed
#
#   ALLOW         the risks that you accept, of upgrade, privilege, outage and data-loss; safe steps need none
#   BACKUP_DIR    where backups go; each run makes a new folder in it that only you can read
#   WAIT_SECONDS  how long each wait may take
#
# A fix runs whole or not at all. Every check comes before the first change, the first failed step stops the script,
# and running it again is safe. Above each step is the command that does the same by hand.
#
# shellcheck disable=SC1003,SC1111,SC1112,SC2016 # quoted text from the cluster is meant to stay as it is
# shellcheck disable=SC2034,SC2317,SC2329 # a script has only some of the functions, and calls some by their names

set -euo pipefail
umask 077
export LC_ALL=C
: "${ALLOW:=}" "${BACKUP_DIR:=upgrade-doctor-backups}" "${WAIT_SECONDS:=300}"
