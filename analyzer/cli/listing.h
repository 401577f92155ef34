/* The options of the verbs that list sites. */
#pragma once

#include "analyzer/cli/options.h"

#define LISTING_TEXT_TOP 5

/** All zeros is none given. */
struct listing {
    const char *suppressions; // A path, or NULL.
    uint64_t top;
    bool top_given, json;
};

// clang-format off
#define SUPPRESSIONS_FLAG(result) \
    {"suppressions", 0, "FILE", "Patterns for sites that keep their memory on purpose", .path = (result)}

#define LISTING_FLAGS(listing) \
    {"top", 0, "N", "List N sites (default: 5, or all with --json)", \
     .given = &(listing).top_given, .number = &(listing).top}, \
    SUPPRESSIONS_FLAG(&(listing).suppressions), \
    {"json", 0, NULL, "Print JSON", .given = &(listing).json}
// clang-format on

/** How many sites to list. */
static inline size_t listing_top(const struct listing *listing)
{
    return listing->top_given ? listing->top : listing->json ? SIZE_MAX : LISTING_TEXT_TOP;
}
