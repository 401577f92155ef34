# shellcheck shell=bash

# shellcheck source=.dev/clients.sh
source "$ROOT/.dev/clients.sh"

main() {
    install_packages build bench
    install_clients "memray conda python=3.13 memray"
    build
    "$SYSTEM_PYTHON" -B "$ROOT/tests/bench/run.py" "$@"
}
