/*
 * Feeds a file to yajl, a piece at a time. PyTorch writes names without escaping them, so an event that is no
 * JSON is skipped, and the reading goes on with the next.
 */
#pragma once

#include "analyzer/import/kineto/element.h"
#include "analyzer/model/trace.h"

#define JSON_VALUE_LIMIT (4u << 20)

/** Read all of parser->path, and tell @trace what was skipped or is missing. */
struct error *feed_file(struct element_parser *parser, struct trace *trace);
