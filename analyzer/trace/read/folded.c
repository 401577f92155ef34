#include "analyzer/trace/read/folded.h"

#include "analyzer/base/text.h"
#include "analyzer/model/ledger.h"

_Static_assert(VIEW_ALLOCATED == 0 && VIEW_RESERVED == 1,
               "a folded record stores views as the model numbers them");

void folded_add(struct folded_counts *sum, struct folded_counts added)
{
    sum->until = added.until > sum->until ? added.until : sum->until;
    sum->events += added.events;
    sum->copies += added.copies;
    sum->copied += added.copied;
    sum->failures += added.failures;
    sum->processes += added.processes;
}

struct error *folded_read(struct recording *recording, const struct decoder *decoder)
{
    folded_add(&recording->folded, (struct folded_counts){
                                       .until = decoder_scalar(decoder, SCALAR_time),
                                       .events = decoder_scalar(decoder, SCALAR_events),
                                       .copies = decoder_scalar(decoder, SCALAR_copies),
                                       .copied = decoder_scalar(decoder, SCALAR_copied),
                                       .failures = decoder_scalar(decoder, SCALAR_failures),
                                       .processes = decoder_scalar(decoder, SCALAR_processes),
                                   });
    struct folded_blocks blocks = {
        .device_id = decoder_scalar(decoder, SCALAR_device),
        .memory = decoder_memory(decoder),
        .views = decoder_scalar(decoder, SCALAR_views) & (VIEW_BIT(VIEW_COUNT) - 1),
        .allocations = decoder_scalar(decoder, SCALAR_allocations),
        .frees = decoder_scalar(decoder, SCALAR_frees),
    };
    return !blocks.views || vector_push(&recording->folded_blocks, blocks) ? NULL : &error_no_memory;
}

int32_t folded_device(const struct recording *recording, const struct folded_blocks *blocks)
{
    uint32_t device = ids_find(&recording->devices, blocks->device_id);
    return device == ID_UNDEFINED ? NO_DEVICE : recording->device_definitions.items[device].place;
}

struct error *folded_report(struct trace *trace, const recordings *all)
{
    for (uint32_t process = 0; process < all->count; process++) {
        const struct recording *recording = &all->items[process];
        struct folded_counts counts = recording->folded;
        counts.until = counts.events ? counts.until + recording->clock_shift : 0;
        folded_add(&trace->folded, counts);
        trace->processes.items[process].folded_events = counts.events;
        VECTOR_FOR_EACH(stored, &recording->folded_blocks) {
            struct folded_blocks blocks = *stored;
            blocks.process = process;
            blocks.device = folded_device(recording, stored);
            TRY_MEMORY(vector_push(&trace->folded_blocks, blocks));
        }
    }
    const struct folded_counts *sum = &trace->folded;
    if (sum->processes)
        TRY(trace_note(trace,
                       "--max-size left only the counts of %s that had ended and had no part in any GPU's "
                       "peak; what they leaked is in no total",
                       text_counted(sum->processes, "process", "processes").text));
    if (!sum->events)
        return NULL;
    return trace_note(trace,
                      "--max-size compacted away %s of the first %s, among them %s of %s and %s; peaks, live "
                      "blocks and the counts of allocations are whole, but other moments of that time are "
                      "not, and a peak over several hosts or over some of a GPU's processes is a lower bound",
                      text_counted(sum->events, "event", "events").text,
                      text_duration(trace_elapsed(trace, sum->until)).text,
                      text_counted(sum->copies, "copy", "copies").text, text_size(sum->copied).text,
                      text_counted(sum->failures, "failure", "failures").text);
}
