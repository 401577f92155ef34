/* For programs that launch graphs: a node's event is said when it is made, and expected at each launch. */
#pragma once

#include "hip_releases.h"

/** Call a function that HIP 5.2's headers lack. The arguments must have the parameters' own types. */
#define CALL_NEWER(name, ...)                                           \
    ({                                                                  \
        extern int newer_##name() __asm__(#name) __attribute__((weak)); \
        newer_##name(__VA_ARGS__);                                      \
    })
#define HAS(name) (dlsym(RTLD_DEFAULT, #name) != NULL)
#define NO_DEPENDENCY (void *)NULL, (size_t)0

struct node {
    hipGraphNode_t handle;
    __typeof__(last_call) origin;
    const char *api;
    struct buffer to, from; // An allocation has only `to`, and a free only `from`.
    size_t size;
};

/** The last CHECK made it. */
static inline struct node node_made(hipGraphNode_t handle, const char *api, struct buffer to,
                                    struct buffer from, size_t size)
{
    return (struct node){handle, last_call, api, to, from, size};
}

static inline void expect_run(struct node node)
{
    last_call = node.origin;
    if (!node.from.type)
        expect("allocate api=%s address=%p size=%zu memory=device device=0", node.api, node.to.address,
               node.size);
    else if (!node.to.type)
        expect("free api=%s address=%p size=%zu", node.api, node.from.address, node.size);
    else
        expect_copy(node.api, node.to, node.from, node.size, "");
}

static inline hipGraphExec_t instantiate(hipGraph_t graph)
{
    hipGraphExec_t executable;
    CHECK(hipGraphInstantiate(&executable, graph, NULL, NULL, 0));
    return executable;
}

/** Launch @executable, which is to run these nodes. */
#define LAUNCH(executable, stream, ...)                                       \
    do {                                                                      \
        CHECK(hipGraphLaunch(executable, stream));                            \
        CHECK(hipStreamSynchronize(stream));                                  \
        const struct node nodes[] = {__VA_ARGS__};                            \
        for (size_t place = 0; place < sizeof nodes / sizeof *nodes; place++) \
            expect_run(nodes[place]);                                         \
    } while (0)
