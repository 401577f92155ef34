#include <stdint.h>

void NAME(void (*next)(uint64_t, uint64_t), uint64_t rest, uint64_t path)
{
    volatile uint64_t padding[WORDS];
    padding[0] = rest;
    next(padding[0], path);
}
