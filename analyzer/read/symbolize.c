#include "analyzer/read/symbolize.h"

#include "analyzer/symbols/symbols.h"

struct symbolizer {
    struct resolver resolver;
    struct symbols *symbols;
    struct map modules; // From the address of a struct module.
};

static void warn(void *trace, const char *message)
{
    error_destroy(trace_warn(trace, "%s", message));
}

static struct error *resolve(struct resolver *resolver, struct stacks *stacks, const struct module *module,
                             uint64_t address)
{
    struct symbolizer *symbolizer = (struct symbolizer *)resolver;
    struct symbols_module **known = map_insert(&symbolizer->modules, (uintptr_t)module, 0);
    TRY_MEMORY(known);
    if (!*known)
        TRY_MEMORY(*known = symbols_module(symbolizer->symbols, module->path, module->build_id));

    // A return address is that of the instruction after the call, which may belong to the next line.
    const struct symbols_frame *frames;
    size_t count = symbols_resolve(*known, address - 1, &frames);
    TRY_MEMORY(count);
    for (size_t i = 0; i < count; i++)
        TRY(stacks_found_frame(stacks, frames[i].function, frames[i].file, frames[i].line));
    return NULL;
}

static void destroy(struct resolver *resolver)
{
    struct symbolizer *symbolizer = (struct symbolizer *)resolver;
    symbols_destroy(symbolizer->symbols);
    map_free(&symbolizer->modules);
    free(symbolizer);
}

struct error *symbolize_on_demand(struct trace *trace)
{
    SCOPED(free) struct symbolizer *symbolizer = malloc(sizeof *symbolizer);
    TRY_MEMORY(symbolizer);
    *symbolizer =
        (struct symbolizer){{resolve, destroy}, symbols_create(warn, trace), MAP_OF(struct symbols_module *)};
    TRY_MEMORY(symbolizer->symbols);
    stacks_set_resolver(trace->stacks, &TAKE(symbolizer)->resolver);
    return NULL;
}
