#include "hooks/frameworks/torch/nodes.h"

#include "hooks/frameworks/torch/storage.h"
#include "hooks/frameworks/torch/survey.h"
#include "preload/python/calls.h"

#define ORIGIN_COUNT (1u << 19) // Of a larger graph, the oldest nodes are not known.
#define THREAD_AFTER_NUMBER 24
#define NODE_BYTES_MAX 1024
#define BACK_POINTER_BYTES_MAX 384
#define FAILED_SEARCHES_MAX 64
#define WORD_BYTES sizeof(uintptr_t)
#define NAME_BYTES 128
#define UNREAD "the forward lines and modules of PyTorch's backward pass, whose nodes have an unknown layout"

enum node_class {
    ORDINARY,
    IN_PYTHON,
    ACCUMULATOR, // It stores a gradient. Its number is all ones.
};

/**
 * Where a node has its number: after a virtual table, and a weak pointer or, in newer releases, counts.
 * Volatile, so that a test can make it wrong.
 */
static const volatile size_t torch_number_offsets[] = {24, 16};

static _Atomic size_t number_offset; // 0 until a node has shown it.
static struct {
    _Atomic size_t offset, failures;
} members[ACCUMULATOR + 1]; // Where a node of each class has the object that it works for.
static _Atomic bool any_noted, any_asked, is_refuted;

static struct origin {
    _Atomic uint64_t check_and_forward;
    struct name *_Atomic module;
} origins[ORIGIN_COUNT];

static uintptr_t word_at(uintptr_t object, size_t offset)
{
    return *(const uintptr_t *)(object + offset);
}

static struct origin *origin_of(uint64_t thread, uint64_t number)
{
    return &origins[(number + thread * 0x9e3779b1) % ORIGIN_COUNT];
}

static uint64_t check_of(uint64_t thread, uint64_t number, const struct name *module)
{
    uint64_t key = gmt_checksum_step(gmt_checksum_step(framework_epoch(), thread), number);
    return (gmt_checksum_step(key, (uintptr_t)module) | UINT64_C(1) << 32) & ~(uint64_t)UINT32_MAX;
}

void nodes_note(uint64_t thread, uint64_t number, const struct framework_place *place)
{
    struct origin *origin = origin_of(thread, number);
    uint32_t forward = recorder_python_stack(place->waiting);
    atomic_store_explicit(&origin->module, place->module, memory_order_relaxed);
    atomic_store_explicit(&origin->check_and_forward,
                          check_of(thread, number, place->module) | (forward ? forward : place->forward),
                          memory_order_relaxed);
    if (!any_noted)
        any_noted = true;
}

static bool find_origin(uintptr_t object, size_t offset, struct node *node)
{
    uint64_t number = word_at(object, offset), thread = word_at(object, offset + THREAD_AFTER_NUMBER);
    const struct origin *origin = origin_of(thread, number);
    struct name *module = origin->module;
    uint64_t forward = origin->check_and_forward ^ check_of(thread, number, module);
    if (forward > UINT32_MAX)
        return false;
    node->module = module;
    node->forward = (uint32_t)forward;
    node->thread = thread;
    return true;
}

static void recall_origin(uintptr_t object, struct node *node)
{
    if (number_offset) {
        find_origin(object, number_offset, node);
        return;
    }
    any_asked = true;
    for (size_t i = 0; i < COUNT(torch_number_offsets) && !number_offset; i++)
        if (find_origin(object, torch_number_offsets[i], node))
            number_offset = torch_number_offsets[i];
}

void nodes_check(void)
{
    if (is_refuted || (any_noted && any_asked && !number_offset))
        recorder_note(GMT_NOTE_FRAMEWORK_UNREAD, UNREAD);
}

static const char *skip_number(const char *text, size_t *number)
{
    for (*number = 0; *text >= '0' && *text <= '9'; text++)
        *number = *number * 10 + (size_t)(*text - '0');
    return text;
}

/** The last part of a mangled class name. That of a template, as CppNode<T> is, is its argument's. */
static void plain_name(const char *mangled, char name[NAME_BYTES])
{
    *name = '\0';
    for (size_t length; *mangled;) {
        const char *text = skip_number(mangled, &length);
        // S0_ refers to an earlier part.
        if (*mangled == 'S' && strchr(mangled, '_') && strchr(mangled, '_') - mangled <= 2)
            text = strchr(mangled, '_') + 1;
        else if (!length || strnlen(text, length) < length)
            text = mangled + 1, length = 0;
        if (length && length < NAME_BYTES)
            *(char *)mempcpy(name, text, length) = '\0';
        mangled = text + length;
    }
}

static struct memo class_of(uintptr_t object)
{
    uintptr_t table = word_at(object, 0);
    struct memo class;
    if (memo_find(MEMO_NODE, table + loader_generation(), &class))
        return class;
    char name[NAME_BYTES];
    uintptr_t type_info = word_at(table - WORD_BYTES, 0);
    plain_name(type_info ? (const char *)word_at(type_info, WORD_BYTES) : "", name);
    class.name = *name ? memo_name(name) : NULL;
    class.number = strcmp(name, "PyNode") == 0           ? IN_PYTHON
                   : strcmp(name, "AccumulateGrad") == 0 ? ACCUMULATOR
                                                         : ORDINARY;
    memo_put(MEMO_NODE, table + loader_generation(), class);
    return class;
}

/** Whether one of the first words at @object, which may be anything, is @node. */
static bool points_back(uintptr_t object, uintptr_t node)
{
    uintptr_t words[BACK_POINTER_BYTES_MAX / WORD_BYTES];
    size_t size = sizeof words;
    if (object % WORD_BYTES)
        return false;
    if (!peek(NULL, object, words, size)) {
        size = PEEK_PAGE - object % PEEK_PAGE;
        if (size >= sizeof words || !peek(NULL, object, words, size))
            return false;
    }
    for (size_t i = 0; i < size / WORD_BYTES; i++)
        if (words[i] == node)
            return true;
    return false;
}

/** Whether @object is the tensor of @node. Its AutogradMeta, which follows its storage, knows the node. */
static bool is_leaf_of(uintptr_t object, uintptr_t node, char *name)
{
    (void)name;
    uintptr_t head[5];
    if (object % WORD_BYTES || !peek(NULL, object, head, sizeof head))
        return false;
    uintptr_t meta = points_back(head[4], node) ? head[4] : points_back(head[3], node) ? head[3] : 0;
    // The edges of other nodes lead to it too.
    static _Atomic uintptr_t meta_class;
    uintptr_t class = peek_word(NULL, meta);
    if (class && class != meta_class && torch_class_has(NULL, meta, "AutogradMeta"))
        meta_class = class;
    return class && class == meta_class;
}

/** Whether @object is the `ctx` of @node, a torch.autograd.Function. Its class is named after that one. */
static bool is_context_of(uintptr_t object, uintptr_t node, char *name)
{
    static const char suffix[] = "Backward";
    if (!points_back(object, node))
        return false;
    size_t length = strlen(python_peek_class(&(struct python_reader){0}, object, name, NAME_BYTES));
    return length >= sizeof suffix && strcmp(name + length - strlen(suffix), suffix) == 0;
}

/**
 * The member of @node that @fits, or 0. Parts of a node are never written, and hold whatever was there
 * before, so an offset that was right for one node is checked again for the next.
 */
static uintptr_t object_in(uintptr_t node, enum node_class class,
                           bool (*fits)(uintptr_t object, uintptr_t node, char *name), char *name)
{
    size_t offset = members[class].offset;
    if (offset && fits(word_at(node, offset), node, name))
        return word_at(node, offset);
    if (members[class].failures >= FAILED_SEARCHES_MAX)
        return 0;
    for (offset = WORD_BYTES; offset < NODE_BYTES_MAX; offset += WORD_BYTES) {
        uintptr_t object = peek_word(NULL, node + offset);
        if (fits(object, node, name)) {
            members[class].offset = offset;
            return object;
        }
    }
    members[class].failures++;
    return 0;
}

/** An InputBuffer starts with a std::vector of tensors. */
static uint64_t only_input(uintptr_t inputs)
{
    static _Atomic bool is_confirmed;
    uintptr_t start = word_at(inputs, 0);
    if (word_at(inputs, WORD_BYTES) != start + WORD_BYTES)
        return 0;
    if (!is_confirmed)
        is_confirmed = torch_is_tensor(peek_word(NULL, start));
    return is_confirmed ? torch_storage(word_at(start, 0)) : 0;
}

struct node nodes_describe(uintptr_t object, uintptr_t inputs)
{
    struct memo class = class_of(object);
    struct node node = {.operation = class.name};
    if (class.number == ACCUMULATOR) {
        if (number_offset && word_at(object, number_offset) != UINT64_MAX)
            is_refuted = true;
        node.tensor = object_in(object, ACCUMULATOR, is_leaf_of, NULL);
        node.parameter = torch_storage(node.tensor);
        // The first plain tensor shows how all are laid out.
        if (!node.parameter && torch_is_tensor(node.tensor))
            node.parameter = torch_storage(node.tensor);
        node.gradient = node.parameter ? only_input(inputs) : 0;
        return node;
    }
    if (!is_refuted)
        recall_origin(object, &node);
    char name[NAME_BYTES];
    if (class.number == IN_PYTHON && object_in(object, IN_PYTHON, is_context_of, name))
        node.operation = memo_name(name);
    return node;
}
