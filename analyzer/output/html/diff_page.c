#include "analyzer/output/html/diff_page.h"

#include "analyzer/output/html/catalog.h"
#include "analyzer/output/html/document.h"
#include "analyzer/output/report/changes.h"
#include "analyzer/output/report/suppressions.h"

/** A site that is gone has a stack of the old run, and any other one of the new. */
static void write_stack(void *state, struct json *json, const struct site_change *site)
{
    struct catalog *catalogs = state;
    enum side side = site->count[SIDE_NEW] || site->bytes[SIDE_NEW] ? SIDE_NEW : SIDE_OLD;
    json_unsigned(json, "side", side);
    json_unsigned(json, "stack", catalog_stack(&catalogs[side], site->stack_id));
    json_unsigned_or_null(json, "callers", site->callers_differ ? -1 : (int64_t)site->stack.site->omitted);
}

static void write_devices(struct json *json, const struct comparison *comparison, struct catalog *catalogs)
{
    json_begin_array(json, "devices");
    VECTOR_FOR_EACH(change, &comparison->devices) {
        json_begin_object(json, NULL);
        change_write_json(json, comparison, change, &(struct site_listing){SIZE_MAX, write_stack, catalogs});
        json_begin_array(json, "processesAtExit");
        for (int side = 0; side < SIDE_COUNT; side++)
            json_unsigned(json, NULL, change->sides[side] ? change->sides[side]->processes_at_exit : 0);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_messages(struct json *json, const char *key, const trace_messages *messages)
{
    json_begin_array(json, key);
    VECTOR_FOR_EACH(message, messages)
        json_string(json, NULL, *message);
    json_end_array(json);
}

static struct error *write_side(struct json *json, const struct diff_page_data *data, enum side side,
                                struct catalog *catalog)
{
    const struct trace *trace = data->traces[side];
    json_begin_object(json, NULL);
    json_string(json, "path", trace->path);
    json_string(json, "moment", data->comparison->moments[side]);
    json_boolean(json, "mock", trace->mock);
    TRY(catalog_write(catalog, json));
    write_messages(json, "warnings", &trace->warnings);
    write_messages(json, "notes", &trace->notes);
    json_end_object(json);
    return NULL;
}

static void write_question(struct json *json, const struct diff_page_data *data)
{
    json_string(json, "version", GPUMEMTRACE_VERSION);
    json_string(json, "view", view_name(data->filter->view));
    json_string(json, "endName", filter_end_name(data->filter));
    json_string(json, "part", data->part);
    json_unsigned(json, "top", data->top);
    json_begin_array(json, "by");
    for (size_t key = 0; key < data->comparison->by.count; key++)
        json_string(json, NULL, data->comparison->by.keys[key]->name);
    json_end_array(json);
    json_begin_object(json, "driverPhrases");
    for (size_t part = 0; part < DRIVER_PART_COUNT; part++)
        json_string(json, driver_part_name(part), driver_part_phrase(part));
    json_end_object(json);
}

static struct error *write_data(const void *state, FILE *file)
{
    const struct diff_page_data *data = state;
    struct json json = {.file = file, .style = JSON_COMPACT};
    struct catalog catalogs[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++)
        catalog_start(&catalogs[side], data->traces[side]);

    json_begin_object(&json, NULL);
    write_question(&json, data);
    write_devices(&json, data->comparison, catalogs);
    suppressions_write_json(&json, data->suppressions);
    json_begin_array(&json, "sides");
    struct error *error = NULL;
    for (int side = 0; side < SIDE_COUNT; side++) {
        error = error ? error : write_side(&json, data, side, &catalogs[side]);
        catalog_free(&catalogs[side]);
    }
    TRY(error);
    json_end_array(&json);
    json_end_object(&json);
    return NULL;
}

struct error *diff_page_write(const struct diff_page_data *data, FILE *file)
{
    document_begin(&diff_page, file);
    TRY(document_embed("diff-data", write_data, data, file));
    document_end(&diff_page, file);
    return NULL;
}
