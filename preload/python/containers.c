#include "preload/python/containers.h"

#include "preload/python/objects.h"

#define ITEMS_MAX (1u << 20) // More is taken for a misreading.
#define CHARACTERS_MAX 128
#define NAME_MAX_BYTES 64

static uintptr_t word(const struct python_reader *reader, uintptr_t object, intptr_t offset)
{
    return object ? peek_word(reader->cache, object + (uintptr_t)offset) : 0;
}

static uintptr_t type_member(const struct python_reader *reader, uintptr_t object, intptr_t offset)
{
    return word(reader, word(reader, object, OBJECT_TYPE), offset);
}

/** @values is 0 where the entries of @keys hold the values too. */
static struct python_items items_in(const struct python_reader *reader, uintptr_t keys, uintptr_t values)
{
    const struct layout *layout = reader->layout;
    size_t count = word(reader, keys, layout->keys_count), index_bytes, entry_words = 3;
    uint64_t second = word(reader, keys, sizeof(uintptr_t));
    if (layout->minor >= 11) {
        index_bytes = (size_t)1 << (second >> 8 * (KEYS_LOG2_INDEX_BYTES - sizeof(uintptr_t)) & 63);
        entry_words -= (second >> 8 * (KEYS_KIND - sizeof(uintptr_t)) & 255) != 0;
    } else { // The number of indices, each as wide as that needs.
        index_bytes = second * (second <= UINT8_MAX ? 1 : second <= UINT16_MAX ? 2 : 4);
    }
    struct python_items items = {.entry = keys + layout->keys_indices + index_bytes,
                                 .values = values ? values + layout->values_items : 0,
                                 .entry_size = entry_words * sizeof(uintptr_t)};
    items.end = items.entry + (count <= ITEMS_MAX ? count : 0) * items.entry_size;
    return items;
}

struct python_items python_items_of(const struct python_reader *reader, uintptr_t dict)
{
    if (!(type_member(reader, dict, TYPE_FLAGS) & TYPE_IS_DICT))
        return (struct python_items){0};
    return items_in(reader, word(reader, dict, DICT_KEYS), word(reader, dict, DICT_VALUES));
}

static uintptr_t dict_word(const struct python_reader *reader, uintptr_t object)
{
    intptr_t place = dict_place(type_member(reader, object, TYPE_FLAGS),
                                (intptr_t)type_member(reader, object, TYPE_DICT_OFFSET));
    return place ? word(reader, object, place) : 0;
}

/** The values of an object that has no dictionary so far, or 0. Their keys are its class's. */
static uintptr_t bare_values(const struct python_reader *reader, uintptr_t object, uintptr_t dict)
{
    uint64_t flags = type_member(reader, object, TYPE_FLAGS);
    if (reader->layout->minor < 11 || !(flags & TYPE_HAS_MANAGED_DICT))
        return 0;
    if (reader->layout->minor == 11)
        return word(reader, object, MANAGED_VALUES);
    if (reader->layout->minor == 12)
        return dict & 1 ? dict + 1 : 0;
    return !dict && flags & TYPE_HAS_INLINE_VALUES ? object + python_size(reader, object) : 0;
}

struct python_items python_attributes_of(const struct python_reader *reader, uintptr_t object)
{
    uintptr_t dict = dict_word(reader, object), values = bare_values(reader, object, dict);
    return values ? items_in(reader, type_member(reader, object, reader->layout->type_shared_keys), values)
                  : python_items_of(reader, dict);
}

bool python_items_next(const struct python_reader *reader, struct python_items *items)
{
    while (items->entry < items->end) {
        uintptr_t pair[2]; // An entry ends with its key and its value.
        items->entry += items->entry_size;
        if (!peek(reader->cache, items->entry - sizeof pair, pair, sizeof pair))
            return false;
        items->key = pair[0];
        items->value = items->values ? word(reader, items->values, 0) : pair[1];
        items->values += items->values ? sizeof(uintptr_t) : 0;
        if (items->key && items->value)
            return true;
    }
    return false;
}

uintptr_t python_attribute(const struct python_reader *reader, uintptr_t object, const char *name)
{
    char key[NAME_MAX_BYTES];
    size_t length = strlen(name);
    for (struct python_items items = python_attributes_of(reader, object); python_items_next(reader, &items);)
        if (word(reader, items.key, OBJECT_LENGTH) == length &&
            strcmp(python_text(reader, items.key, key, sizeof key), name) == 0)
            return items.value;
    return 0;
}

char *python_text(const struct python_reader *reader, uintptr_t string, char *out, size_t capacity)
{
    uintptr_t header[16] = {0};
    uint32_t data[CHARACTERS_MAX];
    *out = '\0';
    if (!(type_member(reader, string, TYPE_FLAGS) & TYPE_IS_STRING))
        return out;
    // A copy of the header tells where the characters are, if they follow it, as an offset from that copy.
    for (size_t i = 0; i * sizeof *header <= reader->layout->compact_size; i++)
        header[i] = word(reader, string, (intptr_t)(i * sizeof *header));
    struct characters text = string_characters(reader->layout, (uintptr_t)header);
    if (text.data - (uintptr_t)header < sizeof header)
        text.data += string - (uintptr_t)header;
    text.count = text.count < CHARACTERS_MAX ? text.count : CHARACTERS_MAX;
    bool is_sound = text.width == 1 || text.width == 2 || text.width == 4;
    if (is_sound && peek(reader->cache, text.data, data, text.count * text.width)) {
        text.data = (uintptr_t)data;
        out[characters_encode(text, out, capacity - 1)] = '\0';
    }
    return out;
}

char *python_peek_class(const struct python_reader *reader, uintptr_t object, char *out, size_t capacity)
{
    return peek_text(reader->cache, type_member(reader, object, TYPE_NAME), out, capacity);
}

uintptr_t python_peek_without_cell(const struct python_reader *reader, uintptr_t object)
{
    char class[sizeof "cell" + 1];
    bool is_cell = strcmp(python_peek_class(reader, object, class, sizeof class), "cell") == 0;
    return is_cell ? word(reader, object, CELL_CONTENTS) : object;
}

uint64_t python_peek_identity(const struct python_reader *reader, uintptr_t object)
{
    return word(reader, object, 0)
               ? identity_of(object, word(reader, object, OBJECT_TYPE), dict_word(reader, object))
               : 0;
}

size_t python_size(const struct python_reader *reader, uintptr_t object)
{
    return type_member(reader, object, TYPE_BASIC_SIZE);
}
