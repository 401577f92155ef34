#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "mock/caches.h"
#include "mock/files.h"
#include "mock/loader/loader.h"

struct opening {
    const char *path;
    void *(*next)(const char *path, int flags);
};

/** auditwheel and its like put a dash and a hash after the stem, as in libcudart-1a2b3c4d.so.12.4.127. */
static const char *skip_hashes(const char *text)
{
    size_t digits;
    while (*text == '-' && (digits = strspn(text + 1, "0123456789abcdef")) >= 6)
        text += 1 + digits;
    return text;
}

static bool is_copy_of(const char *name, const char *file)
{
    const char *suffix = strstr(file, ".so");
    size_t stem = suffix - file, length = strlen(suffix);
    if (strncmp(name, file, stem) != 0)
        return false;
    name = skip_hashes(name + stem);
    return strcmp(name, ".so") == 0 || (strncmp(name, suffix, length) == 0 && strchr(".", name[length]));
}

const char *stand_in_for(const char *path)
{
    static const char *const files[] = {MOCK_CUDA_11, MOCK_RUNTIMES, MOCK_STAND_INS, MOCK_ON_DEMAND};
    const char *slash = strrchr(path, '/');
    // From the end, so that a name with no version gets the newest.
    for (size_t index = sizeof files / sizeof *files; index-- > 0;) {
        if (is_copy_of(slash ? slash + 1 : path, files[index]))
            return files[index];
    }
    return NULL;
}

/** A link such as libcublas.so leads to the release that is meant. A path that leads nowhere must still fail.
 */
static const char *stand_in_at(const char *path)
{
    const char *by_name = stand_in_for(path);
    if (!by_name || !strchr(path, '/') || strchr(path, '$'))
        return by_name;
    char *target = realpath(path, NULL);
    const char *by_target = target ? stand_in_for(target) : NULL;
    const char *result = by_target ? by_target : target ? by_name : NULL;
    free(target);
    return result;
}

static bool is_on_demand(const char *name)
{
    static const char *const files[] = {MOCK_ON_DEMAND};
    for (size_t index = 0; index < sizeof files / sizeof *files; index++) {
        if (strcmp(name, files[index]) == 0)
            return true;
    }
    return false;
}

struct opening redirect(const char *path, int flags);

EARLY struct opening redirect(const char *path, int flags)
{
    static void *_Atomic next;
    if (!next) {
        advice_prepare();
        next = dlsym(RTLD_NEXT, "dlopen");
    }
    struct opening opening = {path, next};
    if (!path || (flags & RTLD_NOLOAD)) // That asks about the very file.
        return opening;

    int saved_errno = errno;
    mock_redirect_caches(); // A script that names its own caches does so before it loads a compiler.
    const char *name = stand_in_at(path);
    if (name && opening.next(name, RTLD_LAZY | (is_on_demand(name) ? 0 : RTLD_NOLOAD)))
        opening.path = name;
    errno = saved_errno;
    return opening;
}
