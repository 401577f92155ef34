#include "analyzer/findings/leak/leaks.h"

#include <stdio.h>
#include <sys/param.h>

#include "analyzer/base/text.h"
#include "analyzer/findings/leak/caller.h"
#include "analyzer/stacks/site.h"

#define SITES_APART_MAX 2 // More sites of one kind on one GPU are told as one leak.
#define SITES_SHOWN 3

typedef VECTOR(const struct growing_site *) site_list;

/** The sites of one finding, largest first, and their sums. */
struct leak {
    const struct growing_site *const *sites;
    size_t site_count;
    struct growing_site sum;
    uint32_t stack;
    const char *name;   // Of who leaks.
    const char *called; // ", called by render_frame,", or empty.
};

static bool is_same_sort(const struct growing_site *left, const struct growing_site *right)
{
    return left->device == right->device && left->kind == right->kind && left->memory == right->memory;
}

static int compare_sites(const void *first, const void *second)
{
    const struct growing_site *left = *(const struct growing_site *const *)first;
    const struct growing_site *right = *(const struct growing_site *const *)second;
    if (left->device != right->device)
        return COMPARE(left->device, right->device);
    if (!is_same_sort(left, right))
        return left->kind != right->kind ? COMPARE(left->kind, right->kind)
                                         : COMPARE(left->memory, right->memory);
    return left->leaked != right->leaked ? COMPARE(right->leaked, left->leaked) : COMPARE(left, right);
}

static uint64_t leaked_by(const struct growing_site *found, uint64_t step)
{
    uint64_t level = stairs_level_at(&found->stairs, step);
    return MIN(level - MIN(level, found->set_up), found->leaked);
}

struct leaked leaks_at(const struct summary *summary, int32_t device, uint64_t step)
{
    struct leaked leaked = {0};
    VECTOR_FOR_EACH(site, &summary->growth.found) {
        bool has_gone = summary->growth.processes.items[site->process].end_step < step;
        if (site->is_suppressed || site->device != device || !memory_is_on_gpu(site->memory) || has_gone)
            continue;
        uint64_t bytes = leaked_by(site, step);
        leaked.bytes += bytes;
        leaked.is_bound |= site->is_bound;
        leaked.allocated += site->kind == GROWTH_BLOCKS ? bytes : 0;
        leaked.reserve += site->kind == GROWTH_RESERVE ? bytes : 0;
    }
    VECTOR_FOR_EACH(finding, &summary->findings)
        if (finding->kind == FINDING_LEAK && finding->device == device &&
            (!leaked.finding || finding->bytes > leaked.finding->bytes))
            leaked.finding = finding;
    return leaked;
}

static const char *name_of(struct trace *trace, const struct call_site *site)
{
    if (!site->lead)
        return "Code with no recorded stack";
    return strcmp(site->function, site->line) == 0
               ? site->function
               : intern_format(&trace->strings, "%s (%s)", site->function, site->line);
}

/** "32.0 MiB a step, 6.25 GiB in all" */
static struct figure amounts(const struct growing_site *site)
{
    struct figure figure;
    const char *bound = site->is_bound ? "at least " : "";
    if (site->per_step)
        snprintf(figure.text, sizeof figure.text, "%.16s a step, %s%.16s in all",
                 text_size(site->per_step).text, bound, text_size(site->leaked).text);
    else
        snprintf(figure.text, sizeof figure.text, "%s%.16s in all", bound, text_size(site->leaked).text);
    return figure;
}

static const char *deed_of(const struct growing_site *site)
{
    static const char *const deeds[] = {
        [GROWTH_RESERVE] = "makes a pool reserve memory that is cached and never reused",
        [GROWTH_CONTEXTS] = "leaks contexts",
        [GROWTH_MODULES] = "loads modules and never unloads them",
        [GROWTH_STREAMS] = "leaks streams",
        [GROWTH_EVENTS] = "leaks events",
        [GROWTH_GRAPHS] = "leaks graphs",
        [GROWTH_IMPORTS] = "opens another process's memory and never closes it",
    };
    static const char *const leaks[MEMORY_KIND_COUNT] = {
        [MEMORY_UNKNOWN] = "leaks memory",         [MEMORY_DEVICE] = "leaks GPU memory",
        [MEMORY_MANAGED] = "leaks managed memory", [MEMORY_PINNED] = "leaks pinned memory",
        [MEMORY_HOST] = "leaks host memory",
    };
    return site->kind != GROWTH_BLOCKS ? deeds[site->kind]
           : site->is_buffer           ? "has a buffer that keeps growing"
                                       : leaks[site->memory];
}

static struct error *add_count(struct finding *finding, struct trace *trace, const struct growing_site *sum)
{
    switch (sum->kind) {
    case GROWTH_RESERVE:
        return finding_add_evidence(finding, trace, NO_STACK,
                                    "Reserved memory rises, while what is in use does not.");
    case GROWTH_CONTEXTS:
        return finding_add_evidence(finding, trace, NO_STACK, "%s open at once.",
                                    text_counted(sum->count, "context was", "contexts were").text);
    case GROWTH_MODULES:
    case GROWTH_STREAMS:
    case GROWTH_EVENTS:
    case GROWTH_GRAPHS:
        return finding_add_evidence(finding, trace, NO_STACK,
                                    "The driver took memory for them %s times, and kept it.",
                                    text_count(sum->count).text);
    case GROWTH_IMPORTS:
        return finding_add_evidence(
            finding, trace, sum->lent_stack,
            "%s stayed on the GPU after their owner freed them. It allocated them here:",
            text_counted(sum->count, "block", "blocks").text);
    default:
        if (sum->is_buffer)
            return finding_add_evidence(finding, trace, NO_STACK, "Each block is replaced by a larger one.");
        return finding_add_evidence(
            finding, trace, NO_STACK, "%s piled up%s, and %s.",
            text_counted(sum->count, "block", "blocks").text, sum->is_summed ? " in several processes" : "",
            sum->live_at_exit >= sum->leaked / 2 ? "were not freed" : "were freed only at the end");
    }
}

/** The lines of the largest sites. Many sites may end in one line, which is then given once with their sum.
 */
static struct error *add_sites(struct finding *finding, struct trace *trace, const struct leak *leak)
{
    if (leak->site_count == 1)
        return NULL;
    TRY(finding_add_evidence(finding, trace, NO_STACK, "They come from %s, such as:",
                             text_counted(leak->site_count, "site", "sites").text));
    for (size_t i = 0, shown = 0; i < leak->site_count && shown < SITES_SHOWN; i++) {
        struct growing_site line = {0};
        bool is_new = true;
        for (size_t j = 0; j < leak->site_count && is_new; j++) {
            if (leak->sites[j]->stack.site->lead != leak->sites[i]->stack.site->lead)
                continue;
            is_new = j >= i;
            line.leaked += leak->sites[j]->leaked;
            line.is_bound |= leak->sites[j]->is_bound;
            line.per_step += leak->sites[j]->per_step;
        }
        if (is_new)
            TRY(finding_add_evidence(finding, trace, leak->sites[i]->stack_id, "%s", amounts(&line).text));
        shown += is_new;
    }
    return NULL;
}

static bool has_site(const struct leak *leak, const struct growing_site *found)
{
    for (size_t i = 0; i < leak->site_count; i++)
        if (leak->sites[i]->stack.site == found->stack.site)
            return true;
    return false;
}

/** The peak less what earlier steps had left behind. 0 unless the run was whole, and the leak set its peak.
 */
static uint64_t predict_peak(const struct summary *summary, const struct leak *leak)
{
    const struct growing_site *sum = &leak->sum;
    const struct counters *counters = NULL;
    VECTOR_FOR_EACH(entry, &summary->devices)
        counters = entry->place == sum->device ? &entry->totals.views[VIEW_ALLOCATED] : counters;
    if (!counters || sum->kind != GROWTH_BLOCKS || sum->is_buffer || sum->is_summed || !sum->per_step ||
        !(summary->filter.memory & MEMORY_BIT(sum->memory)) || summary->footprint.incomplete.count)
        return 0;
    const struct process_iterations *steps = summary_iterations(summary, sum->process);
    uint64_t number = iterations_number_at(steps, counters->peak_step), saved = 0;
    if (number + 1 < steps->count || !number)
        return 0;
    VECTOR_FOR_EACH(found, &summary->growth.found)
        if (!found->is_suppressed && is_same_sort(found, sum) && has_site(leak, found))
            saved += leaked_by(found, iterations_get(steps, number)->after);
    return saved < counters->peak ? counters->peak - saved : 0;
}

static struct error *add_remedy(struct finding *finding, const struct summary *summary, struct trace *trace,
                                const struct leak *leak)
{
    static const struct {
        const char *name, *before, *after;
    } remedies[] =
        {
            [GROWTH_BLOCKS] = {"drop_reference", "Free what", "allocates, once each step is done with it"},
            [GROWTH_RESERVE] = {"reuse_cache", "Let",
                                "use the same stream and pool every time, or empty the cache"},
            [GROWTH_CONTEXTS] = {"drop_reference", "Destroy each context that", "creates, or reuse one"},
            [GROWTH_MODULES] = {"drop_reference", "Unload each module that", "loads, or load it once"},
            [GROWTH_STREAMS] = {"drop_reference", "Destroy each stream that", "creates, or reuse a few"},
            [GROWTH_EVENTS] = {"drop_reference", "Destroy each event that", "creates, or reuse a few"},
            [GROWTH_GRAPHS] = {"drop_reference", "Destroy each graph that", "instantiates, or update one"},
            [GROWTH_IMPORTS] = {"drop_reference", "Close each handle that",
                                "opens, once it is no longer needed"},
        },
      of_tensors = {"drop_reference", "Drop the tensors from", "or keep them on the CPU"},
      of_buffer = {"drop_reference", "Bound the buffer that", "extends, or keep it on the host"};
    bool are_tensors = leak->sum.kind == GROWTH_BLOCKS && leak->sum.memory == MEMORY_DEVICE &&
                       stacks_have_tensors(trace->stacks);
    __typeof__(of_tensors) *words = leak->sum.kind == GROWTH_BLOCKS && leak->sum.is_buffer ? &of_buffer
                                    : are_tensors                                          ? &of_tensors
                                                  : &remedies[leak->sum.kind];
    struct remedy remedy = {words->name, .predicted_peak = predict_peak(summary, leak)};
    return finding_add_remedy(finding, trace, remedy, leak->stack, "%s %s %s.", words->before, leak->name,
                              words->after);
}

static struct error *find_culprit(struct leak *leak, struct trace *trace)
{
    bool is_one_line = true;
    leak->stack = NO_STACK;
    if (leak->site_count > 1)
        TRY(caller_in_common(trace->stacks, leak->sites, leak->site_count, &leak->stack, &is_one_line));
    leak->stack = leak->stack == NO_STACK ? leak->sites[0]->stack_id : leak->stack;
    const struct call_site *site;
    TRY(site_of(trace->stacks, leak->stack, &site));
    TRY_MEMORY(leak->name = is_one_line || strcmp(site->function, site->file) == 0
                                ? name_of(trace, site)
                                : intern_format(&trace->strings, "%s (%s)", site->function, site->file));
    // An allocating function is often a wrapper that many share.
    leak->called = "";
    for (size_t i = 0; i + 1 < site->count; i++) {
        const struct frame *caller = site->frames[i + 1];
        if (site->frames[i] == site->lead && caller->interest == INTEREST_USER && caller->name &&
            strcmp(caller->name, "main") != 0 && caller->name[0] != '<')
            TRY_MEMORY(leak->called = intern_format(&trace->strings, ", called by %s,", caller->name));
    }
    return NULL;
}

static struct error *add_leak(struct summary *summary, struct trace *trace,
                              const struct growing_site *const *sites, size_t count)
{
    struct leak leak = {sites, count, .sum = *sites[0]};
    for (size_t i = 1; i < count; i++) {
        leak.sum.leaked += sites[i]->leaked;
        leak.sum.count += sites[i]->count;
        leak.sum.per_step += sites[i]->per_step;
        leak.sum.live_at_exit += sites[i]->live_at_exit;
        leak.sum.is_bound |= sites[i]->is_bound;
        leak.sum.is_buffer &= sites[i]->is_buffer;
        leak.sum.is_summed |= sites[i]->is_summed || sites[i]->process != leak.sum.process;
    }
    TRY(find_culprit(&leak, trace));
    struct finding *finding;
    TRY(finding_add(&summary->findings, trace,
                    (struct finding){FINDING_LEAK, .device = leak.sum.device, .bytes = leak.sum.leaked},
                    leak.stack, &finding, "%s%s %s%s%s.", leak.name, leak.called, deed_of(&leak.sum),
                    leak.sum.leaked ? ": " : "", leak.sum.leaked ? amounts(&leak.sum).text : ""));
    TRY(add_count(finding, trace, &leak.sum));
    if (leak.sum.is_bound)
        TRY(finding_add_evidence(finding, trace, NO_STACK,
                                 "A size limit removed older steps, in which more may have leaked."));
    TRY(add_sites(finding, trace, &leak));
    return add_remedy(finding, summary, trace, &leak);
}

/** The ranks of a job leak alike, and only the GPU that lost most is told in full. */
static struct error *demote_repeats(findings *list, size_t first, struct trace *trace)
{
    for (size_t i = first; i < list->count; i++) {
        struct finding *finding = &list->items[i];
        size_t others = 0;
        for (size_t j = first; j < list->count; j++) {
            const struct finding *other = &list->items[j];
            if (other->device == finding->device || other->stack.site != finding->stack.site)
                continue;
            finding->is_minor |= other->bytes != finding->bytes ? other->bytes > finding->bytes : j < i;
            others += other->device != NO_DEVICE;
        }
        finding->is_repeat = finding->is_minor && others && finding->device != NO_DEVICE;
        if (others && !finding->is_minor)
            TRY_MEMORY(finding->summary =
                           intern_format(&trace->strings, "%s It leaks on %s too.", finding->summary,
                                         text_counted(others, "other GPU", "other GPUs").text));
    }
    return NULL;
}

struct error *leaks_conclude(struct summary *summary, struct trace *trace)
{
    SCOPED_VALUE(vector_free) site_list list = {0};
    VECTOR_FOR_EACH(site, &summary->growth.sites)
        TRY_MEMORY(site->trend != TREND_GROWING || vector_push(&list, site));
    vector_sort(&list, compare_sites);
    size_t before = summary->findings.count;
    for (size_t first = 0, end = 0; first < list.count; first = end) {
        while (end < list.count && is_same_sort(list.items[first], list.items[end]))
            end++;
        bool is_one_line = list.items[first]->stack.site->lead == list.items[end - 1]->stack.site->lead;
        size_t together = end - first > SITES_APART_MAX || is_one_line ? end - first : 1;
        for (size_t place = first; place < end; place += together)
            TRY(add_leak(summary, trace, list.items + place, together));
    }
    return demote_repeats(&summary->findings, before, trace);
}
