#include "analyzer/output/report/dry_run.h"

#include "analyzer/base/text.h"
#include "analyzer/output/names.h"
#include "analyzer/output/stack_json.h"
#include "analyzer/stacks/site.h"

static void print_line(FILE *file, const struct call_site *site)
{
    text_print(file, site->function);
    const char *place = site->lead && site->lead->line ? site->line : site->file;
    if (place != site->function) {
        fputs("  ", file);
        text_print(file, place);
    }
    putc('\n', file);
}

/** Print the first @top lines of the groups that size their output, or of the one that does not. */
static void print_lines(FILE *file, const struct summary *summary, bool sized, size_t top)
{
    int width = 0;
    VECTOR_FOR_EACH(group, &summary->dry_run.read_backs)
        if (sized && group->sizing && (int)strlen(group->sizing) > width)
            width = (int)strlen(group->sizing);
    size_t count = 0;
    VECTOR_FOR_EACH(group, &summary->dry_run.read_backs) {
        VECTOR_FOR_EACH(site, &group->lines.ranked) {
            if (sized != (group->sizing != NULL) || count++ >= top)
                continue;
            fprintf(file, "  %13s  ", text_counted(site->count, "copy  ", "copies").text);
            if (sized)
                fprintf(file, "%-*s  ", width, group->sizing);
            print_line(file, site->stack.site);
        }
    }
    if (count > top)
        fprintf(file, "  %13s  %s%s\n", "", top ? "and " : "",
                text_counted(count - top, top ? "more line" : "line", top ? "more lines" : "lines").text);
    if (summary->trace->folded.copies)
        fprintf(file, "  %13s  The counts lack the copies that --max-size compacted away.\n", "");
}

void dry_run_print(FILE *file, const struct summary *summary, size_t top)
{
    const struct dry_run *dry_run = &summary->dry_run;
    if (!dry_run->exists)
        return;
    fputs("DRY RUN  on a mock ", file);
    text_print(file, summary->trace->mock_card ? summary->trace->mock_card : "GPU");
    fputs(": no kernel ran\n", file);
    fprintf(file, "  %s would show more: %s\n", dry_run->vendor == VENDOR_AMD ? "rocm-smi" : "nvidia-smi",
            dry_run->left_out);

    if (dry_run->read_backs.count && dry_run->read_backs.items[0].sizing) {
        fputs("\nLOWER BOUND  these lines size their output by data that a dry run does not compute\n", file);
        print_lines(file, summary, true, top);
    }
    if (summary->trace->refused.count)
        fputs("\nLOWER BOUND  the mock refused these, so the program did not do all that it would\n", file);
    VECTOR_FOR_EACH(function, &summary->trace->refused) {
        fputs("    ", file);
        text_print(file, *function);
        putc('\n', file);
    }
}

void dry_run_print_read_backs(FILE *file, const struct summary *summary, size_t top)
{
    size_t count = summary->dry_run.read_backs.count;
    if (!count || summary->dry_run.read_backs.items[count - 1].sizing)
        return;
    fputs("\nRead back, though no kernel ran: a branch or a size that depends on these may differ on a GPU\n",
          file);
    print_lines(file, summary, false, top);
}

static void write_read_backs(struct json *json, const struct dry_run *dry_run, size_t top)
{
    json_begin_array(json, "read_backs");
    size_t count = 0;
    VECTOR_FOR_EACH(group, &dry_run->read_backs) {
        VECTOR_FOR_EACH(site, &group->sites.ranked) {
            if (count++ >= top)
                continue;
            json_begin_object(json, NULL);
            json_string(json, "operator", group->sizing);
            json_unsigned(json, "count", site->count);
            json_unsigned(json, "bytes", site->bytes);
            stack_json_write(json, "stack", &site->stack);
            json_end_object(json);
        }
    }
    json_end_array(json);
}

void dry_run_write_json(struct json *json, const struct summary *summary, size_t top)
{
    const struct dry_run *dry_run = &summary->dry_run;
    if (!dry_run->exists) {
        json_null(json, "dry_run");
        return;
    }
    json_begin_object(json, "dry_run");
    json_string(json, "card", summary->trace->mock_card);
    json_string(json, "left_out", dry_run->left_out);
    json_boolean(json, "is_lower_bound", dry_run->lower_bound);
    json_string(json, "reason", dry_run->lower_bound);
    json_begin_array(json, "refused");
    VECTOR_FOR_EACH(function, &summary->trace->refused)
        json_string(json, NULL, *function);
    json_end_array(json);
    write_read_backs(json, dry_run, top);
    json_end_object(json);
}
