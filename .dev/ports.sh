# shellcheck shell=bash
# The library on other systems: built with a toolchain file of .dev/ports, and read by this machine's analyzer.

declare -A PORT_CLIENTS=(
    ["glibc-2.28"]="glibc-2.28 conda sysroot_linux-64=2.28 libgcc libstdcxx libunwind"
    ["aarch64"]="aarch64 conda --platform linux-aarch64 libunwind"
)

# build_port NAME FOLDER
build_port() {
    [[ $(uname -m) == x86_64 ]] || die "--$1 needs an x86-64 machine"
    install_packages build pytest "$1"
    install_vendor_toolkits
    install_client "${PORT_CLIENTS[$1]}"
    [[ -f $GPUMEMTRACE_DEPS/$1/.installed ]] || die "--$1 cannot run without its libraries"

    BUILD_TARGET=gpumemtrace build
    build "$2" -DCMAKE_TOOLCHAIN_FILE="$ROOT/.dev/ports/$1.cmake" -DGPUMEMTRACE_CAPTURE_ONLY=ON
    # A copy, since `gpumemtrace run` finds the library from its own place.
    install -D "$GPUMEMTRACE_BUILD/bin/gpumemtrace" "$2/bin/gpumemtrace"
}
