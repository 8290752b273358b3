#!/bin/sh
# Stands in for terraform. Each call takes the next line of `replies`: the events to print, the plan
# to save, and the exit code. While the file `hold` exists, an apply pauses in its second resource.
echo "$*" >>calls
for word; do last=$word; done
command=$1
set -- $(sed -n "$(wc -l <calls)p" replies)
events=$1 plan=$2 code=$3
case $command in
plan) [ "$plan" = - ] || cp "$plan" "${last#-out=}" ;;
apply) cp "$last" applied ;;
esac
trap 'echo INT >>signals; stopped=1' INT
while IFS= read -r line; do
    printf '%s\n' "$line"
    case $line in *'second: Creating...'*)
        while [ -e hold ] && [ -z "$stopped" ]; do sleep 0.02; done ;;
    esac
    if [ -n "$stopped" ]; then
        sleep 0.2
        exit 1
    fi
done <"$events"
touch ended
exit "$code"
