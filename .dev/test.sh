# shellcheck shell=bash

# shellcheck source=.dev/ports.sh
source "$ROOT/.dev/ports.sh"

main() {
    local folder=$GPUMEMTRACE_BUILD emulator=() sanitize=false
    export GPUMEMTRACE_CLIENTS=off
    while (($#)); do
        case $1 in
        --clients) GPUMEMTRACE_CLIENTS=on ;;
        --rocm-7) export GPUMEMTRACE_CLIENTS=on GPUMEMTRACE_ROCM_7=on ;;
        --sanitize) sanitize=true ;;
        --glibc-2.28 | --aarch64) export GPUMEMTRACE_PORT=${1#--} ;;
        *) break ;;
        esac
        shift
    done

    if [[ -n ${GPUMEMTRACE_PORT:-} ]]; then
        folder=$ROOT/build-$GPUMEMTRACE_PORT
        build_port "$GPUMEMTRACE_PORT" "$folder"
        [[ $GPUMEMTRACE_PORT != aarch64 ]] || emulator=("$ROOT/.dev/ports/with-qemu")
    elif [[ -n ${GPUMEMTRACE_ROCM_7:-} ]]; then
        build_for_rocm_7
        set -- -R '^e2e_rocm' "$@"
    else
        install_packages build pytest test bundle install wheel
        install_vendor_toolkits
        [[ $GPUMEMTRACE_CLIENTS == off ]] || install_clients "${CLIENTS[@]}"
        build
    fi
    if $sanitize; then
        folder=$ROOT/build-sanitize
        # The library needs a shared ASan runtime, which GCC links by default.
        build "$folder" -DCMAKE_C_COMPILER=gcc -DGPUMEMTRACE_SANITIZE="$GPUMEMTRACE_BUILD"
    fi

    local results=$folder/results status=0
    rm -rf "$results"
    mkdir "$results"
    # The summary counts cmocka's cases in the tests' output, so none of it may be cut.
    "${emulator[@]}" ctest --test-dir "$folder" --parallel "$(nproc)" --timeout 1200 --no-tests=error \
        --output-on-failure --output-junit "$results/ctest.xml" \
        --test-output-size-passed 10000000 --test-output-size-failed 10000000 "$@" || status=1
    "$SYSTEM_PYTHON" "$ROOT/.dev/summary.py" "$results" || status=1
    exit $status
}
