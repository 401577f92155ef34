/* The usual case is one pass over the frames and one look into `seen`. The rest runs once for each stack. */
#include <sys/mman.h>

#include "preload/python/cells.h"
#include "preload/python/places.h"
#include "preload/python/python.h"
#include "preload/system.h"

#define PYTHON_FRAMES_MAX 1024
#define TEXT_MAX 4096

READER uint64_t digest_frames(const struct layout *layout, uintptr_t frame)
{
    uint64_t digest = 0;
    // One more than is kept, so that a stack that is cut differs from one that just fits.
    for (size_t left = PYTHON_FRAMES_MAX + 1; frame && left; frame = WORD(frame, layout->frame_previous)) {
        uintptr_t code = frame_is_marker(layout, frame) ? 0 : frame_code(layout, frame);
        if (__builtin_expect(code != 0, 1)) {
            digest = digest_frame(digest, layout, frame, code);
            left--;
        } else {
            digest++;
        }
    }
    return digest;
}

static uint64_t digest_thread(const struct python_thread *thread)
{
    switch (thread->interpreter->layout->minor) {
#define DIGEST_VERSION(minor) \
    case minor:               \
        return digest_frames(LAYOUT_OF(minor), thread->frame);
        PYTHON_MINORS(DIGEST_VERSION)
    default:
        return 0;
    }
}

/** Too large for a thread's stack. */
struct draft {
    uint64_t frames[PYTHON_FRAMES_MAX], places[PYTHON_FRAMES_MAX];
    size_t count;
    bool truncated;
    char function[TEXT_MAX], file[TEXT_MAX];
};

static uint32_t define_frame(struct trace *trace, const struct layout *layout, uintptr_t frame,
                             uintptr_t code, struct draft *draft)
{
    struct fingerprint print = fingerprint_start(SEEN_PYTHON_FRAME);
    fingerprint_add(&print, digest_frame(0, layout, frame, code));
    uint32_t id = seen_find(&trace->seen, print);
    if (id)
        return id;

    struct record_python_frame record = {
        .id = id = trace_new_id(trace),
        .line = code_line(layout, code, frame_offset(layout, frame, code)),
        .function = string_encode(layout, WORD(code, layout->code_name), draft->function, TEXT_MAX),
        .file = string_encode(layout, WORD(code, layout->code_file), draft->file, TEXT_MAX),
    };
    record.file = cell_rename(draft->file, record.file);
    struct contents texts[] = {{draft->function, record.function}, {draft->file, record.file}};
    if (!id || !trace_define(trace, RECORD_WITH(python_frame, &record, texts)))
        return 0;
    seen_add(&trace->seen, print, id);
    return id;
}

/** In 3.10 and 3.11, the run of the frame @outer, given the @run of the frame inside it. 0 if unknown. */
static uintptr_t next_run(const struct python_thread *thread, uintptr_t run, uintptr_t outer)
{
    const struct layout *layout = thread->interpreter->layout;
    uintptr_t previous = run ? WORD(run, layout->run_previous) : 0;
    // The last one is part of the thread's state, which may be gone by now.
    if (!previous || previous - thread->state < THREAD_STATE_BYTES)
        return run;
    return layout->minor == 10 || WORD(previous, layout->run_frame) == outer ? previous : run;
}

/** Define the thread's frames, and list them with their addresses on the C stack. */
static bool draft_frames(struct trace *trace, const struct python_thread *thread, struct draft *draft)
{
    const struct layout *layout = thread->interpreter->layout;
    bool has_run = layout->run_previous && thread->run - thread->state >= THREAD_STATE_BYTES;
    uintptr_t run = has_run ? thread->run : 0;
    size_t marked = 0, met = 0;
    draft->count = 0;
    for (uintptr_t frame = thread->frame, outer; frame; frame = outer) {
        outer = WORD(frame, layout->frame_previous);
        if (frame_is_marker(layout, frame)) {
            while (marked < draft->count)
                draft->places[marked++] = frame;
            continue;
        }
        uintptr_t code = frame_code(layout, frame);
        if (code && ++met <= PYTHON_FRAMES_MAX && !frame_is_hidden(layout, frame, code)) {
            draft->places[draft->count] = run;
            if (!(draft->frames[draft->count++] = define_frame(trace, layout, frame, code, draft)))
                return false;
        }
        run = next_run(thread, run, outer);
    }
    draft->truncated = met > PYTHON_FRAMES_MAX;
    return true;
}

static uint32_t write_stack(struct trace *trace, const struct call *call, const struct python_thread *thread,
                            uint32_t native, uint32_t left_out, struct draft *draft)
{
    if (!draft_frames(trace, thread, draft))
        return 0;
    if (draft->count <= left_out)
        return native;
    draft->count -= left_out;
    if (call)
        places_find(thread->interpreter, call, draft->places, draft->count);

    struct record_python_stack record = {trace_new_id(trace), native, draft->truncated, draft->count,
                                         call ? draft->count : 0};
    struct contents lists[] = {{draft->frames, record.frames * sizeof(uint64_t)},
                               {draft->places, record.places * sizeof(uint64_t)}};
    return record.id && trace_define(trace, RECORD_WITH(python_stack, &record, lists)) ? (uint32_t)record.id
                                                                                       : 0;
}

__attribute__((noinline)) static uint32_t define_stack(struct trace *trace, const struct call *call,
                                                       const struct python_thread *thread, uint32_t native,
                                                       uint32_t left_out)
{
    static struct draft *_Atomic spare;
    KEEP_ERRNO;
    struct draft *draft = atomic_exchange(&spare, NULL);
    if (!draft && !(draft = pages_allocate(sizeof *draft)))
        return 0;
    uint32_t id = write_stack(trace, call, thread, native, left_out, draft);
    if ((draft = atomic_exchange(&spare, draft)))
        munmap(draft, sizeof *draft);
    return id;
}

uint32_t python_stack(struct trace *trace, const struct call *call, uint32_t native, uint32_t left_out)
{
    struct python_thread thread;
    if (!python_thread_find(&thread) || (call && !native))
        return native;
    struct fingerprint print = fingerprint_start(SEEN_PYTHON_STACK);
    fingerprint_add(&print, (uint64_t)left_out << 32 | native);
    fingerprint_add(&print, digest_thread(&thread));
    uint32_t id = seen_find(&trace->seen, print);
    if (!id && (id = define_stack(trace, call, &thread, native, left_out)))
        seen_add(&trace->seen, print, id);
    return id ? id : native;
}
