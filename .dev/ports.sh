# shellcheck shell=bash
# The library on other systems: built with a toolchain file of .dev/ports, and read by this machine's analyzer.

declare -A PORT_CLIENTS=(
    ["glibc-2.28"]="glibc-2.28 conda sysroot_linux-64=2.28 libgcc libstdcxx libunwind"
    ["aarch64"]="aarch64 apt_arm64 libunwind8 liblzma5"
)

# Unpack Debian's arm64 libraries. Package lists of its own keep that architecture out of this machine's dpkg.
install_with_apt_arm64() (
    mkdir -p "$1/lists/partial" "$1/lib" && cd "$1" || exit
    local package options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Acquire::Languages=none
        -o Dir::State::Lists="$1/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$1/lists")
    apt-get "${options[@]}" update && apt-get "${options[@]}" download "${@:2}" || exit
    for package in *.deb; do
        dpkg-deb --extract "$package" unpacked || exit
    done
    find unpacked -name '*.so.*' -exec cp -P -t lib {} + && rm -r lists unpacked ./*.deb
)

# build_port NAME FOLDER
build_port() {
    [[ $(uname -m) == x86_64 ]] || die "--$1 needs an x86-64 machine"
    install_packages build pytest "$1"
    install_vendor_toolkits
    install_clients "${PORT_CLIENTS[$1]}"
    [[ -f $GPUMEMTRACE_DEPS/$1/.installed ]] || die "--$1 cannot run without its libraries"

    BUILD_TARGET=gpumemtrace build
    build "$2" -DCMAKE_TOOLCHAIN_FILE="$ROOT/.dev/ports/$1.cmake" -DGPUMEMTRACE_CAPTURE_ONLY=ON
    # A copy, since `gpumemtrace run` finds the library from its own place.
    install -D "$GPUMEMTRACE_BUILD/bin/gpumemtrace" "$2/bin/gpumemtrace"
}
