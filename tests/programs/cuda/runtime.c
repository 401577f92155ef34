/* A C program on the shared runtime. */
#include "runtime_calls.h"

int main(void)
{
    make_runtime_calls();
    return 0;
}
