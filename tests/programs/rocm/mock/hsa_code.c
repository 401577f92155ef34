// Loads the code object in the bundle $CODE through each of HSA's interfaces, and unloads the first.
#include "rocm/hsa_machine.h"

int main(void)
{
    static char bundle[1 << 20];
    FILE *file = fopen(getenv("CODE"), "r");
    size_t size = file ? fread(bundle, 1, sizeof bundle, file) : 0;
    char *code = memmem(bundle, size, "\177ELF", 4);
    REQUIRE(code && fclose(file) == 0);
    size -= (size_t)(code - bundle);

    struct machine machine;
    hsa_executable_t first, second;
    hsa_code_object_reader_t reader;
    hsa_code_object_t object;
    start_hsa(&machine);
    CHECK(hsa_executable_create_alt(HSA_PROFILE_BASE, 0, NULL, &first));
    CHECK(hsa_executable_create_alt(HSA_PROFILE_BASE, 0, NULL, &second));
    CHECK(hsa_code_object_reader_create_from_memory(code, size, &reader));
    CHECK(hsa_executable_load_agent_code_object(first, machine.gpus[0].agent, reader, NULL, NULL));
    CHECK(hsa_code_object_deserialize(code, size, NULL, &object));
    CHECK(hsa_executable_load_code_object(second, machine.gpus[0].agent, object, NULL));
    CHECK(hsa_executable_destroy(first));
    return 0;
}
