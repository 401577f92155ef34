/* Copies, summed by route and by site. */
#pragma once

#include "analyzer/findings/lost_time.h"
#include "analyzer/query/sites.h"

/** The copies from one kind of memory to another. Those between GPUs have a route for each pair. */
struct route {
    const char *direction, *source, *destination;
    int32_t source_device, destination_device; // Places in trace->devices, or else both NO_DEVICE.
    uint64_t key;
    bool pageable; // One side is pageable memory and the other is on a GPU.
    struct sites sites;
};

#define TINY_COPY_MAX 4096

enum advice {
    ADVICE_PAGEABLE_ASYNC, // Asynchronous calls on pageable memory.
    ADVICE_PAGEABLE,       // Large blocking ones.
    ADVICE_TINY,           // A storm of tiny copies.
    ADVICE_COUNT,
};
#define ADVICE_BIT(advice) (1u << (advice))

/** "pageable_async", "pageable" or "tiny". */
const char *advice_name(enum advice advice);

struct copy_site {
    const struct route *route;
    const struct site *site;
    unsigned advice;      // ADVICE_BIT()s.
    enum gravity gravity; // GRAVITY_NONE if it has no advice.
    uint64_t bandwidth;   // Bytes a second, if the site has device times.
};

struct copier {
    bool copies, makes_tiny;
};

struct copies {
    uint64_t count, bytes, blocked;
    struct map tallies;             // A struct site by route and stack.
    VECTOR(struct route) routes;    // Longest blocked first.
    VECTOR(struct copy_site) sites; // Those of all routes, likewise.
    VECTOR(struct copier) copiers;  // By process.
    uint64_t copier_count, tiny_copier_count;
    uint64_t length; // Of the run.
};

struct accumulator copies_accumulator(struct copies *copies);

void copies_free(struct copies *copies);
