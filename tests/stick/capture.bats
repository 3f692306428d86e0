#!/usr/bin/env bats
# noisefloor capture.
load ../common
load ../qemu
load stick

# What a terminal server would pass on for two boots: firmware text, escapes and CR LF.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    quick_stick stick.img boots=2
    REBOOT=1 boot bios stick.img
    { printf '\033[2J\033]0;title\007Press <F2>\0\377' && sed 's/$/\r/' serial.log; } >line
    export LINE=$PWD/line
}

teardown() {
    boot_stop
    [[ -z ${HELPER:-} ]] || kill "$HELPER" 2>/dev/null || true
}

# Up to the middle of the first run's last round.
first_part() {
    local last
    last=$(sed '/^@nf.* end /q' "$LINE" | grep -ab '^@nf.* samples ' | tail -n 1 | cut -d: -f1)
    head -c $((last + 30)) "$LINE"
}

@test "capture records a box from a pty, and ends with the plan" {
    quick_stick stick.img then=halt
    boot_start bios stick.img -S -serial pty >announced 2>&1
    await /dev/pts/ announced
    timeout 120 noisefloor capture "$(grep -o '/dev/pts/[0-9]*' announced)" -o run.log >text 3>&- &
    HELPER=$!
    until [ -e run.log ]; do sleep 0.05; done
    sleep 1.5 # QEMU looks for a reader once a second
    monitor cont
    wait $HELPER
    assert_whole_runs run.log 1
    diff <(records_of run.log) <(stick_file stick.img results.log | records_of -)
    grep -q median text
    run ! grep -q @nf text
}

@test "from a pipe that stays open it waits through a restart, and keeps plain ASCII" {
    mkfifo pipe
    exec 5<>pipe
    cat "$LINE" >pipe 3>&- &
    timeout 60 noisefloor capture - <pipe >run.log
    assert_whole_runs run.log 2
    run ! env LC_ALL=C grep -q 'Press <\|[^ -~]' run.log
}

@test "it ends by itself even if the last line is lost" {
    mkfifo pipe
    exec 5<>pipe
    sed '/has finished/d' "$LINE" >pipe 3>&- &
    timeout 60 noisefloor capture pipe -o run.log
    assert_whole_runs run.log 2
}

@test "a pulled cable keeps the finished rounds, and a later capture goes after them" {
    run -1 noisefloor capture - -o run.log < <(first_part)
    [[ $output == *"cut short"*"cable"* ]]
    [ "$(noisefloor export run.log --csv | grep -c ^empty)" = 30 ]
    noisefloor capture - -o run.log <"$LINE"
    [ "$(noisefloor show --json run.log | grep -c '"complete": *true')" = 2 ]
}

@test "Ctrl-C keeps what has come" {
    mkfifo pipe
    exec 5<>pipe
    noisefloor capture pipe -o run.log >/dev/null 2>errors 3>&- &
    HELPER=$!
    first_part >pipe
    until [ "$(grep -c '^@nf.* samples ' run.log)" = 3 ]; do sleep 0.05; done
    kill -INT $HELPER
    local status=0
    wait $HELPER || status=$?
    [ $status = 1 ]
    assert_says errors interrupted
    [ "$(noisefloor export run.log --csv | grep -c ^empty)" = 30 ]
}

@test "on a terminal it shows progress, and saves the log though no file was named" {
    script -qec "noisefloor capture '$LINE'" terminal >/dev/null
    grep -aq 'waiting for noisefloor' terminal
    assert_whole_runs capture.log 2
}

@test "input with no run, a missing device and an odd speed are refused" {
    run -2 noisefloor capture - < <(yes garbage | head -c 99999)
    [[ $output == *"check the speed"*"no run had started"* ]]
    run -2 noisefloor capture absent
    [[ $output == *"cannot open absent"* ]]
    run -2 noisefloor capture - --baud 12345
    [[ $output == *"not a standard speed"* ]]
}
