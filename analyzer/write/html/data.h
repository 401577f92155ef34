/* An overview as the JSON that the page reads. page/types.js describes it. */
#pragma once

#include <stdio.h>

#include "analyzer/analysis/overview/overview.h"

struct error *html_write_data(const struct overview *overview, FILE *file);
