# shellcheck shell=bash

main() {
    install_packages build bench
    build
    "$SYSTEM_PYTHON" -B "$ROOT/tests/bench/run.py" "$@"
}
