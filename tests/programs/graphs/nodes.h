/* A node's events come at each launch, under the line that made the node. */
#pragma once

#include <stdint.h>

#include "../cuda/common.h"

struct made {
    __typeof__(last_call) call;
    char event[200];
};

/** What a launch must show for the node that the last CHECK made. */
__attribute__((format(printf, 1, 2))) static inline struct made made(const char *format, ...)
{
    struct made node = {.call = last_call};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(node.event, sizeof node.event, format, arguments);
    va_end(arguments);
    return node;
}

/** The same node, which has been given other parameters. */
#define REMADE(node, ...) (last_call = (node).call, made(__VA_ARGS__))

static inline void expect_nodes(const struct made *nodes, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        last_call = nodes[index].call;
        expect("%s in_graph=true", nodes[index].event);
    }
}

#define RAN(...) \
    expect_nodes((struct made[]){__VA_ARGS__}, sizeof((struct made[]){__VA_ARGS__}) / sizeof(struct made))
