# shellcheck shell=bash

main() {
    local seconds=60 folder=$ROOT/build-fuzz target failed=()
    if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
        seconds=$1
        shift
    fi
    local seeds=$ROOT/tests/fuzz/seeds targets=("$@")
    ((${#targets[@]})) || mapfile -t targets < <(ls "$seeds")
    for target in "${targets[@]}"; do
        [[ -n $target && -d $seeds/$target ]] || die "$target is no fuzz target; each has a folder in $seeds"
    done

    install_packages build fuzz
    build "$folder" -DCMAKE_C_COMPILER=clang -DGPUMEMTRACE_FUZZ=ON
    for target in "${targets[@]}"; do
        # What a run learns stays in the build folder, and the next run starts from it.
        local work=$folder/work/$target
        mkdir -p "$work/corpus"
        if "$folder/tests/fuzz/fuzz_$target" -max_total_time="$seconds" -timeout=10 -max_len=16384 \
            -artifact_prefix="$work/" "$work/corpus" "$seeds/$target" >"$work/log" 2>&1; then
            say "$target: $(tail -n 1 "$work/log")"
        else
            tail -n 60 "$work/log" >&2
            failed+=("$target")
        fi
    done
    ((${#failed[@]} == 0)) || {
        say "fuzzing failed: ${failed[*]}; the inputs and logs are in $folder/work"
        exit 1
    }
}
