/* The handles that NVTX tools give out for domains and registered strings. Ours point to the text. */
#pragma once

/** Equal texts have one handle, which is never freed. NULL once there is no room for another. */
const char *handle_of(const char *text);

/** The text of @handle, or NULL if it is none of ours. */
const char *handle_text(const void *handle);
