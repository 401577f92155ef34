/* The processes and the GPUs of several files. Each file has processes of its own, even if their pids recur.
 */
#include <inttypes.h>

#include <gpumemtrace/launch.h>

#include "analyzer/base/text.h"
#include "analyzer/import/kineto/profile.h"

struct member {
    struct process process;
    struct profiled_process *profiled;
};

/** Whether two processes used one number on what may be one host. */
static struct error *find_clash(const profiles *list, bool *found)
{
    SCOPED_VALUE(map_free) struct map users = MAP_OF(const struct profile *);
    VECTOR_FOR_EACH(profile, list) {
        for (size_t number = 0; number < profile->gpus.count; number++) {
            if (!profile->gpus.items[number].is_used)
                continue;
            const struct profile **user = map_insert(&users, (uintptr_t)profile->host, number);
            TRY_MEMORY(user);
            *found |= *user && ((*user)->rank != profile->rank ||
                                (*user)->processes.items->pid != profile->processes.items->pid);
            *user = profile;
        }
    }
    return NULL;
}

/** A GPU is known only by its process's number for it, so the GPU 0 of two processes need not be one. */
static struct error *separate_hosts(profiles *list, struct trace *trace)
{
    bool clashes = false;
    TRY(find_clash(list, &clashes));
    for (size_t i = 0; clashes && i < list->count; i++) {
        struct profile *profile = &list->items[i];
        bool has_rank = profile->rank != NO_RANK;
        TRY_MEMORY(profile->host = intern_format(&trace->strings, "%s%s%s%" PRId64, profile->host,
                                                 *profile->host ? "/" : "", has_rank ? "rank" : "pid",
                                                 has_rank ? profile->rank : profile->processes.items->pid));
    }
    return NULL;
}

static int compare_members(const void *first, const void *second)
{
    const struct process *left = first, *right = second;
    int order = strverscmp(left->host, right->host);
    order = order ? order : COMPARE(left->rank, right->rank);
    order = order ? order : COMPARE(left->start, right->start);
    return order ? order : COMPARE(left->pid, right->pid);
}

static struct error *enrol_processes(profiles *list, struct trace *trace)
{
    SCOPED_VALUE(vector_free) VECTOR(struct member) members = {0};
    VECTOR_FOR_EACH(profile, list) {
        VECTOR_FOR_EACH(profiled, &profile->processes) {
            struct process process = {.host = profile->host,
                                      .command = profiled->title,
                                      .pid = profiled->pid,
                                      .rank = profile->rank,
                                      .start = profile->base_time + profile->start,
                                      .finished = true};
            TRY_MEMORY(vector_push(&members, (struct member){process, profiled}));
        }
    }
    vector_sort(&members, compare_members);
    VECTOR_FOR_EACH(member, &members) {
        member->profiled->place = (uint32_t)trace->processes.count;
        TRY_MEMORY(vector_push(&trace->processes, member->process));
    }
    return NULL;
}

static int compare_numbers(const void *first, const void *second)
{
    return COMPARE(((const struct device *)first)->host_index, ((const struct device *)second)->host_index);
}

static int compare_hosts(const void *first, const void *second)
{
    int order = strverscmp(((const struct device *)first)->host, ((const struct device *)second)->host);
    return order ? order : compare_numbers(first, second);
}

/** GPUs keep their numbers, unless two hosts share one. */
static void number_devices(struct trace *trace, struct map *places)
{
    bool shared = false;
    vector_sort(&trace->devices, compare_numbers);
    for (size_t i = 1; i < trace->devices.count; i++)
        shared |= trace->devices.items[i].host_index == trace->devices.items[i - 1].host_index;
    if (shared)
        vector_sort(&trace->devices, compare_hosts);
    for (uint32_t i = 0; i < trace->devices.count; i++) {
        struct device *device = &trace->devices.items[i];
        device->index = shared ? i : device->host_index;
        *(int32_t *)map_find(places, (uintptr_t)device->host, device->host_index) = (int32_t)i;
    }
}

static struct error *enrol_devices(profiles *list, struct trace *trace)
{
    SCOPED_VALUE(map_free) struct map places = MAP_OF(int32_t);
    VECTOR_FOR_EACH(profile, list) {
        for (uint32_t number = 0; number < profile->gpus.count; number++) {
            const struct profiled_gpu *gpu = &profile->gpus.items[number];
            if (!gpu->is_used || map_find(&places, (uintptr_t)profile->host, number))
                continue;
            struct device device = {profile->host, gpu->name, .capacity = gpu->capacity,
                                    .host_index = number};
            TRY_MEMORY(map_insert(&places, (uintptr_t)profile->host, number) &&
                       vector_push(&trace->devices, device));
            trace->mock |= text_after(gpu->name, GMT_MOCK_NAME) != NULL;
        }
    }
    number_devices(trace, &places);
    VECTOR_FOR_EACH(profile, list)
        for (uint32_t number = 0; number < profile->gpus.count; number++)
            if (profile->gpus.items[number].is_used)
                profile->gpus.items[number].place =
                    *(int32_t *)map_find(&places, (uintptr_t)profile->host, number);
    return NULL;
}

struct error *members_enrol(profiles *list, struct trace *trace)
{
    TRY(separate_hosts(list, trace));
    TRY(enrol_processes(list, trace));
    return enrol_devices(list, trace);
}
