/* cuBLAS's handle, its copies, which are real ones, and cublasXt's results. A matrix's columns are packed. */
#include "mock/libraries/cublas.h"

enum {
    ALLOCATION_FAILED = 3,
    MAPPING_ERROR = 11,
    MEMORY_TYPE = 2, // a CUpointer_attribute
    HOST = 1,        // a CUmemorytype
    DEVICE = 2,
};

/** One end of a CUDA_MEMCPY2D. */
struct end {
    size_t x, y;
    int memory;
    const void *host, *device, *array;
    size_t pitch;
};

struct box {
    struct end from, to;
    size_t width, height;
};

struct transfer {
    bool to_device, waits;
    void *stream;
};

EXPORT long cublasCreate_v2(struct owning_handle **handle)
{
    static const size_t sizes[MOST_HANDLE_BLOCKS] = {1024, 128 << 10,
                                                     64 << 20}; // those of cuBLAS 13 on an H100
    return create_owning_handle(handle, sizes, ALLOCATION_FAILED);
}

EXPORT long cublasDestroy_v2(struct owning_handle *handle)
{
    return destroy_owning_handle(handle);
}

static long copy_line(struct transfer how, void *to, const void *from, size_t size)
{
    const char *waiting = how.to_device ? "cuMemcpyHtoD_v2" : "cuMemcpyDtoH_v2";
    const char *queued = how.to_device ? "cuMemcpyHtoDAsync_v2" : "cuMemcpyDtoHAsync_v2";
    int (*copy)(void *, const void *, size_t, void *) = driver_function(how.waits ? waiting : queued);
    return copy(to, from, size, how.stream);
}

static long copy_matrix(struct transfer how, int64_t rows, int64_t columns, int64_t item, const void *from,
                        int64_t from_step, void *to, int64_t to_step)
{
    if (rows < 0 || columns < 0 || item <= 0 || from_step <= 0 || to_step <= 0)
        return stand_in.invalid;
    if (!rows || !columns)
        return 0;
    if (!driver_enter())
        return MAPPING_ERROR;
    if (columns == 1 || (from_step == rows && to_step == rows))
        return copy_line(how, to, from, (size_t)rows * (size_t)columns * (size_t)item) ? MAPPING_ERROR : 0;

    struct box box = {
        .from = {0, 0, how.to_device ? HOST : DEVICE, from, from, NULL, (size_t)from_step * (size_t)item},
        .to = {0, 0, how.to_device ? DEVICE : HOST, to, to, NULL, (size_t)to_step * (size_t)item},
        .width = (size_t)rows * (size_t)item,
        .height = (size_t)columns,
    };
    int failed = how.waits ? DRIVER(cuMemcpy2DUnaligned_v2, struct box *)(&box)
                           : DRIVER(cuMemcpy2DAsync_v2, struct box *, void *)(&box, how.stream);
    return failed ? MAPPING_ERROR : 0;
}

#define COPIES(verb, suffix, integer, how, ...)                                                             \
    EXPORT long cublas##verb##Vector##suffix(integer count, integer item, const void *from,                 \
                                             integer from_step, void *to, integer to_step, ##__VA_ARGS__)   \
    {                                                                                                       \
        return copy_matrix(how, 1, count, item, from, from_step, to, to_step);                              \
    }                                                                                                       \
    EXPORT long cublas##verb##Matrix##suffix(integer rows, integer columns, integer item, const void *from, \
                                             integer from_step, void *to, integer to_step, ##__VA_ARGS__)   \
    {                                                                                                       \
        return copy_matrix(how, rows, columns, item, from, from_step, to, to_step);                         \
    }
#define WAITING(to_device) ((struct transfer){to_device, true, NULL})
#define QUEUED(to_device) ((struct transfer){to_device, false, stream})

COPIES(Set, , int, WAITING(true))
COPIES(Get, , int, WAITING(false))
COPIES(Set, _64, int64_t, WAITING(true))
COPIES(Get, _64, int64_t, WAITING(false))
COPIES(Set, Async, int, QUEUED(true), void *stream)
COPIES(Get, Async, int, QUEUED(false), void *stream)
COPIES(Set, Async_64, int64_t, QUEUED(true), void *stream)
COPIES(Get, Async_64, int64_t, QUEUED(false), void *stream)

bool zero_matrix(enum part part, void *rows, void *columns, void *matrix, void *step, size_t item_size)
{
    if (!rows || !columns)
        return true;
    if (!matrix || (size_t)step < (size_t)rows)
        return false;
    int memory;
    if (!DRIVER(cuPointerGetAttribute, int *, int, void *)(&memory, MEMORY_TYPE, matrix) && memory == DEVICE)
        return true;
    for (size_t column = 0; column < (size_t)columns; column++) {
        size_t first = part == LOWER ? column : 0, end = part == UPPER ? column + 1 : (size_t)rows;
        zero((char *)matrix + (column * (size_t)step + first) * item_size, (int64_t)(end - first), item_size);
    }
    return true;
}
