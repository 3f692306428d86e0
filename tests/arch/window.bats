#!/usr/bin/env bats
# Counts instructions in the built binaries.
load ../common

# instructions FILE LABEL: the mnemonics from a label on, for a few lines.
instructions() {
    objdump -d --no-show-raw-insn "$1" | awk -v label="<$2>:" '
        $2 == label { on = 1; next }
        on && /^ *[0-9a-f]+:/ { print $2; if (++count == 24) exit }'
}

# between READ: those between the first two reads. A branch among them fails the count.
between() {
    awk -v read="$1" '
        $1 == read { reads++; next }
        reads == 1 { count++; calls += $1 == "call"; branches += /^j/ }
        END { if (reads < 2 || calls != 1 || branches) exit 1; print count }'
}

empty_body() {
    instructions "$BUILD/lib/built-in.bundle" nf_empty | awk '{ count++ } /^ret/ { print count; exit }'
}

# The outer counters are read before and after this code, which is the same for any number of them.
@test "at most 10 instructions lie between the two reads of the cycle counter" {
    body=$(empty_body)
    ((body >= 1))
    # The Linux runner is stripped, so its object stands for it.
    for binary in "$BUILD/lib/kernel.elf" "$BUILD/static/arch/window_run.o"; do
        window=$(instructions "$binary" window_counter_lfence_once | between rdpmc)
        echo "$binary: $window in the window, $body in the workload"
        ((window + body <= 10))
    done
}

@test "and no more between the two reads of the TSC, when that is innermost" {
    window=$(instructions "$BUILD/lib/kernel.elf" window_tsc_lfence_once | between rdtsc)
    ((window + $(empty_body) <= 10))
}
