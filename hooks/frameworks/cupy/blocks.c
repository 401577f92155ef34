#include "hooks/frameworks/cupy/blocks.h"

#include "hooks/frameworks/pool.h"

// From a weak reference to each pool, to the set of its blocks' addresses. None in it marks a pool that
// borrows.
static object *pools;
static object *farewell;

static object *forget_pool(object *self, object *arguments, object *keywords)
{
    (void)self, (void)keywords;
    object *reference = cpython.PyTuple_GetItem(arguments, 0);
    OWNED object *blocks = reference ? cpython.PyObject_CallMethod(pools, "pop", "O", reference) : NULL;
    while (blocks && cpython.PySet_Size(blocks) > 0) {
        OWNED object *address = cpython.PySet_Pop(blocks);
        if (address != cpython._Py_NoneStruct)
            pool_report_free(POOL_CALLER(POOL_CUPY), cpython_number(address));
    }
    return cpython_none();
}

bool blocks_prepare(void)
{
    static struct method method = METHOD("forget_pool", forget_pool);
    pools = cpython.PyDict_New();
    return pools && (farewell = cpython.PyCFunction_NewEx(&method, NULL, NULL));
}

/** A borrowed reference, or NULL if the block's pool cannot be told. */
static object *blocks_beside(object *id)
{
    object *memory = (object *)(uintptr_t)cpython_number(id);
    OWNED object *theirs = memory ? cpython.PyObject_GetAttr(memory, cpython.names.pool) : NULL;
    object *known = theirs ? cpython.PyDict_GetItem(pools, theirs) : NULL;
    if (known || !theirs)
        return known;
    // Weak references to one object are equal.
    OWNED object *pool = cpython.PyObject_CallObject(theirs, NULL);
    OWNED object *ours = pool ? cpython.PyWeakref_NewRef(pool, farewell) : NULL;
    OWNED object *empty = ours ? cpython.PySet_New(NULL) : NULL;
    OWNED object *blocks = empty ? cpython.PyObject_CallMethod(pools, "setdefault", "OO", ours, empty) : NULL;
    return blocks;
}

bool blocks_add(object *id, object *address, bool is_borrowed)
{
    object *blocks = blocks_beside(id);
    if (!blocks) {
        cpython.PyErr_Clear();
        return !is_borrowed;
    }
    if (is_borrowed) {
        cpython.PySet_Add(blocks, cpython._Py_NoneStruct);
        return false;
    }
    return cpython.PySet_Contains(blocks, cpython._Py_NoneStruct) == 0 &&
           cpython.PySet_Add(blocks, address) == 0;
}

bool blocks_remove(object *id, object *address)
{
    object *blocks = blocks_beside(id);
    return !blocks || cpython.PySet_Discard(blocks, address) == 1;
}
