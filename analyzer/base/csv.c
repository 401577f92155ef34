#include "analyzer/base/csv.h"

#include <string.h>

#include "analyzer/base/digits.h"
#include "analyzer/base/text.h"

static void start_field(struct csv *csv)
{
    if (csv->row_started)
        putc_unlocked(',', csv->file);
    csv->row_started = true;
}

void csv_text(struct csv *csv, const char *text)
{
    start_field(csv);
    putc_unlocked('"', csv->file);
    if (*text && strchr("=+-@", *text))
        putc_unlocked('\'', csv->file);

    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        text_print_bytes(csv->file, text, (size_t)(quote - text));
        fputs_unlocked("\"\"", csv->file);
    }
    text_print(csv->file, text);
    putc_unlocked('"', csv->file);
}

void csv_unsigned(struct csv *csv, uint64_t value)
{
    start_field(csv);
    digits_print(csv->file, value);
}

void csv_number(struct csv *csv, const char *text)
{
    start_field(csv);
    fputs_unlocked(text, csv->file);
}

void csv_end_row(struct csv *csv)
{
    putc_unlocked('\n', csv->file);
    csv->row_started = false;
}
