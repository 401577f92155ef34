#include "hooks/frameworks/cupy/cpython.h"

#include <dlfcn.h>

struct cpython cpython;

bool cpython_find(void)
{
    KEEP_LOADER_STATE;
    bool has_all = true;
    // An extension module finds them the same way.
#define FIND(type, name, ...) has_all &= (cpython.name = loader_lookup(RTLD_DEFAULT, #name)) != NULL;
    CPYTHON_FUNCTIONS(FIND)
    CPYTHON_VARIABLES(FIND)
    return has_all;
}

bool cpython_make_names(void)
{
#define MAKE(name) &&(cpython.names.name = cpython.PyUnicode_InternFromString(#name))
    return true CPYTHON_NAMES(MAKE);
}

void cpython_release(object **reference)
{
    cpython.Py_DecRef(*reference);
}

object *cpython_none(void)
{
    cpython.PyErr_Clear();
    cpython.Py_IncRef(cpython._Py_NoneStruct);
    return cpython._Py_NoneStruct;
}

object *cpython_attribute(object *holder, const char *name)
{
    object *result = holder ? cpython.PyObject_GetAttrString(holder, name) : NULL;
    if (!result)
        cpython.PyErr_Clear();
    return result;
}

uint64_t cpython_number(object *number)
{
    uint64_t result = number ? cpython.PyLong_AsUnsignedLongLongMask(number) : 0;
    if (result != UINT64_MAX || !cpython.PyErr_Occurred())
        return result;
    cpython.PyErr_Clear();
    return 0;
}

object *cpython_module(const char *name)
{
    object *modules = cpython.PySys_GetObject("modules");
    return modules ? cpython.PyDict_GetItemString(modules, name) : NULL;
}

object *cython_export(object *module, const char *name, const char *signature)
{
    OWNED object *exports = cpython_attribute(module, "__pyx_capi__");
    object *capsule = exports ? cpython.PyDict_GetItemString(exports, name) : NULL;
    // Cython names a capsule after its function's C signature.
    return cpython.PyCapsule_IsValid(capsule, signature) ? capsule : NULL;
}
