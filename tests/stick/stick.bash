# Shared by the tests of the stick. Every case runs under SeaBIOS. OVMF is slow to start, so some
# cases run under it only with STICK_MATRIX=full.

QUICK=(workloads=empty runs=40 rounds=4)

teardown() {
    boot_stop
}

# Calls the function once for each firmware, in a folder of its own.
under_both() {
    local firmware
    for firmware in bios uefi; do
        under "$firmware" "$@"
    done
}

under_matrix() {
    if [[ ${STICK_MATRIX:-} == full ]]; then under_both "$@"; else under bios "$@"; fi
}

under() {
    echo "under $1"
    mkdir -p "$BATS_TEST_TMPDIR/$1"
    cd "$BATS_TEST_TMPDIR/$1" || return
    "$2" "$1" "${@:3}"
}

quick_stick() {
    stick "$1" "${QUICK[@]}" "${@:2}"
}

# assert_whole_runs FILE COUNT: the log or image holds that many runs, and all are complete.
assert_whole_runs() {
    noisefloor show --json "$1" >shown.json
    [ "$(grep -c '"complete": *true' shown.json)" = "$2" ]
    [ "$(grep -c '"complete"' shown.json)" = "$2" ]
}

# The file's text on one line, as messages are folded.
unfolded() {
    tr -s ' \r\n' ' ' <"$1"
}

assert_says() {
    unfolded "$1" | grep -qF -e "$2" || {
        echo "$1 does not say: $2"
        grep -av '^@nf\|^ *$' "$1" | tail -n 40
        return 1
    }
}

records_of() {
    grep -aE '^@nf.* \*[0-9a-f]{8}$' "$1" || true
}

assert_clean() {
    dd if="$1" of=volume bs=1M skip=1 conv=sparse status=none
    PATH=$PATH:/usr/sbin:/sbin fsck.vfat -n volume
}

fetch_log() {
    mcopy -n -i stick.img@@1M ::results.log .
}

# await_screen PATTERN [vga]: reads the framebuffer, or VGA text, into screen.txt until it matches.
await_screen() {
    while kill -0 "$QEMU_PID"; do
        if [[ ${2:-} == vga ]]; then
            monitor pmemsave 0xb8000 4000 '"cells"'
            tr '\n' ' ' <cells | LC_ALL=C sed -E 's/(.)./\1/g' | fold -w 80
        else
            monitor screendump screen.ppm
            "$BUILD/tests/read-screen" screen.ppm "$BUILD/kernel/font.psf"
        fi >screen.txt
        grep -qaE -e "$1" screen.txt && return
        sleep 0.1
    done
    cat screen.txt
    return 1
}
