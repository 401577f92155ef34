/* Messages on stderr. */
#pragma once

/** Print "gpumemtrace: @label@text" as one line, whatever @text holds. @label is, say, "warning: " or "". */
void message_print(const char *label, const char *text);
