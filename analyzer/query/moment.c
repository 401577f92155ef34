#include "analyzer/query/moment.h"

#include <inttypes.h>
#include <math.h>

#include "analyzer/base/parse.h"
#include "analyzer/base/text.h"
#include "analyzer/query/iterations/iterations.h"

#define SECONDS_MAX 1e9

const char *instant_kind_name(enum instant_kind kind)
{
    static const char *const names[] = {
        [INSTANT_PEAK] = "peak",
        [INSTANT_OOM] = "oom",
        [INSTANT_END] = "end",
        [INSTANT_TIME] = "time",
    };
    return names[kind];
}

static struct error *parse_mark(const char *flag, const char *text, struct moment *moment)
{
    const char *hash = strrchr(text, '#');
    uint64_t occurrence = 1;
    moment->is_counted = hash && parse_unsigned(hash + 1, &occurrence);
    moment->mark =
        (struct mark_choice){.name = text,
                             .length = (int)(moment->is_counted ? (size_t)(hash - text) : strlen(text)),
                             .occurrence = moment->is_counted ? occurrence : 1};
    return moment->mark.occurrence ? NULL : error_format("--%s counts marks from 1, not from 0", flag);
}

struct error *moment_parse(const char *flag, const char *text, struct moment *moment)
{
    for (enum instant_kind kind = 0; kind < INSTANT_TIME; kind++) {
        *moment = (struct moment){.kind = kind};
        if (strcmp(text, instant_kind_name(kind)) == 0)
            return NULL;
    }
    moment->kind = INSTANT_TIME;
    if (text_after(text, "mark:"))
        return parse_mark(flag, text_after(text, "mark:"), moment);
    if (text_after(text, "step:"))
        return parse_unsigned(text_after(text, "step:"), &moment->iteration) && moment->iteration
                   ? NULL
                   : error_format("--%s step:N takes a number from 1, not \"%s\"", flag,
                                  text_after(text, "step:"));
    char *end;
    double seconds = strtod(text, &end);
    if (end == text || *end || !(seconds >= 0 && seconds <= SECONDS_MAX))
        return error_format(
            "--%s takes peak, oom, end, mark:NAME, step:N or seconds from the start, not \"%s\"", flag, text);
    moment->elapsed = (uint64_t)llround(seconds * 1e9);
    return NULL;
}

uint64_t moment_time(const struct moment *moment, const struct trace *trace)
{
    uint64_t time;
    return __builtin_add_overflow(trace->start, moment->elapsed, &time) ? UINT64_MAX : time;
}

static bool observe_iteration(uint64_t number, struct arrivals *arrivals, const struct step *step)
{
    uint32_t process = step->event->process;
    if (step->event->iterations_ended < number || !step_is_own(step) || arrivals_find(arrivals, process))
        return false;
    arrivals_add(arrivals, process, (struct cut){step->number, step->time});
    return true;
}

bool moment_observe(const struct moment *moment, struct arrivals *arrivals, const struct step *step)
{
    if (moment->iteration)
        return observe_iteration(moment->iteration, arrivals, step);
    const struct mark_choice *mark = &moment->mark;
    const char *label = step->event->kind == EVENT_MARK ? step->event->label : NULL;
    if (!mark->name || !label || strncmp(label, mark->name, mark->length) != 0 || label[mark->length])
        return false;
    if (++arrivals->by_process.items[step->event->process].passes != mark->occurrence)
        return false;
    arrivals_add(arrivals, step->event->process, (struct cut){step->number, step->time});
    return true;
}

static struct error *check_iteration(uint64_t number, const struct arrivals *arrivals,
                                     const struct iterations *iterations, struct trace *trace)
{
    uint64_t most = 0, fell_short = 0;
    bool is_folded = false;
    VECTOR_FOR_EACH(found, &iterations->by_process) {
        most = found->count > most ? found->count : most;
        fell_short += found->count && found->count < number;
        is_folded |= number < found->folded;
    }
    if (!most)
        return error_format("%s: there is no step:%" PRIu64 ", since no loop was found", trace->path, number);
    if (most < number)
        return error_format("%s: there is no step:%" PRIu64 "; the last is step:%" PRIu64, trace->path,
                            number, most);
    if (!arrivals->first.step)
        return error_format("%s: step:%" PRIu64 " does not end between --from and --to", trace->path, number);
    if (is_folded)
        TRY(trace_warn(trace,
                       "%s: a size limit folded step:%" PRIu64 " away, so its figures are lower bounds",
                       trace->path, number));
    return fell_short
               ? trace_note(trace, "step:%" PRIu64 " never comes in %s; there, the first process's is taken",
                            number, text_counted(fell_short, "process", "processes").text)
               : NULL;
}

struct error *moment_check(const struct moment *moment, const struct arrivals *arrivals,
                           const struct iterations *iterations, struct trace *trace)
{
    if (moment->iteration)
        return check_iteration(moment->iteration, arrivals, iterations, trace);
    const struct mark_choice *mark = &moment->mark;
    if (!mark->name)
        return NULL;
    uint64_t most = 0, fell_short = 0;
    VECTOR_FOR_EACH(arrival, &arrivals->by_process) {
        most = arrival->passes > most ? arrival->passes : most;
        fell_short += arrival->passes && !arrival->cut.step;
    }
    if (!most)
        return error_format("%s: there is no mark called '%.*s'", trace->path, mark->length, mark->name);
    if (most < mark->occurrence)
        return error_format("%s: the mark '%.*s' comes only %s%s", trace->path, mark->length, mark->name,
                            text_counted(most, "time", "times").text, fell_short > 1 ? " in a process" : "");
    if (fell_short)
        TRY(trace_note(trace, "mark:%s never comes in %s; there, the first process's is taken", mark->name,
                       text_counted(fell_short, "process", "processes").text));
    if (most == 1 || moment->is_counted)
        return NULL;
    return trace_note(
        trace, "the mark '%.*s' comes %" PRIu64 " times, and this is the first; mark:%.*s#N picks another",
        mark->length, mark->name, most, mark->length, mark->name);
}
