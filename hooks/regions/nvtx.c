/*
 * NVTX 3. Each module that uses it loads the library that NVTX_INJECTION64_PATH names, and has it fill in
 * slots.
 */
#include "hooks/regions/handles.h"
#include "hooks/regions/nvtx_types.h"
#include "preload/preload.h"

// Room for the whole character that passes the limit, and the terminator.
struct buffer {
    char text[REGION_NAME_MAX + 5];
};

/** @wide as UTF-8, whatever the locale. */
static const char *narrow(const wchar_t *wide, struct buffer *buffer)
{
    char *out = buffer->text;
    for (; wide && *wide && out - buffer->text <= REGION_NAME_MAX; wide++) {
        uint32_t code = (uint32_t)*wide;
        if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
            code = 0xfffd;
        out = put_utf8(out, code);
    }
    *out = '\0';
    return buffer->text;
}

#define NARROW(wide) narrow(wide, &(struct buffer){0})

static const char *message_of(const struct nvtx_attributes *attributes, struct buffer *buffer)
{
    if (!attributes || attributes->size < sizeof *attributes)
        return NULL;
    switch (attributes->message_type) {
    case NVTX_NARROW:
        return attributes->message;
    case NVTX_WIDE:
        return narrow(attributes->message, buffer);
    case NVTX_REGISTERED:
        return handle_text(attributes->message);
    default:
        return NULL;
    }
}

static uintptr_t scope_of(const void *domain)
{
    return domain ? (uintptr_t)domain : SCOPE_NVTX;
}

static void mark(const struct nvtx_attributes *attributes)
{
    struct buffer buffer;
    recorder_mark(message_of(attributes, &buffer));
}

static void mark_wide(const wchar_t *message)
{
    recorder_mark(NARROW(message));
}

static void mark_in(const void *domain, const struct nvtx_attributes *attributes)
{
    (void)domain;
    mark(attributes);
}

static uint64_t start_narrow(const char *message)
{
    static _Atomic uint64_t last_id;
    uint64_t id = ++last_id;
    range_start(SCOPE_NVTX, id, message);
    return id;
}

static uint64_t start_wide(const wchar_t *message)
{
    return start_narrow(NARROW(message));
}

static uint64_t start(const struct nvtx_attributes *attributes)
{
    struct buffer buffer;
    return start_narrow(message_of(attributes, &buffer));
}

static uint64_t start_in(const void *domain, const struct nvtx_attributes *attributes)
{
    (void)domain;
    return start(attributes);
}

static void end(uint64_t id)
{
    range_end(SCOPE_NVTX, id);
}

static void end_in(const void *domain, uint64_t id)
{
    (void)domain;
    end(id);
}

static int push_in(const void *domain, const struct nvtx_attributes *attributes)
{
    struct buffer buffer;
    region_push(scope_of(domain), message_of(attributes, &buffer));
    return NVTX_UNTRACKED;
}

static int push(const struct nvtx_attributes *attributes)
{
    return push_in(NULL, attributes);
}

static int push_narrow(const char *message)
{
    region_push(SCOPE_NVTX, message);
    return NVTX_UNTRACKED;
}

static int push_wide(const wchar_t *message)
{
    return push_narrow(NARROW(message));
}

static int pop_in(const void *domain)
{
    region_pop(scope_of(domain));
    return NVTX_UNTRACKED;
}

/** Such a range has its name somewhere in the payload, so it goes by its domain's. */
static int push_payload(const void *domain)
{
    region_push(scope_of(domain), handle_text(domain));
    return NVTX_UNTRACKED;
}

static uint64_t start_payload(const void *domain)
{
    return start_narrow(handle_text(domain));
}

static int pop(void)
{
    return pop_in(NULL);
}

/** XLA and TensorFlow give their annotations to NVTX in place of their own profiler, if this domain is not
 * null. */
static const char *create_domain(const char *name)
{
    return name && strcmp(name, "TSL") == 0 ? NULL : handle_of(name);
}

static const char *create_wide_domain(const wchar_t *name)
{
    return create_domain(NARROW(name));
}

static const char *register_narrow(const void *domain, const char *text)
{
    (void)domain;
    return handle_of(text);
}

static const char *register_wide(const void *domain, const wchar_t *text)
{
    return register_narrow(domain, NARROW(text));
}

static void fill(const struct nvtx_callbacks *callbacks, int module, const nvtx_function *functions,
                 size_t count)
{
    nvtx_function **slots = NULL;
    unsigned slot_count = 0;
    if (!callbacks->get_slots(module, &slots, &slot_count) || !slots)
        return;
    for (size_t i = 0; i < count && i < slot_count; i++)
        if (functions[i] && slots[i])
            *slots[i] = functions[i];
}

#define IN_SLOT(name, slot, function) [slot] = (nvtx_function)(function),

EXPORT int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t id));

int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t id))
{
    static const nvtx_function core[] = {NVTX_CORE_SLOTS(IN_SLOT)}, domains[] = {NVTX_DOMAIN_SLOTS(IN_SLOT)};
    const struct nvtx_callbacks *callbacks = get_table(NVTX_TABLE_OF_CALLBACKS);
    if (!callbacks || callbacks->size < sizeof *callbacks)
        return 0;
    fill(callbacks, NVTX_MODULE_CORE, core, COUNT(core));
    fill(callbacks, NVTX_MODULE_DOMAINS, domains, COUNT(domains));
    return 1;
}

EXPORT int InitializeInjectionNvtxExtension(const struct nvtx_extension *extension);

/** A range that is begun in the plain way may be ended with a payload, as NCCL's are. */
int InitializeInjectionNvtxExtension(const struct nvtx_extension *extension)
{
    static const nvtx_function functions[] = {NVTX_PAYLOAD_SLOTS(IN_SLOT)};
    if (extension->id != NVTX_EXTENSION_PAYLOAD || extension->compatibility >> 8 != NVTX_PAYLOAD_GENERATION ||
        !extension->segment_count)
        return 1; // Its functions then do nothing.
    for (size_t i = 0; i < COUNT(functions) && i < extension->segments->slot_count; i++)
        if (functions[i])
            extension->segments->slots[i] = functions[i];
    return 1;
}
