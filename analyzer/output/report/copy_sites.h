/* Copies: their routes, and the sites that copy, with advice. */
#pragma once

#include "analyzer/base/json.h"
#include "analyzer/findings/copies.h"

/** One line, and with @has_details the routes and the @top sites that blocked longest. */
void copies_print(FILE *file, const struct copies *copies, const struct trace *trace, size_t top,
                  bool has_details);

/** Add the members that tell @route from others to the open object. */
void route_write_json(struct json *json, const struct route *route, const struct trace *trace);

void copy_sites_write_json(struct json *json, const struct copies *copies, const struct trace *trace,
                           size_t top);
