#include "analyzer/output/top/screen.h"

#include <inttypes.h>
#include <stdarg.h>
#include <sys/param.h>

#include "analyzer/base/text.h"
#include "analyzer/output/names.h"

#define LINE_SIZE 4096
#define NAME_WIDTH_MAX 24
#define FIGURES_WIDTH 42 // Of a device's row, between its name and its history.
#define HISTORY_WIDTH_MAX 64
#define LEVELS 8
#define HEADING_ROWS 2

struct pen {
    const struct screen *screen;
    const struct top_state *state;
    FILE *file;
    size_t rows_left;
};

/** Every line passes here, so nothing in a trace can steer the terminal. */
static void put(struct pen *pen, bool bold, const char *text)
{
    const struct screen *screen = pen->screen;
    if (!pen->rows_left)
        return;
    pen->rows_left--;
    if (screen->terminal)
        fputs(bold ? "\033[K\033[1m" : "\033[K", pen->file);
    if (screen->columns > strlen("..."))
        text_print_within(pen->file, text, screen->columns);
    fputs(screen->terminal ? "\033[m\r\n" : "\n", pen->file);
}

PRINTF_LIKE(3) static void line(struct pen *pen, bool bold, const char *format, ...)
{
    char text[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put(pen, bold, text);
}

static void write_status(struct pen *pen)
{
    const struct top_state *state = pen->state;
    char status[128] = "finished", dropped[128] = "";
    if (state->running)
        snprintf(status, sizeof status, "%zu running", state->running);
    else if (state->unfinished)
        snprintf(status, sizeof status, "%zu unfinished", state->unfinished);
    if (state->dropped)
        snprintf(dropped, sizeof dropped, ", %s DROPPED", text_count(state->dropped).text);
    line(pen, true, "%s%s, %s, %s%s%s  %s", pen->screen->paused ? "PAUSED  " : "", status,
         text_duration(state->elapsed).text, text_counted(state->event_count, "event", "events").text,
         dropped, state->mock ? ", mock GPU" : "", pen->screen->title);
}

/** The whole run from left to right, with the peak at full height. @end has room for @width marks. */
static void draw_history(const struct pen *pen, const struct top_view *view, size_t width, char *end)
{
    static const char *const marks[][LEVELS + 1] = {
        {" ", "_", ".", "-", "=", "+", "*", "%", "#"},
        {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"},
    };
    size_t count = TOP_COLUMNS;
    *end = '\0';
    for (size_t column = 0; column < width; column++) {
        size_t slice = column * count / width;
        uint64_t most = view->history[slice];
        for (; slice < (column + 1) * count / width; slice++)
            most = view->history[slice] > most ? view->history[slice] : most;
        size_t level = most ? 1 + (size_t)((double)most / (double)view->peak * (LEVELS - 1)) : 0;
        end = stpcpy(end, marks[pen->screen->unicode][MIN(level, LEVELS)]);
    }
}

static void write_devices(struct pen *pen, size_t rows)
{
    const struct screen *screen = pen->screen;
    const struct top_state *state = pen->state;
    size_t width = strlen("allocated");
    VECTOR_FOR_EACH(device, &state->devices)
        width = strlen(device->name) > width ? MIN(strlen(device->name), NAME_WIDTH_MAX) : width;
    size_t taken = width + FIGURES_WIDTH, room = screen->columns > taken ? screen->columns - taken : 0;

    put(pen, false, "");
    line(pen, true, "  %-*s %10s %10s %10s %4s%s", (int)width, view_name(screen->view),
         state->not_over ? "now" : "at exit", "peak", "capacity", "full",
         room >= strlen("history") ? "  history" : "");
    size_t first = screen->device < rows ? 0 : screen->device + 1 - rows;
    for (size_t i = first; i < MIN(first + rows, state->devices.count); i++) {
        const struct top_device *device = &state->devices.items[i];
        const struct top_view *view = &device->views[screen->view];
        char history[HISTORY_WIDTH_MAX * sizeof "█"], full[32] = "-";
        draw_history(pen, view, MIN(room, HISTORY_WIDTH_MAX), history);
        if (view->summed > 1)
            snprintf(full, sizeof full, "sum");
        else if (device->capacity)
            snprintf(full, sizeof full, "%.0f%%",
                     100 * (double)(view->now - view->managed) / (double)device->capacity);
        line(pen, false, "%c %-*.*s %10s %10s %10s %4s%s%s", i == screen->device ? '>' : ' ', (int)width,
             (int)width, device->name, text_size(view->now).text, text_size(view->peak).text,
             device->capacity ? text_size(device->capacity).text : "-", full, room ? "  " : "", history);
    }
}

/** Return how many rows it took: none where no block has a role. */
static size_t write_roles(struct pen *pen, const struct top_view *view)
{
    char text[LINE_SIZE] = "", *end = text;
    for (enum role role = ROLE_NONE + 1; role < ROLE_COUNT; role++)
        if (view->by_role[role])
            end += sprintf(end, "%s%s %s", end == text ? "  " : ", ", role_title(role_name(role)),
                           text_size(view->by_role[role]).text);
    if (*text)
        put(pen, false, text);
    return *text != '\0';
}

static void write_groups(struct pen *pen, const struct top_device *device, size_t rows)
{
    const struct top_view *view = &device->views[pen->screen->view];
    put(pen, false, "");
    line(pen, true, "%11s %6s %2d s %8s  %s on %s%s%s%s", "held", "last", TOP_RECENT_SECONDS, "blocks",
         pen->state->heading, device->name, text_summed(view->summed).text,
         view->managed ? ", with managed memory of " : "",
         view->managed ? text_size(view->managed).text : "");
    for (size_t i = 0; i < MIN(rows, view->groups.count); i++) {
        const struct top_group *group = &view->groups.items[i];
        char change[sizeof(struct figure) + 1] = "";
        if (group->change)
            snprintf(change, sizeof change, "%c%s", group->change < 0 ? '-' : '+',
                     text_size(group->change < 0 ? -(uint64_t)group->change : (uint64_t)group->change).text);
        line(pen, false, "%11s %11s %8s  %s", text_size(group->bytes).text, change,
             text_count(group->count).text, group->name);
    }
}

static uint64_t held_by(const struct screen *screen, const struct top_process *entry)
{
    return screen->device < entry->held[screen->view].count ? entry->held[screen->view].items[screen->device]
                                                            : 0;
}

static int compare_processes(const void *left_item, const void *right_item, void *screen)
{
    const struct top_process *left = *(const struct top_process *const *)left_item;
    const struct top_process *right = *(const struct top_process *const *)right_item;
    int order = COMPARE(held_by(screen, right), held_by(screen, left));
    if (!order)
        order = COMPARE(left->process.finished, right->process.finished);
    return order ? order : COMPARE(left, right);
}

/** A pid or a rank, which is negative if there is none. */
static struct figure number_or_dash(int64_t number)
{
    struct figure figure = {"-"};
    if (number >= 0)
        snprintf(figure.text, sizeof figure.text, "%" PRId64, number);
    return figure;
}

static void write_processes(struct pen *pen, const struct top_device *device, size_t rows)
{
    size_t count = pen->state->processes.count;
    SCOPED(free) const struct top_process **sorted = calloc(count + 1, sizeof(void *));
    if (!sorted)
        return;
    for (size_t i = 0; i < count; i++)
        sorted[i] = &pen->state->processes.items[i];
    qsort_r(sorted, count, sizeof(void *), compare_processes, (void *)pen->screen);

    put(pen, false, "");
    line(pen, true, "%11s %8s %5s  %-10s  %s%s%s", "held", "pid", "rank", "state",
         text_counted(count, "process", "processes").text, device ? ", by share of " : "",
         device ? device->name : "");
    for (size_t i = 0; i < MIN(rows, count); i++) {
        const struct process *process = &sorted[i]->process;
        const char *state = process->finished ? "finished" : "unfinished";
        line(pen, false, "%11s %8s %5s  %-10s  %s", text_size(held_by(pen->screen, sorted[i])).text,
             number_or_dash(process->pid).text, number_or_dash(process->rank).text,
             process->running ? "running" : state, process->command);
    }
}

static void write_failures(struct pen *pen, size_t rows)
{
    put(pen, false, "");
    line(pen, true, "%11s %8s %9s  %-13s  %s", "wanted", "pid", "at", "outcome",
         text_counted(pen->state->failure_count, "failure", "failures").text);
    for (size_t i = 0; i < rows; i++) {
        const struct top_failure *failure = &pen->state->failures.items[i];
        const char *outcome = failure->recovered ? "recovered" : "failed";
        line(pen, false, "%11s %8s %9s  %-13s  %s", text_size(failure->size).text,
             number_or_dash(failure->pid).text, text_duration(failure->elapsed).text,
             failure->is_oom ? "OUT OF MEMORY" : outcome, failure->site);
    }
}

/** How many of its @wanted rows a table gets, if it may take one in @parts of the @left. */
static size_t share(size_t *left, size_t wanted, size_t parts)
{
    if (!wanted || *left <= HEADING_ROWS)
        return 0;
    size_t rows = MIN(wanted, (*left - HEADING_ROWS + parts - 1) / parts);
    *left -= rows + HEADING_ROWS;
    return rows;
}

static void write_tables(struct pen *pen)
{
    const struct top_state *state = pen->state;
    const struct top_device *device =
        pen->screen->device < state->devices.count ? &state->devices.items[pen->screen->device] : NULL;
    size_t left = pen->rows_left;
    size_t devices = share(&left, state->devices.count, 2);
    if (devices)
        write_devices(pen, devices);
    if (device && left)
        left -= write_roles(pen, &device->views[pen->screen->view]);
    size_t failures = share(&left, state->failures.count, 6);
    size_t processes = share(&left, state->processes.count, 4);
    size_t groups = share(&left, device ? device->views[pen->screen->view].groups.count : 0, 1);
    if (device && groups)
        write_groups(pen, device, groups);
    if (processes)
        write_processes(pen, device, processes + left);
    if (failures)
        write_failures(pen, failures);
}

void screen_write(const struct screen *screen, const struct top_state *state, FILE *file)
{
    struct pen pen = {screen, state, file, screen->rows - screen->terminal};
    if (screen->terminal)
        fputs("\033[H", file);
    if (state)
        write_status(&pen);
    if (screen->notice)
        line(&pen, false, "waiting: %s", screen->notice);
    else if (state && state->warning && screen->terminal)
        line(&pen, false, "warning: %s", state->warning);
    if (state)
        write_tables(&pen);
    if (screen->terminal)
        fprintf(file, "\033[J\033[%zuH\033[7m%.*s\033[m", screen->rows, (int)screen->columns,
                "q quit  p pause  d next GPU  v allocated/reserved");
}
