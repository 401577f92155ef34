#include "analyzer/output/export/snapshot/pickler.h"

#include "analyzer/base/text.h"
#include "analyzer/stacks/shown.h"

enum opcode {
    MARK = '(',
    STOP = '.',
    BININT = 'J',
    BINUNICODE = 'X',
    EMPTY_LIST = ']',
    APPEND = 'a',
    BINGET = 'h',
    LONG_BINGET = 'j',
    LONG_BINPUT = 'r',
    SETITEMS = 'u',
    EMPTY_DICT = '}',
    PROTO = 0x80,
    TUPLE2 = 0x86,
    NEWTRUE = 0x88,
    LONG1 = 0x8a,
};

enum memo_kind {
    MEMO_TEXT,
    MEMO_FRAME,
    MEMO_STACK,
};

static void put(struct pickler *pickler, enum opcode opcode, uint64_t argument, unsigned size)
{
    putc_unlocked((int)opcode, pickler->file);
    for (; size--; argument >>= 8)
        putc_unlocked((int)(argument & 255), pickler->file);
}

static void fail(struct pickler *pickler, struct error *error)
{
    if (pickler->error)
        error_destroy(error);
    else
        pickler->error = error;
}

/** Refer to the object if it has been written. Otherwise the caller starts it, and calls remember(). */
static bool recall(struct pickler *pickler, enum memo_kind kind, uint64_t key)
{
    const uint32_t *place = map_find(&pickler->memo, kind, key);
    if (place)
        put(pickler, *place > UINT8_MAX ? LONG_BINGET : BINGET, *place, *place > UINT8_MAX ? 4 : 1);
    return place;
}

static void remember(struct pickler *pickler, enum memo_kind kind, uint64_t key)
{
    uint32_t *place = map_insert(&pickler->memo, kind, key);
    if (!place) {
        fail(pickler, &error_no_memory);
        return;
    }
    *place = (uint32_t)pickler->memo.count - 1;
    put(pickler, LONG_BINPUT, *place, 4);
}

void pickler_start(struct pickler *pickler, FILE *file, struct stacks *stacks)
{
    *pickler = (struct pickler){file, stacks, .memo = MAP_OF(uint32_t)};
    put(pickler, PROTO, 2, 1);
}

struct error *pickler_finish(struct pickler *pickler)
{
    put(pickler, STOP, 0, 0);
    return TAKE(pickler->error);
}

void pickler_free(struct pickler *pickler)
{
    map_free(&pickler->memo);
    error_destroy(pickler->error);
}

void pickler_begin_dict(struct pickler *pickler)
{
    put(pickler, EMPTY_DICT, 0, 0);
    put(pickler, MARK, 0, 0);
}

void pickler_end_dict(struct pickler *pickler)
{
    put(pickler, SETITEMS, 0, 0);
}

void pickler_list(struct pickler *pickler)
{
    put(pickler, EMPTY_LIST, 0, 0);
}

void pickler_append(struct pickler *pickler)
{
    put(pickler, APPEND, 0, 0);
}

void pickler_text(struct pickler *pickler, const char *text)
{
    if (recall(pickler, MEMO_TEXT, (uintptr_t)text))
        return;
    SCOPED(free) char *valid = text_valid_copy(text);
    if (!valid) {
        fail(pickler, &error_no_memory);
        return;
    }
    put(pickler, BINUNICODE, strlen(valid), 4);
    fputs_unlocked(valid, pickler->file);
    remember(pickler, MEMO_TEXT, (uintptr_t)text);
}

void pickler_set_text(struct pickler *pickler, const char *key, const char *text)
{
    pickler_text(pickler, key);
    pickler_text(pickler, text);
}

void pickler_set_number(struct pickler *pickler, const char *key, uint64_t value)
{
    pickler_text(pickler, key);
    value &= INT64_MAX;
    if (value <= INT32_MAX) {
        put(pickler, BININT, value, 4);
        return;
    }
    // A size, and that many bytes. The top bit is the sign.
    unsigned size = (unsigned)(64 - __builtin_clzll(value)) / 8 + 1;
    put(pickler, LONG1, size | value << 8, size);
    putc_unlocked((int)(value >> 8 * (size - 1)), pickler->file);
}

void pickler_set_pair(struct pickler *pickler, const char *key, uint32_t first, uint32_t second)
{
    pickler_text(pickler, key);
    put(pickler, BININT, first & INT32_MAX, 4);
    put(pickler, BININT, second & INT32_MAX, 4);
    put(pickler, TUPLE2, 0, 0);
}

void pickler_set_true(struct pickler *pickler, const char *key)
{
    pickler_text(pickler, key);
    put(pickler, NEWTRUE, 0, 0);
}

static void write_frame(struct pickler *pickler, const struct frame *frame)
{
    if (recall(pickler, MEMO_FRAME, (uintptr_t)frame))
        return;
    pickler_begin_dict(pickler);
    pickler_set_text(pickler, "name", frame_function(frame));
    pickler_set_text(pickler, "filename", frame->file ? frame->file : frame->module ? frame->module : "??");
    pickler_set_number(pickler, "line", frame->line);
    pickler_end_dict(pickler);
    remember(pickler, MEMO_FRAME, (uintptr_t)frame);
}

void pickler_set_frames(struct pickler *pickler, uint32_t id)
{
    pickler_text(pickler, "frames");
    if (recall(pickler, MEMO_STACK, id))
        return;
    struct stack stack = {0};
    fail(pickler, stacks_resolve(pickler->stacks, id, &stack));
    pickler_list(pickler);
    for (size_t i = 0; i < stack.count; i++) {
        write_frame(pickler, stack.frames[i]);
        pickler_append(pickler);
    }
    remember(pickler, MEMO_STACK, id);
}
