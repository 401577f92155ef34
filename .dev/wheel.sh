# shellcheck shell=bash
# The manylinux wheel: built against glibc 2.28, with conda-forge's libraries inside.

main() {
    (($# <= 1)) || die "wheel takes one folder"
    [[ $(uname -m) == x86_64 ]] || die "wheel needs an x86-64 machine; \`pip wheel .\` makes one for this machine alone"
    local out=${1:-$GPUMEMTRACE_BUILD/dist} folder=$GPUMEMTRACE_BUILD/wheel
    local tools=$GPUMEMTRACE_DEPS/wheel-tools libraries=$GPUMEMTRACE_DEPS/wheel-libraries
    install_packages wheel
    install_clients "${WHEEL_CLIENTS[@]}"
    [[ -f $tools/.installed && -f $libraries/.installed ]] || die "wheel cannot run without its tools and libraries"

    say "building in $folder"
    mkdir -p "$folder"
    rm -rf "$folder/made"
    PATH=$tools/bin:$PATH PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig:$libraries/share/pkgconfig \
        "$tools/bin/python" -m pip wheel --verbose --no-index --no-build-isolation --wheel-dir "$folder/made" \
        -C build-dir="$folder" -C wheel.tags=py3-none-manylinux_2_28_x86_64 \
        -C cmake.toolchain-file="$ROOT/.dev/ports/manylinux.cmake" "$ROOT" >"$folder/build.log" 2>&1 || {
        cat "$folder/build.log" >&2
        die "the build failed"
    }
    local made=("$folder"/made/*.whl)
    install -D -m 644 -t "$out" "${made[0]}"
    echo "$out/${made[0]##*/}"
}
