#include "analyzer/import/kineto/feed.h"

#include <inttypes.h>

#include "analyzer/base/text.h"
#include "analyzer/trace/reader.h"

#define BETWEEN_EVENTS "},{\""             // Less any blanks.
#define RESUMPTION "{\"traceEvents\":[{\"" // Brings a new parser to just after that.

struct feed {
    struct element_parser *parser;
    yajl_handle handle; // NULL while it looks for the next event.
    size_t matched;     // Of BETWEEN_EVENTS.
    uint64_t offset;    // Of the piece in hand.
    uint64_t stalled;   // How long the value in hand is, roughly.
    uint64_t flaws, first_flaw;
    bool has_more; // After the end of the JSON.
};

static void feed_stop(struct feed *feed)
{
    if (feed->handle)
        yajl_free(TAKE(feed->handle));
}

static struct error *feed_start(struct feed *feed, const char *text)
{
    element_parser_restart(feed->parser);
    TRY_MEMORY(feed->handle = yajl_alloc(&element_callbacks, NULL, feed->parser));
    yajl_config(feed->handle, yajl_dont_validate_strings, 1);
    yajl_parse(feed->handle, (const unsigned char *)text, strlen(text));
    return NULL;
}

/** JSON forbids control characters in a string, and outside of one a blank does as well. */
static void blank_controls(char *text, size_t size)
{
    typedef unsigned char bytes __attribute__((vector_size(16), aligned(1), may_alias));
    size_t done = 0;
    for (; done + sizeof(bytes) <= size; done += sizeof(bytes)) {
        bytes *part = (bytes *)(text + done), is_control = (bytes)(*part < ' ');
        *part = (*part & ~is_control) | (is_control & ' ');
    }
    for (; done < size; done++)
        if ((unsigned char)text[done] < ' ')
            text[done] = ' ';
}

/* These two add to @done what they use of @text. */

static struct error *seek_event(struct feed *feed, const char *text, size_t size, size_t *done)
{
    while (*done < size && BETWEEN_EVENTS[feed->matched]) {
        char next = text[(*done)++];
        if (next != ' ')
            feed->matched = next == BETWEEN_EVENTS[feed->matched] ? feed->matched + 1 : next == '}';
    }
    return BETWEEN_EVENTS[feed->matched] ? NULL : feed_start(feed, RESUMPTION);
}

static struct error *parse(struct feed *feed, const char *text, size_t size, size_t *done)
{
    if (yajl_parse(feed->handle, (const unsigned char *)text + *done, size - *done) == yajl_status_ok) {
        *done = size;
        return NULL;
    }
    TRY(TAKE(feed->parser->error));
    size_t used = yajl_get_bytes_consumed(feed->handle);
    *done += used < size - *done ? used : size - *done;
    if (feed->parser->is_done)
        return NULL;
    if (!feed->flaws++)
        feed->first_flaw = feed->offset + *done;
    // The flaw may be the very brace that ends the event.
    feed->matched = used && text[*done - 1] == '}';
    feed_stop(feed);
    return NULL;
}

static struct error *feed_piece(struct feed *feed, char *text, size_t size)
{
    struct element_parser *parser = feed->parser;
    blank_controls(text, size);
    parser->has_advanced = false;
    size_t done = 0;
    while (done < size && !parser->is_done)
        TRY(feed->handle ? parse(feed, text, size, &done) : seek_event(feed, text, size, &done));
    feed->has_more = text[done + strspn(text + done, " ")];
    feed->offset += size;
    feed->stalled = parser->has_advanced || parser->is_done || !feed->handle ? 0 : feed->stalled + size;
    return NULL;
}

static struct error *tell_flaws(const struct feed *feed, struct trace *trace)
{
    const char *path = feed->parser->path;
    if (feed->flaws)
        TRY(trace_warn(
            trace, "%s: skipped %s, %s byte %" PRIu64, path,
            text_counted(feed->flaws, "event that is no valid JSON", "events that are no valid JSON").text,
            feed->flaws == 1 ? "at" : "the first at", feed->first_flaw));
    if (feed->has_more)
        return trace_warn(trace, "%s: skipped what follows the JSON; give each trace as a file of its own",
                          path);
    if (feed->parser->is_done)
        return NULL;
    trace->lossy = true;
    return trace_warn(trace, "%s: the file is cut short; the events in its first %s were read", path,
                      text_counted(feed->offset, "byte", "bytes").text);
}

struct error *feed_file(struct element_parser *parser, struct trace *trace)
{
    SCOPED_VALUE(line_reader_close) struct line_reader lines = {0};
    SCOPED_VALUE(feed_stop) struct feed feed = {.parser = parser};
    TRY(line_reader_open(&lines, parser->path));
    TRY(feed_start(&feed, ""));
    while (!feed.has_more && line_reader_next_piece(&lines)) {
        TRY(feed_piece(&feed, lines.text, lines.length));
        if (feed.stalled <= JSON_VALUE_LIMIT)
            continue;
        // A crash can leave zeros where the rest of the file should be.
        if (strspn(lines.text, " ") == lines.length)
            break;
        return error_format("%s: the value before byte %" PRIu64 " is longer than the limit of %u MiB",
                            parser->path, feed.offset, JSON_VALUE_LIMIT >> 20);
    }
    TRY(TAKE(lines.error));
    if (!parser->has_events)
        return error_format("%s: the file %s, so it holds no events", parser->path,
                            parser->is_done ? "has no list traceEvents" : "is cut short before traceEvents");
    if (byte_stream_flaw(lines.stream) && !feed.flaws)
        return reader_finish_bytes(trace, lines.stream);
    TRY(tell_flaws(&feed, trace));
    return reader_finish_bytes(trace, lines.stream);
}
