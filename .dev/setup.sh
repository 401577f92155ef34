# shellcheck shell=bash
# What the verbs share: Debian's packages, the CUDA toolkit, and the build.

# shellcheck source=.dev/clients.sh
source "$ROOT/.dev/clients.sh"

# The one that sees the distribution's python3-* packages, whatever else is first on PATH.
export SYSTEM_PYTHON=/usr/bin/python3

declare -A PACKAGES=(
    [build]="gcc g++ cmake ninja-build pkg-config libcairo2-dev libdw-dev libsqlite3-dev libunwind-dev libutf8proc-dev libyajl-dev libzstd-dev zlib1g-dev"
    [pytest]="python3-pytest"
    [test]="binutils chromium chromium-sandbox clang dwz fonts-inter golang-go libclang-rt-dev libcmocka-dev libtrilinos-kokkos-dev openmpi-bin python3-dbg python3-dev python3-hypothesis python3-jsonschema sqlite3 tmux musl-tools valgrind"
    [install]="dpkg-dev file groff-base zsh"
    [rocm]="hipcc libamdhip64-dev libhsa-runtime-dev"
    ["glibc-2.28"]="binutils"
    [aarch64]="binutils g++-aarch64-linux-gnu qemu-user-static"
    [npm]="npm"
    [bench]="heaptrack sqlite3 time"
    [fuzz]="clang libclang-rt-dev llvm"
    [wheel]="gcc g++ git cmake ninja-build pkg-config libhsa-runtime-dev"
    [bundle]="patchelf"
    [lint]="git clang-format clang-tidy flake8 mypy shellcheck shfmt"
)

# unavailable NAME WHY: a person carries on without it, and CI stops.
unavailable() {
    say "cannot install $1: $2"
    [[ ${CI:-} != true ]] || exit 2
}

apt_get() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 "$@" >/dev/null
}

# install_packages GROUP...: install the packages of those rows of PACKAGES that are missing.
install_packages() {
    local group package missing=()
    for group; do
        for package in ${PACKAGES[$group]}; do
            [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
                missing+=("$package")
        done
    done
    ((${#missing[@]})) || return 0

    if ! command -v apt-get >/dev/null; then
        unavailable "${missing[*]}" "there is no apt-get; going on with what this system has"
    elif ((EUID != 0)) && ! command -v sudo >/dev/null; then
        unavailable "${missing[*]}" "that takes root or sudo"
    else
        say "installing ${missing[*]}"
        apt_get update || say "apt-get update failed; using the package lists as they are"
        apt_get install -y --no-install-recommends "${missing[@]}" && return
        # One package that this release lacks must not keep the others out.
        for package in "${missing[@]}"; do
            apt_get install -y --no-install-recommends "$package" || unavailable "$package" "apt-get failed"
        done
    fi
}

# Put an installed toolkit's nvcc on PATH. Fails where there is none.
find_cuda_toolkit() {
    local home
    command -v nvcc >/dev/null && return
    for home in "${CUDA_HOME:-}" "${CUDA_PATH:-}" /usr/local/cuda; do
        if [[ -n $home && -x $home/bin/nvcc ]]; then
            export CUDA_HOME=$home PATH=$PATH:$home/bin
            return
        fi
    done
    return 1
}

# The headers and compilers that the test programs are built with.
install_vendor_toolkits() {
    [[ -d ${ROCM_PATH:-/opt/rocm}/include/hip ]] || install_packages rocm
    find_cuda_toolkit && return
    install_clients "$CUDA_TOOLKIT"
    local folder=$GPUMEMTRACE_DEPS/cuda-toolkit
    if [[ -f $folder/.installed ]]; then
        export CUDA_HOME=$folder/targets/x86_64-linux PATH=$PATH:$folder/bin
    fi
}

# configure FOLDER [CMAKE OPTIONS]. It runs each time, so that what was installed since the last is found.
# The tests are built too, unless a verb that needs none of them sets BUILD_TESTS to OFF.
configure() {
    if command -v ninja >/dev/null; then
        export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
    fi
    cmake -S "$ROOT" -DGPUMEMTRACE_TESTS="${BUILD_TESTS:-ON}" -B "$@" --log-level=WARNING >/dev/null
}

# build [FOLDER [CMAKE OPTIONS]]: the compiler's output is shown only when it fails. BUILD_TARGET narrows it.
# shellcheck disable=SC2120 # The verbs pass them.
build() {
    local folder=${1:-$GPUMEMTRACE_BUILD}
    say "building in $folder"
    configure "$folder" "${@:2}"
    cmake --build "$folder" --target "${BUILD_TARGET:-all}" --parallel "$(nproc)" >"$folder/build.log" 2>&1 || {
        cat "$folder/build.log" >&2
        die "the build failed"
    }
}
