/*
 * The verbs. Each gets the command line from its own name on. An error is printed and exits with status 2.
 * Otherwise the exit status is what the verb leaves in @status, which starts as 0.
 */
#pragma once

#include "analyzer/base/error.h"

// clang-format off
#define VERBS(X) \
    X(run, "Trace a program") \
    X(fit, "Find the largest batch that fits a card, by dry runs") \
    X(report, "Say who held each GPU's memory, and who moved it") \
    X(html, "Draw a trace as one web page") \
    X(top, "Watch a running job") \
    X(diff, "Show which sites hold more or less than in another run") \
    X(check, "Fail if a run breaks a memory budget") \
    X(export, "Write a database, a timeline or flame graphs for another tool") \
    X(pack, "Write one compressed file that needs none of the binaries") \
    X(sql, "Answer an SQL query about a trace") \
    X(dump, "Print every event") \
    X(doctor, "Check that tracing can work here")
// clang-format on

#define DECLARE_VERB(name, summary) struct error *verb_##name(int argc, char **argv, int *status);
VERBS(DECLARE_VERB)
