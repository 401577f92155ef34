#include "blit.h"

#include "block.h"
#include "copy.h"

// The kernels' arguments, which are private to HIP and changed between 5.2 and 6.3.
union copy_arguments {
    struct {
        char *source, *destination;
        uint64_t source_offset, destination_offset;
        uint64_t words_plus_one;
        uint32_t remainder;
    } hip5;
    struct {
        char *source, *destination;
        uint64_t size;
        uint32_t remainder, element_size;
        char *end_of_elements;
    } hip6;
};

union fill_arguments {
    struct {
        char *by_element_size[4]; // for elements of 1, 2, 4 and 8 bytes; only one is set
        char *pattern;
        uint32_t pattern_elements;
        uint64_t offset_elements, repeats;
    } hip5;
    struct {
        char *start, *pattern;
        uint32_t pattern_elements, element_size;
        char *end;
    } hip6;
};

struct rectangle {
    uint64_t pitch, slice, offset, unused;
};

struct rectangle_arguments {
    char *source, *destination;
    uint64_t padding[2];
    struct rectangle from, to;
    uint64_t width, height, depth, element_size;
};

static void copy(const void *arguments)
{
    const union copy_arguments *given = arguments;
    // Where HIP 6 has an address that follows from its other arguments, HIP 5 has a count.
    if (given->hip6.end_of_elements == given->hip6.destination + given->hip6.size - given->hip6.remainder)
        transfer_run(transfer_linear(given->hip6.destination, given->hip6.source, given->hip6.size));
    else
        transfer_run(transfer_linear(given->hip5.destination + given->hip5.destination_offset,
                                     given->hip5.source + given->hip5.source_offset,
                                     (given->hip5.words_plus_one - 1) * 4 + given->hip5.remainder));
}

static hsa_pitched_ptr_t in_bytes(char *base, const struct rectangle *rectangle, size_t element_size)
{
    return (hsa_pitched_ptr_t){base + rectangle->offset * element_size, rectangle->pitch * element_size,
                               rectangle->slice * element_size};
}

static void copy_rectangle(const void *arguments)
{
    const struct rectangle_arguments *given = arguments;
    transfer_run((struct transfer){in_bytes(given->destination, &given->to, given->element_size),
                                   in_bytes(given->source, &given->from, given->element_size),
                                   given->width * given->element_size, given->height, given->depth});
}

/** Write the pattern once, and then double what has been written. */
static void repeat(char *address, size_t size, const char *pattern, size_t pattern_size)
{
    char *start = block_resolve(address);
    size_t done = pattern_size < size ? pattern_size : size;
    memcpy(start, pattern, done);
    for (; done && done < size; done *= 2)
        memcpy(start + done, start, done < size - done ? done : size - done);
}

static void fill(const void *arguments)
{
    const union fill_arguments *given = arguments;
    if (given->hip6.start && given->hip6.pattern) {
        repeat(given->hip6.start, (size_t)(given->hip6.end - given->hip6.start), given->hip6.pattern,
               (size_t)given->hip6.pattern_elements * given->hip6.element_size);
        return;
    }
    for (int shift = 0; shift < 4; shift++) {
        char *start = given->hip5.by_element_size[shift];
        size_t pattern_size = (size_t)given->hip5.pattern_elements << shift;
        if (start)
            repeat(start + (given->hip5.offset_elements << shift), given->hip5.repeats * pattern_size,
                   given->hip5.pattern, pattern_size);
    }
}

blit_function *blit_find(const char *symbol)
{
    static const struct {
        const char *symbol;
        blit_function *function;
    } kernels[] = {
        {"__amd_rocclr_copyBuffer.kd", copy},
        {"__amd_rocclr_copyBufferRect.kd", copy_rectangle},
        {"__amd_rocclr_copyBufferRectAligned.kd", copy_rectangle},
        {"__amd_rocclr_fillBufferAligned.kd", fill},
    };
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        if (strcmp(symbol, kernels[i].symbol) == 0)
            return kernels[i].function;
    return NULL;
}
