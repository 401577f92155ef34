# shellcheck shell=bash
# The bundle has the build tree's bin/ and lib/ beside the sources that `./dev gpu-test` reads.

BUNDLED_SOURCES=(LICENSE dev .dev/setup.sh .dev/clients.sh .dev/rocm-7.sh .dev/gpu-test.sh
    tests/pytest.ini tests/e2e/expectations.py tests/e2e/harness.py tests/e2e/holds.py tests/e2e/job.py
    tests/e2e/pytorch.py tests/gpu tests/programs)
BUNDLE_LIMIT=40000000

# The C and C++ runtimes stay the host's own: they are tied to its loader and its compiler.
HOST_LIBRARIES='^(libc|libm|libdl|libpthread|librt|libgcc_s|libstdc\+\+)\.so'

# Print the path of each library that the given files load, other than HOST_LIBRARIES.
loaded_libraries() {
    ldd "$@" | HOST=$HOST_LIBRARIES awk '$2 == "=>" && $1 !~ ENVIRON["HOST"] { print $3 }' | sort -u
}

# copy_library PATH TOP: with its licence, where a Debian package owns it.
copy_library() {
    local name package
    name=$(basename "$1")
    cp -L "$1" "$2/lib/gpumemtrace/$name"
    patchelf --set-rpath "\$ORIGIN" "$2/lib/gpumemtrace/$name"
    package=$(dpkg-query -S "*/$name" 2>/dev/null | sed -n '1s/:.*//p') || return 0
    install -D -m 644 "/usr/share/doc/$package/copyright" "$2/licenses/$package" ||
        say "the bundle lacks the licence of $name"
}

# pack_bundle ARCHIVE: from the build tree as it stands.
pack_bundle() (
    local stage top unwinder library
    stage=$(mktemp -d)
    trap 'rm -rf "$stage"' EXIT
    top=$stage/gpumemtrace
    mkdir -p "$top/bin" "$top/lib/gpumemtrace"
    tar -C "$ROOT" --exclude=__pycache__ --exclude=CMakeLists.txt -c "${BUNDLED_SOURCES[@]}" | tar -C "$top" -x
    tar -C "$GPUMEMTRACE_BUILD" -c bin/gpumemtrace lib/libgpumemtrace.so lib/gpumemtrace/mock | tar -C "$top" -x

    # The preloaded library opens libunwind by name, so ldd does not list it.
    unwinder=$(realpath -s "$(cc -print-file-name=libunwind.so.8)")
    [[ -f $unwinder ]] || die "libunwind.so.8 is not installed"
    for library in "$unwinder" $(loaded_libraries "$top/bin/gpumemtrace" "$unwinder"); do
        copy_library "$library" "$top"
    done
    patchelf --set-rpath "\$ORIGIN/../lib/gpumemtrace" "$top/bin/gpumemtrace"

    tar -C "$stage" --owner=0 --group=0 -czf "$stage/archive" gpumemtrace
    (($(stat -c %s "$stage/archive") < BUNDLE_LIMIT)) || die "the bundle is over $BUNDLE_LIMIT bytes"
    mv "$stage/archive" "$1"
)

main() {
    (($# <= 1)) || die "bundle takes one archive name"
    local archive=${1:-$GPUMEMTRACE_BUILD/gpumemtrace-bundle.tar.gz}
    install_packages build bundle
    BUILD_TESTS=OFF build
    pack_bundle "$archive"
    echo "$archive ($(du -h "$archive" | cut -f 1))"
    echo "On the GPU host: tar xf $(basename "$archive") && gpumemtrace/dev gpu-test"
}
