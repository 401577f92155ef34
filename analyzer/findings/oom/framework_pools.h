/* What an OOM's finding says of the pools of JAX, TensorFlow and CuPy, in their own terms. */
#pragma once

#include "analyzer/findings/finding.h"
#include "analyzer/findings/oom/cause.h"

/** Add the evidence and the remedies for a request that such a pool refused. Others get nothing. */
struct error *oom_advise_pool(struct finding *finding, struct trace *trace, const struct oom_scene *scene,
                              const struct oom_judgement *judged);
