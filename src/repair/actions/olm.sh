# shellcheck shell=bash
# OLM's own objects. PLAN and SUBSCRIPTION are `resource/name`; CSV is a name.

# expect_current_plan PLAN NAMESPACE SUBSCRIPTION
expect_current_plan() {
  local phase current
  phase=$(field "$1" "$2" '{.status.phase}')
  current=$(field "$3" "$2" '{.status.installPlanRef.name}')
  [ "$phase" = Complete ] || [ "$current" = "${1#*/}" ] || outdated "$3 has moved on to another plan"
}

# expect_wanted SUBSCRIPTION NAMESPACE UID CSVS: one with another UID has been recreated, which is the fix's aim.
expect_wanted() {
  local state
  state=$(field "$1" "$2" '{.metadata.uid} {.status.currentCSV}')
  case $state in
    '') [ -n "$(saved_copy "$3")" ] || fail "$1 is deleted, and $BACKUP_DIR has no copy of it." ;;
    "$3 "*) has_word "$4" "${state#* }" || outdated "$1 has moved on to another version" ;;
  esac
}

# expect_catalog CATALOG NAMESPACE: passes if the user may not look.
expect_catalog() {
  local state
  state=$(field "$1" "$2" '{.status.connectionState.lastObservedState}' 2>/dev/null) || return 0
  has_word 'READY IDLE' "$state" || fail "$1 is ${state:-gone}, so OLM could not install the operator again."
}

# has_recovered SUBSCRIPTION NAMESPACE CSV
has_recovered() {
  local installed phase
  installed=$(field "$1" "$2" '{.status.installedCSV}') && phase=$(field "csv/$3" "$2" '{.status.phase}') || exit
  [ "$installed" = "$3" ] && [ "$phase" = Succeeded ] && say "$3 is running already."
}

# resume_plan PLAN NAMESPACE CHANGE...: a plan that is still retrying may yet fail, and a resumed one gets a single try,
# which can come a moment too early. So this watches it for a while.
resume_plan() {
  local phase attempts=3 since=$SECONDS
  leaves 'The cause is repaired, but the plan has not run to its end.'
  while [ $((SECONDS - since)) -lt 20 ]; do
    phase=$(field "$1" "$2" '{.status.phase}')
    [ "$phase" != Complete ] || return 0
    if [ "$phase" = Failed ]; then
      [ "$attempts" -gt 0 ] || fail "The plan failed again: $(field "$1" "$2" '{.status.message}')"
      sleep $(((3 - attempts) * 10))
      kube "${@:3}"
      attempts=$((attempts - 1)) since=$SECONDS
    fi
    sleep 1
  done
}

# nudge SUBSCRIPTION NAMESPACE CHANGE...: then gives OLM half a minute to take back its last failure.
nudge() {
  local since=$SECONDS failed='{.status.conditions[?(@.type=="ResolutionFailed")].status}'
  kube "${@:3}"
  while [ $((SECONDS - since)) -lt 30 ] && [ "$(field "$1" "$2" "$failed")" = True ]; do sleep 2; done
}

# rewind_subscription SUBSCRIPTION NAMESPACE PLAN_NAME CHANGE...
rewind_subscription() {
  local current
  leaves 'The new CSV is deleted, and the old one is still running.'
  current=$(field "$1" "$2" '{.status.installPlanRef.name}')
  if [ "$current" = "$3" ]; then change_object "$1" "$2" "${@:4}"; fi
}

# resubscribe SUBSCRIPTION NAMESPACE OLD_UID PATCH_FLAGS...
resubscribe() {
  leaves "The operator is uninstalled and NOT running. Its Subscription is saved in $(saved_copy "$3")."
  ! exists "$1" "$2" || return 0
  kube patch --local --filename="$(saved_copy "$3")" "${@:4}" --output=json | kube create --filename=-
}

# approve_next_plan SUBSCRIPTION NAMESPACE CSV PATCH_FLAGS...: approves OLM's next plan, if it installs only that CSV.
approve_next_plan() {
  local since=$SECONDS plan state
  leaves "$3 is not installed until its plan is approved."
  until has_recovered "$@"; do
    plan=$(field "$1" "$2" '{.status.installPlanRef.name}') state=''
    [ -z "$plan" ] ||
      state=$(field "installplan/$plan" "$2" '{.spec.approved} {.status.phase} {.spec.clusterServiceVersionNames[*]}')
    case $state in
      "true Installing $3" | "true Complete $3") return ;;
      "false RequiresApproval $3")
        kube patch "installplan/$plan" --namespace="$2" "${@:4}"
        return
        ;;
      'false RequiresApproval '*)
        ! exists "csv/$3" "$2" || return 0
        fail "A person must review the plan $plan, which installs ${state#* * }."
        ;;
    esac
    pause "$since" "a plan that installs $3."
  done
}

# retry_csv CSV NAMESPACE CHANGE...
retry_csv() {
  if [ "$(field "$1" "$2" '{.status.reason}')" = InstallComponentFailedNoRetry ]; then kube "${@:3}"; fi
}

# create_group NAMESPACE MANIFEST: a second group would fail every operator in the namespace.
create_group() {
  local groups
  groups=$(kube get operatorgroups --namespace="$1" --output=name)
  if [ -n "$groups" ]; then
    say 'There is one already.'
    return
  fi
  record created "operatorgroup/$1" "$1"
  say "$2" | kube create --namespace="$1" --filename=-
}

# await_operator NAMESPACE SUBSCRIPTION CSV: either of the last two may be empty. It looks twice, because a CSV can
# succeed for a moment and then be installed again.
await_operator() {
  local since=$SECONDS csv plan
  leaves 'Every change has been made, but the operator has not recovered. Diagnose again.'
  until csv=$(succeeded_csv "$@") && sleep 4 && csv=$(succeeded_csv "$@"); do
    plan=$(plan_state "$1" "$2") || plan=''
    if [ $((SECONDS - since)) -gt 15 ]; then
      case $plan in
        'true Failed '*) fail "The plan has failed: ${plan#* * }" ;;
        'false RequiresApproval '*) [ -n "$3" ] || { say 'OLM has made a plan, which awaits approval.' && return; } ;;
      esac
    fi
    pause "$since" "${3:-the CSV} to succeed."
  done
  await_cleanup "$1" "$2" "$csv"
  say "$csv has succeeded."
}

# succeeded_csv NAMESPACE SUBSCRIPTION CSV: prints the CSV, or its successor if OLM has gone on up the channel.
succeeded_csv() {
  local csv=$3 phase=''
  [ -z "$csv" ] || phase=$(field "csv/$csv" "$1" '{.status.phase}') || return
  if [ -z "$phase" ] && [ -n "$2" ]; then
    csv=$(field "$2" "$1" '{.status.installedCSV}') && [ -n "$csv" ] || return
    [ -z "$3" ] || has_installed "$1" "$3" || return
    phase=$(field "csv/$csv" "$1" '{.status.phase}') || return
  fi
  [ "$phase" = Succeeded ] && say "$csv"
}

# has_installed NAMESPACE CSV: whether a plan for it has run to its end.
has_installed() {
  local plans
  plans=$(kube get installplan --namespace="$1" \
    --output=jsonpath='{.items[?(@.status.phase=="Complete")].spec.clusterServiceVersionNames[*]}') || return
  has_word "$plans" "$2"
}

# plan_state NAMESPACE SUBSCRIPTION: whether its plan is approved, its phase and its message.
plan_state() {
  local plan
  [ -n "$2" ] && plan=$(field "$2" "$1" '{.status.installPlanRef.name}') && [ -n "$plan" ] || return
  field "installplan/$plan" "$1" '{.spec.approved} {.status.phase} {.status.message}'
}

# await_cleanup NAMESPACE SUBSCRIPTION CSV: gives OLM half a minute to finish the plan and remove the old CSV.
await_cleanup() {
  local since=$SECONDS old
  old=$(field "csv/$3" "$1" '{.spec.replaces}')
  while [ $((SECONDS - since)) -lt 30 ]; do
    case $(plan_state "$1" "$2") in
      'true Installing '*) ;;
      *) [ -n "$old" ] && exists "csv/$old" "$1" || return 0 ;;
    esac
    sleep 2
  done
}

# await_extension NAME: OLM v1 says that it has succeeded whatever the pods do.
await_extension() {
  local since=$SECONDS extension=clusterextensions/$1 progress='.status.conditions[?(@.type=="Progressing")]'
  local namespace deployment
  leaves 'Every change has been made, but the extension has not recovered. Diagnose again.'
  until [ "$(field "$extension" '' "{$progress.reason} {$progress.observedGeneration}")" = \
    "Succeeded $(field "$extension" '' '{.metadata.generation}')" ]; do
    pause "$since" "the ClusterExtension $1 to be installed. $(field "$extension" '' "{$progress.message}")"
  done
  namespace=$(field "$extension" '' '{.spec.namespace}')
  for deployment in $(kube get deployments --namespace="$namespace" --output=name \
    --selector="olm.operatorframework.io/owner-name=$1"); do
    await_rollout "$deployment" "$namespace"
  done
  say "The ClusterExtension $1 is installed."
}

# await_rollout DEPLOYMENT NAMESPACE: unlike `rollout status`, this outlasts a missed progress deadline.
await_rollout() {
  local since=$SECONDS counts
  leaves 'Every change has been made, but the pods are not ready. Diagnose again.'
  until counts=$(field "$1" "$2" '{.spec.replicas} {.status.replicas} {.status.updatedReplicas} {.status.availableReplicas}') &&
    say "$counts" | awk '{ exit !($1 + 0 == $2 + 0 && $2 + 0 == $3 + 0 && $3 + 0 == $4 + 0) }'; do
    pause "$since" "the pods of $1 to be ready."
  done
}
