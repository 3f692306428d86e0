# Made-up samples as CSV.
export SPREAD=${SPREAD:-0.002}

# samples SEED RUNS NAME=LEVEL...: 200 samples a run for each series, within SPREAD of its level.
samples() {
    local seed=$1 runs=$2
    shift 2
    awk -v seed="$seed" -v runs="$runs" 'BEGIN {
        srand(seed)
        print "series,run,time"
        for (run = 0; run < runs; run++)
            for (i = 1; i < ARGC; i++) {
                match(ARGV[i], /=[0-9]+$/)
                name = substr(ARGV[i], 1, RSTART - 1)
                gsub(/"/, "\"\"", name)
                for (n = 0; n < 200; n++)
                    printf "\"%s\",%d,%.2f\n", name, run,
                        substr(ARGV[i], RSTART + 1) * (1 + ENVIRON["SPREAD"] * rand())
            }
    }' "$@"
}

export HOSTILE='<img src=x onerror=alert(1)>"|*@team*</svg>'

# holds FILTER [FILE]: unlike a plain `jq -e`, this fails on empty input.
holds() {
    jq -en "input | ($1)" "${@:2}"
}
