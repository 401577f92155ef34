/*
 * The hooks declare the few vendor types that they read, so that they build with no SDK. Each such header has
 * a list of their sizes, offsets and values. It is asserted here against our declarations, and in tests/abi
 * against the vendor's.
 */
#pragma once

#include <stddef.h>

#define ASSERT_SIZE(type, size) _Static_assert(sizeof(type) == (size), "the size of " #type);
#define ASSERT_FIELD(type, field, offset, size)                                                           \
    _Static_assert(offsetof(type, field) == (offset) && sizeof(__typeof__(((type *)0)->field)) == (size), \
                   "the place of " #field " in " #type);
#define ASSERT_VALUE(name, value) _Static_assert((name) == (value), "the value of " #name);

#define ASSERT_ABI(list) list(ASSERT_SIZE, ASSERT_FIELD, ASSERT_VALUE)
