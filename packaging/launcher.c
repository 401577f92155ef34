/*
 * What pip puts on PATH: it becomes the program of the same name in the package's bin/.
 *
 * That program must stay beside its lib/, and a wheel can hold neither a link nor the way from the scripts to
 * the packages, which depends on the Python. A script in this place would cost Python's start-up, and change
 * the signals and the environment that a traced program inherits.
 */
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATUS_BAD_INPUT 2

// From the folder above the scripts: an environment, --user or --prefix; then --home; then --target.
#define PACKAGE_FOLDERS "{{lib,lib64}/py*/*-packages/,lib/python/,}"

static int fail(const char *path, const char *cause)
{
    fprintf(stderr, "gpumemtrace: %s: %s; install it again, or use `python -m gpumemtrace`\n", path, cause);
    return STATUS_BAD_INPUT;
}

/** Copy @length bytes of @text so that they match only themselves, and return the end. */
static char *quote(char *pattern, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr("\\*?[]{},", text[i]))
            *pattern++ = '\\';
        *pattern++ = text[i];
    }
    *pattern = '\0';
    return pattern;
}

/** Several Pythons can share one folder of scripts, as with --user. The last to install wrote this file. */
static const char *newest(const glob_t *found)
{
    const char *result = NULL;
    time_t latest = 0;
    for (size_t i = 0; i < found->gl_pathc; i++) {
        struct stat status;
        if (stat(found->gl_pathv[i], &status) == 0 && (!result || status.st_mtime > latest)) {
            result = found->gl_pathv[i];
            latest = status.st_mtime;
        }
    }
    return result;
}

int main(int argc, char **argv)
{
    (void)argc;
    char self[PATH_MAX], pattern[2 * PATH_MAX + 128];
    if (!realpath("/proc/self/exe", self))
        return fail("/proc/self/exe", strerror(errno));
    const char *name = strrchr(self, '/'), *scripts = memrchr(self, '/', (size_t)(name - self));
    char *end = quote(pattern, self, scripts ? (size_t)(scripts - self) : 0);
    stpcpy(end, "/" PACKAGE_FOLDERS "gpumemtrace/bin/" PROGRAM);

    glob_t found;
    const char *program = glob(pattern, GLOB_BRACE, NULL, &found) == 0 ? newest(&found) : NULL;
    if (!program)
        return fail(self, "the Python package is not where pip put it beside this command");
    execv(program, argv);
    return fail(program, strerror(errno));
}
