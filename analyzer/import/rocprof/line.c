#include "analyzer/import/rocprof/line.h"

#include <ctype.h>

#include "analyzer/base/scan.h"

#define DIGITS "0123456789"
#define START_TIME_DIGITS 10 // A shorter number alone on a line is more likely the program's own output.

bool span_starts_with(struct span span, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)(span.end - span.start) >= length && memcmp(span.start, prefix, length) == 0;
}

bool span_contains(struct span span, const char *word)
{
    return memmem(span.start, (size_t)(span.end - span.start), word, strlen(word));
}

/** Decimal, or hexadecimal after 0x. */
static bool take_number(const char **text, uint64_t *result)
{
    const char *place = *text;
    unsigned base = scan_prefix(&place, "0x") ? 16 : 10;
    if (!scan_digits(&place, base, result))
        return false;
    *text = place;
    return true;
}

static bool take_gap(const char **text)
{
    size_t length = strspn(*text, SCAN_BLANKS);
    *text += length;
    return length;
}

static const char *skip_name(const char *text)
{
    while (isalnum((unsigned char)*text) || *text == '_')
        text++;
    return text;
}

/** FIRST:SECOND and the space after it. */
static bool take_pair(const char **text, uint64_t *first, uint64_t *second)
{
    return take_number(text, first) && scan_prefix(text, ":") && take_number(text, second) && take_gap(text);
}

/** Take @separator and a number off the end of @span. */
static bool take_last_number(struct span *span, const char *separator, uint64_t *result)
{
    const char *digits = span->end;
    while (digits > span->start && isdigit((unsigned char)digits[-1]))
        digits--;
    size_t length = strlen(separator);
    if (digits == span->end || (size_t)(digits - span->start) < length ||
        memcmp(digits - length, separator, length) != 0)
        return false;
    span->end = digits - length;
    return take_number(&digits, result);
}

/** A kernel's signature may hold anything, so this works from the right. */
bool rocprof_parse_call(const char *text, struct rocprof_line *line)
{
    struct span whole = {text, text + strlen(text)}, rest = whole;
    uint64_t pid;
    if (take_last_number(&rest, ":", &pid) && take_last_number(&rest, ":", &line->id)) {
        line->kind = ROCPROF_OPERATION;
        line->pid = pid;
        line->name = rest;
        return true;
    }

    // The operations of the HCC runtime have no pid.
    rest = whole;
    if (span_starts_with(rest, "hc") && take_last_number(&rest, ":", &line->id)) {
        line->kind = ROCPROF_OPERATION;
        line->pid = 0;
        line->name = rest;
        return true;
    }

    rest = whole;
    line->kind = ROCPROF_CALL;
    line->has_id = take_last_number(&rest, " :", &line->id);
    const char *kernel = strstr(text, ") kernel=");
    if (kernel)
        rest.end = kernel + 1;
    else if (!take_last_number(&rest, " = ", &line->status) && span_contains(rest, ") = "))
        rest.end = strstr(text, ") = ") + 1; // "void", or a pointer.
    text = skip_name(text);
    line->name = (struct span){whole.start, text};
    line->arguments = (struct span){text + 1, rest.end - 1};
    return text > whole.start && *text == '(' && rest.end > text + 1 && rest.end[-1] == ')';
}

/** BEGIN:END, and what only a timed record has after it. */
static bool take_times(const char **text, struct rocprof_line *line)
{
    if (!take_pair(text, &line->begin, &line->end))
        return false;
    line->kind = scan_prefix(text, "async-copy") ? ROCPROF_ASYNC_COPY : ROCPROF_CALL;
    return line->kind == ROCPROF_ASYNC_COPY || take_pair(text, &line->pid, &line->thread);
}

static bool parse_timed(const char *text, struct rocprof_line *line)
{
    if (line->end < line->begin)
        line->end = line->begin;
    if (line->kind == ROCPROF_CALL)
        return rocprof_parse_call(text, line);
    if (!scan_prefix(&text, ":"))
        return take_number(&text, &line->id) && !*text;
    return take_number(&text, &line->id) && scan_prefix(&text, ":") && take_number(&text, &line->pid) &&
           !*text;
}

/** The records that start with one number. */
static bool parse_untimed(const char *text, struct rocprof_line *line)
{
    const char *start = text;
    if (!take_number(&text, &line->begin))
        return false;
    line->end = line->id = line->begin;
    line->kind = ROCPROF_START;
    if (!take_gap(&text))
        return !*text && text - start >= START_TIME_DIGITS;

    if (scan_prefix(&text, "agent ")) {
        line->kind = ROCPROF_AGENT;
        line->name = (struct span){text, text + strlen(text)};
        return strcmp(text, "cpu") == 0 || strcmp(text, "gpu") == 0;
    }
    uint64_t range;
    line->kind = ROCPROF_ROCTX;
    if (!take_pair(&text, &line->pid, &line->thread) || !take_number(&text, &line->id) ||
        !scan_prefix(&text, ":"))
        return false;
    if ((take_number(&text, &range) && !scan_prefix(&text, ":")) || !scan_prefix(&text, "\""))
        return false;
    line->name = (struct span){text, text + strlen(text) - 1};
    return *text && *line->name.end == '"';
}

bool rocprof_parse_line(const char *text, struct rocprof_line *line)
{
    *line = (struct rocprof_line){0};
    take_gap(&text);
    if (parse_untimed(text, line))
        return line->pid <= INT64_MAX;
    for (; (text = strpbrk(text, DIGITS)); text += strspn(text, DIGITS)) {
        const char *rest = text;
        *line = (struct rocprof_line){0};
        if (take_times(&rest, line))
            return parse_timed(rest, line) && line->pid <= INT64_MAX;
    }
    return false;
}

/** Take the next of the items that commas separate outside braces. */
static bool take_item(struct span *list, struct span *item)
{
    while (list->start < list->end && *list->start == ' ')
        list->start++;
    const char *end = list->start;
    for (size_t depth = 0; end < list->end && (depth || *end != ','); end++) {
        depth += *end == '{';
        depth -= depth && *end == '}';
    }
    *item = (struct span){list->start, end};
    list->start = end + (end < list->end);
    return item->start < list->end;
}

/** Narrow @list to the value that the first @length characters of @name stand for. */
static bool find_value(struct span *list, const char *name, size_t length)
{
    struct span item;
    for (int place = 0; take_item(list, &item); place++) {
        const char *after = skip_name(item.start);
        bool named = *after == '=' && after < item.end;
        if ((place < 10 && *name == '0' + place) ||
            (named && (size_t)(after - item.start) == length && memcmp(item.start, name, length) == 0)) {
            *list = (struct span){named ? after + 1 : item.start, item.end};
            return true;
        }
    }
    return false;
}

/** Up to 2020, a HIP call's arguments were "dst(0x10) src(0x20) size(0x40) kind(1)". */
static bool read_bracketed_argument(struct span arguments, const char *name, uint64_t *result)
{
    name = strcmp(name, "sizeBytes") == 0 ? "size" : name;
    const char *text = arguments.start;
    while (!scan_prefix(&text, name) || !scan_prefix(&text, "(")) {
        text = text < arguments.end ? memchr(text, ' ', (size_t)(arguments.end - text)) : NULL;
        if (!text)
            return false;
        text++;
    }
    return take_number(&text, result) || scan_prefix(&text, "(nil)");
}

bool rocprof_argument(struct span arguments, const char *path, uint64_t *result)
{
    *result = 0;
    const char *after = skip_name(arguments.start);
    if (after > arguments.start && *after == '(')
        return read_bracketed_argument(arguments, path, result);

    struct span value = arguments;
    for (;; path++) {
        size_t length = strcspn(path, ".");
        if (!find_value(&value, path, length))
            return false;
        path += length;
        if (!*path)
            break;
        if (!span_starts_with(value, "{") || value.end[-1] != '}')
            return false;
        value = (struct span){value.start + 1, value.end - 1};
    }

    // A handle is {handle=NUMBER}, and in 2020 every value was <type NUMBER>.
    const char *text = value.start;
    if (span_starts_with(value, "<") && span_contains(value, " "))
        text = strchr(text, ' ') + 1;
    else
        scan_prefix(&text, "{handle=");
    return take_number(&text, result) || scan_prefix(&text, "(nil)") || scan_prefix(&text, "NULL");
}
