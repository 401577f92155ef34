/* What `fit` prints in the end. */
#pragma once

#include "analyzer/cli/fit/trial.h"

/** @best is the trial of search_largest(), or all zeros if nothing fitted. */
void answer_write_text(const struct search *search, const struct trial *best, FILE *file);
void answer_write_json(const struct search *search, const struct trial *best, FILE *file);

/** Say on stderr what the answer does not promise. */
void answer_print_caveats(const struct search *search, const struct trial *best);
