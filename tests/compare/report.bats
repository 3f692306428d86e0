load ../common
load samples

# browse PAGE OPTION...
browse() {
    local page=$1 sandbox=()
    shift
    [ "$(id -u)" != 0 ] || sandbox=(--no-sandbox)
    timeout 120 chromium "${sandbox[@]}" --headless --disable-gpu --disable-quic --no-first-run \
        --disable-background-networking --disable-component-update --disable-sync \
        --user-data-dir="$(mktemp -d -p "$PWD")" "$@" "file://$PWD/$page" 2>browser.log
}

# Prints what the browser made of page.html at a phone's width. The copy is let run one script.
inspect() {
    grep -v Content-Security-Policy page.html >probe.html
    cat >>probe.html <<'END'
<script>
document.body.style.width = '360px';
const all = selector => [...document.querySelectorAll(selector)];
const text = JSON.stringify({
    first: document.querySelector('h2').textContent,
    headings: all('h2').map(element => element.textContent),
    foreign: all('img, [onerror], [src], link').length,
    overflow: document.body.scrollWidth > 360,
    charts: all('figure h3').map(element => element.textContent),
    blank: all('.plot').filter(plot =>
        ![...plot.querySelectorAll('path')].some(path => path.getBoundingClientRect().height > 20)).length,
    brightness: +getComputedStyle(document.body).backgroundColor.match(/\d+/)[0],
});
document.body.textContent = '\nFOUND ' + btoa(text) + '\n';
</script>
END
    browse probe.html --window-size=500,900 --dump-dom "$@" | sed -n 's/^FOUND //p' | base64 -d
}

@test "a browser shows the page in light, in dark, on a phone and in print" {
    samples 1 5 "$HOSTILE=1000" walk/size={4K=1000,64K=3000,1M=9000} >a.csv
    samples 2 5 "$HOSTILE=1100" walk/size={4K=1000,64K=3000,1M=9000} >b.csv
    noisefloor report a.csv b.csv -o page.html
    grep -q '1 slower, 3 same' page.html

    inspect >light.json
    holds '.first == "Verdict" and .foreign == 0 and .blank == 0 and .overflow == false and
        .brightness > 200 and (.headings | index(env.HOSTILE))' light.json
    holds '["Histogram", "Tail", "B: Samples in time order", "walk by size: time"] - .charts == []' \
        light.json
    inspect --blink-settings=preferredColorScheme=0 | holds '.brightness < 50'
    browse page.html --print-to-pdf=page.pdf
    [ "$(grep -ac '/Type /Page$' page.pdf)" -ge 2 ]
}

@test "a million samples fit in 2 MB, and one outlier still shows" {
    awk 'BEGIN {
        print "round,flags,cycles,misses"
        for (i = 0; i < 1000000; i++) {
            misses = int(50 * rand())
            printf "%d,%s,%d,%d\n", i / 50000, i == 777777 ? "smi" : "",
                i == 777777 ? 9000000 : 100000 + 300 * misses + 900 * rand(), misses
        }
    }' >big.csv
    noisefloor report big.csv -o page.html
    [ "$(wc -c <page.html)" -lt 2000000 ]
    grep -q 'Against misses' page.html
    grep -q '1 flagged smi' page.html
    # In time order it is one cell: seven ninths across, at the top.
    grep -Eq 'class="flagged c0" d="M139 [0-3]v0"' page.html
}

@test "the page stays under 2 MB for thousands of series, and says what it left out" {
    mapfile -t series < <(seq -f 'walk/size=%g=1000' 2000)
    samples 1 1 "${series[@]}" >many.csv
    noisefloor report many.csv -o page.html
    [ "$(wc -c <page.html)" -lt 2000000 ]
    grep -q 'leaves out [0-9]* sections' page.html
}

@test "constant, zero, negative and single values give finite pictures" {
    for values in '5 5 5 5 5 5 5 5 5 5 5' '0 0 0' '-3 -1 4' 7 '1e-300 1e300'; do
        tr ' ' '\n' <<<"$values" >odd.txt
        noisefloor report odd.txt -o alone.html
        noisefloor report odd.txt odd.txt -o both.html
        run -1 grep -Eiw 'nan|inf' alone.html both.html
    done
}

@test "report never writes over its input" {
    samples 1 1 sum=1000 >a.csv
    cp a.csv kept.csv
    run -2 noisefloor report a.csv -o ./a.csv
    cmp a.csv kept.csv
    run -2 noisefloor report a.csv
    [[ $output == *"-o PAGE.html"* ]]
}

@test "-o replaces a page, and never another tool's results" {
    seq 50 >a.txt
    seq 60 >b.txt
    run -2 noisefloor report a.txt -o b.txt
    [[ $output == *'never destroys'* ]]
    seq 60 | cmp - b.txt
    noisefloor report a.txt -o page
    noisefloor report b.txt -o page
    grep -q b.txt page
}
