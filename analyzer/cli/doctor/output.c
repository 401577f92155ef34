/* The place where a trace would go. */
#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include "analyzer/base/text.h"
#include "analyzer/cli/doctor/checks.h"
#include "analyzer/cli/run/folder.h"
#include "gpumemtrace/filesystem.h"
#include "gpumemtrace/launch.h"

#define SPACE_NEEDED (UINT64_C(1) << 20) // A ring and a first segment.
#define SPACE_COMFORTABLE (UINT64_C(256) << 20)
#define ELSEWHERE "Choose another folder with -o or GPUMEMTRACE_OUTPUT."

static struct figure name_filesystem(uint32_t type)
{
    static const struct {
        uint32_t type;
        const char *name;
    } others[] = {
        {0x6969, "NFS"},        {0x0bd00bd0, "Lustre"}, {0x47504653, "GPFS"},
        {0x19830326, "BeeGFS"}, {0x00c36400, "Ceph"},   {0x65735546, "FUSE"},
        {0x01021997, "9P"},     {0x9123683e, "Btrfs"},  {0x2fc12fc1, "ZFS"},
    };
    const char *name = gmt_local_filesystem(type);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i].type == type)
            name = others[i].name;
    struct figure figure;
    if (name)
        (void)snprintf(figure.text, sizeof figure.text, "%s", name);
    else
        (void)snprintf(figure.text, sizeof figure.text, "a file system of type %#x", type);
    return figure;
}

/** The library makes whatever folders are missing, and we must not. */
static struct error *find_writable(const char *path, char existing[PATH_MAX], struct statfs *filesystem)
{
    SCOPED(free) char *copy = strdup(path);
    TRY_MEMORY(copy);
    char *part = copy;
    struct stat status;
    while (lstat(part, &status) != 0 && errno == ENOENT && strcmp(part, ".") != 0)
        part = dirname(part);
    if (!realpath(part, existing) || statfs(existing, filesystem) != 0)
        return error_errno("%s: cannot write a trace there", path);
    SCOPED_VALUE(trace_folder_close) struct trace_folder folder = {0};
    return trace_folder_prepare(&folder, existing);
}

static bool holds_ring(uint32_t type)
{
    const char *setting = gmt_variable("GPUMEMTRACE_FILESYSTEM");
    if (setting && strcmp(setting, "network") == 0)
        return false;
    return gmt_local_filesystem(type) || (setting && strcmp(setting, "local") == 0);
}

bool check_output(struct findings *findings, const char *path, char existing[PATH_MAX])
{
    struct statfs filesystem = {0};
    SCOPED(error_destroy) struct error *error = find_writable(path, existing, &filesystem);
    if (error) {
        findings_add(findings, VERDICT_FAULT, "output", "%s", error->message);
        findings_continue(ELSEWHERE);
        return false;
    }

    uint32_t type = (uint32_t)filesystem.f_type;
    bool has_size = filesystem.f_blocks != 0, is_local = holds_ring(type);
    uint64_t space = has_size ? filesystem.f_bavail * (uint64_t)filesystem.f_frsize : UINT64_MAX;
    enum verdict verdict = space < SPACE_NEEDED                     ? VERDICT_FAULT
                           : space < SPACE_COMFORTABLE || !is_local ? VERDICT_REMARK
                                                                    : VERDICT_FINE;
    findings_add(findings, verdict, "output", "%s, on %s, with %s free", existing, name_filesystem(type).text,
                 has_size ? text_size(space).text : "an unknown amount");
    if (space < SPACE_COMFORTABLE)
        findings_continue("Events that do not fit are dropped. " ELSEWHERE);
    if (!is_local) {
        findings_continue("The latest events wait in /dev/shm, and a killed process can leave them there.");
        findings_continue("`gpumemtrace run` recovers them; a folder on a local disk avoids the risk.");
    }
    return verdict != VERDICT_FAULT;
}
