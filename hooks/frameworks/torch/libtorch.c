#include "hooks/frameworks/torch/libtorch.h"

#include "hooks/frameworks/torch/autograd.h"
#include "hooks/frameworks/torch/modules.h"
#include "hooks/frameworks/torch/ranges.h"

struct library libtorch = {
    .prefix = "libtorch_cpu.so",
    .only_annotates = true,
    .only_reports = true,
    .per_caller = true,
    .queries =
        (const char *const[]){
            [LIBTORCH_THREAD_ID] = "_ZN2at14RecordFunction15currentThreadIdEv",
            [LIBTORCH_ADD_CALLBACK] = "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE",
            [LIBTORCH_REMOVE_CALLBACK] = "_ZN2at14removeCallbackEm",
            [LIBTORCH_RANGE_NAME] = "_ZNK2at14RecordFunction4nameEv",
            NULL,
        },
};

void torch_locate(struct framework_place *place)
{
    autograd_locate(place);
    modules_locate(place);
    // An optimizer that is given a closure runs the passes inside its step.
    if (!place->phase && ranges_in_update())
        place->phase = GMT_PHASE_UPDATE;
}

static void answer(struct framework_place *place, bool is_release)
{
    if (is_release)
        modules_follow();
    else
        torch_locate(place);
}

void torch_follow_places(void)
{
    if (!framework && recorder_wants_frameworks())
        framework = answer;
}
