# Wordings: the Kueue component of opendatahub-operator.
version: 1
family: Operands
rules:
  - id: kueue-management-state
    title: OpenShift AI's Kueue setting does not fit what is installed
    summary: "The Kueue managementState of DataScienceCluster[[ {operand}]][[ is {state}, which]] does not fit what is installed"
    explanation: >-
      Managed is OpenShift AI's embedded Kueue, which cannot run beside Red Hat build of Kueue and is gone in 3.x.
      Unmanaged needs that operator. Red Hat's migration goes from Managed through Removed to Unmanaged.
    check: The live spec.components.kueue.managementState, and whether the package kueue-operator is installed.
    subject: DataScienceCluster/{operand}
    patterns:
      - 'Kueue operator {installed:already} installed, uninstall it or change kueue component state to Unmanaged'
      - 'Kueue managementState Managed is not supported'
      - 'Kueue operator {absent:not} installed, install it or change kueue component state to'
    confirm:
      - "{oc} get datasciencecluster -o jsonpath='{.items[*].spec.components.kueue.managementState}'"
    fix:
      - title: Set spec.components.kueue.managementState to Removed, and wait for the embedded kueue-controller-manager to go
        risk: outage
      - title: Install Red Hat build of Kueue (package kueue-operator), if it is not there
        risk: safe
      - title: Set managementState to Unmanaged
        risk: outage
    examples:
      - 'Kueue operator already installed, uninstall it or change kueue component state to Unmanaged'
      - 'Kueue managementState Managed is not supported, please use Removed or Unmanaged'
      - 'Kueue operator not installed, install it or change kueue component state to Removed'
    near_misses:
      - 'Component ManagementState is set to Removed'

  - id: operand-not-ready
    title: Objects that the operator manages are not ready
    severity: warning
    acts: owner
    fallback: true
    summary: "{count} not ready under {operator|the operator}"
    explanation: This may have nothing to do with the operator's upgrade. It is a warning only if it began after the current CSV was created.
    check: An object of an owned CRD has Ready=False, Available=False or Degraded=True.
    symptom_of: ["@any"]
    fix:
      - title: Read the objects' conditions
        command: "{oc} describe {crd} -A"
        risk: safe
      - title: Have each object's owner follow its message
        risk: safe
