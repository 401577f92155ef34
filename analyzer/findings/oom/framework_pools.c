#include "analyzer/findings/oom/framework_pools.h"

#include "analyzer/base/text.h"
#include "analyzer/stacks/libraries.h"

#define SIZE(bytes) text_size(bytes).text
#define EVIDENCE(...) finding_add_evidence(finding, trace, NO_STACK, __VA_ARGS__)
#define REMEDY(called, ...) \
    finding_add_remedy(finding, trace, (struct remedy){.name = (called)}, NO_STACK, __VA_ARGS__)

#define MENTIONED_PARTS 20 // Less than one part in so many is not mentioned.

static struct error *advise_on_limit(struct finding *finding, struct trace *trace,
                                     const struct library *library, const struct oom_judgement *judged)
{
    uint64_t card = oom_card_bytes(judged);
    unsigned hundredths = (unsigned)(((unsigned __int128)judged->limit_needed * 100 + card - 1) / card);
    return REMEDY("raise_limit", "Raise the limit to at least %s, or %u.%02u of the card: look for %s.",
                  SIZE(judged->limit_needed), hundredths / 100, hundredths % 100, library->pool->limit);
}

struct error *oom_advise_pool(struct finding *finding, struct trace *trace, const struct oom_scene *scene,
                              const struct oom_judgement *judged)
{
    const struct library *library = scene->asker;
    if (!library)
        return NULL;
    if (scene->failure->event.memory != MEMORY_DEVICE)
        return judged->cause != CAUSE_LIMIT
                   ? NULL
                   : REMEDY("raise_limit", "Raise the limit to at least %s: look for %s.",
                            SIZE(judged->limit_needed), library->pool->limit);
    if (scene->padding > scene->in_use / MENTIONED_PARTS)
        TRY(EVIDENCE("%s of what was in use is padding that the pool added to the requests.",
                     SIZE(scene->padding)));
    switch (judged->cause) {
    case CAUSE_LIMIT:
        TRY(advise_on_limit(finding, trace, library, judged));
        return REMEDY("need_less", "%s", library->pool->need_less);
    case CAUSE_LEAK:
        return scene->is_own_refusal && judged->free > judged->segment
                   ? EVIDENCE("What it filled was the pool's own limit, and not the card.")
                   : NULL;
    case CAUSE_FRAGMENTATION:
        return REMEDY("async_allocator", "On CUDA, let the driver's pool place the buffers: %s.",
                      library->pool->async_allocator);
    case CAUSE_TOO_LARGE:
        if (judged->withheld > judged->room / MENTIONED_PARTS)
            TRY(EVIDENCE("Another %s were free, which %s leaves to its libraries.", SIZE(judged->withheld),
                         library->name));
        if (scene->is_preallocated && judged->free && finding->bytes <= oom_card_bytes(judged))
            TRY(EVIDENCE("%s's pool is limited to %s of that, but a higher limit would not be enough.",
                         library->name, SIZE(scene->in_use + scene->gaps)));
        return REMEDY("need_less", "%s", library->pool->need_less);
    default:
        return NULL;
    }
}
