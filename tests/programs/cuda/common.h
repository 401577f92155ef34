/* What the CUDA programs share. They use the vendor's headers alone, and run unchanged on a real GPU. */
#pragma once

#include <pthread.h>

#include "expect.h"

#define MIB ((size_t)1 << 20)

#define QUOTE(text) #text
/** The symbol that the vendor's header turns @name into, such as "cuMemcpyHtoD_v2_ptds". */
#define EXPORTED(name) QUOTE(name)

/** What a trace calls stream 0. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define NULL_STREAM "2"
#else
#define NULL_STREAM "1"
#endif

enum {
    BYTES = 12288,
    THREADS = 4,
    ROUNDS = 25
};
static const size_t too_much = (size_t)1 << 46;

static inline void fill_pattern(char *bytes)
{
    for (int index = 0; index < BYTES; index++)
        bytes[index] = (char)(index % 251);
}

/** Run @work on several threads at once. Each gets a pointer to its own number. */
static inline void on_threads(void *(*work)(void *))
{
    pthread_t threads[THREADS];
    int numbers[THREADS];
    for (int index = 0; index < THREADS; index++) {
        numbers[index] = index;
        REQUIRE(pthread_create(&threads[index], NULL, work, &numbers[index]) == 0);
    }
    for (int index = 0; index < THREADS; index++)
        REQUIRE(pthread_join(threads[index], NULL) == 0);
}
