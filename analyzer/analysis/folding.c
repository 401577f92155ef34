#include "analyzer/analysis/folding.h"

#include <fnmatch.h>

#include "analyzer/base/text.h"

// clang-format off
static const char *const runtime_modules[] = {
    "libgpumemtrace.so*", "libcuda.so*", "libcudart[.-]*", "libamdhip64[.-]*", "libhsa-runtime64[.-]*",
    "libc.so*", "libc-[0-9]*", "ld-linux*", "libpthread[.-]*", "libstdc++[.-]*", "libgomp[.-]*", "libomp[.-]*",
    "python", "python[23]*", "libpython[23]*", "libffi[.-]*", "_ctypes.*", "libtorch*", "libc10*", NULL,
};

static const char *const runtime_files[] = {
    "*/cuda_runtime.h", "*/hip/hip_runtime_api.h", "*/include/c++/*", "*-packages/torch/*", "<frozen *", NULL,
};

// What is linked into the program itself: the start-up code and the static CUDA runtime. Neither has line numbers.
static const char *const runtime_functions[] = {
    "_start", "__libc_start*", "cuda[A-Z]*", "__cudart*", "libcudart_static_*", "cudart::*", NULL,
};
// clang-format on

static bool matches(const char *text, const char *const *patterns)
{
    for (; text && *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

bool frame_is_runtime(const struct frame *frame)
{
    return (frame->module && matches(text_file_name(frame->module), runtime_modules)) ||
           matches(frame->file, runtime_files) ||
           (!frame->line && matches(frame->function, runtime_functions));
}

static struct folded take_frames(const struct stack *stack, bool runtime_too)
{
    struct folded folded = {0};
    for (size_t i = 0; i < stack->count; i++) {
        if (!runtime_too && frame_is_runtime(stack->frames[i]))
            continue;
        if (folded.count < FOLDED_FRAMES_MAX)
            folded.frames[folded.count++] = stack->frames[i];
        else
            folded.omitted++;
    }
    return folded;
}

struct folded fold_stack(const struct stack *stack)
{
    struct folded folded = take_frames(stack, false);
    return folded.count ? folded : take_frames(stack, true);
}
