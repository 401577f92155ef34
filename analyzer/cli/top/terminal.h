/* The terminal as a full screen with single keys. Signals arrive as input, so every way out restores it. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <termios.h>

#include "analyzer/base/error.h"

struct terminal {
    int signals;   // A descriptor to poll.
    int keys;      // Another, or -1 if there is no keyboard.
    bool is_taken; // Otherwise it is as we found it.
    struct termios found;
};

/** Call it before any thread starts. Close @terminal even after an error. */
struct error *terminal_open(struct terminal *terminal);
void terminal_close(struct terminal *terminal);

/** Act on the signal that has arrived: stop and go on, or die of it. Afterwards the screen needs drawing. */
void terminal_take_signal(struct terminal *terminal);

/** Leaves the arguments alone where the terminal does not tell. */
void terminal_size(size_t *columns, size_t *rows);

/** Whether the user's locale says UTF-8. */
bool terminal_has_unicode(void);
