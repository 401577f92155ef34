#include "preload/python/calls.h"

#include "preload/python/interpreter.h"

bool python_calls_start(struct python_calls *calls)
{
    struct python_thread thread;
    if (!python_thread_find(&thread))
        return false;
    *calls = (struct python_calls){thread.interpreter->layout, .next = thread.frame};
    return true;
}

bool python_calls_next(struct python_calls *calls)
{
    const struct layout *layout = calls->layout;
    while ((calls->frame = calls->next)) {
        calls->next = WORD(calls->frame, layout->frame_previous);
        calls->code = frame_is_marker(layout, calls->frame) ? 0 : frame_code(layout, calls->frame);
        if (calls->code && !frame_is_hidden(layout, calls->frame, calls->code))
            return true;
    }
    return false;
}

static bool ends_with(const struct layout *layout, uintptr_t string, const char *end, size_t length)
{
    struct characters text = string_characters(layout, string);
    if (!text.data || text.count < length)
        return false;
    if (text.width == 1)
        return memcmp((const char *)text.data + text.count - length, end, length) == 0;
    for (size_t i = 0; i < length; i++) // The low byte will do.
        if (FIELD(char, text.data, (text.count - length + i) * text.width) != end[i])
            return false;
    return true;
}

size_t python_call_name_length(const struct python_calls *calls)
{
    return WORD(WORD(calls->code, calls->layout->code_name), OBJECT_LENGTH);
}

bool python_call_matches(const struct python_calls *calls, const char *function, const char *file)
{
    // Names are interned and have their hashes, so most calls are known by those of the last that matched.
    static THREAD_LOCAL struct {
        const char *function;
        uint64_t hashes;
    } matched[2];
    const struct layout *layout = calls->layout;
    uintptr_t name = WORD(calls->code, layout->code_name), path = WORD(calls->code, layout->code_file);
    uint64_t hashes = digest_string(layout, name) * 3 + digest_string(layout, path);
    for (size_t i = 0; i < COUNT(matched); i++)
        if (matched[i].function == function && matched[i].hashes == hashes)
            return true;
    if (!ends_with(layout, name, function, strlen(function)) || !ends_with(layout, path, file, strlen(file)))
        return false;
    matched[1] = matched[0];
    matched[0].function = function;
    matched[0].hashes = hashes;
    return true;
}

uintptr_t python_call_local(const struct python_calls *calls, size_t index)
{
    // 3.14 keeps tags in the low bits.
    return WORD(calls->frame, calls->layout->frame_locals + index * sizeof(uintptr_t)) & ~(uintptr_t)3;
}

size_t python_depth(void)
{
    struct python_calls calls;
    size_t depth = 0;
    if (python_calls_start(&calls))
        while (python_calls_next(&calls))
            depth++;
    return depth;
}

static bool has_flag(uintptr_t object, unsigned flag)
{
    return object && WORD(WORD(object, OBJECT_TYPE), TYPE_FLAGS) & flag;
}

const char *python_class(uintptr_t object)
{
    return (const char *)WORD(WORD(object, OBJECT_TYPE), TYPE_NAME);
}

uintptr_t python_without_cell(uintptr_t object)
{
    return object && strcmp(python_class(object), "cell") == 0 ? WORD(object, CELL_CONTENTS) : object;
}

uintptr_t python_first_item(const struct layout *layout, uintptr_t tuple)
{
    return has_flag(tuple, TYPE_IS_TUPLE) && WORD(tuple, OBJECT_LENGTH) ? WORD(tuple, layout->tuple_items)
                                                                        : 0;
}

uint64_t python_dict_version(uintptr_t dict)
{
    return has_flag(dict, TYPE_IS_DICT) ? WORD(dict, DICT_WATCHERS) : 0;
}

static uintptr_t dict_word(uintptr_t object)
{
    uintptr_t type = WORD(object, OBJECT_TYPE);
    intptr_t place = dict_place(WORD(type, TYPE_FLAGS), FIELD(intptr_t, type, TYPE_DICT_OFFSET));
    return place ? WORD(object, place) : 0;
}

uint64_t python_attributes_version(uintptr_t object)
{
    uintptr_t dict = dict_word(object);
    return dict & 1 ? 0 : python_dict_version(dict); // In 3.12, an odd word stands for bare values.
}

uint64_t python_identity(uintptr_t object)
{
    return identity_of(object, WORD(object, OBJECT_TYPE), dict_word(object));
}
