name: faultdrill check
description: Send real requests through your Services after a deploy, and fail the job if they get no answer.
inputs:
  services:
    description: NAMESPACE or NAMESPACE/SERVICE. Separate several with spaces or lines.
    required: true
  context:
    description: The kubeconfig's context. The default is the current one.
  wait:
    description: Repeat until all pass, for at most this many seconds.
    default: "120"
  config:
    description: A file with settings for each Service and port.
  probe-image:
    description: Any image with Node 20 or newer that the cluster can pull.
  junit:
    description: Also write JUnit XML to this file.
  args:
    description: More options of `faultdrill check`, separated by spaces or lines.
runs:
  using: composite
  steps:
    - name: Build faultdrill
      shell: bash
      run: node "$GITHUB_ACTION_PATH/scripts/ready.js"
    # The inputs go through variables, so that the shell never reads one as a command.
    - name: Check the Services
      shell: bash
      env:
        SERVICES: ${{ inputs.services }}
        CONTEXT: ${{ inputs.context }}
        WAIT: ${{ inputs.wait }}
        CONFIG: ${{ inputs.config }}
        PROBE_IMAGE: ${{ inputs.probe-image }}
        JUNIT: ${{ inputs.junit }}
        ARGS: ${{ inputs.args }}
      run: |
        set -f
        report=$(mktemp)
        status=0
        node "$GITHUB_ACTION_PATH/dist/src/cli/main.js" check $SERVICES $ARGS --wait "$WAIT" \
          ${CONTEXT:+--context "$CONTEXT"} ${CONFIG:+--config "$CONFIG"} \
          ${PROBE_IMAGE:+--probe-image "$PROBE_IMAGE"} ${JUNIT:+--junit "$JUNIT"} >"$report" || status=$?
        # Text from the cluster must not be read as a workflow command, or as Markdown.
        token="faultdrill-$RANDOM$RANDOM$RANDOM"
        echo "::stop-commands::$token"
        cat "$report"
        echo "::$token::"
        { printf '### faultdrill check\n\n'; sed 's/^/    /' "$report"; } >>"$GITHUB_STEP_SUMMARY"
        exit "$status"
