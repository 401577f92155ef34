/* Calls ROCTx as linked, or else through the library that its argument names. */
#include "roctx.h"

#include <dlfcn.h>
#include <stdio.h>

#include "hold.h"

#ifdef LINKED
#define CALL(name) name
#else
#define CALL(name) ((__typeof__(&(name)))dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), #name))
#endif

int main(int argc, char **argv)
{
    (void)argc, (void)argv;
    printf("visible %d\n", dlsym(RTLD_DEFAULT, "roctxRangePushA") != NULL);
    printf("%d\n", CALL(roctxRangePushA)("outer"));
    hold(1);
    uint64_t id = CALL(roctxRangeStartA)("range");
    hold(2);
    printf("%d\n", CALL(roctxRangePop)());
    hold(4);
    CALL(roctxMarkA)("here");
    CALL(roctxRangeStop)(id);
    hold(8);
    return 0;
}
