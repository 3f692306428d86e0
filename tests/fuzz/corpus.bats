load ../common

@test "every parser takes its corpus under the sanitizers" {
    for folder in "$ROOT"/tests/fuzz/corpus/*/; do
        inputs=("$folder"*)
        run -0 "$BUILD/fuzz/$(basename "$folder")_fuzz" "${inputs[@]}"
        [ "$(grep -c '^Executed' <<<"$output")" -eq "${#inputs[@]}" ]
    done
}
