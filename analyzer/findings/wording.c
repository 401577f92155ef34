#include "analyzer/findings/wording.h"

#include <stdio.h>

#include "analyzer/stacks/site.h"

struct phrase phrase_in(const struct call_site *site)
{
    struct phrase phrase = {""};
    if (site->lead && site->lead->line)
        snprintf(phrase.text, sizeof phrase.text, " in %.120s (%.120s)", site->function, site->line);
    else if (site->lead)
        snprintf(phrase.text, sizeof phrase.text, " in %.240s", site->function);
    return phrase;
}
