/* A stub, not ROCTx. It prints each call, and returns values that nothing else would. */
#include <inttypes.h>
#include <stdio.h>

#include "roctx.h"

static int level = 70;

int roctxRangePushA(const char *message)
{
    printf("stub push %s\n", message);
    return level++;
}

int roctxRangePop(void)
{
    puts("stub pop");
    return --level;
}

void roctxMarkA(const char *message)
{
    printf("stub mark %s\n", message);
}

uint64_t roctxRangeStartA(const char *message)
{
    printf("stub start %s\n", message);
    return 0x123456789a;
}

void roctxRangeStop(uint64_t id)
{
    printf("stub stop %" PRIx64 "\n", id);
}
