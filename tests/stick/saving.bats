#!/usr/bin/env bats
# Saving to the stick.
load ../common
load ../qemu
load stick

two_boots() {
    quick_stick stick.img
    cp stick.img other.img
    cp stick.img fresh.img
    boot "$1" stick.img
    stick_file stick.img results.log >first.log
    diff <(records_of serial.log) <(records_of first.log)

    # The second disk is one of our own sticks, and comes first on its bus.
    boot "$1" stick.img -serial none -vga none -drive if=ide,format=raw,file=other.img
    cmp other.img fresh.img
    assert_whole_runs stick.img 2
    fetch_log
    assert_whole_runs results.log 2
    cmp -n "$(grep -abo 'noisefloor has finished' first.log | cut -d: -f1)" first.log results.log
    assert_says results.log "no serial port found"
    assert_clean stick.img
    # Every byte that changed is one of the results file.
    [ "$(cmp -l fresh.img stick.img | wc -l)" = "$(stick_file fresh.img results.log |
        cmp -l - results.log | wc -l)" ]
}

@test "two boots, one with no serial port or video, leave two runs and change nothing else" {
    under_both two_boots
}

several_boots() {
    quick_stick stick.img boots=2
    REBOOT=1 boot "$1" stick.img
    assert_says serial.log "the stick must be first in the boot order"
    assert_whole_runs stick.img 2
}

@test "boots=2 restarts once" {
    under_both several_boots
}

@test "boots=N counts only runs of this plan, and measures once more when they are all there" {
    quick_stick stick.img
    boot bios stick.img
    stick_plan stick.img boots=2 rounds=2
    REBOOT=1 boot bios stick.img
    assert_whole_runs stick.img 3
    REBOOT=1 boot bios stick.img
    assert_whole_runs stick.img 4
}

# The run says why it is not saved, is whole on the serial line, and does not restart.
assert_unsaved() {
    cp stick.img before.img
    REBOOT=1 boot "$1" stick.img
    assert_says serial.log "no restart"
    assert_says serial.log "$2"
    assert_whole_runs serial.log 1
    cmp stick.img before.img
}

write_protected() {
    quick_stick stick.img boots=3
    STICK_OPTIONS=readonly=on assert_unsaved "$1" write-protected
}

@test "a write-protected stick is reported, and boots=N does not loop" {
    under_both write_protected
}

missing_or_replaced() {
    quick_stick stick.img boots=3
    mdel -i stick.img@@1M ::results.log
    assert_unsaved "$1" "has no results.log"
    { echo 'My notes' && printf '%99999s' ''; } | mcopy -i stick.img@@1M - ::results.log
    assert_unsaved "$1" "is not the file that noisefloor made"
}

@test "a missing or replaced results file is reported and left alone" {
    under_matrix missing_or_replaced
}

# shorten_log BYTES [FILLED]: the stick's results file gets that size, and that much text.
shorten_log() {
    stick_file stick.img results.log >whole.log
    { head -c 512 whole.log && yes earlier | head -c "${2:-0}" && tail -c +513 whole.log; } |
        head -c "$1" >short.log
    mdel -i stick.img@@1M ::results.log
    mcopy -i stick.img@@1M short.log ::results.log
}

full() {
    quick_stick stick.img boots=3
    shorten_log 65536 60000
    assert_unsaved "$1" "results.log is full"

    stick stick.img workloads=empty runs=200000
    shorten_log 65536
    boot "$1" stick.img
    fetch_log
    assert_says results.log "summaries"
    noisefloor show results.log | grep -q median
    [ "$(noisefloor export serial.log --csv | grep -c ^empty)" = 200000 ]
}

@test "a full file is reported, and one too small for the samples keeps the summaries" {
    under_matrix full
}

fragmented() {
    quick_stick made.img
    mkdir files
    mcopy -s -i made.img@@1M ::EFI ::noisefloor.elf ::results.log files
    # Another file system, FAT16, with every other one of its first clusters taken.
    cp made.img stick.img
    mformat -i stick.img@@1M -T 65536 -h 64 -s 32 -H 2048 -c 1 ::
    for i in {100..299}; do echo "keep $i" >"f$i"; done
    mcopy -i stick.img@@1M f??? ::
    mdel -i stick.img@@1M '::f??0' '::f??2' '::f??4' '::f??6' '::f??8'
    mcopy -s -i stick.img@@1M files/results.log files/EFI files/noisefloor.elf ::
    [ "$(mshowfat -i stick.img@@1M ::results.log | grep -o '<' | wc -l)" -gt 50 ]
    boot "$1" stick.img
    assert_whole_runs stick.img 1
    diff <(stick_file stick.img 'f???' | sort) <(cat f??[13579])
    assert_clean stick.img
}

@test "a fragmented file on a reformatted stick is followed around other files" {
    under_both fragmented
}

pulled_stick() {
    stick stick.img "$ROOT/tests/boot/workloads/unruly.c" workloads=wait,survivor runs=4 rounds=2 \
        timeout=3s
    boot_start "$1" stick.img -debugcon file:debug.log
    await W debug.log
    monitor device_del '/machine/peripheral-anon/device[1]'
    boot_wait
    assert_says serial.log "Not saving: the stick"
    assert_says serial.log "noisefloor has finished"
}

# SeaBIOS takes most of a minute to give up on a device.
@test "a stick that is pulled in mid-run is reported, and the run goes on" {
    under uefi pulled_stick
    [[ ${STICK_MATRIX:-} != full ]] || under bios pulled_stick
}
