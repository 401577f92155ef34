/* libFuzzer's entry point, built once for each FUZZ_TARGET. */
#include "tests/fuzz/drive.h"

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size);

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size)
{
    fuzz_drive(FUZZ_TARGET, data, size);
    return 0;
}
