/*
 * A path comes from a survey, and is then found by the module's identity. A model may change at any time, and
 * addresses are used again. So a call of a model is surveyed anew if a module turns up that is unknown, or
 * after another than usual, if the model's own attributes have changed, or once a parameter has been freed.
 * Other calls are surveyed as often as a small budget allows.
 */
#include "hooks/frameworks/torch/modules.h"

#include "hooks/frameworks/torch/survey.h"
#include "preload/python/calls.h"

#define MODULE_FILE "nn/modules/module.py"
#define NESTING_MAX 32 // Of deeper ones, the innermost and the outermost are looked at.

enum argument {
    SELF,
    POSITIONAL,
    KEYWORDS,
};

struct nesting {
    const struct layout *layout;
    uintptr_t modules[NESTING_MAX]; // Innermost first.
    size_t count;
    uint64_t call;  // Tells this call of the outermost from its last one.
    bool is_unique; // Otherwise that holds only if the thread is seen outside the model in between.
    enum survey_reason reason;
};

static THREAD_LOCAL struct {
    uint64_t call; // 0 outside a model.
    uint64_t first_module, last_module;
    bool is_call_unique, has_surveyed;
} thread;

static bool runs_a_module(const struct python_calls *calls)
{
    return python_call_is(calls, "_wrapped_call_impl", MODULE_FILE) ||
           python_call_is(calls, "_call_impl", MODULE_FILE);
}

static uintptr_t argument(const struct python_calls *calls, enum argument which)
{
    return python_without_cell(python_call_local(calls, which));
}

static bool find_nesting(size_t waiting, struct nesting *nesting)
{
    struct python_calls calls, outermost = {0};
    size_t left = waiting ? python_depth() : SIZE_MAX;
    nesting->count = 0;
    if (!python_calls_start(&calls))
        return false;
    for (; left > waiting && python_calls_next(&calls); left--) {
        uintptr_t module = runs_a_module(&calls) ? argument(&calls, SELF) : 0;
        if (!module)
            continue;
        outermost = calls;
        if (nesting->count == NESTING_MAX ||
            (nesting->count && nesting->modules[nesting->count - 1] == module))
            nesting->count--;
        nesting->modules[nesting->count++] = module;
    }
    if (!nesting->count)
        return false;
    nesting->layout = calls.layout;
    uint64_t call = gmt_checksum_step(nesting->modules[nesting->count - 1],
                                      python_first_item(calls.layout, argument(&outermost, POSITIONAL)));
    uint64_t version = python_dict_version(argument(&outermost, KEYWORDS));
    nesting->is_unique = version != 0;
    nesting->call = gmt_checksum_step(call, version) | 1;
    return true;
}

static bool find(uintptr_t module, struct memo *result)
{
    return memo_find(MEMO_MODULE, python_identity(module), result);
}

/** Whether a survey after the one numbered @number has found @module. */
static bool was_found_since(uintptr_t module, uint64_t number)
{
    struct memo memo;
    return find(module, &memo) && memo.number > number;
}

/** A model's `forward` or `training_step` may be called directly, and its `self` then holds the others. */
static void survey_callers(const struct nesting *nesting, uint64_t number)
{
    uintptr_t callers[NESTING_MAX], outermost = nesting->modules[nesting->count - 1];
    size_t count = 0;
    struct python_calls calls;
    for (bool more = python_calls_start(&calls); more && python_calls_next(&calls);) {
        uintptr_t first = python_call_local(&calls, SELF);
        if (runs_a_module(&calls))
            count = 0;
        else if (count < NESTING_MAX && (!count || callers[count - 1] != first))
            callers[count++] = first;
    }
    while (count-- && !was_found_since(outermost, number)) {
        uintptr_t caller =
            python_peek_without_cell(&(struct python_reader){.layout = nesting->layout}, callers[count]);
        survey_model(nesting->layout, caller, nesting->reason);
    }
}

static void survey_around(const struct nesting *nesting)
{
    uintptr_t outermost = nesting->modules[nesting->count - 1];
    struct memo before;
    if (find(outermost, &before) && before.address != outermost)
        survey_model(nesting->layout, before.address, nesting->reason);
    survey_callers(nesting, before.number);
    if (!was_found_since(outermost, before.number))
        survey_model(nesting->layout, outermost, nesting->reason);
}

/** What the survey that last found the outermost module did not find is no part of the model. */
static struct name *innermost_path(const struct nesting *nesting, bool *is_exact)
{
    struct memo outermost, memo;
    *is_exact = find(nesting->modules[nesting->count - 1], &outermost);
    for (size_t i = 0; outermost.name && i < nesting->count; i++) {
        if (find(nesting->modules[i], &memo) && memo.number >= outermost.number)
            return memo.name;
        *is_exact = false;
    }
    return NULL;
}

/** Whether this pair has never been given before. */
static bool is_new(uint64_t first, uint64_t second)
{
    uint64_t key = gmt_checksum_step(first * 3, second);
    if (memo_find(MEMO_SEEN, key, &(struct memo){0}))
        return false;
    memo_put(MEMO_SEEN, key, (struct memo){0});
    return true;
}

static bool has_new_attributes(uintptr_t model)
{
    struct memo last;
    uint64_t version = python_attributes_version(model);
    if (memo_find(MEMO_VERSION, model, &last) && last.number == version)
        return false;
    memo_put(MEMO_VERSION, model, (struct memo){.number = version});
    return true;
}

/** Follow the thread into @nesting, and return whether a survey is to be made, for the reason that it sets.
 */
static bool follow(struct nesting *nesting, bool is_known, bool is_exact)
{
    uint64_t module = python_identity(nesting->modules[0]);
    bool is_new_call = nesting->call != thread.call;
    if (!is_new_call && module == thread.last_module)
        return false;
    // From Python 3.14 on, a call with the same arguments cannot be told from a loop within the last one.
    bool starts = is_new_call || module == thread.first_module;
    if (starts) {
        thread.first_module = module;
        thread.last_module = 0;
        thread.has_surveyed = false;
    }
    bool is_doubtful = is_new(thread.last_module, module) || !is_known;
    if (is_doubtful && !is_exact)
        thread.has_surveyed = false;
    if (starts && (has_new_attributes(nesting->modules[nesting->count - 1]) | survey_is_outdated()))
        is_doubtful = true;
    thread.last_module = module;
    nesting->reason = is_doubtful ? SURVEY_NEEDED : SURVEY_ROUTINE;
    return (is_doubtful || starts) && !thread.has_surveyed && survey_is_affordable(nesting->reason);
}

void modules_locate(struct framework_place *place)
{
    struct nesting nesting;
    if (!find_nesting(place->waiting, &nesting)) {
        thread.call = 0;
        return;
    }
    bool is_recomputing = place->phase & GMT_PHASE_BACKWARD, is_exact;
    place->phase |= GMT_PHASE_FORWARD;
    place->module = innermost_path(&nesting, &is_exact);
    if (is_recomputing)
        return;
    if (nesting.call != thread.call)
        recorder_count_pass(GMT_PHASE_FORWARD);
    bool has_moved = nesting.call != thread.call || python_identity(nesting.modules[0]) != thread.last_module;
    if (follow(&nesting, place->module, is_exact)) {
        thread.has_surveyed = true;
        survey_around(&nesting);
        place->module = innermost_path(&nesting, &is_exact);
    }
    if (has_moved && is_exact)
        survey_gathered(nesting.layout, nesting.modules[0], place->module);
    thread.call = nesting.call;
    thread.is_call_unique = nesting.is_unique;
}

void modules_follow(void)
{
    struct nesting nesting;
    if (thread.call && !thread.is_call_unique && !find_nesting(0, &nesting))
        thread.call = 0;
}
