/* Misuse in words: the wrong call, and as evidence where its block was allocated and freed. */
#include <inttypes.h>

#include "analyzer/base/text.h"
#include "analyzer/findings/misuse/misuse.h"
#include "analyzer/findings/wording.h"
#include "analyzer/stacks/site.h"

#define SITES_MAX 20 // One wrong reset can fail every later call.
#define EXACT_BELOW (1u << 20)

/** An offset matters to the byte, unless it is a round one. */
static struct figure exact_size(uint64_t bytes)
{
    return bytes && bytes % EXACT_BELOW == 0 ? text_size(bytes) : text_counted(bytes, "byte", "bytes");
}

static struct phrase describe_free(const struct misuse *misuse)
{
    const struct known_block *block = &misuse->block;
    struct phrase deed;
    struct figure size = text_size(block->size);
    if (misuse->fault == FAULT_UNKNOWN)
        snprintf(deed.text, sizeof deed.text, "frees %#" PRIx64 ", which is no live block", misuse->pointer);
    else if (misuse->fault == FAULT_REFUSED)
        snprintf(deed.text, sizeof deed.text, "cannot free a block of %s from %s", size.text,
                 block->call ? block->call : "another allocator");
    else if (misuse->fault == FAULT_INSIDE)
        snprintf(deed.text, sizeof deed.text, "frees a pointer %s inside a block of %s",
                 exact_size(misuse->pointer - block->address).text, size.text);
    else
        snprintf(deed.text, sizeof deed.text, "frees a block of %s that %s", size.text,
                 block->was_torn_down ? "a reset had already freed" : "was already freed");
    return deed;
}

static struct phrase describe_copy(const struct misuse *misuse)
{
    const struct known_block *block = &misuse->block;
    const char *verb = misuse->writes ? "writes" : "reads", *way = misuse->writes ? "to" : "from";
    uint64_t offset = misuse->pointer - block->address, size = misuse->call.size;
    struct phrase deed;
    if (misuse->fault == FAULT_OVERRUN)
        snprintf(deed.text, sizeof deed.text,
                 "%s %.32s %s offset %.32s of a block of %.32s: %.32s past its end", verb,
                 exact_size(size).text, way, text_count(offset).text, exact_size(block->size).text,
                 exact_size(size - (block->size - offset)).text);
    else
        snprintf(deed.text, sizeof deed.text, "%s %s %s a block of %s that %s", verb, text_size(size).text,
                 way, text_size(block->size).text,
                 block->was_torn_down ? "a reset had already freed" : "was already freed");
    return deed;
}

static struct error *add_block_history(struct finding *finding, struct trace *trace,
                                       const struct known_block *block)
{
    const struct call_site *site;
    TRY(site_of(trace->stacks, block->stack, &site));
    TRY(finding_add_evidence(finding, trace, block->stack, "The block was allocated%s%s%s.",
                             block->call ? " by " : "", block->call ? block->call : "",
                             phrase_in(site).text));
    if (!block->freed_at)
        return NULL;
    TRY(site_of(trace->stacks, block->freed_by, &site));
    return finding_add_evidence(finding, trace, block->freed_by, "It was freed%s%s.",
                                block->was_torn_down ? " with its context, by the reset" : "",
                                phrase_in(site).text);
}

static struct error *add_evidence(struct finding *finding, struct trace *trace, const struct misuse *misuse)
{
    bool is_unknown = misuse->fault == FAULT_UNKNOWN;
    if (is_unknown)
        TRY(finding_add_evidence(
            finding, trace, NO_STACK,
            "No GPU library allocated it in this process, or it was freed long before."));
    else
        TRY(add_block_history(finding, trace, &misuse->block));
    bool is_folded =
        trace->folded.events &&
        (is_unknown || (misuse->block.freed_at && misuse->block.freed_at <= trace->folded.until));
    if (is_folded || trace->lossy)
        TRY(finding_add_evidence(finding, trace, NO_STACK, "%s, so %s may have had this address.",
                                 is_folded ? "A size limit removed older events" : "Events were lost",
                                 is_unknown ? "a block" : "a later block"));
    if (!misuse->call.status)
        TRY(finding_add_evidence(finding, trace, NO_STACK,
                                 "The driver allowed it, so the copy used memory that is not the block's."));
    return NULL;
}

static struct error *add_finding(const struct misuse *misuse, struct trace *trace, findings *list)
{
    const struct event *call = &misuse->call;
    bool is_free = call->kind == EVENT_FREE;
    const struct call_site *site;
    const char *api;
    TRY(site_of(trace->stacks, call->stack, &site));
    TRY(trace_event_api(trace, call, &api));

    struct phrase ending = {""};
    if (misuse->count > 1)
        snprintf(ending.text, sizeof ending.text, " (%s such calls%s)", text_count(misuse->count).text,
                 call->status ? " fail" : "");
    else if (call->status)
        snprintf(ending.text, sizeof ending.text, " (it fails with status %" PRId64 ")", call->status);
    // The earliest comes first, since the others may only follow from it.
    struct finding *finding,
        fields = {is_free ? FINDING_INVALID_FREE : FINDING_INVALID_COPY, .device = misuse->block.device,
                  .bytes = is_free ? misuse->block.size : call->size, .weight = UINT64_MAX - call->time};
    TRY(finding_add(list, trace, fields, call->stack, &finding, "%s%s %s%s.",
                    api       ? api
                    : is_free ? "A free"
                              : "A copy",
                    phrase_in(site).text, (is_free ? describe_free : describe_copy)(misuse).text,
                    ending.text));
    return add_evidence(finding, trace, misuse);
}

struct error *misuses_conclude(const struct misuses *misuses, struct trace *trace, findings *list)
{
    SCOPED_VALUE(map_free) struct map sites = MAP_OF(struct misuse);
    const struct misuse *found = misuses->found.values;
    for (size_t i = 0; i < misuses->found.count; i++) {
        // With events missing, the block at an address may not be the one that the trace has there.
        if (trace->lossy && !found[i].call.status)
            continue;
        const struct call_site *site;
        TRY(site_of(trace->stacks, found[i].call.stack, &site));
        struct misuse *sum = map_insert(&sites, site->id, misuses->found.keys[i].second);
        TRY_MEMORY(sum);
        if (sum->count)
            sum->count += found[i].count;
        else
            *sum = found[i];
    }
    for (size_t i = 0; i < sites.count && i < SITES_MAX; i++)
        TRY(add_finding((const struct misuse *)sites.values + i, trace, list));
    return NULL;
}
