load ../common

SAMPLES=$ROOT/tests/results/samples

# Prints "NAME SAMPLES MEDIAN" for each series of each run, of one counter.
medians() {
    local counter=$1
    shift
    noisefloor show --json "$@" |
        jq -r --arg c "$counter" '[.runs[].series[] | "\(.name) \(.samples) \(.counters[$c].median)"] | join("; ")'
}

refuses() {
    local message=$1
    shift
    run -2 noisefloor show "$@"
    [[ $output == *"$message"* ]]
}

@test "our CSV comes back from export as it went in" {
    noisefloor export "$SAMPLES/own.csv" --csv | diff - "$SAMPLES/own.csv"
    noisefloor show --json "$SAMPLES/own.csv" | jq -e '.runs[0] | .platform == "imported" and (.series[0] |
        .flagged.smi == 1 and (.rounds | length) == 2 and .counters.cycles.unit == "" and (.unavailable | has("llc-misses")))'
}

@test "a CSV as people save it gives the same result" {
    local own=$SAMPLES/own.csv
    sed 's/$/\r/' "$own" >crlf
    tr '\n' '\r' <"$own" >mac
    { printf '\xef\xbb\xbf' && head -c -1 "$own"; } >bom
    iconv -t UTF-16 "$own" >utf16
    tr ',' ';' <"$own" | sed '1i sep=;' >semicolons
    tr ',' '\t' <"$own" >tabbed
    sed 's/,/ , /g; 1s/.*/\U&/; 1s/LLC-MISSES/llc-misses/' "$own" >spaced
    sed 's/[^,]*/"&"/g' "$own" >quoted
    sed -E 's/,([0-9]{3})([0-9]{3}),186/,"\1,\2",186/' "$own" >grouped
    { printf 'Results 2027\n\n# a note\n' && cat "$own" && printf ',,,,,,,\n\nExported by hand\n'; } >titled
    { head -n 1 "$own" && tail -n +2 "$own" | sort -t, -k6,6nr; } >sorted
    for form in crlf mac bom utf16 semicolons tabbed spaced quoted grouped titled sorted; do
        noisefloor export "$form" --csv | diff - "$own"
    done
}

@test "plain columns: locales, names, units and runs" {
    [ "$(medians time "$SAMPLES/german.csv")" = 'a 2 1235.25; a 1 998.25' ]
    [ "$(medians time "$SAMPLES/german.csv" --run last)" = 'a 1 998.25' ]
    [ "$(printf '3\n1e1\nNaN\n5.5\n' | medians value -)" = 'data 3 5.5' ]
    [ "$(printf 'time\n3,5\n4,5\n' | medians time -)" = 'data 2 4' ]
    [ "$(printf '1.5 ms\n900 us\n2 ms\n' | medians value -)" = 'data 3 1500000' ]
    [ "$(printf '  1   20\n  2   40\n' | medians b - --columns a,b)" = 'data 2 30' ]
    [ "$(printf '1,234\n1,236\n' | medians t - --columns t --decimal point)" = 'data 2 1235' ]
    [ "$(printf 'old,new\n1,5\n3,\n' | medians new -)" = 'data 2 null; data/column=new 1 5' ]
    seq 5 | noisefloor show --json --unit ms - | jq -e '.runs[0].series[0].counters.value.unit == "ms"'
}

@test "what is ambiguous or spoilt is refused, with the line and the cause" {
    printf 'time\n1,234\n1,236\n' >a
    refuses "line 2: '1,234' may have a decimal mark or grouped digits" a
    printf '3,79\n4,01\n' >b
    refuses '2 columns and no header' b
    printf 'time\n12\n1x3\n14\n' >c
    refuses "line 3: '1x3' in the column 'time' is not a number" c
    printf 'time\nabout 12\n13\n' >d
    refuses 'line 2' d
    printf 'a,b\n1,2\n1,2,3\n' >e
    refuses 'line 3: the row has 3 cells' e
    printf 'a;b\n1.5;2\n1,5;2\n' >f
    refuses 'decimal mark of the others' f
    echo '     1.001,3.50,msec,task-clock,3500000,100.00,0.9,CPUs utilized' >g
    refuses 'without -A, -I' g
    : >empty
    refuses 'is empty' empty
    refuses 'No such file' absent
    refuses "did you mean 'solver'" "$SAMPLES/own.csv" --series slover
    refuses 'from 1 to 1' "$SAMPLES/own.csv" --run 2
}

@test "a counter that reads zero is called dead, and nothing is NaN" {
    printf 'tsc,cycles,misses\n40,0,0\n44,0,0\n' >zeros
    run -0 noisefloor show zeros
    [[ $output == *'cycles: dead'* && $output == *'misses: zero in every sample: dead'* && ${output,,} != *nan* ]]
    noisefloor show --json zeros | jq -e '.runs[0].series[0].counters | has("cycles") | not'
}

@test "Google Benchmark: samples only, in ns, in all three formats" {
    [ "$(medians time "$SAMPLES/gbench.json")" = 'BM_a 2 2000; BM_b 0 3000000; BM_bad 0 null' ]
    [ "$(medians time "$SAMPLES/gbench.csv")" = 'BM_a 2 2000; BM_f<int,4>_median 1 4; BM_bad 0 null' ]
    [ "$(medians time "$SAMPLES/gbench.txt")" = 'BM_a 2 2000; BM_f<int, 4>_median 1 4; BM_bad 0 null' ]
    sed '/^BM_f/i Benchmark  Time  CPU  Iterations  items' "$SAMPLES/gbench.txt" | cat - "$SAMPLES/gbench.txt" >twice
    noisefloor show --json twice | jq -e '[.runs[].series | length] == [3, 3]'
    run -0 noisefloor show "$SAMPLES/gbench.json"
    [[ $output == *'NaN, infinite or not counted'* && $output == *'BM_bad did not run: no input'* ]]
    head -c 420 "$SAMPLES/gbench.json" >short.json
    noisefloor show --json short.json | jq -e '.runs[0] | .complete == false and .series[0].samples == 2'
    noisefloor export "$SAMPLES/gbench.csv" --gbench >again.json
    [ "$(medians time again.json)" = "$(medians time "$SAMPLES/gbench.csv")" ]
}

@test "hyperfine: times in ns, and failed commands flagged" {
    [ "$(medians time "$SAMPLES/hyperfine.json")" = 'true 3 2000000; false 1 1000000' ]
    noisefloor show --json "$SAMPLES/hyperfine.json" | jq -e '[.runs[0].series[].counters.time.state] == ["ok", "suspect"]'
}

@test "perf stat: locales, hybrid rows, -r, and counts that are missing" {
    noisefloor show --json "$SAMPLES/perf.txt" | jq -e '.runs[0].series[0] | (.unavailable | has("instructions")) and (.counters |
        .time.median == 4305143 and .["task-clock"].median == 4010000 and .["cpu_core/cycles/"].median == 10415938 and
        .["cpu_core/cycles/"].state == "ok" and .["cpu_atom/cycles/"].state == "suspect")'
    [ "$(medians cpu/event=0xc0,umask=0/ "$SAMPLES/perf.csv")" = 'perf stat 2 901; perf stat/column=cycles 1 null' ]
    [ "$(medians task-clock "$SAMPLES/perf.jsonl")" = 'perf stat 1 4006615' ]
    [ "$(medians time "$SAMPLES/perf-repeated.txt")" = './job 3 4000000' ]
    run -0 noisefloor show "$SAMPLES/perf-repeated.txt"
    [[ $output == *"last run's counts"* ]]
}

@test "perf stat: a file per process is one series" {
    mkdir runs
    for i in 1 2 3; do
        echo "${i}000,,cycles:u,500,100.00,," >"runs/$i.csv"
    done
    echo 'Notes on these runs.' >runs/README
    [ "$(medians cycles runs)" = 'perf stat 3 2000' ]
}

@test "an older Google Benchmark's JSON marks aggregates only by name" {
    jq -n '{context: {}, benchmarks: [("B", "B", "B_mean", "B_stddev", "B_BigO", "C_mean") |
        {name: ., iterations: 2, real_time: 1, cpu_time: 1, time_unit: "ns"}]}' >old.json
    noisefloor show --json old.json |
        jq -e '[.runs[0].series[] | .name, .samples] == ["B", 2, "C_mean", 1]'
}

@test "a row's number or timestamp is not taken for the measurement" {
    printf 'i,timestamp,latency\n0,100,7\n1,250,5\n' >timed.csv
    noisefloor export timed.csv --csv |
        diff - <(printf 'series,round,sample,start,flags,latency\ndata,0,0,100,,7\ndata,0,1,250,,5\n')
}

@test "names stay text in a spreadsheet and on a terminal" {
    printf 'series,@x\n"=cmd|""/c calc""!A1",1\nb\033[2J,2\n' >names.csv
    noisefloor export names.csv --csv >out.csv
    grep -Fx "\"'=cmd|\"\"/c calc\"\"!A1\",0,0,,,1" out.csv
    grep -F "\"'@x\"" out.csv
    grep -F 'b?[2J' out.csv
    noisefloor export out.csv --csv | diff - out.csv
    run -0 noisefloor show names.csv
    [[ $output != *$'\033'* ]]
}

@test "past a limit the answer is a refusal" {
    head -c 70000 /dev/zero | tr '\0' 1 >long
    refuses 'longer than the limit' long
    { printf '{"context": ' && head -c 5000 /dev/zero | tr '\0' '['; } >deep.json
    refuses 'nesting too deep' deep.json
    { echo series,time && seq 60000 | sed 's/.*/s&,1/'; } >many.csv
    refuses 'limit of 50000 series' many.csv
    seq 5000000 >large
    run -2 bash -c 'ulimit -v 70000; noisefloor show large'
    [[ $output == *'out of memory'* ]]
}

@test "a full disk or a closed pipe is reported" {
    seq 200000 >large
    run -2 bash -c 'noisefloor export large --csv >/dev/full'
    [[ $output == *'cannot write to standard output'* ]]
    run -2 bash -c 'set -o pipefail; noisefloor export large --csv | head -n 1'
    [[ $output == *'cannot write to standard output'* ]]
}
