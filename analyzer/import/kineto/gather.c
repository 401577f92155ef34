/* Sorts a file's elements by what they are, and keeps those that bear on memory. */
#include <sys/param.h>

#include "analyzer/base/text.h"
#include "analyzer/import/kineto/feed.h"
#include "analyzer/import/kineto/profile.h"

// Far beyond any clock, and low enough that the sum of three cannot overflow.
#define TIME_MAX (INT64_C(1) << 62)
#define BYTES_MAX (INT64_C(1) << 50)

// Of c10::DeviceType.
enum {
    DEVICE_TYPE_CPU = 0,
    DEVICE_TYPE_CUDA = 1,
    DEVICE_TYPE_HIP = 6,
};

struct gatherer {
    struct draft *draft;
    struct map titles; // By pid.
};

static uint64_t time_in(const struct element *element, enum element_field field)
{
    return (uint64_t)MIN(MAX(element_number(element, field, 0), 0), TIME_MAX);
}

static int64_t total_in(const struct element *element, enum element_field field)
{
    int64_t total = element_number(element, field, NO_TOTAL);
    return total < 0 || total > BYTES_MAX ? NO_TOTAL : total;
}

static int16_t gpu_in(const struct element *element, enum element_field field, int64_t otherwise)
{
    int64_t number = element_number(element, field, otherwise);
    return (int16_t)(number >= 0 && number < GPU_NUMBER_LIMIT ? number : HOST_NUMBER);
}

static struct error *find_gpu(struct profile *profile, int32_t number, struct profiled_gpu **result)
{
    if ((size_t)number >= profile->gpus.count)
        TRY_MEMORY(vector_resize(&profile->gpus, (size_t)number + 1));
    *result = &profile->gpus.items[number];
    return NULL;
}

static struct error *use_gpu(struct profile *profile, int32_t number)
{
    if (number == HOST_NUMBER)
        return NULL;
    struct profiled_gpu *gpu;
    TRY(find_gpu(profile, number, &gpu));
    gpu->is_used = true;
    return NULL;
}

static struct error *gather_thread(struct draft *draft, int64_t pid, int64_t tid, uint32_t *place)
{
    struct profile *profile = draft->profile;
    uint32_t *thread = map_insert(&draft->threads, (uint64_t)pid, (uint64_t)tid);
    TRY_MEMORY(thread);
    if (!*thread) {
        if (profile->threads.count == THREAD_LIMIT)
            return error_format("%s: the file has more than %d threads, which is the limit", profile->path,
                                THREAD_LIMIT);
        uint32_t *process = map_insert(&draft->processes, (uint64_t)pid, 0);
        TRY_MEMORY(process &&
                   (*process || vector_push(&profile->processes, (struct profiled_process){.pid = pid})));
        *process = *process ? *process : (uint32_t)profile->processes.count;
        TRY_MEMORY(vector_push(&profile->threads, (struct profiled_thread){*process - 1, (uint64_t)tid}) &&
                   vector_resize(&draft->lanes, profile->threads.count));
        *thread = (uint32_t)profile->threads.count;
    }
    *place = *thread - 1;
    return NULL;
}

/** The thread of an event on the host. The profile's time is widened to hold the event. */
static struct error *place_event(struct draft *draft, const struct element *event, uint32_t *thread)
{
    struct profile *profile = draft->profile;
    profile->start = MIN(profile->start, time_in(event, FIELD_TIME));
    profile->end = MAX(profile->end, time_in(event, FIELD_TIME) + time_in(event, FIELD_DURATION));
    return gather_thread(draft, element_number(event, FIELD_PID, NO_PID), element_number(event, FIELD_TID, 0),
                         thread);
}

static struct error *find_account(struct draft *draft, uint32_t process, int32_t number, uint32_t *place)
{
    struct profile *profile = draft->profile;
    uint32_t *known = map_insert(&draft->accounts, process, (uint64_t)number);
    TRY_MEMORY(known);
    if (!*known) {
        if (profile->accounts.count == ACCOUNT_LIMIT)
            return error_format("%s: the file has more than %d pairs of process and GPU, which is the limit",
                                profile->path, ACCOUNT_LIMIT);
        TRY(use_gpu(profile, number));
        TRY_MEMORY(vector_push(&profile->accounts, (struct account){process, .number = number}));
        *known = (uint32_t)profile->accounts.count;
    }
    *place = *known - 1;
    return NULL;
}

static struct error *gather_memory(struct draft *draft, const struct element *event, bool has_failed)
{
    struct profile *profile = draft->profile;
    int64_t type = element_number(event, FIELD_DEVICE_TYPE, DEVICE_TYPE_CPU);
    int64_t bytes = element_number(event, FIELD_BYTES, 0);
    int32_t number = type == DEVICE_TYPE_CPU ? HOST_NUMBER : gpu_in(event, FIELD_DEVICE, 0);
    if (type != DEVICE_TYPE_CPU &&
        (number == HOST_NUMBER || (type != DEVICE_TYPE_CUDA && type != DEVICE_TYPE_HIP))) {
        draft->foreign++;
        return NULL;
    }
    if (!bytes || (!has_failed && (bytes > BYTES_MAX || bytes < -BYTES_MAX)))
        return NULL;
    uint32_t thread = 0, account = 0;
    TRY(place_event(draft, event, &thread));
    TRY(find_account(draft, profile->threads.items[thread].process, number, &account));
    struct entry entry = {
        .time = time_in(event, FIELD_TIME),
        .address = (uint64_t)element_number(event, FIELD_ADDRESS, 0),
        .size = bytes < 0 && !has_failed ? (uint64_t)-bytes : (uint64_t)bytes,
        .allocated = total_in(event, FIELD_ALLOCATED),
        .reserved = total_in(event, FIELD_RESERVED),
        .order = (uint32_t)element_number(event, FIELD_ORDER, (int64_t)profile->entries.count),
        .thread = thread,
        .account = account,
        .kind = has_failed  ? ENTRY_FAILURE
                : bytes < 0 ? ENTRY_FREE
                            : ENTRY_ALLOCATE,
        .has_address = element_number(event, FIELD_ADDRESS, 0) != 0,
    };
    return vector_push(&profile->entries, entry) ? NULL : &error_no_memory;
}

static struct error *name_field(struct draft *draft, const struct element *event, enum element_field field,
                                uint32_t *name)
{
    const char *text = element_text(event, field);
    return span_names_add(&draft->names, text, strlen(text), name);
}

/** Up to PyTorch 1.12, record_function() is written as an operator. */
static bool is_old_annotation(const struct element *event, const struct span_name *name)
{
    return name->kind == NAME_STEP || name->kind == NAME_UPDATE ||
           (element_has(event, FIELD_OLD_MARK) && name->kind == NAME_PLAIN &&
            element_number(event, FIELD_SEQUENCE, -1) < 0 && !strstr(name->text, "::"));
}

static struct error *gather_span(struct draft *draft, const struct element *event, enum lane lane)
{
    uint32_t thread = 0;
    struct span span = {.start = time_in(event, FIELD_TIME)};
    span.end = span.start + time_in(event, FIELD_DURATION);
    TRY(place_event(draft, event, &thread));
    TRY(name_field(draft, event, FIELD_NAME, &span.name));
    const struct span_name name = draft->names.list.items[span.name];
    spans *lanes = draft->lanes.items[thread].of;
    if (lane == LANE_PYTHON) {
        draft->has_python = true;
        draft->has_modules |= name.kind == NAME_MODULE;
        if (element_has(event, FIELD_CALLER)) {
            TRY(name_field(draft, event, FIELD_CALLER, &span.detail));
            span.detail++;
        }
    } else if (lane == LANE_OPERATOR && is_old_annotation(event, &name)) {
        lane = LANE_ANNOTATION;
    } else if (lane == LANE_OPERATOR) {
        draft->has_backward |= name.kind == NAME_NODE || name.kind == NAME_ENGINE;
        span.detail = (uint32_t)element_number(event, FIELD_SEQUENCE, -1) + 1;
        if (!draft->has_python && *element_text(event, FIELD_CALL_STACK)) {
            struct span stack = {span.start, .end = span.end};
            TRY(name_field(draft, event, FIELD_CALL_STACK, &stack.name));
            TRY_MEMORY(vector_push(&lanes[LANE_CALL_STACK], stack));
        }
    }
    return vector_push(&lanes[lane], span) ? NULL : &error_no_memory;
}

/** What either side of a copy may say. */
static struct transfer transfer_of(const struct element *event)
{
    int64_t size = total_in(event, FIELD_BYTES);
    struct transfer transfer = {
        .time = time_in(event, FIELD_TIME),
        .correlation = (uint64_t)element_number(event, FIELD_CORRELATION, 0),
        .size = (uint64_t)MAX(size, 0),
        .stream = (uint64_t)element_number(event, FIELD_STREAM, 0),
        .source = (uint64_t)element_number(event, FIELD_SOURCE, 0),
        .destination = (uint64_t)element_number(event, FIELD_DESTINATION, 0),
        .device = HOST_NUMBER,
        .from_device = gpu_in(event, FIELD_FROM_DEVICE, HOST_NUMBER),
        .to_device = gpu_in(event, FIELD_TO_DEVICE, HOST_NUMBER),
        .has_size = size != NO_TOTAL,
    };
    transfer_read_sides(&transfer, element_text(event, FIELD_NAME), element_text(event, FIELD_KIND));
    return transfer;
}

static struct error *gather_call(struct draft *draft, const struct element *event)
{
    const char *name = element_text(event, FIELD_NAME);
    if (!strstr(name, "emcpy") && !strstr(name, "GraphLaunch"))
        return NULL;
    struct transfer call = transfer_of(event);
    call.duration = time_in(event, FIELD_DURATION);
    TRY(place_event(draft, event, &call.thread));
    TRY(use_gpu(draft->profile, call.from_device));
    TRY(use_gpu(draft->profile, call.to_device));
    TRY_MEMORY((call.call = intern_string(&draft->trace->strings, name)) && vector_push(&draft->calls, call));
    return NULL;
}

static struct error *gather_copy(struct profile *profile, const struct element *event)
{
    struct transfer copy = transfer_of(event);
    copy.device_begin = copy.time;
    copy.device_end = copy.time + time_in(event, FIELD_DURATION);
    copy.device = gpu_in(event, FIELD_DEVICE, element_number(event, FIELD_PID, HOST_NUMBER));
    TRY(use_gpu(profile, copy.device));
    TRY(use_gpu(profile, copy.from_device));
    TRY(use_gpu(profile, copy.to_device));
    return vector_push(&profile->transfers, copy) ? NULL : &error_no_memory;
}

static struct error *gather_title(struct gatherer *gatherer, const struct element *event)
{
    const char **title = map_insert(&gatherer->titles, (uint64_t)element_number(event, FIELD_PID, NO_PID), 0);
    TRY_MEMORY(title &&
               (*title = intern_string(&gatherer->draft->trace->strings, element_text(event, FIELD_TITLE))));
    return NULL;
}

static bool is(const char *text, const char *word)
{
    return *text == *word && strcmp(text, word) == 0;
}

static struct error *gather_event(struct gatherer *gatherer, const struct element *event)
{
    struct draft *draft = gatherer->draft;
    const char *name = element_text(event, FIELD_NAME), *category = element_text(event, FIELD_CATEGORY);
    char phase = *element_text(event, FIELD_PHASE);
    if (phase == 'M' && is(name, "process_name"))
        return gather_title(gatherer, event);
    if (!element_has(event, FIELD_TIME))
        return NULL;
    if (phase != 'X')
        return is(name, "[memory]") || is(name, "[OutOfMemory]") ? gather_memory(draft, event, name[1] == 'O')
                                                                 : NULL;
    if (is(category, "python_function"))
        return gather_span(draft, event, LANE_PYTHON);
    if (is(category, "cpu_op") || is(category, "Operator"))
        return gather_span(draft, event, LANE_OPERATOR);
    if (is(category, "user_annotation"))
        return gather_span(draft, event, LANE_ANNOTATION);
    if (is(category, "cuda_runtime") || is(category, "cuda_driver") || is(category, "Runtime"))
        return gather_call(draft, event);
    if (is(category, "gpu_memcpy") || is(category, "Memcpy"))
        return gather_copy(draft->profile, event);
    if (is(category, "kernel") || is(category, "Kernel"))
        return use_gpu(draft->profile, gpu_in(event, FIELD_DEVICE, HOST_NUMBER));
    return NULL;
}

static struct error *gather_gpu(struct draft *draft, const struct element *element)
{
    int32_t number = gpu_in(element, FIELD_DEVICE, HOST_NUMBER);
    if (number == HOST_NUMBER)
        return NULL;
    struct profiled_gpu *gpu;
    TRY(find_gpu(draft->profile, number, &gpu));
    gpu->capacity = (uint64_t)MAX(total_in(element, FIELD_BYTES), 0);
    if (element_has(element, FIELD_NAME))
        TRY_MEMORY(gpu->name = intern_string(&draft->trace->strings, element_text(element, FIELD_NAME)));
    return NULL;
}

static struct error *visit(void *context, enum scope scope, const struct element *element)
{
    struct gatherer *gatherer = context;
    return scope == SCOPE_EVENT ? gather_event(gatherer, element) : gather_gpu(gatherer->draft, element);
}

static void gatherer_free(struct gatherer *gatherer)
{
    map_free(&gatherer->titles);
}

struct error *gather_file(struct draft *draft)
{
    struct profile *profile = draft->profile;
    SCOPED_VALUE(gatherer_free) struct gatherer gatherer = {draft, MAP_OF(const char *)};
    SCOPED_VALUE(element_parser_free)
    struct element_parser parser = {visit, &gatherer, .path = profile->path};
    profile->start = UINT64_MAX;
    TRY(feed_file(&parser, draft->trace));
    VECTOR_FOR_EACH(copy, &profile->transfers) {
        profile->start = MIN(profile->start, copy->time);
        profile->end = MAX(profile->end, copy->time);
    }
    profile->start = MIN(profile->start, profile->end);
    profile->base_time = time_in(&parser.file, FIELD_BASE_TIME);
    profile->rank = MAX(element_number(&parser.file, FIELD_RANK, NO_RANK), NO_RANK);
    draft->profiles_memory = element_number(&parser.file, FIELD_PROFILES_MEMORY, 0);
    TRY_MEMORY(profile->host = intern_string(&draft->trace->strings, element_text(&parser.file, FIELD_HOST)));
    if (!profile->threads.count)
        TRY(gather_thread(draft, NO_PID, 0, &(uint32_t){0}));
    VECTOR_FOR_EACH(process, &profile->processes) {
        const char **title = map_find(&gatherer.titles, (uint64_t)process->pid, 0);
        process->title = title ? *title : "";
    }
    return NULL;
}
