/*
 * Reading CPython's objects without the GIL. That is sound for the calling thread's own frames: they stand
 * still while it is in a hook, they keep their code alive, and what we read of code never changes.
 */
#pragma once

#include "preload/python/identities.h"
#include "preload/python/layouts.h"
#include "preload/seen.h"

// Inlined, so that a caller with a constant layout gets constant offsets.
#define READER static inline __attribute__((always_inline))

#define FIELD(type, object, offset) (*(const type *)((object) + (offset)))
#define WORD(object, offset) FIELD(uintptr_t, object, offset)

READER bool frame_is_marker(const struct layout *layout, uintptr_t frame)
{
    return layout->minor >= 12 && FIELD(uint8_t, frame, layout->frame_owner) >= OWNER_C_STACK;
}

/** The code object that @frame runs, or 0 if it runs something else. */
READER uintptr_t frame_code(const struct layout *layout, uintptr_t frame)
{
    // 3.14 keeps tags in the low bits.
    uintptr_t code = WORD(frame, layout->frame_code) & ~(uintptr_t)(layout->minor >= 14 ? 3 : 0);
    if (layout->minor >= 13 && (!code || WORD(WORD(code, OBJECT_TYPE), TYPE_BASIC_SIZE) != layout->code_size))
        return 0;
    return code;
}

/** How many bytes into its @code the @frame is. Negative before the first instruction. */
READER intptr_t frame_offset(const struct layout *layout, uintptr_t frame, uintptr_t code)
{
    if (layout->minor >= 11)
        return (intptr_t)(WORD(frame, layout->frame_instruction) - code - layout->code_size);
    return (intptr_t)FIELD(int, frame, layout->frame_instruction) * (layout->minor == 10 ? 2 : 1);
}

struct characters {
    uintptr_t data;
    size_t count, width;
};

READER struct characters string_characters(const struct layout *layout, uintptr_t string)
{
    unsigned state = FIELD(uint8_t, string, STRING_STATE);
    uintptr_t data = !(state & STRING_IS_COMPACT) ? WORD(string, layout->compact_size)
                     : state & STRING_IS_ASCII    ? string + layout->ascii_size
                                                  : string + layout->compact_size;
    return (struct characters){data, data ? WORD(string, OBJECT_LENGTH) : 0, STRING_WIDTH(state)};
}

/** Goes backwards, so that an odd piece takes in bytes of the object's header and none beyond its end. */
READER uint64_t digest_bytes(uintptr_t data, size_t size)
{
    uint64_t digest = size, salt = 0x9e3779b97f4a7c15ull;
    for (uintptr_t end = data + size; end > data; end -= 16, salt += 0xd6e8feb86659fd93ull) {
        uint64_t words[2];
        memcpy(words, (const void *)(end - 16), sizeof words);
        digest += fingerprint_mix(words[0], salt, words[1] ^ 0xa0761d6478bd642full);
    }
    return digest;
}

READER uint64_t digest_string(const struct layout *layout, uintptr_t string)
{
    uint64_t hash = WORD(string, STRING_HASH);
    if (__builtin_expect(hash != UINT64_MAX, 1))
        return hash;
    struct characters characters = string_characters(layout, string);
    return digest_bytes(characters.data, characters.count * characters.width);
}

/** A digest of all that we would record of @code. It takes time in proportion to the function's length. */
uint64_t code_contents(const struct layout *layout, uintptr_t code);

/**
 * Tells @code from whatever had its address before. Versions count from 1 again in each new interpreter, so
 * the name goes with them. Code without a version is known by its contents.
 */
READER uint64_t code_identity(const struct layout *layout, uintptr_t code)
{
    if (!layout->code_version) {
        uint64_t identity;
        if (__builtin_expect(!identity_find(code, &identity), 0))
            identity_remember(code, identity = code_contents(layout, code));
        return identity;
    }
    uint64_t version = FIELD(uint32_t, code, layout->code_version);
    if (__builtin_expect(!version, 0))
        return code_contents(layout, code);
    return digest_string(layout, WORD(code, layout->code_name)) +
           (version << 32 | FIELD(uint32_t, code, layout->code_first_line));
}

/** @digest, having taken in the place that @frame has reached in its @code. */
READER uint64_t digest_frame(uint64_t digest, const struct layout *layout, uintptr_t frame, uintptr_t code)
{
    uint64_t place = layout->minor >= 11 ? WORD(frame, layout->frame_instruction)
                                         : code ^ (uint64_t)frame_offset(layout, frame, code) << 32;
    return fingerprint_mix(digest, place ^ 0xe7037ed1a0b428dbull,
                           code_identity(layout, code) ^ 0x8ebc6af09c88c6e3ull);
}

/** Where an object keeps its dictionary, given two members of its type. 0 if it has none. */
READER intptr_t dict_place(uint64_t flags, intptr_t dict_offset)
{
    return flags & TYPE_HAS_MANAGED_DICT ? MANAGED_DICT : dict_offset > 0 ? dict_offset : 0;
}

READER uint64_t identity_of(uintptr_t object, uintptr_t type, uintptr_t dict)
{
    return gmt_checksum_step(gmt_checksum_step(gmt_checksum_step(0, object), type), dict);
}

/** Whether Python itself hides @frame: it is still being set up, or is a shim of the interpreter's. */
READER bool frame_is_hidden(const struct layout *layout, uintptr_t frame, uintptr_t code)
{
    return layout->code_first_traceable && FIELD(uint8_t, frame, layout->frame_owner) != OWNER_GENERATOR &&
           frame_offset(layout, frame, code) < 2 * (intptr_t)FIELD(int, code, layout->code_first_traceable);
}

/** The line of the instruction @offset bytes into @code, or 0 if it has none. */
uint32_t code_line(const struct layout *layout, uintptr_t code, intptr_t offset);

/** Store as much of @string as fits, as UTF-8 with a file name's raw bytes restored. Returns the size. */
size_t string_encode(const struct layout *layout, uintptr_t string, char *out, size_t capacity);

/** The same for characters that are at hand. */
size_t characters_encode(struct characters text, char *out, size_t capacity);
