#include "analyzer/import/kineto/names.h"

#include <ctype.h>

#include "analyzer/base/text.h"

#define PACKAGES_FOLDER "site-packages/"
#define STANDARD_FOLDER "lib/python3/"
#define ELLIPSIS ".../"

// PyTorch cuts each folder of sys.path off its files' paths, so only a name tells whose code a file is.
// clang-format off
static const char *const packages[] = {
    "torch/", "torchvision/", "torchaudio/", "torchrec/", "torchao/", "torchmetrics/", "torch_geometric/",
    "functorch/", "triton/", "transformers/", "diffusers/", "accelerate/", "peft/", "trl/", "timm/",
    "sentence_transformers/", "bitsandbytes/", "deepspeed/", "fairscale/", "apex/", "flash_attn/", "xformers/",
    "transformer_engine/", "lightning/", "lightning_fabric/", "lightning_utilities/", "pytorch_lightning/",
    "vllm/", "einops/", "numpy/", "tqdm/", "ray/", "hydra/", "click/", "typer/", "fire/", "absl/", "wandb/",
    "_pytest/", "pytest/", "pluggy/", "IPython/", "ipykernel/", "ipykernel_launcher.py", "tornado/",
    "traitlets/", NULL};
static const char *const standard[] = {
    "threading.py", "runpy.py", "contextlib.py", "functools.py", "copy.py", "pickle.py", "queue.py",
    "weakref.py", "typing.py", "multiprocessing/", "concurrent/", "asyncio/", "importlib/", "unittest/",
    "logging/", "collections/", NULL};
// clang-format on

/** As in MmBackward0, ReluBackward or torch::autograd::AccumulateGrad. */
static bool is_node(const char *text)
{
    size_t length = strlen(text);
    while (length && isdigit((unsigned char)text[length - 1]))
        length--;
    const size_t suffix = strlen("Backward");
    return text_after(text, "torch::autograd::") ||
           (length > suffix && memcmp(text + length - suffix, "Backward", suffix) == 0);
}

static struct span_name classify(const char *text)
{
    const char *subject;
    if ((subject = text_after(text, "nn.Module: ")))
        return (struct span_name){text, subject, .kind = NAME_MODULE};
    if ((subject = text_after(text, "autograd::engine::evaluate_function: ")))
        return (struct span_name){text, subject, .kind = NAME_ENGINE};
    bool moves = strcmp(text, "aten::to") == 0 || strcmp(text, "aten::copy_") == 0;
    return (struct span_name){text, text,
                              .kind = text_after(text, "ProfilerStep#")     ? NAME_STEP
                                      : text_after(text, "Optimizer.step#") ? NAME_UPDATE
                                      : is_node(text)                       ? NAME_NODE
                                      : moves                               ? NAME_MOVE
                                                                            : NAME_PLAIN};
}

static struct error *count_module(struct span_names *names, struct span_name *name)
{
    const char *count = strrchr(name->subject, '_');
    bool is_counted = count && count[1] && !count[1 + strspn(count + 1, "0123456789")];
    name->class_length = (uint32_t)(is_counted ? (size_t)(count - name->subject) : strlen(name->subject));
    TRY_MEMORY(intern_bytes(&names->classes, name->subject, name->class_length, &name->class_number) &&
               vector_resize(&names->instances, names->classes.entries.count));
    names->instances.items[name->class_number]++;
    return NULL;
}

struct error *span_names_add(struct span_names *names, const char *text, size_t length, uint32_t *number)
{
    TRY_MEMORY(intern_bytes(&names->texts, text, length, number));
    if (*number < names->list.count)
        return NULL;
    TRY_MEMORY(vector_push(&names->list, classify(names->texts.entries.items[*number].data)));
    struct span_name *name = &names->list.items[*number];
    return name->kind == NAME_MODULE ? count_module(names, name) : NULL;
}

static bool starts_with_any(const char *path, const char *const *list)
{
    while (*list && !text_after(path, *list))
        list++;
    return *list;
}

/** What to put before @path, so that it reads as installed code if it is. */
static const char *lost_folder(const char *path)
{
    return text_after(path, PACKAGES_FOLDER) ? ELLIPSIS
           : starts_with_any(path, packages) ? ELLIPSIS PACKAGES_FOLDER
           : starts_with_any(path, standard) ? ELLIPSIS STANDARD_FOLDER
                                             : "";
}

struct error *span_names_python_frame(struct span_names *names, const char *text, size_t length,
                                      const char *caller, struct frame *result)
{
    *result = (struct frame){0};
    const char *after = memmem(text, length, "): ", strlen("): "));
    const char *before = after ? memrchr(text, '(', (size_t)(after - text)) : NULL;
    if (!before)
        return NULL;
    size_t path_length = (size_t)(before - text);
    const char *line = before + 1, *folder = lost_folder(text), *function = after + strlen("): ");
    if (caller && strlen(caller) > path_length && memcmp(caller, text, path_length) == 0 &&
        caller[path_length] == ':')
        line = caller + path_length + 1;

    names->scratch.count = 0;
    TRY_MEMORY(vector_append(&names->scratch, folder, strlen(folder)) &&
               vector_append(&names->scratch, text, path_length) && vector_push(&names->scratch, '\0') &&
               vector_append(&names->scratch, function, (size_t)(text + length - function)) &&
               vector_push(&names->scratch, '\0'));
    const char *file = names->scratch.items;
    *result = (struct frame){file + strlen(folder) + path_length + 1, file,
                             .line = (uint32_t)strtoul(line, NULL, 10)};
    return NULL;
}

void span_names_free(struct span_names *names)
{
    interner_free(&names->texts);
    vector_free(&names->list);
    interner_free(&names->classes);
    vector_free(&names->instances);
    vector_free(&names->scratch);
}
