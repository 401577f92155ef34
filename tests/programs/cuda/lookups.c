/*
 * Asks both forms of cuGetProcAddress for each name on the command line, at many versions and with
 * every flag. Prints one line for each answer: the question, the result, the function and its file. No GPU is
 * needed.
 */
#include <cuda.h>
#include <cudaTypedefs.h>
#include <stdbool.h>

#include "open_driver.h"

static void print_function(void *function)
{
    Dl_info info;
    bool named = function && dladdr(function, &info) && info.dli_saddr == function;
    printf("\t%s\t%s\n",
           named      ? info.dli_sname
           : function ? "unnamed"
                      : "none",
           named ? info.dli_fname : "none");
}

int main(int count, char **names)
{
    static const int versions[] = {4000,  4010,  6000,  6050,  7000,  9020,  10000,
                                   10010, 10020, 11000, 11020, 11030, 11040, 12000,
                                   12020, 12030, 12050, 12080, 13000, 13020, 99000};
    PFN_cuGetProcAddress_v11030 first = driver_symbol("cuGetProcAddress");
    PFN_cuGetProcAddress_v12000 second = driver_symbol("cuGetProcAddress_v2");

    for (char **name = names + 1; name < names + count; name++) {
        for (const int *version = versions; version < versions + sizeof versions / sizeof *versions;
             version++) {
            for (unsigned flags = 0; flags <= 4; flags++) {
                void *function = NULL;
                printf("%s v1 %d %u\t%d", *name, *version, flags, first(*name, &function, *version, flags));
                print_function(function);

                CUdriverProcAddressQueryResult outcome = CU_GET_PROC_ADDRESS_SUCCESS;
                function = NULL;
                CUresult status = second(*name, &function, *version, flags, &outcome);
                printf("%s v2 %d %u\t%d %d", *name, *version, flags, status, outcome);
                print_function(function);
            }
        }
    }
    return 0;
}
