#!/usr/bin/env bats
# `noisefloor linux` on the real kernel.
load ../common

UNRULY=$ROOT/tests/linux/unruly.c
ENDLESS=(workloads=solver runs=2000000 rounds=20000)

teardown() {
    [ -z "${runner:-}" ] || kill -KILL "$runner" 2>/dev/null || true
}

# Job control, because a shell otherwise starts a background command with Ctrl-C ignored.
start_runner() {
    set -m
    noisefloor linux "$@" -o run.log >out 2>err 3>&- &
    runner=$!
    set +m
}

eventually() {
    for _ in $(seq 1200); do
        ! "$@" || return 0
        sleep 0.05
    done
    return 1
}

has_two_rounds() { [ "$(grep -sc '^@nf1 [^ ]* [^ ]* round ' run.log)" -ge 2 ] 2>/dev/null; }
processes_left() { ps -e -o pgid=,stat= | awk -v group="$runner" '$1 == group && $2 !~ /Z/' | wc -l; }
has_processes() { [ "$(processes_left)" -eq "$1" ]; }
json() { noisefloor show run.log --json 2>/dev/null | jq -r "$1"; }

keeps_some_rounds() {
    [ "$(json '.runs[0] | .complete == false and .series[0].samples > 0')" = true ]
}

@test "text goes to standard output, and every sample to the log" {
    run -0 --separate-stderr noisefloor linux workloads=add-chain runs=200 -o run.log
    [[ $output == *"add-chain: "* && $output != *@nf1* && -z $stderr ]]
    [ "$(json '.runs[0] | [.platform, .complete, .series[0].samples] | @csv')" = '"linux",true,200' ]
    [ "$(json '.runs[0].clock.measured_mhz > 0')" = true ]
}

@test "under a hypervisor the disturbed share is never exact" {
    grep -q '^flags.* hypervisor' /proc/cpuinfo || skip "this is no virtual machine"
    run -0 noisefloor linux workloads=empty runs=20
    grep -Eq '^disturbed +(at least|unknown)' <<<"$output"
}

@test "boots makes that many runs, with a fresh seed unless one is given" {
    noisefloor linux workloads=empty runs=2 boots=3 -o run.log >fresh
    [ "$(json '.runs | length')" = 3 ]
    [ "$(grep '^  seed ' fresh | sort -u | wc -l)" = 3 ]
    [ "$(noisefloor linux workloads=empty runs=2 boots=2 seed=7 | grep -c '^  seed  *7$')" = 2 ]
}

@test "a crash and an overflow are named, and the next workload runs" {
    run -1 noisefloor linux "$UNRULY" workloads=crash,overflow,leak runs=20 rounds=2 -o run.log
    [[ $output == *"page fault writing 0x10 in crash+0x"* && $output == *"stack overflow"* ]]
    [ "$(json '.runs[0].series[] | select(.name == "leak") | .status + .checksum')" = ok0x2a ]
}

@test "a hang ends at the timeout" {
    run -1 noisefloor linux "$UNRULY" workloads=hang timeout=500ms -o run.log
    [[ $output == *" in hang+0x"* ]]
    [ "$(json '.runs[0].series[0].status')" = timeout ]
}

@test "a control that a process cannot apply skips its series only" {
    run noisefloor linux workloads=empty runs=4 prefetch=keep,off fence=lfence,cr0 -o run.log
    [[ $output == *"boot the image"* ]]
    [ "$(json '[.runs[0].series[].status] | sort | join(" ")')" = "ok skipped skipped skipped" ]
}

@test "a run whose every series is skipped exits with 2, and logs why" {
    run -2 noisefloor linux workloads=empty runs=4 prefetch=off boots=2 -o run.log
    [[ $output == *"every series was skipped"* ]]
    [ "$(json '[.runs[].series[].status] | join(" ")')" = skipped ]
}

@test "ssbd is applied and read back" {
    grep -q 'Store_Bypass:.thread vulnerable' /proc/self/status ||
        skip "this Linux does not let a process choose SSBD"
    run -0 noisefloor linux workloads=empty runs=4 ssbd=on
    [[ $output == *"asked on; found off; got on"* ]]
}

@test "sched=fifo is applied if it is allowed, and skipped with the remedy if not" {
    run noisefloor linux workloads=empty runs=4 sched=fifo
    if chrt -f 1 true; then
        [[ $output == *"got fifo"* ]]
    else
        # The remedy may be folded at any space.
        [[ $output =~ ulimit[[:space:]]+-r ]]
    fi
}

@test "a cold cache is slower than a warm one" {
    noisefloor linux workloads=chase runs=40 rounds=2 cache=warm,cold -o run.log
    [ "$(json '[.runs[0].series[].counters.tsc.min] | .[1] > 2 * .[0]')" = true ]
}

@test "it stays inside the CPUs that it was confined to" {
    first=$(taskset -pc $$ | sed 's/.*: \([0-9]*\).*/\1/')
    run -0 taskset -c "$first" noisefloor linux workloads=empty runs=4 neighbour=none,spin
    [[ $output == *"on CPU $first "* && $output == *"no other core"* ]]
}

@test "real counters count a chain's instructions" {
    noisefloor linux workloads=add-chain ops=1000,2000 runs=200 -o run.log >out
    [ "$(json '.runs[0].series[0].counters.instructions.median')" != null ] ||
        skip "$(sed -n 's/^  pmu  */counters: /p' out)"
    added=$(json '[.runs[0].series[].counters.instructions.median] | .[1] - .[0] | round')
    ((added >= 1000 && added <= 1100))
}

@test "Ctrl-C keeps the finished rounds, and starts no further run" {
    start_runner "${ENDLESS[@]}" boots=2
    eventually has_two_rounds
    kill -INT -- "-$runner"
    wait "$runner" || code=$?
    [ "$code" = 1 ]
    grep -q 'stopped by Ctrl-C.*run.log' err
    keeps_some_rounds
    [ "$(json '[.runs[].series[].status] | join(" ")')" = ok ]
}

@test "a log takes one writer at a time, and a stick's own takes none" {
    start_runner "${ENDLESS[@]}"
    eventually has_two_rounds
    run -2 noisefloor linux runs=20 -o run.log
    [[ $output == *"another run is writing to run.log"* ]]
    kill -INT "$runner"
    wait "$runner" || true
    [ "$(json '.runs | length')" = 1 ]

    run -2 sh -c 'noisefloor linux runs=20 -o both.log >both.log'
    [[ $output == *"would damage the log"* ]]
    run -2 noisefloor capture run.log -o run.log
    [[ $output == *"both the input and the log"* ]]
    run -2 noisefloor linux runs=20 -o -
    [ ! -e - ]

    noisefloor image --log-mib 1 -o stick.img
    mcopy -i stick.img@@1M ::results.log .
    run -2 noisefloor linux runs=20 -o results.log
    [[ $output == *"kept for the results of a box"* ]]
}

@test "a signal ends a hanging round at once, and does not blame the workload" {
    start_runner "$UNRULY" workloads=hang timeout=3600s
    eventually grep -qs '^@nf1 [^ ]* [^ ]* next ' run.log
    kill -TERM "$runner"
    wait "$runner" || true
    grep -q 'stopped by a signal' err
    run ! grep -E 'hang: (crashed|timeout)' out
}

@test "no process outlives a killed runner" {
    start_runner "$UNRULY" workloads=hang timeout=3600s
    eventually grep -qs '^@nf1 [^ ]* [^ ]* next ' run.log
    eventually has_processes 3
    kill -KILL "$runner"
    eventually has_processes 0
}

@test "a full disk is reported, and keeps the finished rounds" {
    run -1 bash -c 'ulimit -f 16; exec noisefloor linux "$@" -o run.log' - "${ENDLESS[@]}"
    [[ $output == *"cannot write to run.log"* ]]
    keeps_some_rounds
}

@test "a closed pipe is reported, and the log is ended properly" {
    mkfifo pipe
    exec {reader}<>pipe
    exec {writer}>pipe {reader}<&-
    noisefloor linux "${ENDLESS[@]}" -o run.log 1>&"$writer" 2>err || code=$?
    [ "$code" = 1 ]
    grep -q 'cannot write to standard output' err
    grep -q '^@nf1 [^ ]* [^ ]* end ' run.log
}

@test "more samples than memory holds are refused" {
    run -2 bash -c 'ulimit -v 500000; exec noisefloor linux workloads=empty runs=100000000'
    [[ $output == *"try runs="* ]]
}
