/*
 * Who holds a device's memory. A holder is one origin, or several that were merged to keep the page small:
 * the lesser origins of a stack, or failing that of a site, or all those of the lesser sites. Under each key
 * of keys.h it is in one group, unless its origins differ in that key.
 *
 * Merging keeps roles apart, and within a site that is kept the components of a model too.
 *
 * A label can come after its allocation. As in the report, a block has its last label from the start.
 */
#pragma once

#include "analyzer/query/keys.h"
#include "analyzer/query/series.h"

#define MERGED UINT32_MAX // In place of a stack or a group, where a holder's origins differ.

struct holder_group {
    const struct key *key;
    const char *value;
    uint32_t stack; // One of its stacks.
    struct usage usage;
};

struct holders {
    struct map accounts;      // By origin.
    struct series by_account; // These two are for choosing.
    struct series by_site;
    struct map late_labels; // By a block's serial.

    // Set by holders_choose().
    VECTOR(const struct key *) keys;
    struct map groups;           // Of struct holder_group, by key and value.
    VECTOR(uint32_t) stacks;     // By holder.
    VECTOR(uint32_t) membership; // For each holder and then each key, a place in `groups`.
    VECTOR(bool) by_process;     // Whether it has any.
    size_t site_count, sites_kept;
    bool origins_merged; // Within a site that was kept.

    struct series series; // By holder.
};

void holders_start(struct holders *holders);

/** In a first pass, count a selected block that comes or goes. @slot is the block's. */
struct error *holders_survey(struct holders *holders, struct trace *trace, const struct step *step,
                             uint64_t *slot);

/** The same for a tensor whose role, and so whose origin, will not be known until it goes. */
struct error *holders_survey_tensor(struct holders *holders, struct trace *trace, const struct step *step);

/** Note the label that a selected block has just got. @slot is NULL unless holders_survey() has counted it.
 */
struct error *holders_survey_label(struct holders *holders, struct trace *trace, const struct block *block,
                                   uint64_t *slot);

/** Keep @limit sites, and within those as many origins and as many stacks apart. */
struct error *holders_choose(struct holders *holders, struct trace *trace, size_t limit);

/** In the next pass, as holders_survey(). It sets @holder when the block comes, and needs it when it goes. */
struct error *holders_follow(struct holders *holders, const struct trace *trace, const struct step *step,
                             uint32_t *holder);

void holders_free(struct holders *holders);
