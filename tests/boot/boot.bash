# Shared by the kernel's boot tests.
load ../common
load ../qemu

# shellcheck disable=SC2034 # used by the files that load this one
UNRULY=$ROOT/tests/boot/workloads/unruly.c INSPECTOR=$ROOT/tests/boot/workloads/inspector.c \
    EXACT=(-icount "shift=5,sleep=off")

teardown() {
    boot_stop
}

# Passes if the jq filter is true of the last run on the serial line. Besides the run's own keys it
# can use series("NAME") and exact, which is true of a series whose samples are all equal.
run_has() {
    noisefloor show --json --run last "${2:-serial.log}" >run.json 2>/dev/null || [[ $? == 1 ]]
    jq -e 'def series(name): .series[] | select(.name == name);
           def exact: .status == "ok" and .counters.tsc.min == .counters.tsc.max;
           .runs[0] | '"$1" run.json >/dev/null || {
        echo "not true: $1"
        grep -av '^@nf' "${2:-serial.log}" | tail -n 60
        return 1
    }
}

# Passes if the text for people matches, wherever its lines were folded.
says() {
    grep -av '^@nf' serial.log | tr -s ' \n' ' ' | grep -aqE -e "$1" || {
        echo "nothing matches: $1"
        grep -av '^@nf' serial.log | tail -n 60
        return 1
    }
}
