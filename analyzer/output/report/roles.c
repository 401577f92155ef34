#include "analyzer/output/report/roles.h"

#include <string.h>

#include "analyzer/base/text.h"
#include "analyzer/output/names.h"

#define TITLE_WIDTH 15
#define COMPONENTS_WIDTH 76 // With the figures before them, a row fits the width of the report's other lines.
#define NOTABLE_SHARE 100   // Less than one part in so many is not worth naming, or taking apart.

/** What follows the figures of @role: its largest components, as many as fit. */
static void print_components(FILE *file, const struct role_sums *sums, const struct key_group *role,
                             size_t top)
{
    size_t taken = 0, count = 0;
    VECTOR_FOR_EACH(group, &sums->details) {
        if (group->values[0] != role->values[0] || !group->values[1])
            continue;
        const char *name = component_short_name(sums, group->values[1]);
        struct figure size = text_size(group->bytes);
        taken += text_width(name) + strlen(size.text) + strlen(",  ");
        if (count == top || group->bytes < role->bytes / NOTABLE_SHARE || (count && taken > COMPONENTS_WIDTH))
            return;
        if (count++)
            fputs(", ", file);
        else
            fprintf(file, "%*s", TITLE_WIDTH + 2 - (int)strlen(role_title(role->values[0])), "");
        text_print_within(file, name, COMPONENTS_WIDTH);
        fprintf(file, " %s", size.text);
    }
}

void roles_print(FILE *file, const struct role_sums *sums, uint64_t total, size_t top)
{
    VECTOR_FOR_EACH(role, &sums->roles) {
        fprintf(file, "  %9s  %4s  %s", text_size(role->bytes).text, share_name(role->bytes, total).text,
                role_title(role->values[0]));
        if (role->bytes >= total / NOTABLE_SHARE)
            print_components(file, sums, role, top);
        putc('\n', file);
    }
}

void roles_print_briefly(FILE *file, const struct role_sums *sums)
{
    VECTOR_FOR_EACH(role, &sums->roles)
        fprintf(file, "%s%s %s", role == sums->roles.items ? "  " : ", ", role_title(role->values[0]),
                text_size(role->bytes).text);
    putc('\n', file);
}

static void begin_group(struct json *json, const char *key, const char *value, const struct key_group *group)
{
    json_begin_object(json, NULL);
    json_string(json, key, value);
    json_unsigned(json, "bytes", group->bytes);
    json_unsigned(json, "count", group->count);
}

static void write_groups(struct json *json, const char *list, const char *key, const key_groups *groups,
                         size_t top)
{
    json_begin_array(json, list);
    for (size_t i = 0; i < groups->count && i < top; i++) {
        begin_group(json, key, groups->items[i].values[0], &groups->items[i]);
        json_end_object(json);
    }
    json_end_array(json);
}

void roles_write_json(struct json *json, const struct role_sums *sums, size_t top)
{
    json_begin_array(json, "roles");
    VECTOR_FOR_EACH(role, &sums->roles) {
        begin_group(json, "role", role->values[0], role);
        json_begin_array(json, "components");
        size_t count = 0;
        VECTOR_FOR_EACH(group, &sums->by_both) {
            if (group->values[0] == role->values[0] && count++ < top) {
                begin_group(json, "component", group->values[1], group);
                json_end_object(json);
            }
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
    write_groups(json, "components", "component", &sums->components, top);
    write_groups(json, "modules", "module", &sums->modules, top);
}
