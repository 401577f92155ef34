#include "analyzer/analysis/folding.h"

#include <fnmatch.h>
#include <string.h>

#include "analyzer/base/text.h"

// clang-format off
static const char *const runtime_modules[] = {
    "libgpumemtrace.so*", "libcuda.so*", "libcudart[.-]*", "libamdhip64[.-]*", "libhsa-runtime64[.-]*",
    "libc.so*", "libc-[0-9]*", "ld-linux*", "libpthread[.-]*", "libstdc++[.-]*", "libgomp[.-]*", "libomp[.-]*",
    "python", "python[23]*", "libpython[23]*", "libffi[.-]*", "_ctypes.*", "libtorch*", "libc10*", NULL,
};

static const char *const runtime_files[] = {
    "*/cuda_runtime.h", "*/gpumemtrace/annotate.h", "*/hip/hip_runtime_api.h", "*/include/c++/*", "*-packages/torch/*", "<frozen *",
    "*-packages\\\\torch\\\\*", "*/python3*/threading.py", "*/python3*/runpy.py", NULL,
};

// What is linked into the program itself: the start-up code and the static CUDA runtime. Neither has line numbers.
static const char *const runtime_functions[] = {
    "_start", "__libc_start*", "cuda[A-Z]*", "__cudart*", "libcudart_static_*", "cudart::*", NULL,
};

static const char *const native_files[] = {"*.[chS]", "*.cc", "*.[ch]pp", "*.cu", "*.cuh", NULL};

// What lies between a PyTorch operation and the allocator. The backward pass has no Python frames above it.
static const char *const torch_functions[] = {
    "torch::unwind::*", "torch::CapturedTraceback::*", "torch::cuda::*", "torch::autograd::VariableType::*",
    "c10::*", "at::*", "void at::*", "void c10::*", NULL,
};

// Installed Python packages and the standard library, with their extension modules.
static const char *const package_files[] = {
    "*/site-packages/*", "*/dist-packages/*", "*/lib/python3*/*", "*/lib64/python3*/*", NULL,
};
// clang-format on

static bool matches(const char *text, const char *const *patterns)
{
    for (; text && *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

/** A PyTorch snapshot names no modules, and there only the Python frames can be told to be the user's. */
static bool is_native_without_module(const struct frame *frame)
{
    return !frame->module && (!frame->line || matches(frame->file, native_files));
}

static bool is_torch_plumbing(const struct frame *frame)
{
    return !frame->module && matches(frame->function, torch_functions);
}

bool frame_is_runtime(const struct frame *frame)
{
    return is_native_without_module(frame) ||
           (frame->module && matches(text_file_name(frame->module), runtime_modules)) ||
           matches(frame->file, runtime_files) ||
           (!frame->line && matches(frame->function, runtime_functions));
}

/** The script that an installer writes for a package's command tells no two stacks apart. */
static bool is_launcher(const struct frame *frame)
{
    return frame->file && frame->function && strcmp(frame->function, "<module>") == 0 &&
           fnmatch("*/bin/*", frame->file, 0) == 0 && !strchr(text_file_name(frame->file), '.');
}

static bool is_installed(const struct frame *frame)
{
    return frame_is_runtime(frame) || matches(frame->module, package_files) ||
           matches(frame->file, package_files) || is_launcher(frame);
}

static struct folded take_frames(const struct stack *stack, bool (*is_folded)(const struct frame *frame))
{
    struct folded folded = {0};
    for (size_t i = 0; i < stack->count; i++) {
        if (is_folded && is_folded(stack->frames[i]))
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
    struct folded folded = take_frames(stack, is_installed);
    if (!folded.count)
        folded = take_frames(stack, frame_is_runtime);
    if (!folded.count)
        folded = take_frames(stack, is_torch_plumbing);
    return folded.count ? folded : take_frames(stack, NULL);
}
