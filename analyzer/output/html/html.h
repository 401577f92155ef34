/* The page of one trace. */
#pragma once

#include <stdio.h>

#include "analyzer/output/html/page_data.h"

struct error *html_write(const struct page_data *data, FILE *file);
