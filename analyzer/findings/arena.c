#include "analyzer/findings/arena.h"

#include "analyzer/stacks/libraries.h"

struct arena arena_find(const struct sites *plain, uint64_t capacity)
{
    const struct site *site = plain->ranked.count ? plain->ranked.items : NULL;
    if (!site || !capacity || site->bytes <= capacity / 2 || site->count > ARENA_BLOCKS_MAX)
        return (struct arena){0};

    // The innermost decides, since one framework can take its memory from another's pool.
    for (size_t i = 0; i < site->stack.count; i++) {
        const struct library *library = site->stack.frames[i]->library;
        if (library && (library->pool || library->arena_remedy))
            return (struct arena){site, library->name, library->arena_remedy};
    }
    return (struct arena){.site = site};
}
