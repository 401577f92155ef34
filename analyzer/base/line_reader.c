#include "analyzer/base/line_reader.h"

#include <errno.h>

#include "analyzer/base/scan.h"
#include "analyzer/base/text.h"

#define READ_SIZE 65536
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct error *line_reader_open(struct line_reader *lines, const char *path)
{
    *lines = (struct line_reader){.path = path};
    TRY_MEMORY(vector_resize(&lines->buffer, 1));
    lines->buffer.count = 0;
    return byte_stream_open(path, &lines->stream);
}

void line_reader_close(struct line_reader *lines)
{
    byte_stream_close(lines->stream);
    error_destroy(lines->error);
    vector_free(&lines->buffer);
    vector_free(&lines->utf16);
    if (lines->from_utf16)
        iconv_close(lines->from_utf16);
}

/** Turn the @count bytes at @fresh into UTF-8. A character that they end in the middle of waits for the next.
 */
static struct error *convert_utf16(struct line_reader *lines, char *fresh, size_t *count)
{
    TRY_MEMORY(vector_reserve(&lines->utf16, lines->utf16.count + *count));
    memcpy(lines->utf16.items + lines->utf16.count, fresh, *count);
    char *from = lines->utf16.items, *to = fresh;
    size_t left = lines->utf16.count + *count, room = (size_t)2 * READ_SIZE;
    while (iconv(lines->from_utf16, &from, &left, &to, &room) == (size_t)-1 && errno == EILSEQ) {
        to = stpcpy(to, TEXT_REPLACEMENT_IN_UTF8);
        room -= strlen(TEXT_REPLACEMENT_IN_UTF8);
        from += sizeof(uint16_t);
        left -= sizeof(uint16_t);
    }
    memmove(lines->utf16.items, from, left);
    lines->utf16.count = left;
    *count = (size_t)(to - fresh);
    return NULL;
}

/** Read the next part of the file as UTF-8 into @fresh, which has room for twice READ_SIZE. */
static struct error *read_text(struct line_reader *lines, char *fresh, size_t *count)
{
    bool first = !byte_stream_offset(lines->stream);
    TRY(byte_stream_read(lines->stream, fresh, READ_SIZE, count));
    lines->drained = *count < READ_SIZE;
    // PowerShell's ">" and Notepad's "Unicode" write UTF-16 with one of these marks.
    if (first && *count >= 2 && (memcmp(fresh, "\xff\xfe", 2) == 0 || memcmp(fresh, "\xfe\xff", 2) == 0)) {
        iconv_t converter = iconv_open("UTF-8", "UTF-16");
        if ((intptr_t)converter == -1)
            return error_errno("%s: cannot convert from UTF-16", lines->path);
        lines->from_utf16 = converter;
    }
    return lines->from_utf16 ? convert_utf16(lines, fresh, count) : NULL;
}

/** Drop the lines that are done with, and read more. The buffer's one NUL follows its last byte. */
static struct error *read_more(struct line_reader *lines)
{
    size_t held = lines->buffer.count - lines->start, count;
    if (held > LINE_LENGTH_LIMIT)
        return error_format("%s: line %llu is longer than the limit of %u MiB", lines->path,
                            (unsigned long long)lines->number + 1, LINE_LENGTH_LIMIT >> 20);
    if (lines->start)
        memmove(lines->buffer.items, lines->buffer.items + lines->start, held);
    lines->start = 0;
    lines->buffer.count = held;
    TRY_MEMORY(vector_reserve(&lines->buffer, held + (size_t)2 * READ_SIZE));

    char *fresh = lines->buffer.items + held;
    TRY(read_text(lines, fresh, &count));
    for (char *zero = memchr(fresh, '\0', count); zero && zero < fresh + count; zero++)
        if (!*zero)
            *zero = ' ';
    fresh[count] = '\0';
    lines->buffer.count += count;
    return NULL;
}

/** Take the next line as it stands. */
static bool take_line(struct line_reader *lines)
{
    size_t length = 0;
    for (;;) {
        lines->text = lines->buffer.items + lines->start;
        length += strcspn(lines->text + length, "\r\n");
        if (lines->text[length] || lines->drained)
            break;
        lines->error = read_more(lines);
        if (lines->error)
            return false;
    }
    char ending = lines->text[length];
    if (!ending && !length)
        return false;

    lines->number += !(lines->after_return && !length && ending == '\n');
    lines->after_return = ending == '\r';
    lines->unterminated = !ending;
    lines->start += length + (ending != '\0');
    lines->length = length;
    return true;
}

bool line_reader_next(struct line_reader *lines)
{
    while (!lines->error && take_line(lines)) {
        // Files joined by cat have a mark at the start of each part.
        size_t mark = strlen(BYTE_ORDER_MARK);
        if (lines->length >= mark && memcmp(lines->text, BYTE_ORDER_MARK, mark) == 0) {
            lines->text += mark;
            lines->length -= mark;
        }
        while (lines->length && strchr(SCAN_BLANKS, lines->text[lines->length - 1]))
            lines->length--;
        lines->text[lines->length] = '\0';
        if (lines->length)
            return true;
    }
    return false;
}

bool line_reader_next_piece(struct line_reader *lines)
{
    bool is_first = !byte_stream_offset(lines->stream);
    lines->start = lines->buffer.count;
    if (lines->drained || lines->error || (lines->error = read_more(lines)))
        return false;
    size_t mark = is_first && text_after(lines->buffer.items, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    lines->text = lines->buffer.items + mark;
    lines->length = lines->buffer.count - mark;
    return true;
}

void line_reader_skip(struct line_reader *lines)
{
    if (lines->unterminated)
        lines->last_is_cut = true;
    else if (!lines->skipped++)
        lines->first_skipped = lines->number;
}
