#include "analyzer/cli/shell.h"

#include <string.h>

#include "analyzer/base/text.h"

#define PLAIN "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+,-./:=@_"

void shell_print_path(FILE *file, const char *path)
{
    const char *quote = path[strspn(path, PLAIN)] ? "'" : "";
    fprintf(file, "%s%s", path[0] == '-' ? "./" : "", quote);
    for (const char *inner; (inner = strchr(path, '\'')); path = inner + 1) {
        text_print_bytes(file, path, (size_t)(inner - path));
        fputs("'\\''", file);
    }
    text_print(file, path);
    fputs(quote, file);
}
