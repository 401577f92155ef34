#include "analyzer/stacks/classify.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#include "analyzer/base/scoped.h"
#include "analyzer/base/text.h"
#include "analyzer/stacks/function_names.h"
#include "analyzer/stacks/libraries.h"
#include "analyzer/stacks/shown.h"

// Inductor names a file by 52 characters of a hash, wherever its cache is.
#define GENERATED_NAME_LENGTH 52
// An allocator is at most this far from the driver, even if it calls a plugin that calls a library.
#define ALLOCATOR_DEPTH_MAX 16

/** What a frame is looked up by. What it lacks is NULL. */
struct clues {
    const char *module, *function;
    const char *path;    // Of its source, or else of its binary. In a package, from the package's folder on.
    const char *package; // As `path`, but only in a package, and of its binary if it has one.
    bool has_line;
};

static bool fits(patterns globs, const char *text)
{
    // Nearly every glob starts with a letter that rules it out, and fnmatch() is slow to see that.
    for (; text && globs && *globs; globs++)
        if ((**globs == *text || **globs == '*') && fnmatch(*globs, text, 0) == 0)
            return true;
    return false;
}

static bool has_part(patterns parts, const char *path)
{
    for (; path && parts && *parts; parts++)
        if (strstr(path, *parts))
            return true;
    return false;
}

static bool is_in_folder(patterns folders, const char *package)
{
    for (; package && folders && *folders; folders++)
        if (text_after(text_after(package + 1, *folders), "/"))
            return true;
    return false;
}

/** @path from the slash after site-packages on, or NULL. */
static const char *within_packages(const char *path)
{
    const char *folder = path ? strstr(path, "/site-packages/") : NULL;
    if (path && !folder)
        folder = strstr(path, "/dist-packages/");
    return folder ? strchr(folder + 1, '/') : NULL;
}

/** A snapshot may come from Windows. */
static const char *with_slashes(const char *path, char buffer[PATH_MAX])
{
    if (!path || !strchr(path, '\\'))
        return path;
    (void)snprintf(buffer, PATH_MAX, "%s", path);
    for (char *slash = buffer; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return buffer;
}

bool frame_is_script(const struct frame *frame)
{
    static const char *const native[] = {".c", ".h", ".S", ".cc", ".cpp", ".hpp", ".cu", ".cuh", NULL};
    if (frame->module || !frame->line)
        return false;
    const char *extension = frame->file ? strrchr(frame->file, '.') : NULL;
    return !fits(native, extension);
}

static bool has_function(const struct library *library, const struct clues *clues)
{
    // A runtime has no line tables, so cudaCheckedMalloc with a line is the user's, and must not be hidden.
    bool may_be_users = clues->has_line && library->interest != INTEREST_INSTALLED;
    return clues->function && fits(library->functions, clues->function) &&
           (!may_be_users || strstr(clues->function, "::"));
}

static const struct library *find_library(const struct clues *clues)
{
    for (const struct library *library = libraries; library < libraries + library_count; library++)
        if (fits(library->modules, clues->module) || has_function(library, clues) ||
            is_in_folder(library->packages, clues->package) || has_part(library->files, clues->path))
            return library;
    return NULL;
}

static bool lends_memory(const char *module)
{
    for (const struct library *library = libraries; library < libraries + library_count; library++)
        if (fits(library->lenders, module) ||
            ((library->pool || library->arena_remedy) && fits(library->modules, module)))
            return true;
    return false;
}

bool stack_keeps_its_memory(const struct stacks *stacks, uint32_t id)
{
    size_t count;
    bool truncated, has_owner = false;
    const uint32_t *locations = stacks_locations(stacks, id, &count, &truncated);
    for (size_t i = 0; i < count && i < ALLOCATOR_DEPTH_MAX; i++) {
        const char *path = stacks_location_module(stacks, locations[i]);
        struct clues clues = {.module = path ? text_file_name(path) : NULL};
        if (lends_memory(clues.module))
            return false;
        if (has_owner)
            continue;
        const struct library *library = find_library(&clues);
        if (!library)
            return false;
        has_owner = library->name;
    }
    return has_owner && (!truncated || count >= ALLOCATOR_DEPTH_MAX);
}

const struct library *pool_owner_of_call(const char *call)
{
    for (const struct library *library = libraries; call && library < libraries + library_count; library++)
        if (library->pool && strcmp(library->pool->call, call) == 0)
            return library;
    return NULL;
}

const struct library *pool_owner_of_stack(const struct stacks *stacks, uint32_t id)
{
    size_t count;
    bool truncated;
    const uint32_t *locations = stacks_locations(stacks, id, &count, &truncated);
    for (size_t i = 0; i < count && i < ALLOCATOR_DEPTH_MAX; i++) {
        const char *path = stacks_location_module(stacks, locations[i]);
        struct clues clues = {.module = path ? text_file_name(path) : NULL, .package = within_packages(path)};
        const struct library *library = find_library(&clues);
        if (!library || library->name)
            return library && library->pool ? library : NULL;
    }
    return NULL;
}

static enum interest interest_in_library(const struct frame *frame, const struct clues *clues)
{
    const struct library *library = frame->library;
    if (frame_is_script(frame))
        return has_part(library->files, clues->path) ? library->interest : INTEREST_INSTALLED;
    if (fits(library->shown, clues->function) || frame_names_operator(frame))
        return INTEREST_INSTALLED;
    return fits(library->last_resort, clues->function) ? INTEREST_RUNTIME : library->interest;
}

/** The script that an installer writes for a package's command tells no two stacks apart. */
static bool is_launcher(const struct frame *frame)
{
    return frame->file && frame->function && strcmp(frame->function, "<module>") == 0 &&
           strstr(frame->file, "/bin/") && !strchr(text_file_name(frame->file), '.');
}

static bool is_generated(const char *path)
{
    const char *name = path ? text_file_name(path) : "";
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz234567");
    return length == GENERATED_NAME_LENGTH && strcmp(name + length, ".py") == 0;
}

static enum interest find_interest(const struct frame *frame, const struct clues *clues)
{
    if (frame->library)
        return interest_in_library(frame, clues);
    // A PyTorch snapshot names no binaries, and there only the Python frames can be told to be the user's.
    if (!frame->module && !frame_is_script(frame))
        return INTEREST_PLUMBING;
    if (is_launcher(frame))
        return INTEREST_RUNTIME;
    if (text_after(clues->package, "/gpumemtrace/bin/")) // The demo plays the user's program, in a wheel too.
        return INTEREST_USER;
    bool is_installed = clues->package || within_packages(frame->file) || is_generated(clues->path);
    return is_installed ? INTEREST_INSTALLED : INTEREST_USER;
}

/** Without a binary, a name may be any text, such as the title of a task. */
static bool has_native_name(const struct frame *frame)
{
    if (!frame->function || frame_is_script(frame))
        return false;
    if (frame->module)
        return frame->file || !strstr(frame->function, OFFSET_MARK);
    return strstr(frame->function, "::") || frame->function[strcspn(frame->function, " (")] == '(';
}

static unsigned find_signs(const struct frame *frame, const struct clues *clues)
{
    unsigned found = 0;
    bool is_script = frame_is_script(frame);
    // A method's name may come with its class.
    const char *dot = is_script && frame->function ? strrchr(frame->function, '.') : NULL;
    for (const struct telltale *row = torch_telltales; row->signs; row++)
        if (is_script == (row->file != NULL) && fits(row->functions, dot ? dot + 1 : frame->qualified) &&
            (!is_script || (clues->path && strstr(clues->path, row->file))))
            found |= row->signs;
    return found;
}

struct error *frame_classify(struct frame *frame, struct interner *strings)
{
    frame->qualified = frame->name = frame->function;
    if (has_native_name(frame)) {
        char qualified[FUNCTION_NAME_SIZE];
        function_name_qualified(frame->function, qualified);
        TRY_MEMORY(frame->qualified = intern_string(strings, qualified));
        frame->name = function_name_short(frame->qualified);
    }

    char buffer[PATH_MAX];
    const char *path = with_slashes(frame->file ? frame->file : frame->module, buffer);
    struct clues clues = {
        .module = frame->module ? text_file_name(frame->module) : NULL,
        .function = frame_is_script(frame) ? NULL : frame->qualified,
        .path = within_packages(path) ? within_packages(path) : path,
        .package = within_packages(frame->module ? frame->module : path),
        .has_line = frame->line,
    };
    frame->library = find_library(&clues);
    frame->interest = find_interest(frame, &clues);
    frame->signs = find_signs(frame, &clues);
    return NULL;
}

bool binary_has_tensors(const char *path)
{
    return path && text_after(text_file_name(path), TENSOR_BINARY);
}

struct error *stack_signs(struct stacks *stacks, uint32_t id, unsigned *result)
{
    size_t count;
    bool truncated;
    const uint32_t *locations = stacks_locations(stacks, id, &count, &truncated);
    *result = stacks_place(stacks, id)->work == WORK_TUNING ? SIGN_PREPARE : 0;
    for (size_t i = 0; i < count && !(*result & SIGN_BACKWARD); i++) {
        struct stack inlined;
        TRY(stacks_resolve_location(stacks, locations[i], &inlined));
        if (inlined.count && frame_is_operator(inlined.frames[0])) // The rest is its forward call.
            break;
        for (size_t j = 0; j < inlined.count; j++)
            *result |= inlined.frames[j]->signs;
    }
    return NULL;
}

bool range_is_incidental(const char *name)
{
    for (const struct library *library = libraries; library < libraries + library_count; library++)
        if (fits(library->ranges, name))
            return true;
    return false;
}

bool stack_is_optional(const struct stack *stack)
{
    for (const struct library *library = libraries; library < libraries + library_count; library++)
        for (size_t i = 0; library->optional && i < stack->count; i++)
            if (has_part(library->optional, stack->frames[i]->function))
                return true;
    return false;
}

bool stack_is_in_model(const struct stack *stack)
{
    for (size_t i = 0; i < stack->count; i++) {
        const struct frame *frame = stack->frames[i];
        if (frame_is_script(frame) && !frame->library && fits(model_calls, frame->function))
            return true;
    }
    return false;
}
