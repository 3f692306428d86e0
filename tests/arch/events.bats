#!/usr/bin/env bats
load ../common

@test "events lists the portable names with a core's codes, and a meaning for each" {
    run -0 noisefloor events --core sandybridge
    [[ $output =~ uops-executed\ +r01b1 && $output =~ l2-misses\ +r07f1\ ~ ]]
    [[ $output =~ op-cache-uops\ +- ]]
    awk '/^  / && NF < 4 { exit 1 }' <<<"$output"
    run -0 noisefloor events
    [[ $output == *branch-misses* ]]
}

@test "words search the names and the descriptions, within 80 columns" {
    run -0 noisefloor events --core haswell memory ORDERING
    [[ $output == *ordering-clears* && $output == *"MACHINE_CLEARS.MEMORY_ORDERING r02c3"* ]]
    [[ $output != *branch-misses* ]]
    run -0 noisefloor events --core zen4 --all
    ((${#lines[@]} > 200))
    awk 'length > 80 { exit 1 }' <<<"$output"
    run -1 noisefloor events no-such-thing
}

@test "a JSON file serves a core that libpfm4 lacks, and its text stays text" {
    echo '{"Events": [{"EventName": "NEW.ONE", "EventCode": "0x12", "UMask": "0x34",
        "BriefDescription": "Counts \u001b[2J things"}]}' >pantherlake_cougarcove_core.json
    run -0 noisefloor events --events-file pantherlake_cougarcove_core.json things
    [[ $output == *cougarcove*"NEW.ONE r3412"* && $output != *$'\e'* ]]
}

@test "an unknown core is refused with the nearest" {
    run -2 noisefloor events --core skylak
    [[ $output == *"'skylake'"* ]]
    run -0 noisefloor events --cores
    [[ $output == *" skylake "* && $output == *zen5* ]]
}
