/* cuDNN's shapes, and its choice of algorithms: there is one, and it needs no workspace. */
#include "mock/libraries/cudnn.h"

#include <stdio.h>
#include <string.h>

enum {
    CHANNELS_LAST = 1,
    DEVICE_ALLOCATION_FAILED = 4004,
};

enum attribute {
    HEURISTIC_RESULTS = 202,
    CONFIGURATION_ENGINE = 300,
    CONFIGURATION_INTERMEDIATES = 301,
    CONFIGURATION_KNOBS = 302,
    CONFIGURATION_WORKSPACE = 303,
    CONFIGURATION_SHARED_MEMORY = 304,
    PLAN_CONFIGURATION = 401,
    PLAN_WORKSPACE = 402,
    GRAPH_ENGINE_COUNT = 802,
    ENGINE_INDEX = 1301,
    ENGINE_KNOBS = 1302,
    ENGINE_NUMERICAL_NOTES = 1303,
    ENGINE_LAYOUTS = 1304,
    ENGINE_BEHAVIOR_NOTES = 1305,
};

/** A convolution, or a pooling. */
struct window {
    struct handle handle;
    int rank;
    int sizes[MOST_DIMENSIONS], padding[MOST_DIMENSIONS], steps[MOST_DIMENSIONS], dilation[MOST_DIMENSIONS];
};

struct performance {
    int algorithm, status;
    float milliseconds;
    size_t memory;
    int is_deterministic, math_type, reserved[3];
};

size_t element_size(int type)
{
    static const unsigned char sizes[] = {4, 8, 2, 1, 4, 4, 1, 4, 32, 2, 8};
    return (size_t)type < sizeof sizes ? sizes[type] : 1;
}

EXPORT long cudnnCreate(struct owning_handle **handle)
{
    static const size_t sizes[MOST_HANDLE_BLOCKS] = {25344, 4}; // those of cuDNN 9 on an H100
    return create_owning_handle(handle, sizes, DEVICE_ALLOCATION_FAILED);
}

EXPORT long cudnnDestroy(struct owning_handle *handle)
{
    return destroy_owning_handle(handle);
}

EXPORT long cudnnCreateTensorDescriptor(struct tensor **tensor)
{
    return status_of(give_sized_handle((void *)tensor, sizeof **tensor));
}

SAME(cudnnCreateFilterDescriptor, cudnnCreateTensorDescriptor)

EXPORT long cudnnSetTensorNdDescriptorEx(struct tensor *tensor, int format, int type, int rank,
                                         const int *sizes)
{
    if (!tensor || !sizes || rank < 1 || rank > MOST_DIMENSIONS)
        return stand_in.invalid;
    *tensor = (struct tensor){.type = type, .format = format, .rank = rank};
    memcpy(tensor->sizes, sizes, rank * sizeof *sizes);
    bool channels_last = format == CHANNELS_LAST && rank > 1;
    unsigned stride = channels_last ? sizes[1] : 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        bool is_innermost = channels_last && axis == 1;
        tensor->strides[axis] = is_innermost ? 1 : (int)stride;
        stride *= is_innermost ? 1 : sizes[axis];
    }
    return 0;
}

EXPORT long cudnnSetTensorNdDescriptor(struct tensor *tensor, int type, int rank, const int *sizes,
                                       const int *strides)
{
    long status = cudnnSetTensorNdDescriptorEx(tensor, 0, type, rank, sizes);
    if (!status && strides)
        memcpy(tensor->strides, strides, rank * sizeof *strides);
    return status;
}

EXPORT long cudnnSetTensor4dDescriptor(struct tensor *tensor, int format, int type, int n, int c, int h,
                                       int w)
{
    return cudnnSetTensorNdDescriptorEx(tensor, format, type, 4, (int[]){n, c, h, w});
}

EXPORT long cudnnSetTensor4dDescriptorEx(struct tensor *tensor, int type, int n, int c, int h, int w,
                                         int n_step, int c_step, int h_step, int w_step)
{
    return cudnnSetTensorNdDescriptor(tensor, type, 4, (int[]){n, c, h, w},
                                      (int[]){n_step, c_step, h_step, w_step});
}

EXPORT long cudnnSetFilterNdDescriptor(struct tensor *filter, int type, int format, int rank,
                                       const int *sizes)
{
    return cudnnSetTensorNdDescriptorEx(filter, format, type, rank, sizes);
}

EXPORT long cudnnSetFilter4dDescriptor(struct tensor *filter, int type, int format, int k, int c, int h,
                                       int w)
{
    return cudnnSetTensor4dDescriptor(filter, format, type, k, c, h, w);
}

EXPORT long cudnnGetTensorNdDescriptor(const struct tensor *tensor, int wanted, int *type, int *rank,
                                       int *sizes, int *strides)
{
    if (!tensor || wanted < 0)
        return stand_in.invalid;
    size_t size = (wanted < MOST_DIMENSIONS ? wanted : MOST_DIMENSIONS) * sizeof *sizes;
    give_bytes(strides, tensor->strides, size);
    return status_of(give_int(type, tensor->type) && give_int(rank, tensor->rank) &&
                     give_bytes(sizes, tensor->sizes, size));
}

EXPORT long cudnnGetFilterNdDescriptor(const struct tensor *filter, int wanted, int *type, int *format,
                                       int *rank, int *sizes)
{
    long status = cudnnGetTensorNdDescriptor(filter, wanted, type, rank, sizes, NULL);
    return status ? status : status_of(give_int(format, filter->format));
}

EXPORT long cudnnGetTensorSizeInBytes(const struct tensor *tensor, size_t *size)
{
    size_t count = 1;
    for (int axis = 0; tensor && axis < tensor->rank; axis++)
        count += (size_t)(tensor->sizes[axis] - 1) * tensor->strides[axis];
    return status_of(tensor && give_size(size, count * element_size(tensor->type)));
}

SAME(cudnnGetFilterSizeInBytes, cudnnGetTensorSizeInBytes)

EXPORT long cudnnCreateConvolutionDescriptor(struct window **window)
{
    return status_of(give_sized_handle((void *)window, sizeof **window) &&
                     remember(*window, SETTING_GROUPS, (void *)1));
}

SAME(cudnnCreatePoolingDescriptor, cudnnCreateConvolutionDescriptor)

EXPORT long cudnnSetConvolutionNdDescriptor(struct window *window, int rank, const int *padding,
                                            const int *steps, const int *dilation)
{
    if (!window || !padding || !steps || rank < 1 || rank > MOST_DIMENSIONS - 2)
        return stand_in.invalid;
    for (int axis = 0; axis < rank; axis++) {
        if (steps[axis] < 1)
            return stand_in.invalid;
        window->padding[axis] = padding[axis];
        window->steps[axis] = steps[axis];
        window->dilation[axis] = dilation ? dilation[axis] : 1;
    }
    window->rank = rank;
    return 0;
}

EXPORT long cudnnSetConvolution2dDescriptor(struct window *window, int pad_h, int pad_w, int step_h,
                                            int step_w, int dilation_h, int dilation_w)
{
    return cudnnSetConvolutionNdDescriptor(window, 2, (int[]){pad_h, pad_w}, (int[]){step_h, step_w},
                                           (int[]){dilation_h, dilation_w});
}

EXPORT long cudnnSetPoolingNdDescriptor(struct window *window, int mode, int nan, int rank, const int *sizes,
                                        const int *padding, const int *steps)
{
    return status_of(!cudnnSetConvolutionNdDescriptor(window, rank, padding, steps, NULL) && sizes &&
                     give_bytes(window->sizes, sizes, rank * sizeof *sizes));
}

EXPORT long cudnnSetPooling2dDescriptor(struct window *window, int mode, int nan, int h, int w, int pad_h,
                                        int pad_w, int step_h, int step_w)
{
    return cudnnSetPoolingNdDescriptor(window, mode, nan, 2, (int[]){h, w}, (int[]){pad_h, pad_w},
                                       (int[]){step_h, step_w});
}

/** A pooling has no @filter. */
EXPORT long cudnnGetConvolutionNdForwardOutputDim(const struct window *window, const struct tensor *input,
                                                  const struct tensor *filter, int rank, int *sizes)
{
    if (!window || !input || !sizes || rank != window->rank + 2)
        return stand_in.invalid;
    sizes[0] = input->sizes[0];
    sizes[1] = filter ? filter->sizes[0] : input->sizes[1];
    for (int axis = 0; axis < window->rank; axis++) {
        int reach =
            ((filter ? filter->sizes[axis + 2] : window->sizes[axis]) - 1) * window->dilation[axis] + 1;
        sizes[axis + 2] =
            1 + (input->sizes[axis + 2] + 2 * window->padding[axis] - reach) / window->steps[axis];
    }
    return 0;
}

EXPORT long cudnnGetConvolution2dForwardOutputDim(const struct window *window, const struct tensor *input,
                                                  const struct tensor *filter, int *n, int *c, int *h, int *w)
{
    int sizes[4] = {0};
    return status_of(!cudnnGetConvolutionNdForwardOutputDim(window, input, filter, 4, sizes) &&
                     give_int(n, sizes[0]) && give_int(c, sizes[1]) && give_int(h, sizes[2]) &&
                     give_int(w, sizes[3]));
}

EXPORT long cudnnGetPoolingNdForwardOutputDim(const struct window *window, const struct tensor *input,
                                              int rank, int *sizes)
{
    return cudnnGetConvolutionNdForwardOutputDim(window, input, NULL, rank, sizes);
}

EXPORT long cudnnGetPooling2dForwardOutputDim(const struct window *window, const struct tensor *input, int *n,
                                              int *c, int *h, int *w)
{
    return cudnnGetConvolution2dForwardOutputDim(window, input, NULL, n, c, h, w);
}

static long give_algorithm(int wanted, int *count, struct performance *results)
{
    // Number 1 is deterministic in all three directions.
    const struct performance only = {.algorithm = 1, .is_deterministic = 1};
    return status_of(wanted > 0 && give_int(count, 1) && give_bytes(results, &only, sizeof only));
}

#define CHOICES(direction)                                                                                   \
    EXPORT long cudnnFindConvolution##direction##Algorithm(void *handle, void *a, void *b, void *c, void *d, \
                                                           int wanted, int *count, void *results)            \
    {                                                                                                        \
        return give_algorithm(wanted, count, results);                                                       \
    }                                                                                                        \
    EXPORT __typeof__(cudnnFindConvolution##direction##Algorithm)                                            \
        cudnnGetConvolution##direction##Algorithm_v7                                                         \
        __attribute__((alias("cudnnFindConvolution" #direction "Algorithm")));                               \
    EXPORT long cudnnFindConvolution##direction##AlgorithmEx(void *handle, void *a, void *b, void *c,        \
                                                             void *d, void *e, void *f, void *g, int wanted, \
                                                             int *count, void *results)                      \
    {                                                                                                        \
        return give_algorithm(wanted, count, results);                                                       \
    }
CHOICES(Forward)
CHOICES(BackwardData)
CHOICES(BackwardFilter)

EXPORT long cudnnBackendGetAttribute(void *descriptor, enum attribute attribute, int type, int64_t wanted,
                                     int64_t *count, void *elements)
{
    switch (attribute) {
    case HEURISTIC_RESULTS:
    case CONFIGURATION_ENGINE:
    case PLAN_CONFIGURATION:
        break; // The caller made these descriptors, and there is nothing to put in them.
    case GRAPH_ENGINE_COUNT:
    case CONFIGURATION_WORKSPACE:
    case PLAN_WORKSPACE:
    case ENGINE_INDEX:
        give_size(wanted > 0 ? elements : NULL, attribute == GRAPH_ENGINE_COUNT);
        break;
    case CONFIGURATION_SHARED_MEMORY:
        give_int(wanted > 0 ? elements : NULL, 0);
        break;
    case CONFIGURATION_INTERMEDIATES:
    case CONFIGURATION_KNOBS:
    case ENGINE_KNOBS:
    case ENGINE_NUMERICAL_NOTES:
    case ENGINE_LAYOUTS:
    case ENGINE_BEHAVIOR_NOTES:
        give_size(count, 0);
        return 0;
    default: {
        char what[64];
        (void)snprintf(what, sizeof what, "cudnnBackendGetAttribute of attribute %d", attribute);
        return refuse(what);
    }
    }
    give_size(count, 1);
    return 0;
}
