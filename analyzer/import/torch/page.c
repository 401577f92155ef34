#include "analyzer/import/torch/page.h"

#include <ctype.h>

#include "analyzer/import/torch/pickle.h"
#include "analyzer/trace/reader.h"

// The script has: const local_files = [{"name": "snapshot.pickle", "base64": "..."}]
#define LIST_START "local_files=["
#define LIST_END ']'
#define DATA_KEY "base64"
#define QUOTES "\"'`"

/** The text is read in pieces, since the snapshot is one line of any length. */
struct page {
    struct line_reader lines;
    size_t place; // In the current piece.
};

static void page_close(struct page *page)
{
    line_reader_close(&page->lines);
}

static bool has_more(struct page *page)
{
    while (page->place == page->lines.length) {
        if (!line_reader_next_piece(&page->lines))
            return false;
        page->place = 0;
    }
    return true;
}

/** The next character that is not blank, or 0 at the end. */
static char take(struct page *page)
{
    while (has_more(page)) {
        char character = page->lines.text[page->place++];
        if (!isspace((unsigned char)character))
            return character;
    }
    return 0;
}

/** Move past @word, whatever blanks are in it. It must come before @stop, and not far off. */
static bool seek(struct page *page, const char *word, char stop)
{
    uint64_t limit = byte_stream_offset(page->lines.stream) + READER_CONSOLE_LIMIT;
    for (size_t matched = 0; word[matched];) {
        char character = take(page);
        if (!character || character == stop || byte_stream_offset(page->lines.stream) > limit)
            return false;
        matched = character == word[matched] ? matched + 1 : character == word[0];
    }
    return true;
}

/** Move into the string that follows the key. */
static bool enter_data(struct page *page)
{
    if (!seek(page, LIST_START, 0) || !seek(page, DATA_KEY, LIST_END) || !seek(page, ":", LIST_END))
        return false;
    char quote = take(page);
    return quote && strchr(QUOTES, quote);
}

bool torch_page_recognises(const char *path, const unsigned char *head, size_t size)
{
    // Byte-order marks and the zeros of UTF-16 are no more graphic than blanks are.
    size_t first = 0;
    while (first < size && !(isascii(head[first]) && isgraph(head[first])))
        first++;
    if (first == size || head[first] != '<')
        return false;
    SCOPED_VALUE(page_close) struct page page = {0};
    SCOPED(error_destroy) struct error *error = line_reader_open(&page.lines, path);
    return !error && enter_data(&page);
}

/** Decode base64 up to the closing quote. Blanks, padding and the backslash of JSON's "\/" are passed over.
 */
static struct error *decode(struct page *page, byte_buffer *bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t values[UINT8_MAX + 1] = {0}; // Plus one.
    for (uint8_t i = 0; digits[i]; i++)
        values[(uint8_t)digits[i]] = i + 1;

    for (unsigned bits = 0, held = 0; has_more(page);) {
        const char *text = page->lines.text + page->place, *end = page->lines.text + page->lines.length;
        TRY_MEMORY(vector_reserve(bytes, bytes->count + page->lines.length));
        unsigned char *out = bytes->items + bytes->count;
        for (; text < end; text++) {
            unsigned value = values[(uint8_t)*text];
            if (!value && !strchr(" \t\r\n=\\", *text))
                break;
            if (!value)
                continue;
            bits = bits << 6 | (value - 1);
            held += 6;
            if (held >= 8) {
                held -= 8;
                *out++ = (unsigned char)(bits >> held);
            }
        }
        bytes->count = (size_t)(out - bytes->items);
        page->place = (size_t)(text - page->lines.text);
        if (text < end && strchr(QUOTES, *text))
            break;
        if (text < end)
            return error_format(
                "%s: the page's snapshot is damaged: it is not base64 after its first %zu bytes",
                page->lines.path, bytes->count);
    }
    return NULL;
}

struct error *torch_page_read(struct trace *trace, const char *path, byte_buffer *bytes)
{
    SCOPED_VALUE(page_close) struct page page = {0};
    TRY(line_reader_open(&page.lines, path));
    if (enter_data(&page))
        TRY(decode(&page, bytes));
    bool has_another = seek(&page, DATA_KEY, LIST_END);
    TRY(reader_finish_lines(trace, &page.lines));
    if (has_another)
        return error_format("%s: the page holds more than one snapshot; give their pickles instead", path);
    if (!pickle_recognises(bytes->items, bytes->count))
        return error_format("%s: what the page holds is no pickle of a snapshot", path);
    return NULL;
}
