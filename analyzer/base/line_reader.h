/*
 * The lines of a text file as people really keep it: perhaps compressed or in UTF-16, with byte-order
 * marks, any of LF, CR LF and CR, blank lines, trailing spaces and no final newline.
 *
 *     SCOPED_VALUE(line_reader_close) struct line_reader lines = {0};
 *     TRY(line_reader_open(&lines, path));
 *     while (line_reader_next(&lines))
 *         if (!parse(lines.text))
 *             line_reader_skip(&lines);
 *     TRY(reader_finish_lines(trace, &lines));      in trace/reader.h: the error, or the warnings
 */
#pragma once

#include <iconv.h>

#include "analyzer/base/byte_stream.h"

#define LINE_LENGTH_LIMIT (16u << 20)

struct line_reader {
    // The current line. It is never empty, ends in NUL and in no space, and may be changed by the caller. A
    // NUL in the file reads as a space.
    char *text;
    size_t length;
    uint64_t number;   // From 1.
    bool unterminated; // The file ends in it, so it may be cut short.

    uint64_t skipped, first_skipped; // How many lines, and the number of the first.
    bool last_is_cut;                // An unterminated line was skipped. It is not among those.
    struct error *error;             // What stopped the reading.

    const char *path;
    struct byte_stream *stream;
    VECTOR(char) buffer;
    size_t start;
    iconv_t from_utf16; // NULL for UTF-8.
    VECTOR(char) utf16; // Read, and not converted yet.
    bool drained, after_return;
};

/** @path must outlive the reader, which must be closed even after an error. */
struct error *line_reader_open(struct line_reader *lines, const char *path);
void line_reader_close(struct line_reader *lines);

/** Move to the next line that is not blank. False means the end, or an error. */
bool line_reader_next(struct line_reader *lines);

/** Instead of lines, move to as much text as one read gives, with its blanks and line ends. */
bool line_reader_next_piece(struct line_reader *lines);

/** Count the current line as one that is no record. */
void line_reader_skip(struct line_reader *lines);
