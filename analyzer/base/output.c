#include "analyzer/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "analyzer/base/hidden.h"
#include "analyzer/base/text.h"
#include "analyzer/base/vector.h"

struct output {
    char *name;  // For messages.
    char *place; // What the hidden file is renamed to.
    struct hidden hidden;
    FILE *file;
    int descriptor;
    int failure; // The errno of the first write that failed, which a plain FILE forgets.
    char buffer[1 << 16];
};

struct output_folder {
    char *path;
    struct hidden hidden; // None if the folder exists already.
    VECTOR(struct output *) files;
};

static ssize_t write_all(void *cookie, const char *data, size_t size)
{
    struct output *output = cookie;
    for (size_t written = 0; written < size && !output->failure;) {
        ssize_t count = write(output->descriptor, data + written, size - written);
        if (count >= 0)
            written += (size_t)count;
        else if (errno != EINTR)
            output->failure = errno;
    }
    return output->failure ? 0 : (ssize_t)size;
}

static struct output *output_create(const char *name)
{
    SCOPED(output_close) struct output *output = calloc(1, sizeof *output);
    if (!output)
        return NULL;

    output->descriptor = -1;
    output->name = strdup(name);
    output->file = fopencookie(output, "w", (cookie_io_functions_t){.write = write_all});
    if (!output->name || !output->file)
        return NULL;

    setvbuf(output->file, output->buffer, _IOFBF, sizeof output->buffer);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return TAKE(output);
}

static struct error *cannot_write(const char *name)
{
    return error_errno("%s: cannot write", name);
}

static struct error *open_hidden(struct output *output, const char *place)
{
    // Follow a symbolic link, and do not replace it.
    output->place = realpath(place, NULL);
    if (output->place && access(output->place, W_OK) != 0)
        return cannot_write(output->name);
    if (!output->place)
        TRY_MEMORY(output->place = strdup(place));

    output->descriptor = hidden_create_file(&output->hidden, output->place);
    return output->descriptor < 0 ? cannot_write(output->name) : NULL;
}

static bool is_replaceable(const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 || S_ISREG(status.st_mode);
}

struct error *output_open(const char *path, struct output **result)
{
    bool standard = !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
    SCOPED(output_close) struct output *output = output_create(standard ? "standard output" : path);
    TRY_MEMORY(output);

    if (standard)
        output->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    else if (is_replaceable(path))
        TRY(open_hidden(output, path));
    else
        output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (output->descriptor < 0)
        return cannot_write(output->name);

    *result = TAKE(output);
    return NULL;
}

FILE *output_file(struct output *output)
{
    return output->file;
}

const char *output_name(const struct output *output)
{
    return output->name;
}

const char *output_hidden_path(const struct output *output)
{
    return output->hidden.path;
}

static struct error *finish(struct output *output)
{
    fclose(TAKE(output->file));
    // A network file system may report a full disk only now.
    if (close(output->descriptor) != 0 && !output->failure)
        output->failure = errno;
    output->descriptor = -1;

    errno = output->failure;
    return output->failure ? cannot_write(output->name) : NULL;
}

static struct error *reveal(struct hidden *hidden, const char *place, const char *name)
{
    return !hidden->path || hidden_reveal(hidden, place) ? NULL : cannot_write(name);
}

struct error *output_publish(struct output *output)
{
    TRY(finish(output));
    return reveal(&output->hidden, output->place, output->name);
}

void output_close(struct output *output)
{
    output->failure = ECANCELED; // What is still buffered goes nowhere.
    if (output->file)
        fclose(output->file);
    if (output->descriptor >= 0)
        close(output->descriptor);
    hidden_remove(&output->hidden);
    free(output->place);
    free(output->name);
    free(output);
}

struct error *output_folder_open(const char *path, struct output_folder **result)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;

    SCOPED(output_folder_close) struct output_folder *folder = calloc(1, sizeof *folder);
    TRY_MEMORY(folder);
    TRY_MEMORY(folder->path = strndup(path, length));

    struct stat status;
    bool exists = stat(folder->path, &status) == 0;
    if (exists && !S_ISDIR(status.st_mode))
        return error_format("%s: cannot write: it exists and is not a folder", path);
    if (!exists && !hidden_create_folder(&folder->hidden, folder->path))
        return cannot_write(path);

    *result = TAKE(folder);
    return NULL;
}

struct error *output_folder_add(struct output_folder *folder, const char *name, struct output **result)
{
    SCOPED(free) char *shown = text_path_in(folder->path, name);
    SCOPED(free) char *place = text_path_in(folder->hidden.path ? folder->hidden.path : folder->path, name);
    TRY_MEMORY(shown && place);
    if (!is_replaceable(place))
        return error_format("%s: cannot write: it exists and is not a file", shown);

    SCOPED(output_close) struct output *output = output_create(shown);
    TRY_MEMORY(output);
    TRY(open_hidden(output, place));
    TRY_MEMORY(vector_push(&folder->files, output));
    *result = TAKE(output);
    return NULL;
}

static struct error *reveal_folder(struct output_folder *folder)
{
    VECTOR_FOR_EACH(file, &folder->files)
        TRY(reveal(&(*file)->hidden, (*file)->place, (*file)->name));
    return reveal(&folder->hidden, folder->path, folder->path);
}

struct error *output_folder_publish(struct output_folder *folder)
{
    VECTOR_FOR_EACH(file, &folder->files)
        TRY(finish(*file));

    // A signal between two renames would leave a new file beside an old one.
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    struct error *error = reveal_folder(folder);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return error;
}

void output_folder_close(struct output_folder *folder)
{
    VECTOR_FOR_EACH(file, &folder->files) {
        if (folder->hidden.path)
            unlink((*file)->place);
        output_close(*file);
    }
    hidden_remove(&folder->hidden);
    vector_free(&folder->files);
    free(folder->path);
    free(folder);
}
