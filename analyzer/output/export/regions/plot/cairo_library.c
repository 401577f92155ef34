#include "analyzer/output/export/regions/plot/cairo_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define CAIRO_SONAME "libcairo.so.2"

struct cairo_library cairo;

/** A wheel has its own on our run path, with a font. Its fontconfig knows of no other. */
static void *open_vendored(void)
{
    char folder[PATH_MAX], fonts[PATH_MAX + 16];
    void *library = dlopen("libcairo-gpumemtrace.so.2", RTLD_NOW | RTLD_LOCAL);
    if (library && dlinfo(library, RTLD_DI_ORIGIN, folder) == 0) {
        (void)snprintf(fonts, sizeof fonts, "%s/fonts.conf", folder);
        (void)setenv("FONTCONFIG_FILE", fonts, 1);
    }
    return library;
}

struct error *cairo_library_load(void)
{
    void *library = open_vendored();
    if (!library)
        library = dlopen(CAIRO_SONAME, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return error_format("a plot needs the cairo library: %s", dlerror());

    const char *missing = NULL;
#define CAIRO_LOAD(name)                         \
    cairo.name = dlsym(library, "cairo_" #name); \
    missing = cairo.name ? missing : #name;
    CAIRO_FUNCTIONS(CAIRO_LOAD)
    return missing ? error_format("a plot needs cairo_%s, which " CAIRO_SONAME " lacks", missing) : NULL;
}
