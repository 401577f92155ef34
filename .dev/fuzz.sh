# shellcheck shell=bash

FUZZ_BUILD=$ROOT/build-fuzz
SEEDS=$ROOT/tests/fuzz/seeds

# fuzz TARGET SECONDS. What a run learns stays in the build folder, and the next run starts from it.
fuzz() {
    local work=$FUZZ_BUILD/work/$1
    mkdir -p "$work/corpus"
    if "$FUZZ_BUILD/tests/fuzz/fuzz_$1" -max_total_time="$2" -timeout=10 -max_len=16384 \
        -artifact_prefix="$work/" "$work/corpus" "$SEEDS/$1" >"$work/log" 2>&1; then
        say "$1: $(tail -n 1 "$work/log")"
    else
        tail -n 60 "$work/log" >&2
        say "$1 failed; the input and the log are in $work"
        return 1
    fi
}

main() {
    local seconds=60 target
    if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
        seconds=$1
        shift
    fi
    local targets=("$@")
    ((${#targets[@]})) || mapfile -t targets < <(ls "$SEEDS")
    for target in "${targets[@]}"; do
        [[ -n $target && -d $SEEDS/$target ]] || die "$target is no fuzz target; each has a folder in $SEEDS"
    done

    install_packages build fuzz
    build "$FUZZ_BUILD" -DCMAKE_C_COMPILER=clang -DGPUMEMTRACE_FUZZ=ON
    export -f fuzz say
    export FUZZ_BUILD SEEDS
    # shellcheck disable=SC2016 # The inner shell expands these.
    printf '%s\n' "${targets[@]}" | xargs -P "$(nproc)" -I TARGET bash -c 'fuzz "$0" "$1"' TARGET "$seconds" || exit 1
}
