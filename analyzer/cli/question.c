#include "analyzer/cli/question.h"

#include "analyzer/base/text.h"

static const char *const edge_flags[EDGE_COUNT] = {"from", "to"};

struct error *question_parse(const char *text, struct moment *moment)
{
    return moment_parse("at", text ? text : instant_kind_name(INSTANT_OOM), moment);
}

static struct error *require_times(const struct trace *trace, const char *verb, const char *flag)
{
    char purpose[64];
    snprintf(purpose, sizeof purpose, "%s%s--%s SECONDS", verb, *verb ? " " : "", flag);
    return trace_require(trace, HAS_TIMES, purpose);
}

static bool is_in_window(const struct filter *filter, const struct trace *trace, uint64_t time)
{
    for (uint32_t place = 0; place < trace->processes.count; place++)
        if ((!filter->from.name || time >= arrivals_cut(&filter->from.arrivals, place).time) &&
            (!filter->to.name || time < arrivals_cut(&filter->to.arrivals, place).time))
            return true;
    return !filter_has_window(filter);
}

static struct error *no_oom(const struct trace *trace, const char *flag)
{
    return error_format("%s: --%s oom: no process ran out of memory", trace->path, flag);
}

struct error *question_answer_flag(const char *flag, const char *text, const struct input *input,
                                   const char *verb, struct summary *summary)
{
    struct moment moment;
    const struct filter *filter = &input->filter;
    TRY(text ? moment_parse(flag, text, &moment) : question_parse(NULL, &moment));
    TRY(trace_require(input->trace, HAS_ADDRESSES, verb));
    if (moment_is_in_seconds(&moment)) {
        TRY(require_times(input->trace, verb, flag));
        if (!is_in_window(filter, input->trace, moment_time(&moment, input->trace)))
            return error_format("--at %s is not between --from and --to; --at end gives what is held at --to",
                                text);
    }
    TRY(summary_build(summary, input->trace, filter, moment));
    if (text && moment.kind == INSTANT_OOM && !summary->first_oom)
        return no_oom(input->trace, flag);
    return summary_group(summary, input->trace, &input->grouping);
}

/** No @text is no edge, like the end of the run. */
static struct error *parse_edge(const struct trace *trace, int edge, const char *text, struct moment *moment)
{
    *moment = (struct moment){.kind = INSTANT_END};
    if (!text)
        return NULL;
    TRY(moment_parse(edge_flags[edge], text, moment));
    if (edge == EDGE_FROM && moment->kind == INSTANT_END)
        return error_format("nothing happens after --from end");
    return moment_is_in_seconds(moment) ? require_times(trace, "", edge_flags[edge]) : NULL;
}

static struct error *add_ooms(struct input *input, int edge, const struct failures *failures)
{
    VECTOR_FOR_EACH(failure, &failures->all)
        if (failure->is_oom)
            survey_add_failure(&input->survey, edge, failure->event.process,
                               (struct cut){failure->step, failure->time});
    return input->survey.edges[edge].first.step ? NULL : no_oom(input->trace, edge_flags[edge]);
}

static struct error *check_order(const struct filter *filter, struct trace *trace)
{
    size_t selected = 0, missed = 0;
    for (uint32_t place = 0; place < trace->processes.count; place++) {
        if (filter_has_process(filter, &trace->processes.items[place])) {
            selected++;
            missed += filter_misses_process(filter, place);
        }
    }
    if (!missed)
        return NULL;
    if (missed == selected)
        return error_format("%s: --from %s comes after --to %s", trace->path, filter->from.name,
                            filter->to.name);
    return trace_warn(trace, "%s: the figures leave out %s in which --from %s comes after --to %s",
                      trace->path, text_counted(missed, "process", "processes").text, filter->from.name,
                      filter->to.name);
}

struct error *question_complete_filter(struct input *input)
{
    struct survey *survey = &input->survey;
    const char *const texts[EDGE_COUNT] = {input->from, input->to};
    struct edge *const edges[EDGE_COUNT] = {&input->filter.from, &input->filter.to};
    SCOPED_VALUE(failures_free) struct failures failures = {0};
    for (int edge = 0; edge < EDGE_COUNT; edge++) {
        TRY(parse_edge(input->trace, edge, texts[edge], &survey->moments[edge]));
        if (survey->moments[edge].kind == INSTANT_OOM)
            survey->rider = failures_accumulator(&failures);
    }
    survey->numbers_blocks |= grouping_has(&input->grouping, "step");
    TRY(survey_take(survey, input->trace, &input->filter));

    for (int edge = 0; edge < EDGE_COUNT; edge++) {
        if (survey->moments[edge].kind == INSTANT_OOM)
            TRY(add_ooms(input, edge, &failures));
        if (survey->moments[edge].kind != INSTANT_END)
            *edges[edge] = (struct edge){survey->edges[edge], texts[edge]};
    }
    return check_order(&input->filter, input->trace);
}
