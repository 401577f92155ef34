/*
 * Device code. A library is one image, and has kernels and variables. A module is a library on one device,
 * and a function is a kernel on one device. No kernel is run, so an image is read only for what a program can
 * ask about it. Everything here changes under the driver's lock, except that a launch finds its function
 * without.
 */
#pragma once

#include "mock/cuda/driver/driver.h"

/** Programs pass a kernel where a function is wanted, so each starts with its kind. */
enum handle_kind {
    HANDLE_KERNEL = 0x6b726e6c,
    HANDLE_FUNCTION = 0x66756e63,
};

enum {
    FUNCTION_ATTRIBUTES = CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE + 1
};

struct parameter {
    unsigned offset, size;
};

struct kernel {
    enum handle_kind kind;
    struct kernel *next;
    CUlibrary library;
    int registers, shared_bytes, local_bytes, most_threads; // 0 where the image does not say
    struct mock_dim3 cluster;
    bool described; // whether the parameters are known
    size_t parameter_count;
    struct parameter *parameters;
    _Atomic CUfunction functions;
    struct loading *_Atomic loadings;
    char name[];
};

struct function {
    enum handle_kind kind;
    CUfunction next;
    CUkernel kernel;
    CUdevice device;
    atomic_uint resets; // library_resets() when the attributes were last as they start
    atomic_int attributes[FUNCTION_ATTRIBUTES];
};

struct variable {
    struct variable *next;
    size_t size;
    bool managed;
    char *initial; // @size bytes, or NULL for zeros
    struct {
        char *start;
        unsigned resets;
    } copies[MOCK_MAX_GPUS]; // a managed variable has only the first
    char name[];
};

struct module {
    CUlibrary library;
    CUdevice device;
};

struct library {
    int ptx_version, binary_version; // 86 for sm_86
    int constant_bytes;
    bool listed;     // whether the image was read. If not, any name is taken to be in it
    bool exact;      // whether what was read is the code that the card would run, and so has its resources
    bool own_module; // loaded by cuModuleLoad*, into one context
    bool calls_malloc;
    uint64_t variable_bytes; // of those on the device that the image lists
    struct loading *_Atomic loadings;
    struct kernel *kernels;
    struct variable *variables;
    struct module modules[MOCK_MAX_GPUS];
};

/** Fill a zeroed @library from a fat binary, a cubin or PTX. @size is SIZE_MAX if only the image knows it. */
CUresult image_read(CUlibrary library, const char *image, size_t size);
/** The part of that for a cubin. It sets `listed` unless @image is something else. */
CUresult cubin_read(CUlibrary library, const char *image, size_t size);
/** The part for PTX, which adds only the kernels that have local memory. */
CUresult ptx_read(CUlibrary library, const char *image, size_t size);

/** See that the code is in @context, where it stays until the end of either. */
CUresult library_load(CUlibrary library, CUcontext context);
CUresult kernel_load(CUkernel kernel, CUcontext context);
void loadings_end(struct loading *loading);

/** These return NULL if the host has no memory. */
CUkernel library_add_kernel(CUlibrary library, const char *name);
struct variable *library_add_variable(CUlibrary library, const char *name, size_t size, bool managed);
/** A number that changes when a reset of @device puts the library's state there back to how it started. */
unsigned library_resets(CUlibrary library, CUdevice device);
CUresult library_variable(CUlibrary library, CUdevice device, const char *name, bool managed,
                          CUdeviceptr *address, size_t *size);
/** Answer the compiler's options that are outputs: it takes no time and has nothing to say. */
CUresult jit_answer(unsigned count, const CUjit_option *options, void **values);

CUresult kernel_function(CUkernel kernel, CUdevice device, CUfunction *result);
/** Check the handle in @function. If it is a kernel, replace it with its function on the current device. */
CUresult function_resolve(CUfunction *function);

/** The most threads that a block may have if each has that many @registers. */
int occupancy_most_threads(int registers);
/** How many such blocks one multiprocessor holds. */
int occupancy_blocks(CUfunction function, int threads, size_t dynamic_bytes);
/** The blocks in each cluster of @launch, which are all 0 if it has no clusters. */
CUresult occupancy_cluster(CUfunction function, const CUlaunchConfig *launch, struct mock_dim3 *result);
