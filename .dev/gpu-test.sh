# shellcheck shell=bash

python_with_pytest() {
    local python
    for python in python3 "$SYSTEM_PYTHON"; do
        "$python" -c 'import pytest' 2>/dev/null && echo "$python" && return
    done
    die "gpu-test needs a python3 that has pytest"
}

# Arguments go to pytest. A bundle is its own build tree, and installs nothing.
main() {
    if [[ -f $ROOT/CMakeLists.txt ]]; then
        install_packages build pytest
        [[ " $* " != *" --mock "* ]] || install_vendor_toolkits
        BUILD_TESTS=OFF build
    else
        export GPUMEMTRACE_BUILD=$ROOT
    fi
    find_cuda_toolkit || true # The suite names the compilers that it lacks.
    PATH=$PATH:${ROCM_PATH:-/opt/rocm}/bin

    local python
    python=$(python_with_pytest)
    # Whatever plugins the host's Python has are no part of this suite.
    PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 exec "$python" -m pytest "$ROOT/tests/gpu" -q -rN --tb=short "$@"
}
