#include "analyzer/write/html/html.h"

#include "analyzer/write/html/assets.h"
#include "analyzer/write/html/data.h"
#include "analyzer/write/html/packing.h"
#include "analyzer/write/report.h"

#define REPORT_TOP_IN_ALL 800 // The devices share it.

static void allow(FILE *file, const char *directive, const struct asset *asset)
{
    fprintf(file, "; %s 'sha256-", directive);
    base64_write(file, asset->digest, sizeof asset->digest);
    putc('\'', file);
}

static void write_head(FILE *file)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; "
          "form-action 'none'; require-trusted-types-for 'script'",
          file);
    allow(file, "style-src", &html_style);
    allow(file, "script-src", &html_script);
    fprintf(file,
            "\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>gpumemtrace</title>\n<style>%s</style>\n</head>\n",
            html_style.text);
}

static struct error *write_report(const struct overview *overview, FILE *file)
{
    size_t top = overview_share(overview, REPORT_TOP_IN_ALL);
    report_write_json(overview->summary, top < HTML_REPORT_TOP_MAX ? top : HTML_REPORT_TOP_MAX, file);
    return NULL;
}

static struct error *embed(const char *name, struct error *(*write)(const struct overview *, FILE *),
                           const struct overview *overview, FILE *file)
{
    SCOPED(fclose) FILE *packed = NULL;
    fprintf(file, "<script type=\"application/gzip\" id=\"%s\">", name);
    TRY(packing_open(file, &packed));
    TRY(write(overview, packed));
    TRY_MEMORY(!ferror(packed) && fclose(TAKE(packed)) == 0);
    fputs("</script>\n", file);
    return NULL;
}

struct error *html_write(const struct overview *overview, FILE *file)
{
    write_head(file);
    fprintf(file, "<body>\n%s", html_body.text);
    // The report comes last, since resolving the overview's stacks can add warnings.
    TRY(embed("overview-data", html_write_data, overview, file));
    TRY(embed("report-data", write_report, overview, file));
    fprintf(file, "<script type=\"module\">%s</script>\n</body>\n</html>\n", html_script.text);
    return NULL;
}
