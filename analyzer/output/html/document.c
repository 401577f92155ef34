#include "analyzer/output/html/document.h"

#include <stdint.h>

#include "analyzer/base/scoped.h"
#include "analyzer/output/gzip.h"

#define GZIP_LEVEL 4 // Higher ones take several times as long, to save a tenth.

static void base64_write(FILE *file, const unsigned char *bytes, size_t size)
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

static void allow(FILE *file, const char *directive, const struct asset *asset)
{
    fprintf(file, "; %s 'sha256-", directive);
    base64_write(file, asset->digest, sizeof asset->digest);
    putc('\'', file);
}

void document_begin(const struct page_assets *assets, FILE *file)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; "
          "form-action 'none'; require-trusted-types-for 'script'",
          file);
    allow(file, "style-src", assets->style);
    allow(file, "script-src", assets->script);
    fprintf(file,
            "\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>gpumemtrace</title>\n<style>%s</style>\n</head>\n<body>\n%s",
            assets->style->text, assets->body->text);
}

struct error *document_embed(const char *name, data_writer write, const void *data, FILE *file)
{
    SCOPED(free) char *bytes = NULL;
    size_t size;
    SCOPED(fclose) FILE *packed = open_memstream(&bytes, &size);
    TRY_MEMORY(packed);
    SCOPED(fclose) FILE *plain = NULL;
    TRY(gzip_open(packed, GZIP_LEVEL, &plain));
    TRY(write(data, plain));
    TRY_MEMORY(!ferror(plain) && fclose(TAKE(plain)) == 0 && !ferror(packed) && fclose(TAKE(packed)) == 0 &&
               bytes);

    fprintf(file, "<script type=\"application/gzip\" id=\"%s\">", name);
    base64_write(file, (const unsigned char *)bytes, size);
    fputs("</script>\n", file);
    return NULL;
}

void document_end(const struct page_assets *assets, FILE *file)
{
    fprintf(file, "<script type=\"module\">%s</script>\n</body>\n</html>\n", assets->script->text);
}
