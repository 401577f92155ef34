/* The parts of a report that give a GPU's balance and compare a job's ranks. */
#pragma once

#include "analyzer/base/json.h"
#include "analyzer/output/report/text.h"

/** Print the balance of @entry, unless it would only repeat the total of its sites. */
void balance_print(const struct report *report, const struct device_summary *entry);

/** Print the ranks' peaks, and what peers still map at exit, where there are any. */
void job_print(const struct report *report);

/** The members `used` and `unexplained`. */
void balance_write_used(struct json *json, const struct balance *balance);

/** A device's members `balance`, `fullest` and `end_still_mapped`. */
void balance_write_json(struct json *json, const struct trace *trace, const struct device_summary *entry);

/** The member `job`. */
void job_write_json(struct json *json, const struct summary *summary);

/** The array "driver". */
void driver_items_write_json(struct json *json, const struct driver_items *items);
