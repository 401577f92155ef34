#include "analyzer/write/html/packing.h"

#include <stdint.h>

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define MEMORY_LEVEL 8
#define LEVEL 4 // Higher ones take several times as long, to save a tenth.

struct packer {
    FILE *file;
    z_stream stream;
    unsigned char packed[3 * 4096]; // Whole groups of three, so that only the last one is padded.
};

void base64_write(FILE *file, const unsigned char *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t start = 0; start < size; start += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (start + i < size ? bytes[start + i] : 0);
        for (size_t i = 0; i < 4; i++)
            putc_unlocked(start + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', file);
    }
}

static void drain(struct packer *packer)
{
    base64_write(packer->file, packer->packed, sizeof packer->packed - packer->stream.avail_out);
    packer->stream.next_out = packer->packed;
    packer->stream.avail_out = sizeof packer->packed;
}

static int pack(struct packer *packer, int flush)
{
    if (!packer->stream.avail_out)
        drain(packer);
    return deflate(&packer->stream, flush);
}

static ssize_t write_packed(void *cookie, const char *text, size_t size)
{
    struct packer *packer = cookie;
    packer->stream.next_in = (const unsigned char *)text;
    packer->stream.avail_in = (unsigned)size;
    while (packer->stream.avail_in)
        if (pack(packer, Z_NO_FLUSH) != Z_OK)
            return 0;
    return (ssize_t)size;
}

static int close_packed(void *cookie)
{
    SCOPED(free) struct packer *packer = cookie;
    int status = Z_OK;
    while (status == Z_OK)
        status = pack(packer, Z_FINISH);
    drain(packer);
    deflateEnd(&packer->stream);
    return status == Z_STREAM_END ? 0 : EOF;
}

struct error *packing_open(FILE *file, FILE **result)
{
    SCOPED(free) struct packer *packer = calloc(1, sizeof *packer);
    TRY_MEMORY(packer);
    packer->file = file;
    packer->stream.next_out = packer->packed;
    packer->stream.avail_out = sizeof packer->packed;
    TRY_MEMORY(deflateInit2(&packer->stream, LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                            Z_DEFAULT_STRATEGY) == Z_OK);
    *result = fopencookie(packer, "w", (cookie_io_functions_t){.write = write_packed, .close = close_packed});
    if (!*result) {
        deflateEnd(&packer->stream);
        return &error_no_memory;
    }
    packer = NULL;
    return NULL;
}
