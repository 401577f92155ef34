/* Uses the annotation header in the way that its first argument names. It is valid as C and as C++. */
#include <gpumemtrace/annotate.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hold.h"

static void named(const char *name)
{
    gpumemtrace_push(name);
    gpumemtrace_label(hold(1000) + 999, name);
    gpumemtrace_mark(name);
    gpumemtrace_pop();
    hold(24);
}

static void pool(void)
{
    char *arena = hold(1 << 20);
    gpumemtrace_push("carve");
    gpumemtrace_pool_allocate(arena, 100);
    gpumemtrace_pool_allocate(arena + 256, 2000);
    gpumemtrace_pool_allocate(arena + 4096, 30000);
    gpumemtrace_label(arena, "first");
    gpumemtrace_label(arena + 300, "second");
    gpumemtrace_pool_free(arena + 4096);
}

static void nest(int depth)
{
    for (int i = 0; i < depth; i++)
        gpumemtrace_push("level");
    hold(1);
    for (int i = 1; i < depth; i++)
        gpumemtrace_pop();
    hold(2);
}

static void many_empty(void)
{
    char name[32];
    hold(1);
    for (int i = 0; i < 200000; i++) {
        snprintf(name, sizeof name, "step %d", i);
        gpumemtrace_push(name);
        if (i == 199999)
            hold(2);
        gpumemtrace_pop();
    }
}

static void *on_thread(void *unused)
{
    gpumemtrace_push("never popped");
    hold(2);
    return unused;
}

static void family(void)
{
    pthread_t thread;
    gpumemtrace_push("parent");
    hold(1);
    pthread_create(&thread, NULL, on_thread, NULL);
    pthread_join(thread, NULL);
    if (fork() == 0) {
        gpumemtrace_push("child");
        hold(4);
        _exit(0);
    }
    wait(NULL);
    hold(8);
}

// Under this name for a build as a plugin.
#ifdef __cplusplus
extern "C"
#endif
    int
    run(const char *way, const char *name);

int run(const char *way, const char *name)
{
    if (strcmp(way, "named") == 0)
        named(name);
    else if (strcmp(way, "pool") == 0)
        pool();
    else if (strcmp(way, "deep") == 0)
        nest(1000);
    else if (strcmp(way, "empty") == 0)
        many_empty();
    else
        family();
    return 0;
}

int main(int argc, char **argv)
{
    return argc > 1 ? run(argv[1], argv[2]) : 2;
}
