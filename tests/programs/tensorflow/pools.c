/*
 * pools SCOPE LIBRARY:SOURCE:LIMIT:REQUEST,REQUEST... ...
 *
 * Loads each library with the scope "local" or "global", and then drives one pool of each through its virtual
 * table. Sizes are in bytes. A request that ends with ? is optional, and one with ! is freed at once.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "allocator.h"
#include "driver.h"

#define POOLS_MAX 8

static void drive(struct allocator *pool, char *requests)
{
    for (char *request; (request = strsep(&requests, ","));) {
        char *end;
        size_t size = strtoull(request, &end, 10);
        void *block = pool->methods->allocate(pool, 256, size, &(bool){*end != '?'});
        printf("%s %s %zu\n", pool->served_by, block ? "gave" : "refused", size);
        if (*end == '!') {
            pool->methods->deallocate(pool, block);
            printf("%s took back\n", pool->served_by);
        }
    }
}

int main(int count, char **words)
{
    static struct allocator pools[POOLS_MAX];
    if (count < 3 || count > POOLS_MAX || use_first_device())
        return 2;
    for (int i = 2; i < count; i++) {
        void *library =
            dlopen(strsep(&words[i], ":"), RTLD_NOW | (*words[1] == 'g' ? RTLD_GLOBAL : RTLD_LOCAL));
        if (!library)
            return 2;
        ((void (*)(struct allocator *))dlsym(library, "construct"))(&pools[i]);
        const char *source = strsep(&words[i], ":");
        pools[i].source = *source == 'p' ? FROM_PINNED : *source == 'm' ? FROM_MALLOC : FROM_DEVICE;
        pools[i].size_error = strcmp(source, "unknown") == 0 ? (size_t)1 << 40 : 0;
        pools[i].limit = strtoull(strsep(&words[i], ":"), NULL, 10);
        snprintf(pools[i].name, sizeof pools[i].name, "%s",
                 pools[i].source == FROM_DEVICE ? "GPU_0_bfc" : "host_bfc");
    }
    for (int i = 2; i < count; i++)
        drive(&pools[i], words[i]);
    return 0;
}
