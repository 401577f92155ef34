/* What every page is: one file with its style, script and data inside, and a policy that lets it load nothing
 * else. */
#pragma once

#include <stdio.h>

#include "analyzer/base/error.h"
#include "analyzer/output/html/assets.h"

typedef struct error *(*data_writer)(const void *data, FILE *file);

void document_begin(const struct page_assets *assets, FILE *file);

/** Add what @write makes of @data as gzip in base64, in which no name from a trace can be taken for markup.
 */
struct error *document_embed(const char *name, data_writer write, const void *data, FILE *file);

void document_end(const struct page_assets *assets, FILE *file);
