/* The pages that PyTorch's trace_plot() and segment_plot() write, which hold a snapshot's pickle in base64.
 */
#pragma once

#include "analyzer/model/trace.h"

/** Whether the file that starts with @head is HTML that has a snapshot within READER_CONSOLE_LIMIT. */
bool torch_page_recognises(const char *path, const unsigned char *head, size_t size);

/** Append the pickle to @bytes, or as much of it as a page that is cut short has. */
struct error *torch_page_read(struct trace *trace, const char *path, byte_buffer *bytes);
