#!/usr/bin/env bats
# QEMU is killed while it saves. The kernel sends a record only after saving it, so the serial line
# shows what was reported as saved. Each boot is also the next boot of the one before.
load ../common
load ../qemu
load stick

power_cuts() {
    RANDOM=$2
    stick stick.img workloads=empty runs=40000 rounds=4000
    : >reported
    for ((cut = 0; cut < $2; cut++)); do
        boot_start "$1" stick.img
        await '^@nf1 [0-9a-f]+ [0-9]+ samples .*\*'
        sleep "0.$(printf %03d $((RANDOM % 300)))"
        boot_stop
        records_of serial.log >>reported
        fetch_log
        [ -z "$(comm -23 <(sort reported) <(records_of results.log | sort))" ]
        assert_clean stick.img
    done
    run noisefloor show --json stick.img
    [ "$(grep -c '"complete": *false' <<<"$output")" = "$2" ]
    [ "$(noisefloor export stick.img --run last --csv | grep -c empty)" -ge 10 ]

    stick_plan stick.img "${QUICK[@]}"
    boot bios stick.img
    noisefloor show --json --run last stick.img | grep -q '"complete": *true'
}

@test "20 power cuts under BIOS lose no saved round" {
    under bios power_cuts 20
}

@test "nor do power cuts under UEFI" {
    under uefi power_cuts "$([[ ${STICK_MATRIX:-} == full ]] && echo 20 || echo 3)"
}
