#include "analyzer/findings/growth/stairs.h"

#define STAIRS_MAX 48

static void thin(struct stairs *stairs)
{
    struct stair *list = stairs->list.items;
    size_t count = stairs->list.count, kept = 1;
    stairs->spacing = (uint64_t)(list[count - 1].step - list[0].step) / (STAIRS_MAX / 2) + 1;
    for (size_t i = 1; i < count; i++)
        if (i == count - 1 || (uint64_t)(list[i].step - list[kept - 1].step) >= stairs->spacing)
            list[kept++] = list[i];
    stairs->list.count = kept;
}

bool stairs_note(struct stairs *stairs, struct stair floor)
{
    struct stair *list = stairs->list.items;
    size_t count = stairs->list.count;
    while (count && list[count - 1].bytes > floor.bytes)
        floor.step = list[--count].step;
    stairs->list.count = count;
    stairs->has_fallen |= floor.bytes < stairs->top;
    stairs->top = floor.bytes;
    stairs->spacing = count > 1 ? stairs->spacing : 0;
    if (floor.bytes == (count ? list[count - 1].bytes : 0))
        return true;
    if (count > 1 && (uint64_t)(list[count - 1].step - list[count - 2].step) < stairs->spacing)
        stairs->list.count--;
    else if (count == STAIRS_MAX)
        thin(stairs);
    return vector_push(&stairs->list, floor);
}

uint64_t stairs_level_at(const struct stairs *stairs, uint64_t step)
{
    const struct stair *below = NULL;
    VECTOR_FOR_EACH(stair, &stairs->list) {
        if (stair->step <= step) {
            below = stair;
            continue;
        }
        if (!below || !stairs->spacing)
            break;
        unsigned __int128 rise = stair->bytes - below->bytes;
        return below->bytes + (uint64_t)(rise * (step - below->step) / (uint64_t)(stair->step - below->step));
    }
    return below ? below->bytes : 0;
}
