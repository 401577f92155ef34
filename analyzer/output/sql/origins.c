/* The table `origins`, which has a column for each key of query/keys.h. */
#include "analyzer/output/sql/tables.h"
#include "analyzer/query/keys.h"

/** A block has its step itself, or a loop would have as many origins as blocks. */
static bool is_column(const struct key *key)
{
    return key->value && strcmp(key->name, "step") != 0;
}

void describe_origins(sqlite3_str *columns)
{
    for (const struct key *key = key_table; key->name; key++)
        if (is_column(key))
            sqlite3_str_appendf(columns, ", \"%w\" TEXT", key->name);
}

struct error *number_origin(struct filling *filling, const struct block *block, uint64_t *number)
{
    struct origin origin = origin_of_block(block);
    origin.iteration = 0;
    const struct origin *known = origin_insert(&filling->origins, &origin);
    TRY_MEMORY(known);
    *number = (uint64_t)(known - (const struct origin *)filling->origins.values) + 1;
    return NULL;
}

/** A query may read this table without `blocks`. */
static struct error *note_origin(void *state, struct scan *scan, const struct step *step)
{
    struct filler *filler = state;
    uint64_t number;
    return filter_has_place(scan->filter, step->block) ? number_origin(filler->filling, step->block, &number)
                                                       : NULL;
}

static struct error *add_origins(void *state, struct scan *scan)
{
    struct filler *filler = state;
    const struct map *origins = &filler->filling->origins;
    for (size_t place = 0; place < origins->count; place++) {
        row_number(&filler->table, place + 1);
        for (const struct key *key = key_table; key->name; key++) {
            const char *value;
            if (!is_column(key))
                continue;
            TRY(key_value(key, scan->trace, (const struct origin *)origins->values + place, &value));
            row_text(&filler->table, value);
        }
        TRY(row_end(&filler->table));
    }
    return NULL;
}

struct accumulator follow_origins(struct filler *filler)
{
    return (struct accumulator){filler, ON_DEPARTED, note_origin, .finish = add_origins};
}
