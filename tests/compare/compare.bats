load ../common
load samples

@test "compare gives each series its ratio and verdict, and lists the unmatched" {
    samples 1 5 up=1000 down=1000 level=1000 gone=1000 >a.csv
    samples 2 5 up=1100 down=900 level=1000 fresh=1000 >b.csv
    noisefloor compare a.csv b.csv --json >out.json
    holds '[.comparisons[] | [.series, .counter, .verdict]] ==
        [["up", "time", "slower"], ["down", "time", "faster"], ["level", "time", "same"]]' out.json
    holds '.comparisons[0] | 1.09 < .low and .low <= .ratio and .ratio <= .high and .high < 1.11' out.json
    holds '.unmatched == ["gone", "fresh"]' out.json

    noisefloor compare a.csv b.csv >out.txt
    grep -q '^up: slower. B over A is 1.100' out.txt
    grep -q 'gone: only in A' out.txt
    grep -q '### *|' out.txt
    [ "$(wc -L <out.txt)" -le 80 ]
}

@test "one run a side is undecided, and says what to run" {
    samples 1 1 sum=1000 >a.csv
    samples 2 1 renamed=2000 >b.csv
    noisefloor compare a.csv b.csv --json | holds '.comparisons[0] |
        .verdict == "undecided" and .low == null and .ratio > 1.99 and (.notes[0] | test("4 separate runs"))'
}

@test "two plain columns of five runs decide" {
    printf '%s\n' 115.2 114.1 116.0 115.5 114.8 >old.txt
    printf '%s\n' 78.8 78.8 78.8 78.8 78.8 >new.txt
    noisefloor compare old.txt new.txt --json | holds '.comparisons[0].verdict == "faster"'
}

@test "a folder holds a side's runs" {
    mkdir a b
    for run in 1 2 3 4; do
        samples "$run" 1 sum=1000 >"a/$run.csv"
        samples "1$run" 1 sum=1050 >"b/$run.csv"
    done
    noisefloor compare a b --json | holds '.comparisons[0] | .verdict == "slower" and .a.runs == 4'
}

@test "one file compares its variants, or the series named" {
    samples 1 6 sum/variant=old=1000 sum/variant=new=900 other=2000 >all.csv
    noisefloor compare all.csv --json | holds '[.comparisons[] | .series, .verdict] == ["sum", "faster"]'
    noisefloor compare all.csv --base sum/variant=old --new other --json |
        holds '[.comparisons[] | .series, .verdict] == ["other", "slower"]'
    run -2 noisefloor compare all.csv --base othre
    [[ $output == *"the nearest is other"* ]]
    run -2 noisefloor compare all.csv --series other
    [[ $output == *"--variant"* ]]
}

@test "ticks against cycles are refused" {
    printf '%s\n' tsc 100 101 102 >a.txt
    printf '%s\n' cycles 100 101 102 >b.txt
    run -2 noisefloor compare a.txt b.txt
    [[ $output == *"no unit in common"* ]]
}

@test "a dead column gives no NaN and no verdict" {
    printf '%s\n' cycles 0 0 0 0 0 >dead.txt
    run -2 noisefloor compare dead.txt dead.txt
    [[ $output == *"cycles in A is unavailable: dead"* && ${output,,} != *nan* ]]
}

@test "check exits 0, 1 or 3" {
    samples 1 5 sum=1000 other=1000 >base.csv
    samples 2 5 sum=1000 other=1000 >same.csv
    samples 3 5 sum=1050 other=1000 >slow.csv
    samples 4 5 sum=1000 >short.csv
    samples 5 2 sum=1000 other=1000 >few.csv
    SPREAD=0.01 samples 6 5 sum=996 other=996 >noisy.csv
    run -0 noisefloor check base.csv same.csv
    run -1 noisefloor check base.csv slow.csv
    [[ $output == *"sum: The median is worse"* ]]
    run -0 noisefloor check base.csv slow.csv --margin 10
    run -1 noisefloor check base.csv noisy.csv
    [[ $output == *"The floor is worse"* ]]
    run -1 noisefloor check base.csv short.csv
    [[ $output == *"other: It is missing"* ]]
    run -3 noisefloor check base.csv few.csv
    run -2 noisefloor check base.csv same.csv --margin much
}

@test "check prints Markdown in which names stay text" {
    samples 1 5 "$HOSTILE=1000" >base.csv
    samples 2 5 "$HOSTILE=1200" >slow.csv
    run -1 noisefloor check base.csv slow.csv --markdown
    [[ $output == *'|---|'*'| &#60;img src=x'*'| 1.200 |'*'| FAIL |'* ]]
    [[ $output != *[\<\>@*]* ]]
}

@test "variants measured on this Linux are paired by round" {
    cat >chain.c <<'END'
#include <noisefloor.h>
static uint64_t run(void *state)
{
    uint64_t x = nf_opaque(3);
    for (int i = 0; i < STEPS; i++)
        x = x * x + 1;
    nf_keep(x);
    return 1;
}
NF_WORKLOAD(.name = "chain", .run = run);
END
    noisefloor linux chain.c --variant short=-DSTEPS=2000 --variant long=-DSTEPS=8000 runs=400 -o ab.log
    noisefloor compare ab.log --json |
        holds '.comparisons[0] | [.series, .basis, .verdict] == ["chain", "paired rounds", "slower"]'
    run -1 noisefloor check ab.log
    noisefloor report ab.log -o page.html
    grep -q 'B against A: 1 slower' page.html
}
