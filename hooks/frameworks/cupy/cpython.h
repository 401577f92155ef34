/*
 * The part of CPython's stable ABI that following CuPy takes, declared without Python's headers. It is only
 * called from functions that the interpreter has called, so the thread holds the GIL.
 */
#pragma once

#include <sys/types.h>

#include "preload/preload.h"

typedef struct object object;

/** PyMethodDef, of a function that takes a tuple of arguments and a dict of keywords. */
struct method {
    const char *name;
    object *(*function)(object *self, object *arguments, object *keywords);
    int flags;
    const char *doc;
};
#define METHOD(name, function)                                     \
    {                                                              \
        name, function, 3 /* METH_VARARGS | METH_KEYWORDS */, NULL \
    }

// clang-format off
#define CPYTHON_FUNCTIONS(X) \
    X(void, Py_IncRef, object *) \
    X(void, Py_DecRef, object *) \
    X(object *, PyErr_Occurred, void) \
    X(void, PyErr_Clear, void) \
    X(void, PyErr_GetExcInfo, object **, object **, object **) \
    X(int, PyErr_GivenExceptionMatches, object *, object *) \
    X(object *, PyObject_GetAttr, object *, object *) \
    X(object *, PyObject_GetAttrString, object *, const char *) \
    X(int, PyObject_SetAttrString, object *, const char *, object *) \
    X(object *, PyObject_CallMethod, object *, const char *, const char *, ...) \
    X(object *, PyObject_CallObject, object *, object *) \
    X(object *, PyWeakref_NewRef, object *, object *) \
    X(int, PyObject_IsInstance, object *, object *) \
    X(object *, PyCFunction_NewEx, struct method *, object *, object *) \
    X(int, PyCapsule_IsValid, object *, const char *) \
    X(void *, PyCapsule_GetPointer, object *, const char *) \
    X(int, PyCapsule_SetPointer, object *, void *) \
    X(object *, PyDict_New, void) \
    X(object *, PyDict_GetItem, object *, object *) \
    X(object *, PyDict_GetItemString, object *, const char *) \
    X(int, PyList_Insert, object *, ssize_t, object *) \
    X(int, PyList_Append, object *, object *) \
    X(object *, PySequence_List, object *) \
    X(object *, PyTuple_Pack, ssize_t, ...) \
    X(object *, PyTuple_GetItem, object *, ssize_t) \
    X(object *, PySet_New, object *) \
    X(ssize_t, PySet_Size, object *) \
    X(object *, PySet_Pop, object *) \
    X(int, PySet_Add, object *, object *) \
    X(int, PySet_Contains, object *, object *) \
    X(int, PySet_Discard, object *, object *) \
    X(unsigned long long, PyLong_AsUnsignedLongLongMask, object *) \
    X(const char *, PyUnicode_AsUTF8AndSize, object *, ssize_t *) \
    X(object *, PyUnicode_InternFromString, const char *) \
    X(object *, PySys_GetObject, const char *)
#define CPYTHON_VARIABLES(X) \
    X(object, _Py_NoneStruct) X(object, PyBaseObject_Type) X(object, PyModuleDef_Type) \
    X(object *, PyExc_MemoryError)
#define CPYTHON_NAMES(X) X(device_id) X(mem_ptr) X(mem_size) X(pmem_id) X(pool) X(size)
// clang-format on

#define CPYTHON_FUNCTION(result, name, ...) result (*name)(__VA_ARGS__);
#define CPYTHON_VARIABLE(type, name) type *name;
#define CPYTHON_NAME(name) object *name;
extern HIDDEN struct cpython {
    CPYTHON_FUNCTIONS(CPYTHON_FUNCTION)
    CPYTHON_VARIABLES(CPYTHON_VARIABLE)
    struct {
        CPYTHON_NAMES(CPYTHON_NAME)
    } names; // Strings that are needed for each array.
} cpython;

/** Fill in `cpython` but for its names, and give whether all was found. It calls the loader, and not Python.
 */
bool cpython_find(void);

/** Fill in the names. False with an exception set if it fails. */
bool cpython_make_names(void);

void cpython_release(object **reference);

/** Declares a reference that is given up when its scope ends. It may be NULL. */
#define OWNED __attribute__((cleanup(cpython_release)))

/** What a method returns. It drops any exception, so that none of ours reaches the program. */
object *cpython_none(void);

/* These take NULL for an object, give NULL or 0 for what is not there, and leave no exception. */

/** A new reference. */
object *cpython_attribute(object *holder, const char *name);
uint64_t cpython_number(object *number);

/** A borrowed reference to a module that the program has imported. It imports nothing. */
object *cpython_module(const char *name);

/** A borrowed reference to the capsule by which a Cython @module exports the C function @name. */
object *cython_export(object *module, const char *name, const char *signature);
