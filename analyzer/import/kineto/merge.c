#include "analyzer/import/kineto/merge.h"

static int compare_heads(const void *first, const void *second)
{
    const struct head *left = first, *right = second;
    if (left->time != right->time)
        return COMPARE(left->time, right->time);
    return left->end != right->end ? COMPARE(right->end, left->end) : COMPARE(left->list, right->list);
}

void merge_start(merge *heads)
{
    vector_sort(heads, compare_heads);
}

void merge_settle(merge *heads)
{
    struct head *items = heads->items;
    for (size_t place = 0, child; (child = 2 * place + 1) < heads->count; place = child) {
        child += child + 1 < heads->count && compare_heads(&items[child + 1], &items[child]) < 0;
        if (compare_heads(&items[place], &items[child]) <= 0)
            break;
        struct head moved = items[place];
        items[place] = items[child];
        items[child] = moved;
    }
}

void merge_drop_first(merge *heads)
{
    heads->items[0] = heads->items[--heads->count];
    merge_settle(heads);
}
