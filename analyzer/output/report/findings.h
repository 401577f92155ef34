/* Findings, as the JSON has them. */
#pragma once

#include "analyzer/base/json.h"
#include "analyzer/findings/finding.h"

void findings_write_json(struct json *json, const findings *list, const struct trace *trace);
