/* cuBLASLt's descriptors and its algorithm, which keep their attributes for a program to read back. */
#include <string.h>

#include "mock/libraries/stand_in.h"

enum {
    // A program may give the memory for any of these, and NVIDIA's header says how much.
    SMALL_BYTES = 64,
    PRODUCT_BYTES = 256,

    LAYOUT_TYPE = 0,
    LAYOUT_ROWS = 2,
    LAYOUT_COLUMNS = 3,
    LAYOUT_STEP = 4,
    LAYOUT_BATCH_COUNT = 5,
    PRODUCT_COMPUTE_TYPE = 0,
    PRODUCT_SCALE_TYPE = 1,
    PRODUCT_FILL_MODE = 6,
    PRODUCT_EPILOGUE = 7,
    PRODUCT_AUXILIARY_TYPE = 22,
    PRODUCT_BIAS_TYPE = 26,

    FILL_MODE_FULL = 2,
    EPILOGUE_DEFAULT = 1,
    TYPE_OF_RESULT = -1,
};

// The bytes of each attribute, by its number. They are kept in that order, with nothing between them.
static const unsigned char layout_sizes[] = {4, 4, 8, 8, 8, 4, 8, 8, 4};
static const unsigned char product_sizes[] = {4, 4, 4, 4, 4, 4, 4, 4, 8, 0, 8, 8, 8, 8, 8, 4, 0, 8, 8, 8,
                                              8, 8, 4, 8, 8, 1, 4, 4, 4, 8, 8, 4, 4, 4, 4, 4, 8, 4, 8};
static const unsigned char algorithm_sizes[] = {4, 4, 4, 4, 4, 4, 4, 2, 2};

struct attribute {
    char *place; // NULL for one that is not kept
    size_t size;
};

static struct attribute find(void *object, const unsigned char *sizes, size_t count, unsigned number)
{
    if (!object || number >= count || !sizes[number])
        return (struct attribute){0};
    struct attribute attribute = {object, sizes[number]};
    while (number--)
        attribute.place += sizes[number];
    return attribute;
}
#define FIND(kind, object, number) find(object, kind##_sizes, sizeof kind##_sizes, number)
#define KEEP(kind, object, number, value) memcpy(FIND(kind, object, number).place, &(value), sizeof(value))

/** An attribute that a later release adds is let pass, as nothing here depends on one. */
static long set(struct attribute attribute, const void *value, size_t size)
{
    if (attribute.place && value)
        memcpy(attribute.place, value, size < attribute.size ? size : attribute.size);
    return status_of(value);
}

/** With no @room, the program asks only for the size. */
static long get(struct attribute attribute, void *value, size_t room, size_t *size)
{
    if (!attribute.place || (room ? !value || room < attribute.size : !size))
        return stand_in.invalid;
    give_size(size, attribute.size);
    return status_of(!room || give_bytes(value, attribute.place, attribute.size));
}

#define ATTRIBUTES(name, kind)                                                                            \
    EXPORT long name##SetAttribute(void *object, unsigned number, const void *value, size_t size)         \
    {                                                                                                     \
        return set(FIND(kind, object, number), value, size);                                              \
    }                                                                                                     \
    EXPORT long name##GetAttribute(void *object, unsigned number, void *value, size_t room, size_t *size) \
    {                                                                                                     \
        return get(FIND(kind, object, number), value, room, size);                                        \
    }
ATTRIBUTES(cublasLtMatrixLayout, layout)
ATTRIBUTES(cublasLtMatmulDesc, product)
ATTRIBUTES(cublasLtMatmulAlgoConfig, algorithm)

/** The one algorithm has no capability of note, so each reads as zero. */
EXPORT long cublasLtMatmulAlgoCapGetAttribute(const void *algorithm, unsigned number, void *value,
                                              size_t room, size_t *size)
{
    give_size(size, room);
    return status_of(algorithm && (room ? value && zero(value, 1, room) : size != NULL));
}

EXPORT long cublasLtMatrixLayoutInit_internal(void *layout, size_t size, int type, uint64_t rows,
                                              uint64_t columns, int64_t step)
{
    if (!layout || size < SMALL_BYTES)
        return stand_in.invalid;
    memset(layout, 0, size);
    KEEP(layout, layout, LAYOUT_TYPE, type);
    KEEP(layout, layout, LAYOUT_ROWS, rows);
    KEEP(layout, layout, LAYOUT_COLUMNS, columns);
    KEEP(layout, layout, LAYOUT_STEP, step);
    KEEP(layout, layout, LAYOUT_BATCH_COUNT, (int){1});
    return 0;
}

EXPORT long cublasLtMatmulDescInit_internal(void *product, size_t size, int compute_type, int scale_type)
{
    if (!product || size < PRODUCT_BYTES)
        return stand_in.invalid;
    memset(product, 0, size);
    KEEP(product, product, PRODUCT_COMPUTE_TYPE, compute_type);
    KEEP(product, product, PRODUCT_SCALE_TYPE, scale_type);
    KEEP(product, product, PRODUCT_FILL_MODE, (int){FILL_MODE_FULL});
    KEEP(product, product, PRODUCT_EPILOGUE, (int){EPILOGUE_DEFAULT});
    KEEP(product, product, PRODUCT_AUXILIARY_TYPE, (int){TYPE_OF_RESULT});
    KEEP(product, product, PRODUCT_BIAS_TYPE, (int){TYPE_OF_RESULT});
    return 0;
}

EXPORT long cublasLtMatrixLayoutCreate(void **layout, int type, uint64_t rows, uint64_t columns, int64_t step)
{
    return give_sized_handle((void *)layout, SMALL_BYTES)
               ? cublasLtMatrixLayoutInit_internal(*layout, SMALL_BYTES, type, rows, columns, step)
               : stand_in.invalid;
}

EXPORT long cublasLtMatmulDescCreate(void **product, int compute_type, int scale_type)
{
    return give_sized_handle((void *)product, PRODUCT_BYTES)
               ? cublasLtMatmulDescInit_internal(*product, PRODUCT_BYTES, compute_type, scale_type)
               : stand_in.invalid;
}
