# shellcheck shell=bash

# Show a command as a person would type it, then run it.
step() {
    printf '\n$ %s\n' "$*"
    "$@"
}

main() {
    (($# == 0)) || die "demo takes no arguments"
    install_packages build
    BUILD_TESTS=OFF build

    cd "$ROOT" || exit
    local tool=build/bin/gpumemtrace out=build/demo
    rm -rf "$out"
    mkdir "$out"
    step $tool run --mock-gpu -o $out/trace build/tests/programs/demo
    step $tool report $out/trace
    step $tool html $out/trace -o $out/page.html
    step $tool export timeline $out/trace -o $out/timeline
    step $tool export memcopy $out/trace -o $out/memcopy.csv
    step $tool export speedscope $out/trace -o $out/speedscope.json
    printf '\nThe trace, its page and its three exports are in %s\n' "$ROOT/$out"
}
