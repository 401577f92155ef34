/* embed LIBPYTHON SCRIPT...: uses the GPU, and only then loads Python, locally and anew for each script. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void *must(void *found)
{
    if (!found) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return found;
}

#define CALL(library, name, type, ...) ((__typeof__(type) *)must(dlsym(library, #name)))(__VA_ARGS__)

static void *driver;

static int allocate(size_t size)
{
    uint64_t block;
    return CALL(driver, cuMemAlloc_v2, int(uint64_t *, size_t), &block, size);
}

/** Extension modules need a global libpython, so the scripts get a built-in function in place of ctypes. */
static void *python;

static void *allocate_from_python(void *self, void *size)
{
    (void)self;
    return CALL(python, PyLong_FromLong, void *(long),
                allocate(CALL(python, PyLong_AsSize_t, size_t(void *), size)));
}

static int run_script(const char *path, const char *script)
{
    enum {
        ONE_ARGUMENT = 8
    };
    static const struct method {
        const char *name;
        void *(*function)(void *, void *);
        int flags;
        const char *help;
    } method = {"allocate", allocate_from_python, ONE_ARGUMENT, NULL};

    python = must(dlopen(path, RTLD_NOW | RTLD_LOCAL));
    CALL(python, Py_Initialize, void(void), );
    void *function =
        CALL(python, PyCFunction_NewEx, void *(const struct method *, void *, void *), &method, NULL, NULL);
    void *module = CALL(python, PyImport_AddModule, void *(const char *), "__main__");
    return CALL(python, PyObject_SetAttrString, int(void *, const char *, void *), module, method.name,
                function) ||
           CALL(python, PyRun_SimpleString, int(const char *), script) ||
           CALL(python, Py_FinalizeEx, int(void), ) || dlclose(python);
}

int main(int count, char **arguments)
{
    void *context;
    driver = must(dlopen("libcuda.so.1", RTLD_NOW));
    if (CALL(driver, cuInit, int(unsigned), 0) ||
        CALL(driver, cuDevicePrimaryCtxRetain, int(void **, int), &context, 0) ||
        CALL(driver, cuCtxSetCurrent, int(void *), context) || allocate(1))
        return 1;
    for (int i = 2; i < count; i++)
        if (run_script(arguments[1], arguments[i]) || allocate(1))
            return 1;
    return 0;
}
