/*
 * Getting into CuPy. Its pool takes two C functions from cupy.cuda.memory_hook as soon as that module has
 * run, so they must be replaced in between. A last step is added to the module's own start: nothing is
 * imported, and no Python code runs under the loader's lock.
 */
#include "hooks/frameworks/cupy/import.h"

#include <string.h>

#include "hooks/frameworks/cupy/listeners.h"
#include "preload/framework.h"

// The releases whose source was checked for how the pool calls its hooks.
#define MAJOR_FIRST 12
#define MAJOR_LAST 14
#define VERSION_MAX 31
#define SLOTS_MAX 8
#define SLOT_EXECUTE 2 // Py_mod_exec

struct slot {
    int kind;
    void *value;
};

/** PyModuleDef, after the head that every object has. */
struct module_definition {
    void *start;
    ssize_t index;
    object *copy;
    const char *name, *doc;
    ssize_t size;
    struct method *methods;
    struct slot *slots;
};

static object *(*real_entry)(void);

static void give_up(const char *version, const char *reason)
{
    char text[256];
    char *end = stpcpy(stpcpy(text, "the arrays and OOMs of CuPy"), *version ? " " : "");
    end = stpcpy(mempcpy(end, version, strnlen(version, VERSION_MAX)), reason);
    stpcpy(end, "; its pool's memory shows at the lines that first took it from the driver");
    recorder_note(GMT_NOTE_FRAMEWORK_UNREAD, text);
}

static int finish_module(object *module)
{
    KEEP_ERRNO;
    OWNED object *text = cpython_attribute(cpython_module("cupy._version"), "__version__");
    const char *version = text ? cpython.PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    unsigned major = 0;
    for (const char *digit = version; digit && *digit >= '0' && *digit <= '9'; digit++)
        major = major * 10 + (unsigned)(*digit - '0');
    if (major < MAJOR_FIRST || major > MAJOR_LAST)
        give_up(version ? version : "", ", a release that gpumemtrace does not know");
    else if (!listeners_join(module))
        give_up(version, ", whose memory hooks are not as expected");
    cpython.PyErr_Clear();
    return 0;
}

static bool add_last_step(object *made)
{
    static struct slot slots[SLOTS_MAX];
    OWNED object *head = cpython_attribute(cpython.PyBaseObject_Type, "__basicsize__");
    uint64_t head_size = cpython_number(head);
    if (!head_size || cpython.PyObject_IsInstance(made, cpython.PyModuleDef_Type) != 1)
        return false;
    struct module_definition *module = (void *)((char *)made + head_size);
    if (slots[0].kind || !module->slots) // The module is imported again, or another copy of it is.
        return module->slots == slots;
    size_t count = 0;
    while (module->slots[count].kind)
        count++;
    if (count + 2 > SLOTS_MAX)
        return false;
    memcpy(slots, module->slots, count * sizeof *slots);
    slots[count] = (struct slot){SLOT_EXECUTE, finish_module};
    module->slots = slots;
    return true;
}

static object *enter(void)
{
    object *made = real_entry();
    KEEP_ERRNO;
    if (made && !cpython.PyErr_Occurred() && !add_last_step(made)) {
        give_up("", ", whose modules do not start as expected");
        cpython.PyErr_Clear();
    }
    return made;
}

void *cupy_wrap_entry(void *entry)
{
    KEEP_ERRNO;
    struct module module;
    if (!module_find((uintptr_t)entry, &module) || !strstr(module.path, "cupy/cuda/memory_hook.") ||
        !recorder_wants_frameworks())
        return entry;
    if (real_entry ? real_entry != entry : !cpython_find()) {
        give_up("", real_entry ? "'s second copy" : ", whose interpreter is not CPython 3.8 or later");
        return entry;
    }
    real_entry = entry;
    return enter;
}
