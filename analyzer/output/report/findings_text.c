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

/** End a sentence with the line that it is about, unless it names that itself. */
static void end_with_line(FILE *file, const char *sentence, const struct stack *stack)
{
    if (stack->count && !strstr(sentence, stack->site->line)) {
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
        print_sentence(report->file, "  ", evidence->text, STACK_INDENT);
        if (is_cut(report, CUT_CALLERS)) {
            end_with_line(report->file, evidence->text, &evidence->stack);
        } else {
            putc('\n', report->file);
            print_stack(report, &evidence->stack, STACK_INDENT, false);
        }
    }
}

static void print_remedies(const struct report *report, const struct finding *finding, const char *heading)
{
    bool predicts = false;
    VECTOR_FOR_EACH(remedy, &finding->remedies)
        predicts |= remedy->predicted_peak > 0;
    if (finding->remedies.count)
        fprintf(report->file, "%s%s\n", heading, predicts ? ", and the allocated peak then" : "");
    VECTOR_FOR_EACH(remedy, &finding->remedies) {
        if (is_cut(report, CUT_EVIDENCE) && remedy == finding->remedies.items + REMEDIES_SHOWN)
            return;
        struct figure lead = {"  "};
        if (predicts)
            snprintf(lead.text, sizeof lead.text, "  %9.32s  ",
                     remedy->predicted_peak ? text_size(remedy->predicted_peak).text : "");
        print_sentence(report->file, lead.text, remedy->summary, (int)strlen(lead.text) + (predicts ? 0 : 2));
        end_with_line(report->file, remedy->summary, &remedy->stack);
    }
}

static void print_finding(const struct report *report, const struct finding *finding, bool is_brief)
{
    print_sentence(report->file, headings[finding->kind], finding->summary, 2);
    if (is_brief) {
        end_with_line(report->file, finding->summary, &finding->stack);
        return;
    }
    putc('\n', report->file);
    if (finding->kind != FINDING_OOM) // Its stack stands above.
        print_stack(report, &finding->stack, STACK_INDENT, false);
    print_evidence(report, finding);
    print_remedies(report, finding, "What would help");
}

void findings_print(const struct report *report, bool minor)
{
    const struct summary *summary = report->summary;
    size_t count = 0, limit = is_cut(report, CUT_LATER_FINDINGS) ? FINDINGS_SHOWN : SIZE_MAX;
    if (!minor)
        first_oom_print(report);
    VECTOR_FOR_EACH(finding, &summary->findings) {
        if (finding->is_minor != minor || !headings[finding->kind] || count++ >= limit)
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
