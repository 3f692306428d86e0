#!/usr/bin/env bats
# What the shipped image reports when the modelled hardware misbehaves.
load ../common
load ../qemu
load replay

said() {
    grep -av '^@nf' run.log | tr -s ' \r\n' ' ' | grep -E -e "$1" >/dev/null
}

flags_exactly() {
    replay "$1" "workloads=add-chain events=branches rounds=1 runs=14" --smi 4 --nmi 3
    exact tsc cycles instructions branches
    [[ $(cut -d, -f4 matched.csv | LC_ALL=C sort -u | tr '\n' ' ') == " nmi smi smi+nmi " ]]
    said "SMIs hit $(grep -c smi matched.csv) sample.*NMIs hit $(grep -c nmi matched.csv) sample"
}

@test "SMIs and NMIs are flagged on exactly the samples hit, on Intel" {
    flags_exactly "$PROFILES/haswell.txt"
}

@test "SMIs and NMIs are flagged on exactly the samples hit, on AMD" {
    flags_exactly "$PROFILES/zen2.txt"
}

@test "an ignored clock request and counters left running are reported" {
    replay "$PROFILES/haswell.txt" "workloads=add-chain events=branches freq=2GHz" \
        --ignore-clock --left-running
    exact cycles instructions branches
    holds '.clock | (.pinned | not) and .asked_mhz == 2000 and (.measured_mhz - 3700 | fabs) < 10'
    said "the clock was not pinned"
}

@test "throttling in one round spoils the verdict" {
    replay "$PROFILES/haswell.txt" "workloads=add-chain events=none rounds=3 runs=6" --throttle 3
    exact tsc
    holds '.clock.pinned | not'
    said "throttled in 1 round"
}

@test "a PMU whose registers fault is unavailable, and the TSC still measures" {
    replay "$PROFILES/skylake-hwp.txt" "workloads=add-chain" --pmu refuses
    exact tsc
    holds '.complete and .series[0].counters.cycles.median == null'
    said "cycles could not be counted"
}

@test "a machine check is named, and the next workload runs" {
    replay "$PROFILES/haswell.txt" "workloads=add-chain,imul-chain events=none" --machine-check 1
    said "machine check.*bank 1"
    holds '[.series[].status] == ["crashed", "ok"]'
}

@test "mode=gaps finds exactly the SMIs that were injected" {
    replay "$PROFILES/haswell.txt" "mode=gaps budget=1ms runs=1000" --smi 50
    local injected
    injected=$(grep -c ',smi,' ledger.csv)
    ((injected >= 10))
    [[ $(grep -cE '^gaps,.*,smi,15[0-9]{4},1' run.csv) == "$injected" ]]
    holds ".series[0].samples == $injected"
}

@test "an SMI's instructions are not taken for other work in a round's first call" {
    replay "$PROFILES/haswell.txt" "workloads=add-chain events=branches warmup=0 runs=4" --smi 2
    grep -q ',smi,' run.csv
    [[ $(grep -ac 'first-differs=1' run.log) == 0 ]]
}

@test "AVX works where the firmware limits CPUID to its first leaves" {
    { cat "$PROFILES/haswell.txt" && echo "msr 1a0 c50089"; } >limited.txt
    cat >avx.c <<'SOURCE'
#include <noisefloor.h>
static uint64_t run(void *state)
{
    __asm__ volatile("vzeroupper");
    return 1;
}
NF_WORKLOAD(.name = "avx", .run = run);
SOURCE
    replay limited.txt "avx.c events=none rounds=1 runs=2"
    holds '.series[0].status == "ok"'
}
