/*
 * What the reading verbs share: opening TRACE, and the options that make its filter and its grouping.
 *
 *     SCOPED_VALUE(input_close) struct input input = {0};
 *     TRY(options_parse(&(struct command){..., .input = &input}, argc, argv, &operands));
 *     TRY(input_open(&input, operands.items, operands.count));
 *     ...
 *     input_print_messages(&input);
 */
#pragma once

#include "analyzer/cli/options.h"
#include "analyzer/query/group_by.h"
#include "analyzer/query/survey.h"

#define INPUT_FLAGS_MAX 11

struct input {
    bool takes_window, takes_by; // Set by the verbs for which --from and --to, or --by, make sense.

    const char *device, *pid, *rank, *memory, *view, *frames, *from, *to, *by; // As typed, or NULL.
    struct repeated where;

    struct trace *trace;
    struct filter filter;
    struct condition conditions[REPEATS_MAX]; // The filter's.
    struct survey survey;                     // Holds its edges and labels.
    struct grouping grouping;
};

/** Apply --frames to the trace. input_open() does this itself. */
struct error *input_show_frames(struct input *input);

/** Make the filter, but for its device and window. input_open() does this itself. */
struct error *input_parse(struct input *input);

/** Open the trace and make the filter. Refuses no path, and a device, pid or rank that it lacks. */
struct error *input_open(struct input *input, char *const *paths, size_t count);

/** False if either does not exist. */
bool is_same_file(const char *first, const char *second);

enum protection {
    PROTECT_RECORDED,   // The inputs, and the files of any trace folder.
    PROTECT_PACKED_TOO, // A packed file may be all that is left of a run.
};

/** Refuse an output @path, or NULL, that is a trace. A slip of the hand after -o must not cost one. */
struct error *input_protect(const char *path, char *const *inputs, size_t count, enum protection protection);

/** Print the trace's notes and warnings on stderr: last, and only on success, as an error is one line. */
void input_print_messages(const struct input *input);

void input_close(struct input *input);

/** Describe the shared options for options_parse(), and return how many there are. */
size_t input_flags(struct input *input, struct flag flags[INPUT_FLAGS_MAX]);

/** Say what the words in their help stand for. */
void input_print_help(const struct input *input);
