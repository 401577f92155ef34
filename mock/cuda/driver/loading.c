/* Code is loaded lazily: into each context at its first use there, a library's own part before any kernel. */
#include <stdlib.h>

#include "mock/cuda/driver/code.h"

struct loading {
    struct loading *next;
    struct charge charge;
};

static bool is_loaded(const struct loading *loading, CUcontext context)
{
    while (loading && loading->charge.context_id != context->id)
        loading = loading->next;
    return loading;
}

static CUresult load(struct loading *_Atomic *list, CUcontext context, uint64_t bytes)
{
    LOCK_SCOPE();
    if (is_loaded(*list, context))
        return CUDA_SUCCESS;
    struct loading *loading = malloc(sizeof *loading);
    if (!loading || overhead_take(context, OVERHEAD_CODE, bytes, &loading->charge)) {
        free(loading);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    loading->next = *list;
    *list = loading;
    return CUDA_SUCCESS;
}

CUresult library_load(CUlibrary library, CUcontext context)
{
    if (is_loaded(library->loadings, context))
        return CUDA_SUCCESS;
    uint64_t variables = mock_costs()->variables ? library->variable_bytes : 0;
    return load(&library->loadings, context, mock_costs()->module + variables);
}

CUresult kernel_load(CUkernel kernel, CUcontext context)
{
    if (is_loaded(kernel->loadings, context))
        return CUDA_SUCCESS;
    TRY(library_load(kernel->library, context));
    return load(&kernel->loadings, context, mock_costs()->kernel);
}

void loadings_end(struct loading *loading)
{
    for (struct loading *next; loading; loading = next) {
        next = loading->next;
        overhead_return(&loading->charge);
        free(loading);
    }
}
