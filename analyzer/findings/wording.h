/* How a finding's sentence names a call and its place. */
#pragma once

#include "analyzer/model/trace.h"

struct phrase {
    char text[256];
};

/** " in unpack (message.c:16)", to follow a call's name. Empty if @site has no frames. */
struct phrase phrase_in(const struct call_site *site);
