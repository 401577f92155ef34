/* The fuzz targets for parsers of files that are no traces. An error means that the input was refused. */
#pragma once

#include "analyzer/base/error.h"

// clang-format off
#define FUZZ_PARSERS(X) \
    X(baseline)         \
    X(suppressions)     \
    X(dwarf_lines)
// clang-format on

#define DECLARE_PARSER(name) struct error *fuzz_##name(char *const *paths, size_t count, FILE *sink);
FUZZ_PARSERS(DECLARE_PARSER)
