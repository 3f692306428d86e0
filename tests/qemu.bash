# Boots images under QEMU. A bats file loads it after ../common.
#
#   stick IMAGE [SOURCE...] [PLAN...]     a small image whose plan ends with then=poweroff
#   stick_plan IMAGE WORD...              replaces its noisefloor.cfg, a word on each line
#   stick_file IMAGE NAME                 prints one of its files
#   boot bios|uefi IMAGE [QEMU_ARG...]    boots it as a USB stick and waits for QEMU to exit;
#                                         fails after BOOT_TIMEOUT seconds
#   boot_start bios|uefi IMAGE [QEMU_ARG...]   the same in the background; sets QEMU_PID
#   await PATTERN [FILE]                  waits until the serial line, or the file, matches
#   monitor COMMAND                       sends a command to the running QEMU's monitor
#   boot_stop                             kills QEMU, as a power cut would; put it in teardown
#
# COM1 goes to serial.log, whose CRs boot and boot_stop remove; an argument with -serial replaces
# that. Later arguments override earlier ones, so `-m 64`, `-smp 1` or `-M pit=off` just work.
# An IMAGE of "" boots with no stick. The firmware "secure" is OVMF with Secure Boot and its test
# key. STICK_OPTIONS is added to the stick's -drive, and REBOOT=1 lets the guest restart.

: "${BOOT_TIMEOUT:=120}"

stick() {
    noisefloor image --log-mib 8 then=poweroff "${@:2}" -o "$1"
}

stick_plan() {
    printf '%s\n' "${@:2}" | mcopy -o -i "$1@@1M" - ::noisefloor.cfg
}

stick_file() {
    mtype -i "$1@@1M" "::$2"
}

firmware_arguments() {
    local code=OVMF_CODE_4M.fd variables=OVMF_VARS_4M.fd
    [[ $1 == bios ]] && return
    if [[ $1 == secure ]]; then
        code=OVMF_CODE_4M.secboot.fd variables=OVMF_VARS_4M.snakeoil.fd
        printf '%s\n' -global driver=cfi.pflash01,property=secure,value=on
    fi
    cp "/usr/share/OVMF/$variables" variables.fd
    printf '%s\n' -drive "if=pflash,format=raw,readonly=on,file=/usr/share/OVMF/$code" \
        -drive if=pflash,format=raw,file=variables.fd
}

boot_start() {
    local image=$2 extra=" ${*:3} " arguments
    mapfile -t arguments < <(firmware_arguments "$1")
    [[ -z $image ]] || arguments+=(
        -device qemu-xhci -drive "if=none,id=stick,format=raw,file=$image,${STICK_OPTIONS:-cache=unsafe}"
        -device "usb-storage,drive=stick,bootindex=0,removable=on"
    )
    [[ $extra == *" -serial "* ]] || arguments+=(-serial file:serial.log)
    [[ $extra == *" -nic "* || $extra == *" -netdev "* ]] || arguments+=(-nic none)
    [[ -n ${REBOOT:-} ]] || arguments+=(-no-reboot)
    rm -f qemu.pid
    : >serial.log
    timeout -s KILL "$BOOT_TIMEOUT" qemu-system-x86_64 -M q35,accel=tcg -cpu max -smp 2 -m 256 \
        -display none -monitor unix:monitor.socket,server=on,wait=off -pidfile qemu.pid \
        "${arguments[@]}" "${@:3}" </dev/null 3>&- &
    QEMU_PID=$!
}

boot_wait() {
    local status=0
    wait "$QEMU_PID" 2>/dev/null || status=$?
    QEMU_PID=
    sed -i 's/\r//g' serial.log
    return "$status"
}

boot() {
    boot_start "$@"
    boot_wait || {
        echo "QEMU failed or timed out. Its serial line ended:"
        grep -av '^@nf' serial.log | tail -n 30
        return 1
    }
}

boot_stop() {
    [[ -n ${QEMU_PID:-} ]] || return 0
    # QEMU_PID is that of timeout, which passes on a TERM but not a KILL.
    kill -KILL "$(cat qemu.pid 2>/dev/null)" 2>/dev/null || kill "$QEMU_PID" 2>/dev/null || true
    boot_wait || true
}

await() {
    local file=${2:-serial.log} alive=yes
    until grep -aqE -e "$1" "$file" 2>/dev/null; do
        if [[ -z $alive ]]; then
            echo "QEMU ended before $file matched: $1"
            grep -av '^@nf' "$file" | tail -n 30
            return 1
        fi
        kill -0 "$QEMU_PID" 2>/dev/null || alive=
        sleep 0.05
    done
}

monitor() {
    echo "$*" | socat -t 5 - unix-connect:monitor.socket >/dev/null
}
