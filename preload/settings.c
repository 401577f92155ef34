#include "preload/settings.h"

#include "preload/arguments.h"
#include "preload/limit.h"
#include "preload/notice.h"
#include "preload/system.h"

struct settings settings;
bool recorder_times_copies;

static struct {
    const struct gmt_setting *setting;
    const char *value;
} first_bad;

static void reject(const struct gmt_setting *setting, const char *value)
{
    if (!first_bad.setting) {
        first_bad.setting = setting;
        first_bad.value = value;
    }
}

static int choose(enum gmt_setting_id id)
{
    const struct gmt_setting *setting = gmt_setting(id);
    const char *value = gmt_variable(setting->variable);
    int choice = value ? gmt_choice(setting, value) : -1;
    if (value && choice < 0)
        reject(setting, value);
    return choice < 0 ? gmt_choice(setting, setting->by_default) : choice;
}

static bool is_on(enum gmt_setting_id id)
{
    return choose(id) == gmt_choice(gmt_setting(id), "on");
}

bool recorder_wants_host(void)
{
    return settings.host;
}

void recorder_cannot_time(const char *what)
{
    NOTICE_ONCE("device times need ", what, "; copies are recorded without them");
}

void settings_complain(void)
{
    if (first_bad.setting)
        NOTICE_ONCE("ignoring ", first_bad.setting->variable, "=", first_bad.value,
                    ", which is not a valid value; using ", first_bad.setting->by_default);
}

void settings_export(const char *name, const char *value)
{
    size_t count = 0, length = strlen(name);
    while (environ && environ[count])
        count++;
    char **variables = permanent_allocate((count + 2) * sizeof *variables);
    char *entry = permanent_allocate(length + (value ? strlen(value) : 0) + 2);
    if (!variables || !entry)
        return;
    stpcpy(stpcpy(stpcpy(entry, name), "="), value ? value : "");

    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], entry, length + 1) != 0)
            variables[kept++] = environ[i];
    variables[kept] = value ? entry : NULL;
    environ = variables;
}

static int load_output(void)
{
    char default_name[GMT_FOLDER_NAME_MAX];
    const char *folder = gmt_variable("GPUMEMTRACE_OUTPUT");
    if (!folder) {
        gmt_default_folder(program_invocation_name ? program_invocation_name : "", default_name);
        folder = default_name;
    }

    bool relative = *folder != '/';
    if (relative && !getcwd(settings.output, sizeof settings.output))
        return errno;
    char *end = settings.output + strlen(settings.output);
    if ((size_t)(end - settings.output) + strlen(folder) + NAME_MAX + 3 > sizeof settings.output)
        return ENAMETOOLONG;
    stpcpy(relative ? stpcpy(end, "/") : end, folder);
    if (relative)
        settings_export("GPUMEMTRACE_OUTPUT", settings.output);
    return 0;
}

static void load_run(void)
{
    const char *run = gmt_variable("GPUMEMTRACE_RUN"), *launch = gmt_variable(GMT_LAUNCH);
    if (run) {
        // With no launch, the id was set by hand or passed to another host, and joins whatever has it.
        memcpy(settings.run, run, strnlen(run, sizeof settings.run - 1));
        if (launch)
            memcpy(settings.launch, launch, strnlen(launch, sizeof settings.launch - 1));
        return;
    }
    gmt_new_launch(settings.launch);
    gmt_new_run_id(settings.launch, settings.run);
    settings_export(GMT_LAUNCH, settings.launch);
    settings_export("GPUMEMTRACE_RUN", settings.run);
}

long settings_rank(void)
{
    long rank = gmt_launcher_place().rank;
    return rank >= 0 ? rank : settings.rank;
}

static void load_max_size(void)
{
    const struct gmt_setting *setting = gmt_setting(GMT_SETTING_MAX_SIZE);
    const char *value = gmt_variable(setting->variable);
    uint64_t limit = GMT_LIMIT_DEFAULT;
    if (!gmt_parse_limit(value, &limit))
        reject(setting, value);
    settings.max_size = limit;

    const char *preloaded = gmt_variable("LD_PRELOAD"), *folders = gmt_variable("LD_LIBRARY_PATH");
    settings.in_valgrind = preloaded && strstr(preloaded, "vgpreload_");
    // The command may have been built against a cluster's modules.
    if (folders && strlen(folders) < sizeof settings.library_path - sizeof "LD_LIBRARY_PATH=")
        stpcpy(stpcpy(settings.library_path, "LD_LIBRARY_PATH="), folders);
}

void settings_load(void)
{
    settings.unwind = choose(GMT_SETTING_UNWIND);
    settings.free_stacks = is_on(GMT_SETTING_FREE_STACKS);
    settings.python = is_on(GMT_SETTING_PYTHON);
    settings.frameworks = is_on(GMT_SETTING_FRAMEWORKS);
    settings.arguments = is_on(GMT_SETTING_ARGUMENTS);
    arguments_load();
    settings.host = is_on(GMT_SETTING_HOST);
    recorder_times_copies = is_on(GMT_SETTING_DEVICE_TIMES);
    settings.regions = is_on(GMT_SETTING_REGIONS);
    settings.usage = is_on(GMT_SETTING_USAGE);
    settings.filesystem = choose(GMT_SETTING_FILESYSTEM);
    settings.rank = gmt_launcher_place().rank;
    settings.output_error = load_output();
    load_max_size();
    load_run();
}

unsigned long long settings_run_start(void)
{
    // SECONDS.NANOSECONDS.PID:RANK:RANKS:RESTARTS
    const char *rank = strchr(settings.launch, ':'), *restarts = strrchr(settings.launch, ':');
    return rank && rank[1] == '-' && restarts[1] <= '0' ? gmt_launch_time(settings.launch) : 0;
}
