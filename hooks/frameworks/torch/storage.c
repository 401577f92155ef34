#include "hooks/frameworks/torch/storage.h"

#define WORD_BYTES sizeof(uintptr_t)
#define CLASS_NAME_MAX 96

// A Python tensor's pointer follows its header, or a flag after that. The first member of a TensorImpl or a
// StorageImpl follows its virtual table and its counts, which take one word or two.
#define FIRST_CANDIDATE (2 * WORD_BYTES)
#define LAST_CANDIDATE (3 * WORD_BYTES)

static _Atomic uintptr_t tensor_class, storage_class; // The virtual tables of the plain ones.
static _Atomic size_t first_member;

bool torch_class_has(struct peek_cache *cache, uintptr_t object, const char *text)
{
    char name[CLASS_NAME_MAX];
    uintptr_t table = peek_word(cache, object);
    uintptr_t type_info = table ? peek_word(cache, table - WORD_BYTES) : 0;
    peek_text(cache, peek_word(cache, type_info + WORD_BYTES), name, sizeof name);
    for (const char *rest = name; *rest; rest++)
        if (strncmp(rest, text, strlen(text)) == 0)
            return true;
    return false;
}

static bool is_tensor(struct peek_cache *cache, uintptr_t object)
{
    if (tensor_class)
        return peek_word(cache, object) == tensor_class;
    if (!torch_class_has(cache, object, "N3c1010TensorImplE"))
        return false;
    for (size_t offset = FIRST_CANDIDATE; offset <= LAST_CANDIDATE; offset += WORD_BYTES) {
        uintptr_t storage = peek_word(cache, object + offset);
        if (torch_class_has(cache, storage, "N3c1011StorageImplE")) {
            first_member = offset;
            storage_class = peek_word(cache, storage);
            tensor_class = peek_word(cache, object);
            return true;
        }
    }
    return false;
}

bool torch_is_tensor(uintptr_t object)
{
    return is_tensor(NULL, object);
}

uintptr_t torch_peek_storage(const struct python_reader *reader, uintptr_t object, uint64_t *address)
{
    for (size_t offset = FIRST_CANDIDATE; offset <= LAST_CANDIDATE; offset += WORD_BYTES) {
        uintptr_t tensor = peek_word(reader->cache, object + offset);
        if (offset >= python_size(reader, object) || !is_tensor(reader->cache, tensor))
            continue;
        uintptr_t storage = peek_word(reader->cache, tensor + first_member);
        bool is_plain = peek_word(reader->cache, storage) == storage_class;
        *address = is_plain ? peek_word(reader->cache, storage + first_member) : 0;
        return tensor;
    }
    return 0;
}

static uintptr_t first_member_of(uintptr_t object, uintptr_t class)
{
    bool fits = object && class && *(const uintptr_t *)object == class;
    return fits ? *(const uintptr_t *)(object + first_member) : 0;
}

uint64_t torch_storage(uintptr_t tensor)
{
    return first_member_of(first_member_of(tensor, tensor_class), storage_class);
}
