/*
 * A fork while another thread's stack is being taken. Whoever asks the loader there holds its lock for long.
 */
#include <dlfcn.h>
#include <link.h>
#include <semaphore.h>
#include <stdbool.h>

#include "harm.h"

typedef int visitor(struct dl_phdr_info *info, size_t size, void *data);

static __thread bool lingers;
static sem_t ready;

static int linger(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)info, (void)size, (void)unused;
    lingers = false;
    say("held");
    sem_post(&ready);
    usleep(100000);
    return 1;
}

__attribute__((no_sanitize("address", "undefined"))) int dl_iterate_phdr(visitor *callback, void *data)
{
    int (*real)(visitor *, void *) = dlsym(RTLD_NEXT, "dl_iterate_phdr");
    if (lingers)
        real(linger, NULL);
    return real(callback, data);
}

static void *use_gpu(void *unused)
{
    start_gpu();
    lingers = true;
    churn(200, 200);
    lingers = false;
    sem_post(&ready);
    return unused;
}

int main(void)
{
    start_gpu();
    churn(100, 100);
    sem_init(&ready, 0, 0);
    pthread_t thread = start_thread(use_gpu, NULL);
    sem_wait(&ready);
    pid_t child = fork();
    if (child == 0) {
        alarm(10);
        _exit(dlopen("libresolv.so.2", RTLD_NOW) ? 0 : 1);
    }
    await_child(child);
    join(thread);
    return 0;
}
