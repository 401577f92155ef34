#include "analyzer/base/byte_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include "analyzer/base/progress.h"

#define BLOCK_SIZE 65536
#define GZIP_ONLY (16 + MAX_WBITS)

struct byte_stream {
    const char *path, *flaw;
    int descriptor;
    bool compressed, ended;
    uint64_t file_size, file_offset, produced;
    struct progress progress;
    z_stream inflater;
    size_t start, end; // The part of `block` that is not read yet.
    unsigned char block[BLOCK_SIZE], packed[BLOCK_SIZE];
};

/** Read from the file itself. */
static struct error *fetch(struct byte_stream *stream, void *buffer, size_t size, size_t *count)
{
    ssize_t part;
    do
        part = read(stream->descriptor, buffer, size);
    while (part < 0 && errno == EINTR);
    *count = part > 0 ? (size_t)part : 0;
    if (part < 0)
        return error_errno("%s", stream->path);
    stream->file_offset += *count;
    return NULL;
}

static bool has_gzip_magic(const struct byte_stream *stream, uint64_t offset)
{
    unsigned char magic[2];
    return pread(stream->descriptor, magic, sizeof magic, (off_t)offset) == sizeof magic &&
           magic[0] == 0x1f && magic[1] == 0x8b;
}

struct error *byte_stream_open(const char *path, struct byte_stream **result)
{
    SCOPED(byte_stream_close) struct byte_stream *stream = calloc(1, sizeof *stream);
    TRY_MEMORY(stream);
    stream->path = path;
    stream->progress = (struct progress){.verb = "reading", .path = path};
    stream->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (stream->descriptor < 0 || fstat(stream->descriptor, &status) != 0)
        return error_errno("%s", path);
    stream->file_size = (uint64_t)status.st_size;
    if (has_gzip_magic(stream, 0)) {
        TRY_MEMORY(inflateInit2(&stream->inflater, GZIP_ONLY) == Z_OK);
        stream->compressed = true;
    }
    *result = TAKE(stream);
    return NULL;
}

void byte_stream_close(struct byte_stream *stream)
{
    if (!stream)
        return;
    progress_end(&stream->progress);
    if (stream->compressed)
        inflateEnd(&stream->inflater);
    scoped_close(&stream->descriptor);
    free(stream);
}

static uint64_t consumed(const struct byte_stream *stream)
{
    return stream->file_offset - stream->inflater.avail_in;
}

/** Inflate into the empty block. It may stay empty. */
static struct error *unpack(struct byte_stream *stream)
{
    z_stream *inflater = &stream->inflater;
    if (!inflater->avail_in) {
        size_t count;
        TRY(fetch(stream, stream->packed, BLOCK_SIZE, &count));
        inflater->next_in = stream->packed;
        inflater->avail_in = (uInt)count;
    }
    inflater->next_out = stream->block;
    inflater->avail_out = BLOCK_SIZE;
    int status = inflate(inflater, Z_NO_FLUSH);
    TRY_MEMORY(status != Z_MEM_ERROR);
    stream->end = BLOCK_SIZE - inflater->avail_out;

    if (status == Z_STREAM_END) {
        // Files joined by cat are one file. Anything else that follows is ignored, as gzip ignores it.
        stream->ended = !has_gzip_magic(stream, consumed(stream));
        inflateReset(inflater);
    } else if (status != Z_OK) {
        stream->ended = true;
        stream->flaw = status == Z_BUF_ERROR ? "is cut short" : "is damaged";
    }
    if (stream->produced > GZIP_ALLOWANCE && stream->produced / GZIP_EXPANSION_LIMIT > consumed(stream))
        return error_format("%s: the compressed data expands more than %d times, which is the limit; "
                            "unpack the file if it is a real trace",
                            stream->path, GZIP_EXPANSION_LIMIT);
    return NULL;
}

static struct error *refill(struct byte_stream *stream)
{
    stream->start = stream->end = 0;
    if (stream->compressed) {
        TRY(unpack(stream));
    } else {
        TRY(fetch(stream, stream->block, BLOCK_SIZE, &stream->end));
        stream->ended = !stream->end;
    }
    stream->produced += stream->end;
    if (stream->ended)
        progress_end(&stream->progress);
    else
        progress_update(&stream->progress, consumed(stream), stream->file_size);
    return NULL;
}

struct error *byte_stream_read(struct byte_stream *stream, void *buffer, size_t size, size_t *count)
{
    for (*count = 0; *count < size;) {
        size_t held = stream->end - stream->start, part = held < size - *count ? held : size - *count;
        if (!held && stream->ended)
            break;
        if (!held)
            TRY(refill(stream));
        memcpy((char *)buffer + *count, stream->block + stream->start, part);
        stream->start += part;
        *count += part;
    }
    return NULL;
}

struct error *byte_stream_read_all(struct byte_stream *stream, byte_buffer *bytes)
{
    TRY_MEMORY(vector_reserve(bytes, bytes->count + stream->file_size + BLOCK_SIZE));
    for (size_t count = BLOCK_SIZE; count == BLOCK_SIZE; bytes->count += count) {
        TRY_MEMORY(vector_reserve(bytes, bytes->count + BLOCK_SIZE));
        TRY(byte_stream_read(stream, bytes->items + bytes->count, BLOCK_SIZE, &count));
    }
    return NULL;
}

const char *byte_stream_path(const struct byte_stream *stream)
{
    return stream->path;
}

uint64_t byte_stream_offset(const struct byte_stream *stream)
{
    return stream->produced - (stream->end - stream->start);
}

bool byte_stream_is_compressed(const struct byte_stream *stream)
{
    return stream->compressed;
}

const char *byte_stream_flaw(const struct byte_stream *stream)
{
    return stream->flaw;
}
