#include "hooks/frameworks/torch/survey.h"

#include "hooks/frameworks/torch/storage.h"
#include "preload/framework.h"

// Surveys may take so many nanoseconds at first, and then one part in so many of the time that passes.
static const struct {
    uint64_t allowance, parts;
} budgets[] = {[SURVEY_NEEDED] = {250000000, 200},
               [SURVEY_ROUTINE] = {20000000, 1000},
               [SURVEY_OPTIMIZER] = {250000000, 200},
               [SURVEY_GATHERED] = {250000000, 200}};

#define SHARDED_PREFIX "FSDP" // fully_shard() puts it before the name of a module's class.
#define TREE_DEPTH_MAX 48
#define WRAPPER_DEPTH_MAX 2
#define TENSOR_BYTES_MAX 256
#define PATH_BYTES 512
#define WORD_BYTES 128

/** There is one, which belongs to the thread that has set `holder`. */
static struct survey {
    _Atomic uint32_t holder; // The epoch, so that a forked child does not wait for its parent's thread.
    _Atomic uint64_t paid_until[COUNT(budgets)];
    uint64_t number, began;
    enum survey_reason reason;
    uintptr_t root;
    struct python_reader reader;
    char path[PATH_BYTES], word[WORD_BYTES];
    struct peek_cache cache;
} survey;

static _Atomic bool is_outdated, found_parameters, found_sharding;

static uint64_t claim_key(uint64_t address)
{
    return gmt_checksum_step(framework_epoch(), address);
}

bool claim_find(uint64_t address, struct name **module)
{
    struct memo memo;
    bool found = memo_find(MEMO_CLAIM, claim_key(address), &memo);
    *module = memo.name;
    return found;
}

/** @tensor, which may be 0, is the one that lies in the block at @address. */
static void claim(uint64_t address, uintptr_t tensor, enum gmt_role role, struct name *module,
                  uint64_t number)
{
    struct memo known;
    bool is_known = memo_find(MEMO_CLAIM, claim_key(address), &known);
    if (!address || (is_known && !module))
        return;
    // Of the modules that share a tensor, the first has it. A flat block of many tensors is none's alone,
    // which a claim from within it tells the reader.
    if (is_known && known.number == number) {
        if (known.address == tensor || known.name == module)
            return;
        memo_put(MEMO_CLAIM, claim_key(address), (struct memo){.number = number});
        recorder_claim(address + 1, role, module);
        return;
    }
    memo_put(MEMO_CLAIM, claim_key(address), (struct memo){module, number, tensor});
    if (!is_known || known.name != module)
        recorder_claim(address, role, module);
}

void claim_once(uint64_t address, enum gmt_role role, struct name *module)
{
    claim(address, 0, role, module, 0);
}

void claim_forget(uint64_t address)
{
    if (memo_remove(MEMO_CLAIM, claim_key(address)))
        is_outdated = true;
}

bool survey_is_outdated(void)
{
    return is_outdated && atomic_exchange(&is_outdated, false);
}

bool survey_found_parameters(void)
{
    return found_parameters;
}

bool survey_is_affordable(enum survey_reason reason)
{
    return survey.paid_until[reason] <= clock_now() + budgets[reason].allowance * budgets[reason].parts;
}

static bool begin(const struct layout *layout, enum survey_reason reason)
{
    uint32_t epoch = framework_epoch(), holder = survey.holder;
    if (!epoch || holder == epoch || !survey_is_affordable(reason) ||
        !atomic_compare_exchange_strong(&survey.holder, &holder, epoch))
        return false;
    survey.reason = reason;
    survey.began = clock_now();
    if (!survey.number++ && !peek_works())
        recorder_note(GMT_NOTE_FRAMEWORK_UNREAD, "PyTorch's modules, since process_vm_readv is refused");
    survey.reader = (struct python_reader){layout, &survey.cache};
    peek_forget(&survey.cache);
    return true;
}

static void end(void)
{
    _Atomic uint64_t *paid_until = &survey.paid_until[survey.reason];
    *paid_until = (*paid_until > survey.began ? *paid_until : survey.began) +
                  clock_since(survey.began) * budgets[survey.reason].parts;
    survey.holder = 0;
}

/**
 * Claim the memory of @object, and return the address of some of it, or 0. A tensor that has none, as a
 * DTensor or a quantized weight, wraps others that do. With a @role of 0, it only looks.
 */
static uint64_t claim_tensor(uintptr_t object, enum gmt_role role, struct name *module, int depth)
{
    const struct python_reader *reader = &survey.reader;
    uint64_t address, inner;
    uintptr_t tensor = torch_peek_storage(reader, object, &address);
    if (!tensor)
        return 0;
    if (role)
        claim(address, tensor, role, module, survey.number);
    if (address || depth == WRAPPER_DEPTH_MAX)
        return address;

    size_t size = python_size(reader, object);
    for (size_t slot = 0; slot < size && slot < TENSOR_BYTES_MAX; slot += sizeof object)
        if ((inner = claim_tensor(peek_word(reader->cache, object + slot), role, module, depth + 1)))
            address = inner;
    for (struct python_items items = python_attributes_of(reader, object); python_items_next(reader, &items);)
        if ((inner = claim_tensor(items.value, role, module, depth + 1)))
            address = inner;
    return address;
}

static struct python_items items_named(uintptr_t object, const char *attribute)
{
    return python_items_of(&survey.reader, python_attribute(&survey.reader, object, attribute));
}

static const char *class_of(uintptr_t object)
{
    return python_peek_class(&survey.reader, object, survey.word, sizeof survey.word);
}

static const char *text_of(uintptr_t string)
{
    return python_text(&survey.reader, string, survey.word, sizeof survey.word);
}

/** The step to the child @key of @parent. It is empty under a wrapper, which people leave out of paths. */
static const char *step_to(uintptr_t parent, uintptr_t key)
{
    static const char *const wrapped[] = {"_orig_mod", "_fsdp_wrapped_module", "_checkpoint_wrapped_module"};
    for (size_t i = 0; i < COUNT(wrapped); i++)
        if (strcmp(text_of(key), wrapped[i]) == 0)
            return "";
    bool may_be_wrapped = strcmp(survey.word, "module") == 0;
    if (may_be_wrapped && (strcmp(class_of(parent), "DistributedDataParallel") == 0 ||
                           strcmp(survey.word, "DataParallel") == 0))
        return "";
    return text_of(key);
}

/** Returns the new length of the path, or 0 if @step does not fit. */
static size_t extend(size_t length, const char *step)
{
    if (length + 1 + strlen(step) >= sizeof survey.path)
        return 0;
    char *end = length && *step ? stpcpy(survey.path + length, ".") : survey.path + length;
    return (size_t)(stpcpy(end, step) - survey.path);
}

/** Whether a model of another class than @model already has paths that would be the same as its own. */
static bool clashes(uintptr_t model)
{
    uint64_t class = memo_digest(class_of(model));
    struct memo owner;
    for (int claiming = 0; claiming < 2; claiming++) {
        for (struct python_items items = items_named(model, "_modules");
             python_items_next(&survey.reader, &items);) {
            const char *step = step_to(model, items.key);
            if (claiming && *step)
                memo_put(MEMO_OWNER, memo_digest(step), (struct memo){.number = class});
            else if (memo_find(MEMO_OWNER, memo_digest(step), &owner) && owner.number != class)
                return true;
        }
    }
    return false;
}

/** The first @length bytes of the path are those of @module. A model has none, and goes by its class. */
static void visit(uintptr_t module, size_t length, int depth)
{
    const struct python_reader *reader = &survey.reader;
    uint64_t identity = python_peek_identity(reader, module);
    struct memo known;
    if (!identity || depth > TREE_DEPTH_MAX || !python_attribute(reader, module, "_modules") ||
        (memo_find(MEMO_MODULE, identity, &known) && known.number == survey.number))
        return;
    struct name *name = memo_name(length ? survey.path : class_of(module));
    memo_put(MEMO_MODULE, identity, (struct memo){name, survey.number, survey.root});

    if (strncmp(class_of(module), SHARDED_PREFIX, strlen(SHARDED_PREFIX)) == 0)
        found_sharding = true;

    static const char *const holders[] = {"_parameters", "_buffers"};
    for (size_t i = 0; i < COUNT(holders); i++)
        for (struct python_items items = items_named(module, holders[i]); python_items_next(reader, &items);)
            if (claim_tensor(items.value, GMT_ROLE_PARAMETER, name, 0))
                found_parameters = true;

    if (!length && clashes(module))
        length = extend(0, class_of(module));
    for (struct python_items items = items_named(module, "_modules"); python_items_next(reader, &items);) {
        size_t longer = extend(length, step_to(module, items.key));
        if (longer || !length)
            visit(items.value, longer, depth + 1);
    }
}

void survey_model(const struct layout *layout, uintptr_t root, enum survey_reason reason)
{
    if (!begin(layout, reason))
        return;
    visit(survey.root = root, 0, 0);
    end();
}

/* These claims are not remembered, since each free of one would call for another survey of the model. */

void survey_gathered(const struct layout *layout, uintptr_t module, struct name *name)
{
    if (!found_sharding || !begin(layout, SURVEY_GATHERED))
        return;
    for (struct python_items items = items_named(module, "_parameters");
         python_items_next(&survey.reader, &items);) {
        uint64_t address;
        uintptr_t tensor = torch_peek_storage(&survey.reader, items.value, &address);
        if (!tensor || !address || claim_find(address, &(struct name *){0}))
            continue;
        memo_put(MEMO_WEIGHT, claim_key(tensor), (struct memo){.name = name});
        recorder_claim(address, GMT_ROLE_PARAMETER, name);
    }
    end();
}

bool claim_gathered(uintptr_t tensor, uint64_t address, struct name **module)
{
    struct memo memo;
    if (!found_sharding || !memo_find(MEMO_WEIGHT, claim_key(tensor), &memo))
        return false;
    recorder_claim(address, GMT_ROLE_PARAMETER, *module = memo.name);
    return true;
}

void survey_optimizer(const struct layout *layout, uintptr_t optimizer)
{
    if (!begin(layout, SURVEY_OPTIMIZER))
        return;
    const struct python_reader *reader = &survey.reader;
    for (struct python_items state = items_named(optimizer, "state"); python_items_next(reader, &state);) {
        struct name *module;
        if (!claim_find(claim_tensor(state.key, 0, NULL, 0), &module))
            claim_tensor(state.key, GMT_ROLE_PARAMETER, NULL, 0);
        for (struct python_items items = python_items_of(reader, state.value);
             python_items_next(reader, &items);)
            claim_tensor(items.value, GMT_ROLE_OPTIMIZER, module, 0);
    }
    end();
}
