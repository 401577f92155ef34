#include "analyzer/import/open.h"

#include <sys/stat.h>

#include <gpumemtrace/launch.h>
#include <gpumemtrace/names.h>

#include "analyzer/base/text.h"
#include "analyzer/import/unread.h"
#include "analyzer/trace/file.h"
#include "analyzer/trace/folder_walk.h"
#include "analyzer/trace/read/gaps.h"
#include "analyzer/trace/reader.h"

#define READER_ADDRESS(name) &name##_reader,
static const struct reader *const readers[] = {READERS(READER_ADDRESS)};

/** The files found so far, which all belong to one reader. */
struct search {
    struct trace *trace;
    const struct reader *reader;
    VECTOR(const char *) paths;
    struct map seen; // Paths, by file system and inode.
};

static void search_free(struct search *search)
{
    vector_free(&search->paths);
    map_free(&search->seen);
}

/** What a file is. At most one of these is set. */
struct identity {
    const struct reader *reader;
    const struct unread_format *unread;
};

static struct error *refuse(const char *path, const struct unread_format *format)
{
    return error_format("%s: this is %s; %s", path, format->name, format->next_step);
}

static struct error *recognise_head(const char *path, struct identity *result)
{
    SCOPED(byte_stream_close) struct byte_stream *stream = NULL;
    TRY(byte_stream_open(path, &stream));
    unsigned char head[READER_HEAD_SIZE];
    size_t size;
    TRY(byte_stream_read(stream, head, sizeof head, &size));
    if (!size && byte_stream_flaw(stream))
        return error_format("%s: the compressed data %s", path, byte_stream_flaw(stream));
    for (size_t i = 0; i < COUNT_OF(readers) && !result->reader; i++)
        if (readers[i]->recognises && readers[i]->recognises(path, head, size))
            result->reader = readers[i];
    if (!result->reader)
        result->unread = unread_format_of(path, head, size);
    else if (result->reader->refuses_gzip && byte_stream_is_compressed(stream))
        return error_format("%s: a %s file must be unpacked with gunzip first", path, result->reader->format);
    return NULL;
}

/** A file that cannot be read as lines is no text format's, so that is no error here. */
static struct error *recognise_lines(const char *path, const struct reader **result)
{
    SCOPED_VALUE(line_reader_close) struct line_reader lines = {0};
    TRY(line_reader_open(&lines, path));
    while (!*result && line_reader_next(&lines)) {
        for (size_t i = 0; i < COUNT_OF(readers) && !*result; i++)
            if (readers[i]->recognises_line && readers[i]->recognises_line(lines.text))
                *result = readers[i];
        if (byte_stream_offset(lines.stream) > READER_CONSOLE_LIMIT)
            break;
    }
    return NULL;
}

static struct error *identify(const char *path, struct identity *result)
{
    *result = (struct identity){0};
    TRY(recognise_head(path, result));
    return result->reader || result->unread ? NULL : recognise_lines(path, &result->reader);
}

/** Set @result to the file's reader, or to NULL. A format that is known and not read is an error. */
static struct error *recognise(const char *path, const struct reader **result)
{
    struct identity identity;
    TRY(identify(path, &identity));
    *result = identity.reader;
    return identity.unread ? refuse(path, identity.unread) : NULL;
}

struct error *trace_is_other_file(const char *path, bool *result)
{
    struct stat status;
    const struct reader *reader;
    *result = false;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return NULL;
    TRY(recognise(path, &reader));
    *result = !reader;
    return NULL;
}

static struct error *add_file(struct search *search, const char *path, const struct stat *status,
                              const struct reader *reader)
{
    if (search->reader && search->reader->open != reader->open)
        return error_format("%s: a %s file cannot be read together with %s files", path, reader->format,
                            search->reader->format);
    search->reader = reader;

    const char **seen = map_insert(&search->seen, status->st_dev, status->st_ino);
    TRY_MEMORY(seen);
    // A compaction deletes files, and the next one that it writes may get such a file's inode.
    struct stat earlier;
    if (*seen && stat(*seen, &earlier) == 0 && earlier.st_ino == status->st_ino)
        return NULL;
    *seen = intern_string(&search->trace->strings, path);
    return *seen && vector_push(&search->paths, *seen) ? NULL : &error_no_memory;
}

struct derived_file {
    const char *path;
    struct stat status;
    const struct reader *reader;
};

/** What a folder has given, and what it falls back on if that is nothing. */
struct listing {
    bool found;
    VECTOR(struct derived_file) derived;
    struct error *refusal; // For the first file of a format that is not read.
};

static void listing_free(struct listing *listing)
{
    vector_free(&listing->derived);
    error_destroy(listing->refusal);
}

/** A folder may hold other things too, and a running program may remove a file at any moment. */
static struct error *add_folder_entry(struct search *search, const char *folder, const char *name,
                                      struct listing *listing)
{
    SCOPED(free) char *path = text_path_in(folder, name);
    TRY_MEMORY(path);

    struct stat status;
    if (stat(path, &status) != 0)
        return file_is_gone(path) ? NULL : error_errno("%s", path);
    if (!S_ISREG(status.st_mode) || gmt_keeps_names(name))
        return NULL;
    struct identity identity;
    struct error *error = identify(path, &identity);
    if (error && file_is_gone(path)) {
        error_destroy(error);
        return NULL;
    }
    if (identity.unread && !listing->refusal)
        listing->refusal = refuse(path, identity.unread);
    if (error || !identity.reader)
        return error;
    if (identity.reader->is_derived) {
        const char *kept = intern_string(&search->trace->strings, path);
        TRY_MEMORY(kept &&
                   vector_push(&listing->derived, (struct derived_file){kept, status, identity.reader}));
        return NULL;
    }
    listing->found = true;
    return add_file(search, path, &status, identity.reader);
}

static struct error *add_folder(struct search *search, const char *folder)
{
    const char *kept = intern_string(&search->trace->strings, folder);
    TRY_MEMORY(kept && vector_push(&search->trace->folders, kept));
    SCOPED_VALUE(listing_free) struct listing listing = {0};
    SCOPED_VALUE(folder_walk_free) struct folder_walk walk = {.folder = folder};
    for (const char *name; (name = folder_walk_next(&walk));)
        TRY(add_folder_entry(search, folder, name, &listing));
    TRY(TAKE(walk.error));
    if (listing.found)
        return NULL;
    VECTOR_FOR_EACH(file, &listing.derived)
        TRY(add_file(search, file->path, &file->status, file->reader));
    if (listing.derived.count)
        return NULL;
    return listing.refusal ? TAKE(listing.refusal)
                           : error_format("%s: the folder holds no trace files", folder);
}

static struct error *add_path(struct search *search, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return error_errno("%s", path);
    if (S_ISDIR(status.st_mode))
        return add_folder(search, path);
    if (!S_ISREG(status.st_mode))
        return error_format("%s: a trace is read more than once, so it must be a regular file or a folder",
                            path);
    // As in `report trace/*`. These are found beside the other files.
    if (gap_name_parse(text_file_name(path), &(struct gap_name){0}) || gmt_keeps_names(path))
        return NULL;
    if (status.st_size == 0)
        return error_format("%s: the file is empty", path);

    const struct reader *reader;
    TRY(recognise(path, &reader));
    if (!reader)
        return error_format("%s: the file is not a trace in any format that gpumemtrace reads", path);
    return add_file(search, path, &status, reader);
}

/** A pack keeps names and warnings, so this serves it too. */
static struct error *identify_mock(struct trace *trace)
{
    VECTOR_FOR_EACH(device, &trace->devices) {
        const char *model = text_after(device->name, GMT_MOCK_NAME " ");
        if (model && strcmp(model, "GPU") != 0)
            trace->mock_card = model;
    }
    VECTOR_FOR_EACH(warning, &trace->warnings) {
        const char *function = text_after(*warning, GMT_MOCK_REFUSAL);
        TRY_MEMORY(!function || vector_push(&trace->refused, function));
    }
    // A refusal can end the program before it names a device.
    trace->mock |= trace->refused.count > 0;
    return NULL;
}

/** A pack names the format that it was made from, so this serves it too. */
static void take_format_facts(struct trace *trace)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (strcmp(readers[i]->format, trace->format) == 0) {
            trace->owner = readers[i]->owner;
            trace->blank_name = readers[i]->blank_name;
        }
    }
}

struct error *trace_open(char *const *paths, size_t count, struct trace **result)
{
    SCOPED(trace_close) struct trace *trace = trace_create(paths[0]);
    TRY_MEMORY(trace);
    SCOPED_VALUE(search_free) struct search search = {.trace = trace, .seen = MAP_OF(const char *)};
    for (size_t i = 0; i < count; i++)
        TRY(add_path(&search, paths[i]));
    if (!search.reader)
        return error_format("no trace was given");

    trace->format = search.reader->format;
    trace->capabilities = search.reader->capabilities;
    TRY(search.reader->open(trace, search.paths.items, search.paths.count));
    take_format_facts(trace);
    TRY(identify_mock(trace));
    *result = TAKE(trace);
    return NULL;
}
