#!/usr/bin/env bats
# Bochs has what QEMU lacks: x2APIC, and a fault for every MSR that it does not know. It also
# announces a PMU whose registers are among those.
load ../common
load ../qemu

# Replaces the image's GRUB with one that first switches x2APIC on, as recent firmware does.
switch_x2apic_on() {
    { echo "wrmsr 0x1b 0xfee00d00" && cat "$ROOT/host/image/grub.cfg"; } >grub.cfg
    grub-mkimage -O i386-pc -p '(,1)/' -c grub.cfg -o core.img \
        biosdisk part_msdos fat multiboot2 wrmsr
    dd if=core.img of="$1" bs=512 seek=1 conv=notrunc status=none
}

run_bochs() {
    cat >bochsrc <<END
megs: 128
cpu: model=corei7_skylake_x, ips=20000000, ignore_bad_msrs=0, reset_on_triple_fault=0
ata0-master: type=disk, path=$1, mode=flat
boot: disk
com1: enabled=1, mode=file, dev=serial.log
display_library: term
vga: extension=none
vgaromimage: file=/usr/share/bochs/VGABIOS-lgpl-latest
speaker: enabled=0
sound: driver=dummy
log: bochs.log
panic: action=fatal
END
    echo continue >commands
    # Bochs treats a power-off as a panic, so its exit status says nothing.
    TERM=vt100 timeout -s KILL "$BOOT_TIMEOUT" bochs -q -f bochsrc -rc commands \
        </dev/null >bochs.out 2>&1 3>&- || true
    grep -av '^@nf' serial.log
}

@test "the image boots with x2APIC on and unknown MSRs faulting" {
    stick x.img workloads=add-chain runs=40 rounds=2
    switch_x2apic_on x.img
    run_bochs x.img
    grep -q "Unknown register" bochs.log
    grep -aq x2APIC serial.log
    noisefloor show serial.log --json | jq -e '.runs[0] | .complete and (.clock.pinned | not) and
        (.series[0] | .status == "ok" and .counters.tsc.median > 0 and .counters.cycles.median == null)'
}
