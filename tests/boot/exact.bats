#!/usr/bin/env bats
# When time is an instruction count, any spread is the kernel's own doing.
load boot

# The solver takes minutes to emulate 25,000 times; SOLVER_RUNS=25000 asks for that.
all_samples_are_equal() {
    noisefloor qemu --firmware "$1" workloads=empty,add-chain,imul-chain runs=25000 -o short.log
    run_has '.complete and ([.series[] | select(exact and .samples == 25000)] | length == 3)' short.log
    noisefloor qemu --firmware "$1" workloads=solver runs="${SOLVER_RUNS:-1000}" -o solver.log
    run_has 'series("solver") | exact and .counters.tsc.min > 100000' solver.log
}

@test "BIOS: all samples are equal" {
    all_samples_are_equal bios
}

@test "UEFI: all samples are equal" {
    all_samples_are_equal uefi
}

@test "a lone CPU's watchdog disturbs no sample" {
    stick s.img workloads=add-chain runs=25000 timeout=2s
    boot bios s.img "${EXACT[@]}" -smp 1
    run_has 'series("add-chain") | exact and .samples == 25000'
}

@test "cpu=all measures alike on every CPU, though their APIC ids have gaps" {
    stick s.img workloads=add-chain cpu=all runs=2000 rounds=4
    boot bios s.img "${EXACT[@]}" -smp 6,sockets=2,cores=3
    run_has '[.series[] | select(exact) | .counters.tsc.min] | length == 6 and min == max'
}

@test "an NMI flags exactly the samples that it hits" {
    stick s.img "$UNRULY" workloads=nmi runs=40 rounds=2 warmup=5 cpu=0,1
    boot bios s.img "${EXACT[@]}"
    noisefloor export serial.log --csv >samples.csv
    [[ $(grep -c ',nmi,' samples.csv) == 4 ]]
    # The tenth call is the fifth sample of its round.
    [[ $(tail -n +2 samples.csv | grep -n ',nmi,' | cut -d: -f1 | xargs) == "5 25 45 65" ]]
}
