/* Reading what the kernels in PTX text need of memory. */
#include <stdlib.h>
#include <string.h>

#include "mock/cuda/driver/code.h"

#define BLANKS " \t\r\n"

static const char *find(const char *text, const char *end, const char *word)
{
    return memmem(text, (size_t)(end - text), word, strlen(word));
}

/** The compiler declares a kernel's frame as `.local .align 16 .b8 __local_depot0[4096];`. */
static int local_bytes(const char *body, const char *end)
{
    const char *depot = find(body, end, "__local_depot"), *size = depot ? find(depot, end, "[") : NULL;
    long bytes = size ? strtol(size + 1, NULL, 10) : 0;
    return bytes > 0 && bytes <= INT_MAX ? (int)bytes : 0;
}

static CUresult read_kernel(CUlibrary library, const char *entry, const char *end)
{
    const char *function = find(entry, end, ".func");
    int bytes = local_bytes(entry, function ? function : end);
    if (!bytes)
        return CUDA_SUCCESS;
    entry += strspn(entry, BLANKS);
    char *name = strndup(entry, strcspn(entry, BLANKS "({"));
    CUkernel kernel = name ? library_add_kernel(library, name) : NULL;
    free(name);
    if (!kernel)
        return CUDA_ERROR_OUT_OF_MEMORY;
    kernel->local_bytes = bytes;
    return CUDA_SUCCESS;
}

CUresult ptx_read(CUlibrary library, const char *image, size_t size)
{
    if (!*image || !strchr("/." BLANKS, *image))
        return CUDA_SUCCESS;
    char *text = strndup(image, size);
    if (!text)
        return CUDA_ERROR_OUT_OF_MEMORY;
    CUresult status = CUDA_SUCCESS;
    const char *end = text + strlen(text);
    library->calls_malloc = strstr(text, ") malloc");
    for (const char *entry = strstr(text, ".entry"), *next; entry && !status; entry = next) {
        entry += strlen(".entry");
        next = strstr(entry, ".entry");
        status = read_kernel(library, entry, next ? next : end);
    }
    free(text);
    return status;
}
