/* A library whose constructor runs before the tracer's, and whose destructor runs after it. */
#include "harm.h"

static void use_if_asked(const char *moment, size_t size)
{
    if (strstr(getenv("HARM_MOMENTS"), moment)) {
        start_gpu();
        USE_GPU(size);
    }
}

static void in_child(void)
{
    use_if_asked("atfork", 102);
}

static void at_exit(void)
{
    use_if_asked("atexit", 103);
}

__attribute__((constructor)) static void begin(void)
{
    use_if_asked("constructor", 101);
    REQUIRE(pthread_atfork(NULL, NULL, in_child) == 0 && atexit(at_exit) == 0);
}

__attribute__((destructor)) static void end(void)
{
    use_if_asked("destructor", 104);
}
