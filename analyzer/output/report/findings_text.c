#include <sys/param.h>

#include "analyzer/output/names.h"
#include "analyzer/output/report/failures_text.h"
#include "analyzer/output/report/incomplete.h"
#include "analyzer/output/stack_text.h"
#include "analyzer/stacks/site.h"

#define STACK_INDENT 4
#define LINE_COLUMNS 110 // Longer sentences are broken at a space.

// Where the report is cut.
#define FINDINGS_SHOWN 3
#define EVIDENCE_SHOWN 2
#define REMEDIES_SHOWN 3

static const char *const headings[FINDING_KIND_COUNT] = {
    [FINDING_OOM] = "Why: ",
    [FINDING_INVALID_FREE] = "INVALID FREE  ",
    [FINDING_INVALID_COPY] = "INVALID COPY  ",
    [FINDING_LEAK] = "LEAK  ",
    [FINDING_IDLE_CACHE] = "IDLE CACHE  ",
    [FINDING_CHURN] = "CHURN  ",
    [FINDING_STRAY_CONTEXT] = "STRAY CONTEXT  ",
    [FINDING_SLOW_COPY] = "SLOW COPY  ",
};

/** Print @lead and @text, with later lines at column @indent, and return the column that it ends in. */
static size_t print_sentence(FILE *file, const char *lead, const char *text, int indent)
{
    size_t column = text_print(file, lead);
    for (const char *word = text; *word;) {
        size_t length = strcspn(word + 1, " ") + 1;
        if (word != text && column + length > LINE_COLUMNS) {
            column = (size_t)fprintf(file, "\n%*s", indent, "") - 1;
            word++;
            length--;
        }
        column += text_print_bytes(file, word, length);
        word += length;
    }
    return column;
}

static void print_stack(const struct report *report, const struct stack *stack, int indent, bool is_brief)
{
    if (!stack->count)
        return;
    fprintf(report->file, "%*s", indent, "");
    if (is_brief)
        stack_text_print_briefly(report->file, stack);
    else
        stack_text_print(report->file, stack, indent);
}

/** Print a sentence and then the line of @stack, unless it names that itself or @stack is NULL. */
static void print_with_line(FILE *file, const char *lead, const char *sentence, int indent,
                            const struct stack *stack)
{
    size_t column = print_sentence(file, lead, sentence, indent);
    if (stack && stack->count && !strstr(sentence, stack->site->line)) {
        if (column + 2 + strlen(stack->site->line) > LINE_COLUMNS)
            fprintf(file, "\n%*s", indent, "");
        else
            fputs("  ", file);
        text_print(file, stack->site->line);
    }
    putc('\n', file);
}

static void print_evidence(const struct report *report, const struct finding *finding)
{
    VECTOR_FOR_EACH(evidence, &finding->evidence) {
        if (is_cut(report, CUT_EVIDENCE) && evidence == finding->evidence.items + EVIDENCE_SHOWN)
            return;
        bool is_brief = is_cut(report, CUT_CALLERS);
        print_with_line(report->file, "  ", evidence->text, STACK_INDENT, is_brief ? &evidence->stack : NULL);
        if (!is_brief)
            print_stack(report, &evidence->stack, STACK_INDENT, false);
    }
}

/** "at least 1.03 GiB", or empty. */
static struct figure prediction_of(const struct remedy *remedy)
{
    struct figure figure = {""};
    if (remedy->predicted_peak)
        snprintf(figure.text, sizeof figure.text, "%.8s %8.16s", remedy->bound ? remedy->bound : "",
                 text_size(remedy->predicted_peak).text);
    return figure;
}

static void print_remedies(const struct report *report, const struct finding *finding, const char *heading)
{
    size_t width = 0, count = finding->remedies.count;
    count = is_cut(report, CUT_EVIDENCE) && count > REMEDIES_SHOWN ? REMEDIES_SHOWN : count;
    if (!count)
        return;
    const struct remedy *remedies = finding->remedies.items;
    const char *why_bound = NULL;
    for (size_t i = 0; i < count; i++) {
        width = MAX(width, strlen(prediction_of(&remedies[i]).text));
        why_bound = why_bound ? why_bound : remedies[i].why_bound;
    }
    fprintf(report->file, "%s%s", heading, width ? ", and the allocated peak then" : "");
    if (why_bound)
        fprintf(report->file, " (a bound, since %s)", why_bound);
    putc('\n', report->file);
    for (const struct remedy *remedy = remedies; remedy < remedies + count; remedy++) {
        struct figure lead = {"  "};
        if (width)
            snprintf(lead.text, sizeof lead.text, "  %*.32s  ", (int)MIN(width, 32),
                     prediction_of(remedy).text);
        print_with_line(report->file, lead.text, remedy->action ? remedy->action : remedy->summary,
                        (int)strlen(lead.text) + (width ? 0 : 2), &remedy->stack);
    }
}

/** An OOM that a leak caused has taken over that leak's remedy. */
static bool repeats_remedy(const struct finding *finding, const struct finding *first)
{
    return finding != first && first->kind == FINDING_OOM && finding->remedies.count &&
           first->remedies.count &&
           strcmp(finding->remedies.items[0].summary, first->remedies.items[0].summary) == 0;
}

static void print_finding(const struct report *report, const struct finding *finding, bool is_brief)
{
    print_with_line(report->file, headings[finding->kind], finding->summary, 2,
                    is_brief ? &finding->stack : NULL);
    if (is_brief)
        return;
    if (finding->kind != FINDING_OOM) // Its stack stands above.
        print_stack(report, &finding->stack, STACK_INDENT, false);
    print_evidence(report, finding);
    if (!repeats_remedy(finding, report->summary->findings.items))
        print_remedies(report, finding, "What would help");
}

void findings_print(const struct report *report, bool minor)
{
    const struct summary *summary = report->summary;
    size_t count = 0, limit = is_cut(report, CUT_LATER_FINDINGS) ? FINDINGS_SHOWN : SIZE_MAX;
    if (!minor)
        first_oom_print(report);
    VECTOR_FOR_EACH(finding, &summary->findings) {
        if (finding->is_minor != minor || finding->is_repeat || !headings[finding->kind] || count++ >= limit)
            continue;
        bool is_brief =
            minor ? is_cut(report, CUT_MINOR_FINDINGS) : count > 1 && is_cut(report, CUT_LATER_FINDINGS);
        if (finding->kind != FINDING_OOM && (!is_brief || count == (minor ? 1 : 2)))
            putc('\n', report->file);
        print_finding(report, finding, is_brief);
    }
    if (count > limit)
        fprintf(report->file, "and %s\n", text_counted(count - limit, "more finding", "more findings").text);
    if (minor)
        return;
    later_ooms_print(report);
    incomplete_print(report->file, &summary->footprint.incomplete);
}

void peak_remedies_print(const struct report *report)
{
    VECTOR_FOR_EACH(finding, &report->summary->findings)
        if (finding->kind == FINDING_PEAK)
            print_remedies(report, finding, "\nWhat would lower it");
}
