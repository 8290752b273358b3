#!/usr/bin/env bash
# The step of action.yml: writes the report on $PLAN to the job's summary, and fails if `tfsift check` does.
set -euo pipefail

# GitHub drops a summary of over 1 MiB.
report_bytes=900000 verdict_bytes=100000

options=("$PLAN")
[[ -z $REVIEW ]] || options+=(--review="$REVIEW")
[[ -z $EXPECT ]] || options+=(--expect="$EXPECT")
gate=("${options[@]}")
while read -r query; do
    [[ -z $query ]] || gate+=(--deny="$query")
done <<<"$DENY"
[[ -z $TITLE ]] || options+=(--title="$TITLE")

# Until this token is printed, the runner takes nothing in a plan's text for a command.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
trap 'echo "::$token::"' EXIT

tfsift show "${options[@]}" --format markdown --max-bytes $report_bytes >>"$GITHUB_STEP_SUMMARY"
status=0
verdict=$(tfsift check "${gate[@]}" 2>&1) || status=$?
printf '%s\n' "$verdict"
{
    printf '\n#### Check %s\n\n' "$([[ $status == 0 ]] && echo passed || echo failed)"
    # Indented lines are code, whatever they hold.
    printf '    %s\n' "${verdict//$'\n'/$'\n    '}" | head -c $verdict_bytes || true
} >>"$GITHUB_STEP_SUMMARY"
exit $status
