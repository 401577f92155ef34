/* For programs that hold several cases, of which the command line names one. */
#pragma once

#include "expect.h"

struct named_case {
    const char *name;
    void (*run)(void);
};

// clang-format off
#define CASE(name) {#name, name}
// clang-format on

/** Run the case that the only argument names. @cases ends with one that has no name. */
static inline int run_case(const struct named_case *cases, int count, char **words)
{
    while (cases->name && (count != 2 || strcmp(cases->name, words[1]) != 0))
        cases++;
    REQUIRE(cases->name);
    cases->run();
    return 0;
}
