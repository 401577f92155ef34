#include "hooks/frameworks/jax/temporaries.h"

#include "preload/framework.h"

#define LABEL_PREFIX "temporaries of "
#define LATEST_MAX 4 // XLA asks for them after the results, and then perhaps for a library's scratch memory.

static THREAD_LOCAL struct {
    uint64_t run;
    size_t count;
    const void *blocks[LATEST_MAX];
} latest;

void *temporaries_see_block(void *block)
{
    uint64_t run = work_current_run(&(struct name *){NULL});
    // A run that fails gives its results back too.
    if (run != latest.run || !block)
        latest.count = 0;
    latest.run = run;
    if (run && block)
        latest.blocks[latest.count++ % LATEST_MAX] = block;
    return block;
}

void temporaries_see_free(const void *block)
{
    struct name *name;
    if (!latest.count || work_current_run(&name) != latest.run || !name)
        return;
    for (size_t i = 0; i < latest.count && i < LATEST_MAX; i++) {
        if (latest.blocks[i] != block)
            continue;
        KEEP_ERRNO;
        char label[sizeof LABEL_PREFIX + REGION_NAME_MAX];
        stpcpy(stpcpy(label, LABEL_PREFIX), name->text);
        recorder_label((uintptr_t)block, label);
        return;
    }
}
