/* Holds the rows of a hook table to the vendor's header, which is included first. Compiling is the test. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "hooks/abi.h"

// The including file names the vendor's result type in STATUS.
#define ASSERT_PROTOTYPE(name, ...)                                                         \
    _Static_assert(sizeof(STATUS) == sizeof(int) &&                                         \
                       __builtin_types_compatible_p(__typeof__(name), STATUS(__VA_ARGS__)), \
                   "the prototype of " #name);
#define ASSERT_HOOK(name, traits, body, ...) ASSERT_PROTOTYPE(name, __VA_ARGS__)
