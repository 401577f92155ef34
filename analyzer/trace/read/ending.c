#include "analyzer/trace/read/ending.h"

#include <signal.h>

#include "analyzer/base/boot.h"

void ending_read(struct recording *recording, const struct decoder *decoder)
{
    if (decoder->type->known == RECORD_death) {
        recording->death =
            (struct gmt_death){decoder_scalar(decoder, SCALAR_time), decoder_scalar(decoder, SCALAR_signal),
                               decoder_scalar(decoder, SCALAR_dismissed)};
        recording->alive &= !recording->death.time; // A child may have kept its lock.
        return;
    }
    uint64_t reason = decoder_scalar(decoder, SCALAR_reason), status = decoder_scalar(decoder, SCALAR_status);
    bool has_status = reason == GMT_END_EXIT && decoder->type->places[SCALAR_status] && status <= UINT8_MAX;
    recording->finished = reason != GMT_END_RESUMED;
    recording->own_ending =
        (struct process_ending){.kind = reason == GMT_END_EXEC ? ENDING_EXEC : ENDING_EXITED,
                                .has_status = has_status,
                                .status = has_status ? (uint32_t)status : 0};
}

struct error *ending_append(struct ring_copy *ring)
{
    const struct schema *schema = ring->preamble->schema;
    if (!schema->ids[RECORD_death] || !(ring->death.time || ring->death.dismissed))
        return NULL;
    unsigned id = (unsigned)__builtin_ctzll(schema->ids[RECORD_death]);
    struct gmt_slot slot = {.header = GMT_SLOT_HEADER(ring->first + ring->slots.count, id, 1)};
    memcpy(slot.words, &ring->death, sizeof ring->death);
    return vector_push(&ring->slots, slot) ? NULL : &error_no_memory;
}

/** A lock says nothing of a process on another machine. */
static bool ran_in_this_boot(const struct recording *recording)
{
    return *recording->identity.boot && strcmp(recording->identity.boot, boot_id().text) == 0;
}

static enum ending_kind kind_of_death(const struct recording *recording)
{
    const struct gmt_death *death = &recording->death;
    if (recording->alive || !(death->time || (recording->ring.path && ran_in_this_boot(recording))))
        return ENDING_UNKNOWN;
    if (death->dismissed == GMT_DISMISSED_STEADY)
        return ENDING_STOPPED;
    return death->dismissed && (!death->signal || death->signal == SIGTERM) ? ENDING_DISMISSED
                                                                            : ENDING_KILLED;
}

struct process_ending ending_of(const struct recording *recording)
{
    if (recording->finished)
        return recording->own_ending;
    bool is_silent = !ending_is_dated(recording) && !recording->alive;
    return (struct process_ending){
        .kind = kind_of_death(recording),
        .signal = recording->death.signal < NSIG ? (uint32_t)recording->death.signal : 0,
        .silent_since = is_silent ? recording->last_instant + recording->clock_shift : 0,
    };
}

bool ending_is_orderly(const struct recording *recording)
{
    return recording->finished || kind_of_death(recording) == ENDING_DISMISSED;
}
