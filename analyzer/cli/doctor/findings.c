#include "analyzer/cli/doctor/findings.h"

#include <stdarg.h>

#include "analyzer/base/text.h"

static void print_line(const char *verdict, const char *topic, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    printf("%-6s %-13s ", verdict, topic);
    text_print(stdout, text ? text : error_no_memory.message);
    putchar('\n');
    (void)fflush(stdout);
    free(text);
}

void findings_add(struct findings *findings, enum verdict verdict, const char *topic, const char *format, ...)
{
    static const char *const words[] = {
        [VERDICT_FINE] = "ok", [VERDICT_REMARK] = "note", [VERDICT_FAULT] = "FAULT"};
    findings->faults += verdict == VERDICT_FAULT;
    va_list arguments;
    va_start(arguments, format);
    print_line(words[verdict], topic, format, arguments);
    va_end(arguments);
}

void findings_continue(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("", "", format, arguments);
    va_end(arguments);
}
