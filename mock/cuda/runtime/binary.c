/*
 * The device code and variables that a program registers before main. A framework registers tens of thousands
 * of kernels and launches millions, so nothing is loaded before its first use, and nothing takes a lock.
 * No record is freed, since exit handlers may still look for it.
 */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "mock/cuda/abi/compiler_entries.h"
#include "mock/cuda/runtime/runtime.h"

enum {
    BUCKET_BITS = 16
};

/** A kernel or a variable. */
struct symbol {
    struct symbol *next; // in its bucket
    const void *key;     // the host's stand-in for it, or the variable itself if it is managed
    struct binary *binary;
    const char *name;
    bool is_variable;
    size_t size;
    _Atomic CUkernel kernel;
    const void *_Atomic host_function; // in the record that leads back from the driver's handle
};

struct managed {
    struct managed *next;
    void **pointer; // through which the host reaches it
    const char *name;
    size_t size;
};

struct binary {
    struct binary *older;      // keeps it reachable, for leak checkers
    const void *_Atomic image; // NULL once its program or library is unloaded
    _Atomic CUlibrary library;
    struct managed *managed;
};

static struct symbol *_Atomic buckets[1 << BUCKET_BITS];

// Registration has no way to report a failure.
static void *allocate_or_exit(size_t size)
{
    void *pointer = malloc(size);
    if (!pointer) {
        fputs("gpumemtrace mock: no memory to register the program's device code\n", stderr);
        exit(1);
    }
    return pointer;
}

static struct symbol *_Atomic *bucket_of(const void *key)
{
    return &buckets[as_address(key) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

static struct symbol *add_symbol(struct binary *binary, const void *key, const char *name, bool is_variable,
                                 size_t size)
{
    struct symbol *symbol = allocate_or_exit(sizeof *symbol), *_Atomic *bucket = bucket_of(key);
    *symbol = (struct symbol){*bucket, key, binary, name, is_variable, size, NULL, NULL};
    while (!atomic_compare_exchange_weak(bucket, &symbol->next, symbol))
        continue;
    return symbol;
}

static struct symbol *find_symbol(const void *key, bool is_variable)
{
    struct symbol *symbol = *bucket_of(key);
    while (symbol && (symbol->key != key || symbol->is_variable != is_variable || !symbol->binary->image))
        symbol = symbol->next;
    return symbol;
}

static cudaError_t load(struct binary *binary)
{
    CUlibrary library, none = NULL;
    if (binary->library)
        return cudaSuccess;
    TRY(legacy_driver.cuLibraryLoadData(&library, binary->image, NULL, NULL, 0, NULL, NULL, 0));
    if (!atomic_compare_exchange_strong(&binary->library, &none, library))
        legacy_driver.cuLibraryUnload(library);
    return cudaSuccess;
}

struct binary *__cudaRegisterFatBinary(void *image)
{
    static struct binary *_Atomic newest;
    struct binary *binary = allocate_or_exit(sizeof *binary);
    *binary = (struct binary){.image = image};
    binary->older = atomic_exchange(&newest, binary);
    return binary;
}

void __cudaRegisterFatBinaryEnd(UNUSED struct binary *binary)
{
}

void __cudaUnregisterFatBinary(struct binary *binary)
{
    binary->image = NULL;
}

void __cudaRegisterFunction(struct binary *binary, const void *host_function, UNUSED char *address,
                            const char *name, ...)
{
    add_symbol(binary, host_function, name, false, 0);
}

void __cudaRegisterVar(struct binary *binary, char *symbol, UNUSED char *address, const char *name,
                       UNUSED int external, size_t size, UNUSED int constant, UNUSED int global)
{
    add_symbol(binary, symbol, name, true, size);
}

// These two serve only code that runs on the device.
void __cudaRegisterHostVar(UNUSED struct binary *binary, ...)
{
}

void __cudaRegisterUnifiedTable(UNUSED struct binary *binary, ...)
{
}

void __cudaRegisterManagedVar(struct binary *binary, void **pointer, UNUSED char *address, const char *name,
                              UNUSED int external, size_t size, UNUSED int constant, UNUSED int global)
{
    struct managed *managed = allocate_or_exit(sizeof *managed);
    *managed = (struct managed){binary->managed, pointer, name, size};
    binary->managed = managed;
}

static cudaError_t place_managed(struct binary *binary)
{
    TRY(runtime_enter());
    TRY(load(binary));
    for (const struct managed *managed = binary->managed; managed; managed = managed->next) {
        CUdeviceptr address;
        TRY(legacy_driver.cuLibraryGetManaged(&address, NULL, binary->library, managed->name));
        if (!find_symbol(as_pointer(address), true))
            add_symbol(binary, as_pointer(address), managed->name, true, managed->size);
        *managed->pointer = as_pointer(address);
    }
    return cudaSuccess;
}

/** nvcc calls this before the host first touches a managed variable. */
char __cudaInitModule(struct binary *binary)
{
    return (char)(runtime_return(place_managed(binary)) == cudaSuccess);
}

/** Its key is the address of the driver's copy of the name, which a kernel shares with its functions. */
static cudaError_t note_way_back(const struct symbol *symbol, CUkernel kernel)
{
    const char *name;
    TRY(legacy_driver.cuKernelGetName(&name, kernel));
    add_symbol(symbol->binary, name, symbol->name, false, 0)->host_function = symbol->key;
    return cudaSuccess;
}

cudaError_t runtime_kernel(const void *host_function, CUkernel *result)
{
    struct symbol *symbol = find_symbol(host_function, false);
    if (!symbol) {
        const char *name;
        if (legacy_driver.cuKernelGetName(&name, (CUkernel)host_function))
            return cudaErrorInvalidDeviceFunction;
        *result = (CUkernel)host_function;
        return cudaSuccess;
    }
    if (!symbol->kernel) {
        TRY(load(symbol->binary));
        TRY(legacy_driver.cuLibraryGetKernel(result, symbol->binary->library, symbol->name));
        TRY(note_way_back(symbol, *result));
        symbol->kernel = *result;
    }
    *result = symbol->kernel;
    return cudaSuccess;
}

const void *runtime_host_function(CUfunction function)
{
    const char *name;
    const struct symbol *back =
        legacy_driver.cuFuncGetName(&name, function) ? NULL : find_symbol(name, false);
    return back ? back->host_function : NULL;
}

cudaError_t runtime_function(const void *host_function, CUfunction *result)
{
    CUkernel kernel;
    TRY(runtime_kernel(host_function, &kernel));
    return legacy_driver.cuKernelGetFunction(result, kernel);
}

cudaError_t symbol_address(const void *symbol, size_t offset, size_t size, void **result)
{
    const struct symbol *variable = find_symbol(symbol, true);
    if (!variable)
        return cudaErrorInvalidSymbol;
    if (!result || offset > variable->size || size > variable->size - offset)
        return cudaErrorInvalidValue;
    CUdeviceptr address;
    TRY(load(variable->binary));
    TRY(legacy_driver.cuLibraryGetGlobal(&address, NULL, variable->binary->library, variable->name));
    *result = as_pointer(address + offset);
    return cudaSuccess;
}

static cudaError_t symbol_size(const void *symbol, size_t *size)
{
    const struct symbol *variable = find_symbol(symbol, true);
    if (!variable || !size)
        return variable ? cudaErrorInvalidValue : cudaErrorInvalidSymbol;
    *size = variable->size;
    return cudaSuccess;
}

WITH_CONTEXT(cudaGetSymbolAddress, (void **result, const void *symbol), symbol_address(symbol, 0, 0, result))
WITH_CONTEXT(cudaGetSymbolSize, (size_t * size, const void *symbol), symbol_size(symbol, size))
