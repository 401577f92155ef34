/* Code objects. The runtime's loader takes one piece of the GPU's memory for each, variables included. */
#include "hooks/rocm/own.h"
#include "hooks/rocm/rocm_hooks.h"

#define HOOK_LIBRARY hsa_runtime
#define GPU_PAGE_SIZE 4096

// A program loads a code object straight after it has opened it.
static THREAD_LOCAL struct {
    uint64_t handle, size;
} opened;

/** From the start of the first segment to the end of the last. 0 if the bytes are no ELF file. */
static uint64_t loaded_size(const char *bytes, size_t size)
{
    Elf64_Ehdr header;
    if (size < sizeof header || memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return 0;
    memcpy(&header, bytes, sizeof header);
    if (header.e_phoff > size || (size - header.e_phoff) / sizeof(Elf64_Phdr) < header.e_phnum)
        return 0;
    uint64_t start = UINT64_MAX, end = 0;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, bytes + header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_LOAD) {
            start = segment.p_vaddr < start ? segment.p_vaddr : start;
            end = segment.p_vaddr + segment.p_memsz > end ? segment.p_vaddr + segment.p_memsz : end;
        }
    }
    return end > start ? (end - start + GPU_PAGE_SIZE - 1) / GPU_PAGE_SIZE * GPU_PAGE_SIZE : 0;
}

static int note_opened(int status, const void *bytes, size_t size, const hsa_code_object_t *code)
{
    if (!status) {
        opened.handle = code->handle;
        opened.size = loaded_size(bytes, size);
    }
    return status;
}

static int open_code(struct call *call, const void *bytes, size_t size, hsa_code_object_reader_t *reader)
{
    int status = REAL(call, hsa_code_object_reader_create_from_memory)(bytes, size, reader);
    return note_opened(status, bytes, size, reader);
}

static int open_old_code(struct call *call, void *bytes, size_t size, const char *options,
                         hsa_code_object_t *code)
{
    return note_opened(REAL(call, hsa_code_object_deserialize)(bytes, size, options, code), bytes, size,
                       code);
}

static int loaded(struct call *call, int status, hsa_executable_t executable, hsa_agent_t agent,
                  hsa_code_object_t code)
{
    hsa_note_agent(call, agent);
    own_loaded(call, status, executable.handle, code.handle == opened.handle ? opened.size : 0);
    return status;
}

static int load_code(struct call *call, hsa_executable_t executable, hsa_agent_t agent,
                     hsa_code_object_reader_t reader, const char *options, hsa_loaded_code_object_t *result)
{
    int status =
        REAL(call, hsa_executable_load_agent_code_object)(executable, agent, reader, options, result);
    return loaded(call, status, executable, agent, reader);
}

static int load_old_code(struct call *call, hsa_executable_t executable, hsa_agent_t agent,
                         hsa_code_object_t code, const char *options)
{
    int status = REAL(call, hsa_executable_load_code_object)(executable, agent, code, options);
    return loaded(call, status, executable, agent, code);
}

static int unload_code(struct call *call, hsa_executable_t executable)
{
    own_releasing(call, executable.handle);
    return REAL(call, hsa_executable_destroy)(executable);
}

HSA_CODE_HOOKS(DEFINE_HOOK)
