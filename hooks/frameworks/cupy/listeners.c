/*
 * The memory hooks that CuPy's pool sees. It asks _has_memory_hooks(), and then calls each of
 * get_memory_hooks().values(). Only its C pointers to those two are replaced: the program's own calls of
 * them, and each thread's dict of hooks, never show ours.
 */
#include "hooks/frameworks/cupy/listeners.h"

#include "hooks/frameworks/cupy/arrays.h"
#include "hooks/frameworks/cupy/blocks.h"

#define HAS_HOOKS_SIGNATURE "int (int __pyx_skip_dispatch)"
#define GET_HOOKS_SIGNATURE "PyObject *(int __pyx_skip_dispatch)"

static int (*real_has_hooks)(int skip_dispatch);
static object *(*real_get_hooks)(int skip_dispatch);

// These are never released, since arrays are freed until the interpreter's very end.
static object *registry; // Stands in for the dict.
static object *alone;    // A tuple of one hook, for a thread that has none of the program's.

// The program's hooks go between these two. So ours are next to the pool's work, and stay paired if one of
// the program's raises an exception.
static object *first, *last;

static object *list_hooks(object *self, object *arguments, object *keywords)
{
    (void)self, (void)arguments, (void)keywords;
    int has_own = real_has_hooks(0);
    if (!has_own) {
        cpython.Py_IncRef(alone);
        return alone;
    }
    OWNED object *own = has_own > 0 ? real_get_hooks(0) : NULL;
    OWNED object *values = own ? cpython.PyObject_CallMethod(own, "values", NULL) : NULL;
    OWNED object *list = values ? cpython.PySequence_List(values) : NULL;
    if (!list || cpython.PyList_Insert(list, 0, first) != 0 || cpython.PyList_Append(list, last) != 0)
        return NULL;
    cpython.Py_IncRef(list);
    return list;
}

static int has_hooks(int skip_dispatch)
{
    (void)skip_dispatch;
    return 1;
}

static object *get_hooks(int skip_dispatch)
{
    (void)skip_dispatch;
    cpython.Py_IncRef(registry);
    return registry;
}

/** Whether each of @methods, which end with one that has no name, is now an attribute of @holder. */
static bool add_methods(object *holder, struct method *methods)
{
    for (; holder && methods->name; methods++) {
        OWNED object *function = cpython.PyCFunction_NewEx(methods, NULL, NULL);
        if (!function || cpython.PyObject_SetAttrString(holder, methods->name, function) != 0)
            return false;
    }
    return holder;
}

/** A MemoryHook with @methods. Its class does nothing in the others. */
static object *make_hook(object *module, struct method *methods)
{
    object *hook = cpython.PyObject_CallMethod(module, "MemoryHook", NULL);
    return add_methods(hook, methods) ? hook : NULL;
}

static bool make_hooks(object *module)
{
    static struct method listing[] = {METHOD("values", list_hooks), {0}};
    OWNED object *both = make_hook(module, arrays_before);
    if (!add_methods(both, arrays_after) || !(alone = cpython.PyTuple_Pack(1, both)))
        return false;
    first = make_hook(module, arrays_after);
    last = first ? make_hook(module, arrays_before) : NULL;
    registry = last ? make_hook(module, listing) : NULL;
    return registry;
}

bool listeners_join(object *module)
{
    if (registry) // The module is imported again.
        return true;
    object *has = cython_export(module, "_has_memory_hooks", HAS_HOOKS_SIGNATURE);
    object *get = cython_export(module, "get_memory_hooks", GET_HOOKS_SIGNATURE);
    if (!has || !get || !cpython_make_names() || !blocks_prepare() || !make_hooks(module))
        return false;
    real_has_hooks = cpython.PyCapsule_GetPointer(has, HAS_HOOKS_SIGNATURE);
    real_get_hooks = cpython.PyCapsule_GetPointer(get, GET_HOOKS_SIGNATURE);
    cpython.PyCapsule_SetPointer(get, get_hooks);
    cpython.PyCapsule_SetPointer(has, has_hooks);
    return true;
}
