/*
 * A CSV writer: text is quoted, integers are bare, and rows end in a line feed. Write errors stay on the
 * FILE.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct csv {
    FILE *file;
    bool row_started;
};

/**
 * Text is escaped as by text_print(), since the table may go to a terminal. Text
 * that a spreadsheet would run as a formula gets an apostrophe in front.
 */
void csv_text(struct csv *csv, const char *text);
void csv_unsigned(struct csv *csv, uint64_t value);

/** @text is a number, or empty. */
void csv_number(struct csv *csv, const char *text);
void csv_end_row(struct csv *csv);
