# shellcheck shell=bash
# A repair is judged by the operators around it too: whatever was well before must be well after.

# note_neighbours NAMESPACE...
note_neighbours() {
  NEIGHBOURHOOD=$*
  health | sed -n 's/^well //p' >"$SCRATCH/well"
}

await_neighbours() {
  local since=$SECONDS harmed
  [ "$CHOSEN" != ' ' ] || return 0
  step 'Check that each Subscription still resolves, and that each operator that was healthy still is'
  leaves 'Every change has been made, but something that was well before is not. Diagnose again.'
  while harmed=$(harmed_neighbours) && [ -n "$harmed" ]; do
    pause "$since" "these to be well again: $harmed"
  done
}

# An upgrade makes a CSV go, but no Subscription may, unless this run deleted it.
harmed_neighbours() {
  local place
  health >"$SCRATCH/health"
  sed -n 's/^ill //p' "$SCRATCH/health" | comm -12 - "$SCRATCH/well"
  sed -n 's/^Subscription //p' "$SCRATCH/well" | while read -r place; do
    cut -d ' ' -f 2- "$SCRATCH/health" | grep -xF "Subscription $place" >/dev/null ||
      grep -qsF "|deleted|subscriptions.operators.coreos.com/${place#*/}|${place%/*}|" "$RUN/journal" ||
      say "Subscription $place"
  done
}

# health: a sorted line for each CSV, Subscription and ClusterExtension that the user may see, after `well` or `ill`.
# That a CSV is "not referenced" is said in every upgrade, and long after it.
health() {
  local namespace failure='.status.conditions[?(@.type=="ResolutionFailed")]'
  local line='{.kind}|{.metadata.name}|{.status.phase}|{.metadata.annotations.olm\.generated-by}'
  line="$line|{.status.installPlanRef.name}|{$failure.status}|{$failure.message}"
  for namespace in $NEIGHBOURHOOD; do
    kube get installplan,csv,subscriptions.operators.coreos.com --namespace="$namespace" --selector='!olm.copiedFrom' \
      --output=jsonpath="{range .items[*]}$line{\"\\n\"}{end}" 2>/dev/null | awk -F '|' -v namespace="$namespace" '
        function tell(is_well) { print (is_well ? "well " : "ill ") $1 " " namespace "/" $2 }
        $1 == "InstallPlan" { plans[$2] = 1 }
        $1 == "ClusterServiceVersion" && $3 != "Replacing" && $3 != "Deleting" { tell($3 == "Succeeded") }
        $1 == "Subscription" { tell(($4 == "" || $5 != "" || $4 in plans) && ($6 != "True" || /is not referenced by a sub/)) }
      ' || true
    kube get clusterextensions.olm.operatorframework.io 2>/dev/null --output=jsonpath="{range .items[?(@.spec.namespace==\"$namespace\")]}{.status.conditions[?(@.type==\"Progressing\")].reason} {.metadata.name}{\"\\n\"}{end}" |
      awk '{ print ($1 == "Succeeded" ? "well" : "ill") " ClusterExtension " $2 }' || true
  done | sort
}
