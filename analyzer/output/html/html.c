#include "analyzer/output/html/html.h"

#include "analyzer/output/html/document.h"
#include "analyzer/output/html/page_json.h"
#include "analyzer/output/report/report.h"

#define REPORT_TOP_IN_ALL 800 // The devices share it.

static struct error *write_data(const void *data, FILE *file)
{
    return page_json_write(data, file);
}

static struct error *write_report(const void *state, FILE *file)
{
    const struct page_data *data = state;
    size_t top = page_data_share(data, REPORT_TOP_IN_ALL);
    report_write_json(data->summary, top < HTML_REPORT_TOP_MAX ? top : HTML_REPORT_TOP_MAX, file);
    return NULL;
}

struct error *html_write(const struct page_data *data, FILE *file)
{
    document_begin(&trace_page, file);
    // The report comes last, since resolving the page data's stacks can add warnings.
    TRY(document_embed("page-data", write_data, data, file));
    TRY(document_embed("report-data", write_report, data, file));
    document_end(&trace_page, file);
    return NULL;
}
