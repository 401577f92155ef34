/* Holds our offsets to the headers of one CPython, which the test puts on the include path. */
#define Py_BUILD_CORE
#include <Python.h>
#include <stddef.h>

#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe_structs.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#else
#include <frameobject.h>
#endif

#if PY_MINOR_VERSION >= 11
#include <internal/pycore_dict.h>
#include <internal/pycore_object.h>
#endif

#include "preload/python/layouts.h"

static int checked, wrong;

static void check(const char *name, size_t ours, size_t theirs)
{
    checked++;
    wrong += ours != theirs;
    if (ours != theirs)
        printf("%s is %zu, and should be %zu\n", name, ours, theirs);
}

#define SAME(ours, theirs) check(#ours, ours, theirs)
#define AT(ours, type, member) SAME(LAYOUT_OF(PY_MINOR_VERSION)->ours, offsetof(type, member))

static void check_objects(void)
{
    SAME(OBJECT_TYPE, offsetof(PyObject, ob_type));
    SAME(OBJECT_LENGTH, offsetof(PyVarObject, ob_size));
    SAME(OBJECT_LENGTH, offsetof(PyASCIIObject, length));
    SAME(TYPE_BASIC_SIZE, offsetof(PyTypeObject, tp_basicsize));
    SAME(TYPE_DESTRUCTOR, offsetof(PyTypeObject, tp_dealloc));
    SAME(BYTES_DATA, offsetof(PyBytesObject, ob_sval));
    SAME(STRING_HASH, offsetof(PyASCIIObject, hash));
    SAME(STRING_STATE, offsetof(PyASCIIObject, state));
    SAME(STRING_WIDTH(((unsigned char *)&(PyASCIIObject){.state.kind = 5})[STRING_STATE]), 5);
    SAME(STRING_IS_COMPACT, ((unsigned char *)&(PyASCIIObject){.state.compact = 1})[STRING_STATE]);
    SAME(STRING_IS_ASCII, ((unsigned char *)&(PyASCIIObject){.state.ascii = 1})[STRING_STATE]);
    SAME(LAYOUT_OF(PY_MINOR_VERSION)->ascii_size, sizeof(PyASCIIObject));
    SAME(LAYOUT_OF(PY_MINOR_VERSION)->compact_size, sizeof(PyCompactUnicodeObject));
    AT(compact_size, PyUnicodeObject, data);
}

// Before 3.11, no installed header describes a dictionary's keys. The tests on PyTorch's modules cover those.
static void check_containers(void)
{
    SAME(TYPE_NAME, offsetof(PyTypeObject, tp_name));
    SAME(TYPE_FLAGS, offsetof(PyTypeObject, tp_flags));
    SAME(TYPE_DICT_OFFSET, offsetof(PyTypeObject, tp_dictoffset));
    SAME(TYPE_IS_TUPLE, Py_TPFLAGS_TUPLE_SUBCLASS);
    SAME(TYPE_IS_STRING, Py_TPFLAGS_UNICODE_SUBCLASS);
    SAME(TYPE_IS_DICT, Py_TPFLAGS_DICT_SUBCLASS);
    SAME(CELL_CONTENTS, offsetof(PyCellObject, ob_ref));
    SAME(DICT_KEYS, offsetof(PyDictObject, ma_keys));
    SAME(DICT_VALUES, offsetof(PyDictObject, ma_values));
    AT(tuple_items, PyTupleObject, ob_item);
#if PY_MINOR_VERSION >= 11
    SAME(TYPE_HAS_MANAGED_DICT, Py_TPFLAGS_MANAGED_DICT);
    SAME(KEYS_LOG2_INDEX_BYTES, offsetof(PyDictKeysObject, dk_log2_index_bytes));
    SAME(KEYS_KIND, offsetof(PyDictKeysObject, dk_kind));
    AT(type_shared_keys, PyHeapTypeObject, ht_cached_keys);
    AT(keys_count, PyDictKeysObject, dk_nentries);
    AT(keys_indices, PyDictKeysObject, dk_indices);
    AT(values_items, PyDictValues, values);
#endif
#if PY_MINOR_VERSION >= 13
    SAME(TYPE_HAS_INLINE_VALUES, Py_TPFLAGS_INLINE_VALUES);
    SAME(MANAGED_DICT, MANAGED_DICT_OFFSET);
#endif
#if PY_MINOR_VERSION >= 14
    SAME(DICT_WATCHERS, offsetof(PyDictObject, _ma_watcher_tag));
#else
    SAME(DICT_WATCHERS, offsetof(PyDictObject, ma_version_tag));
#endif
}

static void check_code(void)
{
    AT(code_first_line, PyCodeObject, co_firstlineno);
    AT(code_file, PyCodeObject, co_filename);
    AT(code_name, PyCodeObject, co_name);
#if PY_MINOR_VERSION == 9
    AT(code_lines, PyCodeObject, co_lnotab);
#else
    AT(code_lines, PyCodeObject, co_linetable);
#endif
#if PY_MINOR_VERSION >= 11
    AT(code_first_traceable, PyCodeObject, _co_firsttraceable);
    AT(code_size, PyCodeObject, co_code_adaptive);
#else
    SAME(LAYOUT_OF(PY_MINOR_VERSION)->code_size, sizeof(PyCodeObject));
#endif
#if PY_MINOR_VERSION >= 12
    AT(code_version, PyCodeObject, co_version);
#endif
}

static void check_frames(void)
{
#if PY_MINOR_VERSION >= 11
    AT(frame_previous, _PyInterpreterFrame, previous);
    AT(frame_locals, _PyInterpreterFrame, localsplus);
    AT(frame_owner, _PyInterpreterFrame, owner);
    SAME(OWNER_GENERATOR, FRAME_OWNED_BY_GENERATOR);
#endif
#if PY_MINOR_VERSION >= 13
    AT(frame_code, _PyInterpreterFrame, f_executable);
    AT(frame_instruction, _PyInterpreterFrame, instr_ptr);
#elif PY_MINOR_VERSION >= 11
    AT(frame_code, _PyInterpreterFrame, f_code);
    AT(frame_instruction, _PyInterpreterFrame, prev_instr);
#else
    AT(frame_previous, PyFrameObject, f_back);
    AT(frame_locals, PyFrameObject, f_localsplus);
    AT(frame_code, PyFrameObject, f_code);
    AT(frame_instruction, PyFrameObject, f_lasti);
#endif
#if PY_MINOR_VERSION >= 14
    SAME(OWNER_C_STACK, FRAME_OWNED_BY_INTERPRETER);
#elif PY_MINOR_VERSION >= 12
    SAME(OWNER_C_STACK, FRAME_OWNED_BY_CSTACK);
#endif
}

static void check_thread(void)
{
#if PY_MINOR_VERSION >= 13
    AT(thread_frame, PyThreadState, current_frame);
#elif PY_MINOR_VERSION >= 11
    AT(run_frame, _PyCFrame, current_frame);
#else
    AT(thread_frame, PyThreadState, frame);
#endif
#if PY_MINOR_VERSION >= 10 && PY_MINOR_VERSION <= 12
    AT(thread_run, PyThreadState, cframe);
#endif
#if PY_MINOR_VERSION == 10 || PY_MINOR_VERSION == 11
    AT(run_previous, __typeof__(*((PyThreadState *)0)->cframe), previous);
    SAME(offsetof(PyThreadState, root_cframe) < THREAD_STATE_BYTES, 1);
#endif
}

int main(void)
{
    check_objects();
    check_containers();
    check_code();
    check_frames();
    check_thread();
    printf("3.%d: %d checked, %d wrong\n", PY_MINOR_VERSION, checked, wrong);
    return wrong != 0;
}
