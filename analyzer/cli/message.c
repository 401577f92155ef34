#include "analyzer/cli/message.h"

#include "analyzer/base/text.h"

void message_print(const char *label, const char *text)
{
    // Where both streams go to one place, the message then follows the results that came before it.
    fflush(stdout);
    fprintf(stderr, "gpumemtrace: %s", label);
    text_print(stderr, text);
    fputc('\n', stderr);
}
