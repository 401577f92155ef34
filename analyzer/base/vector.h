/*
 * A growing array. All zeros is an empty one, and growth moves the items.
 *
 *     SCOPED_VALUE(vector_free) VECTOR(int) numbers = {0};
 *     TRY_MEMORY(vector_push(&numbers, 7));
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define VECTOR(type)             \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }

typedef VECTOR(unsigned char) byte_buffer;

#define VECTOR_ITEM_SIZE(vector) sizeof(__typeof__(*(vector)->items))

/** Make room for @wanted items in all. False means no memory, here and below, and changes nothing. */
#define vector_reserve(vector, wanted) \
    ((wanted) <= (vector)->capacity || vector_grow(vector, VECTOR_ITEM_SIZE(vector), wanted))

/** Append an item. */
#define vector_push(vector, ...)                    \
    (vector_reserve(vector, (vector)->count + 1) && \
     ((vector)->items[(vector)->count] = (__VA_ARGS__), ++(vector)->count))

/** Append the @added items at @source. */
#define vector_append(vector, source, added) vector_add_all(vector, VECTOR_ITEM_SIZE(vector), source, added)

/** Set the number of items. New ones are all zeros. */
#define vector_resize(vector, wanted) vector_set_count(vector, VECTOR_ITEM_SIZE(vector), wanted)

#define vector_sort(vector, compare) \
    ((vector)->count ? qsort((vector)->items, (vector)->count, VECTOR_ITEM_SIZE(vector), compare) : (void)0)

/** Loop with @item pointing at each item in turn. */
#define VECTOR_FOR_EACH(item, vector)                          \
    for (__typeof__(*(vector)->items) *item = (vector)->items; \
         item && item < (vector)->items + (vector)->count; item++)

/** -1, 0 or 1, for comparison functions. */
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

/** Release any VECTOR, and leave it empty. */
void vector_free(void *vector);

/** If @allocation, from malloc(), is large, ask for pages that take fewer faults and address translations. */
void prefer_huge_pages(void *allocation);

bool vector_grow(void *vector, size_t item_size, size_t wanted);
bool vector_set_count(void *vector, size_t item_size, size_t wanted);
bool vector_add_all(void *vector, size_t item_size, const void *source, size_t added);
