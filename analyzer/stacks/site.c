#include "analyzer/stacks/site.h"

#include <string.h>

#include "analyzer/base/scoped.h"
#include "analyzer/base/text.h"

static uint64_t hash_text(uint64_t hash, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = hash_word(hash ^ (unsigned char)text[i]) + 1;
    return hash_word(hash ^ length);
}

static uint64_t position_of(const struct frame *frame)
{
    const char *offset = frame_offset(frame);
    return offset ? strtoull(offset + strlen(OFFSET_MARK), NULL, 16) : frame->line;
}

int site_compare(const struct call_site *left, const struct call_site *right)
{
    if (left->names != right->names)
        return COMPARE(left->names, right->names);
    for (size_t i = 1; i <= left->count && i <= right->count; i++) {
        uint64_t ours = position_of(left->frames[left->count - i]);
        uint64_t theirs = position_of(right->frames[right->count - i]);
        if (ours != theirs)
            return COMPARE(ours, theirs);
    }
    return left->count != right->count ? COMPARE(left->count, right->count)
                                       : COMPARE(left->omitted, right->omitted);
}

static void identify(struct call_site *site)
{
    for (size_t i = 0; i < site->count; i++) {
        const struct frame *frame = site->frames[i];
        const char *offset = frame_offset(frame), *function = offset ? frame->function : frame_name(frame);
        const char *file = frame->file && *frame->file && frame_place(frame) ? frame_place(frame) : "";
        site->names =
            hash_text(site->names, function, offset ? (size_t)(offset - function) : strlen(function));
        site->names = hash_text(site->names, file, strlen(file));
        site->unresolved |= offset != NULL;
    }
}

static uint64_t hash_builds(const struct frame *const *frames, size_t count)
{
    uint64_t hash = 1;
    for (size_t i = 0; i < count; i++) {
        if (!frames[i]->build_id || !*frames[i]->build_id)
            return 0;
        hash = hash_text(hash, frames[i]->build_id, strlen(frames[i]->build_id)) | 1;
    }
    return hash;
}

static bool append_text(byte_buffer *buffer, const char *text)
{
    return vector_append(buffer, text, strlen(text));
}

/** "model.py:39", or "libfoo.so" for a frame with no line. */
static bool append_place(byte_buffer *buffer, const struct frame *frame)
{
    char line[16] = "";
    if (frame->line)
        snprintf(line, sizeof line, ":%u", frame->line);
    return append_text(buffer, frame_place(frame)) && append_text(buffer, line);
}

/** Put in table->look the text of the frames in table->shown. */
static bool describe(struct site_table *table)
{
    byte_buffer *look = &table->look;
    look->count = 0;
    const char *separator = "";
    VECTOR_FOR_EACH(frame, &table->shown.frames) {
        if (!append_text(look, separator) || !append_text(look, frame_name(*frame)))
            return false;
        separator = frame_is_operator(*frame) ? AFTER_OPERATOR : " < ";
        if (frame_place(*frame) && !(append_text(look, " ") && append_place(look, *frame)))
            return false;
    }
    size_t omitted = table->shown.omitted;
    if (omitted)
        return append_text(look, " (+") &&
               append_text(look, text_counted(omitted, "caller", "callers").text) && append_text(look, ")");
    return table->shown.frames.count || append_text(look, NO_STACK_TEXT);
}

static bool name_lead(struct site_table *table, struct call_site *site)
{
    const struct frame *lead = site->lead;
    site->function = site->file = site->line = lead ? frame_name(lead) : NO_STACK_TEXT;
    if (strcmp(site->function, OLDER_HINT_TEXT) == 0)
        site->function = site->file = site->line = OLDER_TEXT;
    if (!lead || !frame_place(lead))
        return true;
    site->file = frame_place(lead);
    if (!lead->line)
        return true;
    table->look.count = 0;
    return append_place(&table->look, lead) &&
           (site->line = intern_text(&table->texts, (const char *)table->look.items, table->look.count));
}

/** Add the site of the frames in table->shown. */
static struct error *add_site(struct site_table *table, struct call_site fields)
{
    size_t size = table->shown.frames.count * VECTOR_ITEM_SIZE(&table->shown.frames);
    SCOPED(free) struct call_site *site = malloc(sizeof *site + size);
    TRY_MEMORY(site);
    *site = fields;
    site->count = table->shown.frames.count;
    site->frames = (const struct frame *const *)(site + 1);
    if (size)
        memcpy(site + 1, (const void *)table->shown.frames.items, size);
    identify(site);
    TRY_MEMORY(name_lead(table, site) && vector_reserve(&table->sites, table->sites.count + 1));
    table->sites.items[table->sites.count++] = TAKE(site);
    return NULL;
}

struct error *site_table_find(struct site_table *table, const struct stack *stack,
                              const struct call_site **result)
{
    struct shown *shown = &table->shown;
    TRY(shown_choose(shown, stack, table->limit));
    struct call_site site = {.omitted = shown->omitted,
                             .lead = shown->lead,
                             .builds = hash_builds(shown->frames.items, shown->frames.count)};

    TRY_MEMORY(describe(table) &&
               intern_bytes(&table->looks, table->look.items, table->look.count, &site.id));
    site.text = table->looks.entries.items[site.id].data;
    if (site.id == table->sites.count)
        TRY(add_site(table, site));

    // Two builds of one file can share a site, which is then neither's.
    if (table->sites.items[site.id]->builds != site.builds)
        table->sites.items[site.id]->builds = 0;
    *result = table->sites.items[site.id];
    return NULL;
}

void site_table_free(struct site_table *table)
{
    VECTOR_FOR_EACH(site, &table->sites)
        free(*site);
    interner_free(&table->looks);
    interner_free(&table->texts);
    vector_free(&table->sites);
    vector_free(&table->shown.frames);
    vector_free(&table->look);
}
