/*
 * The page's data is a whole trace cut down to what a page can hold. Its size does not depend on the number
 * of events, and yet nothing in it is an average: every moment is a real instant with its exact holdings.
 * Among them are each device's peaks, the instant that the summary looks at, each OOM, and the last change.
 *
 * It rides on the summary's two scans. The first chooses the moments and the holders, and the second notes
 * who held what.
 */
#pragma once

#include "analyzer/findings/summary.h"
#include "analyzer/output/html/holders.h"
#include "analyzer/output/html/phases.h"
#include "analyzer/output/html/step_groups.h"
#include "analyzer/query/curve.h"

struct page_moment {
    struct point at;
    uint64_t bytes[VIEW_COUNT];
    size_t entries_end; // Those of the holders' series up to here say what changed since the moment before.
    size_t step_entries_end; // Likewise for the step groups.
};

struct lifetime {
    double score;
    struct point begin, end;
    uint64_t address, size, iteration;
    const char *label, *module;
    const char *operation; // Set when the scan finishes.
    uint32_t holder, stack, region, process;
    uint8_t role;
    bool is_older; // Than the history or the window, so that `begin` is not its allocation.
    bool live_at_exit;
};

/** One device. */
struct track {
    const struct device_summary *summary; // Set after the first scan, if the summary has the device.
    struct holders holders;
    struct step_groups steps;
    struct curve curve;
    VECTOR(struct page_moment) moments;
    struct shortlist lifetimes; // Those that cover most of a drawing.
    uint64_t change_count;
    uint64_t first_step; // After it, all that is older than the history or the window has arrived. Or 0.
    bool has_begun;      // It has had a change that is no such arrival.
    uint64_t final_step; // The last change that is not the end of a process.
};

/** A step at which a track takes a moment. With no track, each one does whose summary looks at that step. */
struct appointment {
    uint64_t step;
    struct track *track;
};

/** All zeros can be freed. */
struct page_data {
    const struct summary *summary;
    VECTOR(struct track) tracks; // See page_data_track().
    size_t busy_count;           // Of the tracks that have any memory.
    struct phases phases;
    struct point end; // Its step leaves out the last ends of processes, which only empty the ledger.

    VECTOR(struct appointment) appointments; // By step.
    size_t kept;                             // How many of those are past.
    unsigned slot;
    bool notes_fates; // The first scan learns the roles that the second needs.
};

/** Give @summary the riders that fill @data while it is built. It must outlive @data. */
struct error *page_data_start(struct page_data *data, struct trace *trace, const struct filter *filter,
                              struct summary *summary);

static inline struct track *page_data_track(const struct page_data *data, int32_t device)
{
    return &data->tracks.items[device - NO_DEVICE];
}

/** How many of @total, the allowance of a whole page, go to each track that has any memory. */
size_t page_data_share(const struct page_data *data, size_t total);

void page_data_free(struct page_data *data);
