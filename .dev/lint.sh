# shellcheck shell=bash

# Built apart, so that -Werror never sticks to a person's own build tree.
LINT_BUILD=$GPUMEMTRACE_BUILD/lint

# check PATTERN COMMAND...: run COMMAND on the files that match the extended regular expression, if any do.
check() {
    local file matching=()
    for file in "${files[@]}"; do
        [[ $file =~ $1 ]] && matching+=("$file")
    done
    ((${#matching[@]})) || return 0
    say "$2"
    "${@:2}" "${matching[@]}" || failed+=("$2")
}

# A header is checked through the sources that include it.
clang_tidy() {
    local file
    for file; do
        if grep -qF "\"file\": \"$ROOT/$file\"" "$LINT_BUILD/compile_commands.json"; then
            printf '%s\0' "$file"
        fi
    done | xargs -0 -r -n 4 -P "$(nproc)" clang-tidy -p "$LINT_BUILD" --quiet \
        --extra-arg=-Wno-unknown-warning-option --extra-arg=-Wno-ignored-optimization-argument 2>&1 |
        sed -E '/^[0-9]+ warnings? generated/d'
}

# The page's modules import one another, so their types are checked together.
tsc_page() {
    tsc --allowJs --checkJs --noEmit --strict --noUnusedLocals --skipLibCheck --target es2023 --module es2022 \
        --lib es2023,dom,dom.iterable analyzer/output/html/page/*.js
}

main() {
    local file files=() failed=()
    for file; do
        [[ -f $file ]] || die "$file: no such file"
        files+=("$(realpath --relative-to="$ROOT" "$file")")
    done
    cd "$ROOT" || exit
    install_packages build pytest test lint
    if (($# == 0)); then
        while IFS= read -rd '' file; do
            [[ ! -f $file ]] || files+=("$file")
        done < <(git ls-files -z --cached --others --exclude-standard)
        ((${#files[@]})) || die "git lists no files here; name the files to check"
    fi

    if [[ "${files[*]} " =~ \.[chS]\  ]]; then
        install_vendor_toolkits
        build "$LINT_BUILD" -DGPUMEMTRACE_WERROR=ON
    fi
    if [[ "${files[*]} " =~ \.m?js\  ]]; then
        install_clients "$(printf '%s\n' "${CLIENTS[@]}" | grep '^npm ')"
        export NODE_PATH=$GPUMEMTRACE_DEPS/npm/node_modules PATH=$GPUMEMTRACE_DEPS/npm/node_modules/.bin:$PATH
    fi
    local shell='^dev$|^\.ci/run$|\.(ba)?sh$'
    check '\.(c|h|cc|cpp|cu|hip)$' clang-format --dry-run --Werror
    check '\.c$' clang_tidy
    check "$shell" shellcheck --external-sources
    check "$shell" shfmt --indent 4 --diff
    check '\.m?js$' prettier --print-width 120 --tab-width 4 --single-quote --log-level warn --check
    check '\.m?js$' eslint --config .dev/eslint.config.mjs
    check '/html/page/.*\.js$' tsc_page
    check '\.py$' flake8
    check '^(\.dev|packaging|python|tests/bench)/.*\.py$' mypy --strict --cache-dir "$LINT_BUILD/mypy"

    ((${#failed[@]} == 0)) || {
        say "lint failed: ${failed[*]}"
        exit 1
    }
    say "lint passed"
}
