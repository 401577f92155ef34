#include "analyzer/import/kineto/paths.h"

#include <sys/param.h>

#define FRAMES_MAX 256
#define MODULE_PATH_MAX 1024

/** Which frame a span's name makes. From USE_PYTHON on, it is that plus the name of the line it calls from.
 */
enum use {
    USE_INNER_OPERATOR,
    USE_OPERATOR,
    USE_NODE,
    USE_PYTHON,
};

/** The spans of a stack, from the outside in. */
struct chain {
    const struct path *links[2 * PATH_DEPTH_MAX];
    size_t count;
};

struct error *paths_add(struct paths *paths, struct path path, uint32_t *number)
{
    uint32_t *known = map_insert(&paths->numbers, (uint64_t)path.parent * LANE_COUNT + path.lane,
                                 (uint64_t)path.name << 32 | path.detail);
    TRY_MEMORY(known && (*known || vector_push(&paths->list, path)));
    *number = *known = *known ? *known : (uint32_t)paths->list.count;
    return NULL;
}

static const struct span_name *name_of(const struct paths *paths, const struct path *link)
{
    return &paths->draft->names.list.items[link->name];
}

static bool is_node(const struct paths *paths, const struct path *link)
{
    enum name_kind kind = name_of(paths, link)->kind;
    return link->lane == LANE_OPERATOR && (kind == NAME_NODE || kind == NAME_ENGINE);
}

/** Outside a node lies only what waits for it, so its forward call takes that place. */
static void follow(const struct paths *paths, uint32_t number, struct chain *chain)
{
    chain->count = 0;
    while (number && chain->count < COUNT_OF(chain->links)) {
        const struct path *link = &paths->list.items[number - 1];
        chain->links[COUNT_OF(chain->links) - ++chain->count] = link;
        number = is_node(paths, link) && link->detail ? link->detail : link->parent;
    }
    memmove((void *)chain->links, (const void *)(chain->links + COUNT_OF(chain->links) - chain->count),
            chain->count * sizeof(const struct path *));
}

static struct error *make_frame(struct paths *paths, const struct span_name *name, uint64_t use,
                                uint32_t *location)
{
    struct span_names *names = &paths->draft->names;
    struct frame frame = {name->subject, .file = use == USE_NODE ? BACKWARD_FILE
                                                 : use           ? OPERATOR_FILE
                                                                 : NULL};
    if (use >= USE_PYTHON)
        TRY(span_names_python_frame(names, name->text, strlen(name->text),
                                    use > USE_PYTHON ? names->list.items[use - USE_PYTHON - 1].text : NULL,
                                    &frame));
    if (!frame.function)
        return NULL;
    TRY(stacks_add_frame(paths->draft->trace->stacks, frame, location));
    ++*location;
    return NULL;
}

static struct error *push_frame(struct paths *paths, const struct path *link, uint64_t use)
{
    size_t count = paths->locations.count;
    uint32_t *location = map_insert(&paths->locations, link->name, use);
    TRY_MEMORY(location);
    if (paths->locations.count > count)
        TRY(make_frame(paths, name_of(paths, link), use, location));
    TRY_MEMORY(!*location || vector_push(&paths->frames, *location - 1));
    return NULL;
}

/** Such a text has its innermost frame first, and semicolons between them. */
static struct error *push_call_stack(struct paths *paths, const char *text)
{
    while (*text && paths->frames.count <= FRAMES_MAX) {
        size_t length = strcspn(text, ";");
        struct frame frame;
        uint32_t location;
        TRY(span_names_python_frame(&paths->draft->names, text, length, NULL, &frame));
        if (frame.function) {
            TRY(stacks_add_frame(paths->draft->trace->stacks, frame, &location));
            TRY_MEMORY(vector_push(&paths->frames, location));
        }
        text += length + (text[length] == ';');
    }
    return NULL;
}

static struct error *push_frames(struct paths *paths, const struct chain *chain)
{
    paths->frames.count = 0;
    uint32_t calling_line = 0;
    for (size_t i = chain->count; i-- && paths->frames.count <= FRAMES_MAX;) {
        const struct path *link = chain->links[i];
        if (link->lane == LANE_PYTHON)
            TRY(push_frame(paths, link, (uint64_t)USE_PYTHON + calling_line));
        else if (link->lane == LANE_CALL_STACK)
            TRY(push_call_stack(paths, name_of(paths, link)->text));
        else if (is_node(paths, link))
            TRY(push_frame(paths, link, USE_NODE));
        else
            TRY(push_frame(paths, link,
                           i && chain->links[i - 1]->lane == LANE_OPERATOR ? USE_INNER_OPERATOR
                                                                           : USE_OPERATOR));
        calling_line = link->lane == LANE_PYTHON ? link->detail : 0;
    }
    return NULL;
}

/** Linear_3 becomes Linear.3, so that layers add up as those of a list do. A model goes by its class. */
static struct error *enter_module(struct paths *paths, const struct span_name *name, size_t depth)
{
    const char *count = name->subject + name->class_length;
    if (depth <= 1)
        paths->module.count = 0;
    else if (paths->module.count > MODULE_PATH_MAX)
        return NULL;
    TRY_MEMORY((depth <= 1 || vector_push(&paths->module, '.')) &&
               vector_append(&paths->module, name->subject, MIN(name->class_length, MODULE_PATH_MAX)));
    if (depth && *count && paths->draft->names.instances.items[name->class_number] > 1)
        TRY_MEMORY(vector_push(&paths->module, '.') &&
                   vector_append(&paths->module, count + 1, strnlen(count + 1, MODULE_PATH_MAX)));
    return NULL;
}

static struct error *find_place(struct paths *paths, const struct chain *chain, struct framework_place *place)
{
    size_t depth = 0;
    const char *outermost = NULL, *node = NULL;
    for (size_t i = 0; i < chain->count; i++) {
        const struct path *link = chain->links[i];
        const struct span_name *name = name_of(paths, link);
        if (is_node(paths, link))
            node = name->subject;
        else if (link->lane == LANE_OPERATOR && !outermost)
            outermost = name->subject;
        else if (link->lane == LANE_PYTHON && name->kind == NAME_MODULE)
            TRY(enter_module(paths, name, depth++));
    }
    TRY_MEMORY(vector_push(&paths->module, '\0'));
    paths->module.count--;
    place->module = depth ? paths->module.items : NULL;
    place->operation = node ? node : outermost;
    return NULL;
}

struct error *paths_stack(struct paths *paths, uint32_t number, unsigned phase, uint32_t *stack)
{
    uint32_t *known = map_insert(&paths->stacks, number, phase);
    TRY_MEMORY(known);
    if (!*known) {
        struct chain chain;
        struct framework_place place = {.phase = phase};
        follow(paths, number, &chain);
        TRY(find_place(paths, &chain, &place));
        TRY(push_frames(paths, &chain));
        bool truncated = paths->frames.count > FRAMES_MAX;
        TRY(stacks_add_placed(paths->draft->trace->stacks, paths->frames.items,
                              truncated ? FRAMES_MAX : paths->frames.count, truncated, place, known));
        ++*known;
    }
    *stack = *known - 1;
    return NULL;
}

void paths_free(struct paths *paths)
{
    vector_free(&paths->list);
    map_free(&paths->numbers);
    map_free(&paths->stacks);
    map_free(&paths->locations);
    vector_free(&paths->frames);
    vector_free(&paths->module);
}
