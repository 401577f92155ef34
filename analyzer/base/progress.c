#include "analyzer/base/progress.h"

#include <unistd.h>

#include "analyzer/base/clock.h"
#include "analyzer/base/text.h"

#define QUIET_MILLISECONDS 500
#define REDRAW_MILLISECONDS 100
#define NAME_WIDTH 40
#define ERASE_LINE "\r\033[K"

void progress_update(struct progress *progress, uint64_t done, uint64_t total)
{
    uint64_t now = clock_nanoseconds() / NANOSECONDS_PER_MILLISECOND;
    if (!progress->due)
        progress->due = isatty(STDERR_FILENO) ? now + QUIET_MILLISECONDS : UINT64_MAX;
    if (now < progress->due)
        return;

    progress->due = now + REDRAW_MILLISECONDS;
    progress->shown = true;
    fprintf(stderr, ERASE_LINE "gpumemtrace: %s ", progress->verb);
    text_print_within(stderr, text_file_name(progress->path), NAME_WIDTH);
    fprintf(stderr, ": %.0f%%", done < total ? 100.0 * (double)done / (double)total : 100.0);
}

void progress_end(struct progress *progress)
{
    if (progress->shown)
        fputs(ERASE_LINE, stderr);
    progress->shown = false;
}
