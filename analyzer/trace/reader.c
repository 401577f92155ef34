#include "analyzer/trace/reader.h"

#include <inttypes.h>

#include "analyzer/base/text.h"

struct error *reader_head_is(const char *path, bool (*recognises)(const unsigned char *head, size_t size),
                             bool *result)
{
    SCOPED(byte_stream_close) struct byte_stream *stream = NULL;
    TRY(byte_stream_open(path, &stream));
    unsigned char head[READER_HEAD_SIZE];
    size_t size;
    TRY(byte_stream_read(stream, head, sizeof head, &size));
    *result = recognises(head, size);
    return NULL;
}

struct error *reader_finish_bytes(struct trace *trace, const struct byte_stream *stream)
{
    const char *flaw = byte_stream_flaw(stream);
    if (!flaw)
        return NULL;
    trace->lossy = true;
    return trace_warn(trace, "%s: the compressed data %s; the first %s were read", byte_stream_path(stream),
                      flaw, text_counted(byte_stream_offset(stream), "byte", "bytes").text);
}

struct error *reader_finish_lines(struct trace *trace, struct line_reader *lines)
{
    if (lines->error)
        return TAKE(lines->error);
    if (lines->skipped)
        TRY(trace_warn(
            trace, "%s: skipped %s, %s line %" PRIu64, lines->path,
            text_counted(lines->skipped, "line that is no record", "lines that are no records").text,
            lines->skipped == 1 ? "at" : "the first at", lines->first_skipped));
    if (lines->last_is_cut)
        TRY(trace_warn(trace, "%s: skipped the last line, %" PRIu64 ", which is cut short or is no record",
                       lines->path, lines->number));
    return reader_finish_bytes(trace, lines->stream);
}
