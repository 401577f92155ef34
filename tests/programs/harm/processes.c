/* The ways in which a process multiplies, becomes another, ends, and treats its descriptors. */
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "harm.h"

#define SELF "/proc/self/exe"

static atomic_bool stop;

static void plain(char **arguments)
{
    start_gpu();
    USE_GPU(100);
    for (; *arguments; arguments++)
        say("argument '%s', HARM_WORD %s", *arguments, getenv("HARM_WORD"));
}

static void *churn_on_thread(void *unused)
{
    start_gpu();
    churn(1000, 5999);
    return unused;
}

/** The argument is "fork", or "_Fork", which runs no fork handlers. */
static void forks(char **arguments)
{
    pid_t (*split)(void) = dlsym(RTLD_DEFAULT, arguments[0]);
    REQUIRE(split);
    start_gpu();
    pthread_t threads[] = {start_thread(churn_on_thread, NULL), start_thread(churn_on_thread, NULL)};
    for (int round = 0; round < 20; round++) {
        USE_GPU(100);
        pid_t child = split();
        if (child == 0) {
            USE_GPU(200 + round);
            _exit(3);
        }
        await_child(child);
    }
    join(threads[0]);
    join(threads[1]);
}

static void fork_once(char **unused)
{
    (void)unused;
    pid_t child = fork();
    if (child == 0)
        exit(0);
    await_child(child);
}

static void spawns(char **unused)
{
    (void)unused;
    char *words[] = {"child", "plain", NULL};
    const char *paths[] = {SELF, "/nowhere"};
    start_gpu();
    for (int i = 0; i < 2; i++) {
        USE_GPU(200);
        pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        if (child == 0) {
            execv(paths[i], words);
            _exit(9);
        }
        await_child(child);
        int error = posix_spawn(&child, paths[i], NULL, NULL, words, environ);
        if (!error)
            await_child(child);
        say("posix_spawn gave %d", error);
    }
    USE_GPU(300);
}

static int exec_by(const char *form, const char *path, char **variables)
{
    char *words[] = {"child", "plain", "", "two words", NULL};
    int (*exec_at)(int, const char *, char **, char **, int) = dlsym(RTLD_DEFAULT, "execveat");
#define FORM(name, ...)           \
    if (strcmp(form, #name) == 0) \
    return name(__VA_ARGS__)
    FORM(execl, path, words[0], words[1], words[2], words[3], NULL);
    FORM(execlp, path, words[0], words[1], words[2], words[3], NULL);
    FORM(execle, path, words[0], words[1], words[2], words[3], NULL, variables);
    FORM(execv, path, words);
    FORM(execvp, path, words);
    FORM(execve, path, words, variables);
    FORM(execvpe, path, words, variables);
    FORM(fexecve, open(path, O_RDONLY), words, variables);
    REQUIRE(strcmp(form, "execveat") == 0 && exec_at);
    return exec_at(AT_FDCWD, path, words, variables, 0);
}

static void execs(char **arguments)
{
    char *variables[4096] = {"HARM_WORD=given"};
    for (size_t i = 0; environ[i] && i < 4000; i++)
        variables[i + 1] = environ[i];
    start_gpu();
    USE_GPU(200);
    int result = exec_by(arguments[0], "/nowhere", variables);
    say("a failed exec gave %d, errno %d", result, errno);
    USE_GPU(300);
    REQUIRE(exec_by(arguments[0], SELF, variables) == 0);
}

static void ends(char **arguments)
{
    plain(arguments + 1);
    const char *how = arguments[0];
    if (strcmp(how, "pthread_exit") == 0)
        pthread_exit(NULL);
    if (strcmp(how, "daemon") == 0) {
        REQUIRE(daemon(0, 1) == 0);
        USE_GPU(200);
        return;
    }
    void (*end)(int) = dlsym(RTLD_DEFAULT, how);
    end(0);
}

static void moves(char **unused)
{
    REQUIRE(mkdir("elsewhere", 0777) == 0 || errno == EEXIST);
    REQUIRE(chdir("elsewhere") == 0);
    spawns(unused);
}

static void use_in_handler(int number)
{
    USE_GPU(100 + number);
}

/** Every number that the tracer or its unwinder could have kept now belongs to a file of ours. */
static void reuses_descriptors(char **unused)
{
    plain(unused);
    int files[32];
    for (int file = STDERR_FILENO + 1; file < 1024; file++)
        close(file);
    for (int i = 0; i < 32; i++) {
        files[i] = open("own file", O_RDWR | O_CREAT | O_TRUNC, 0666);
        REQUIRE(pwrite(files[i], "ours", 4, 0) == 4);
    }
    join(start_thread(churn_on_thread, NULL));
    on_signal(SIGUSR1, use_in_handler); // A signal frame takes the slower unwinders.
    (void)raise(SIGUSR1);
    for (int i = 0; i < 32; i++) {
        char contents[16] = "";
        REQUIRE(pread(files[i], contents, sizeof contents - 1, 0) >= 0);
        say("descriptor %d at %ld holds %s", files[i], (long)lseek(files[i], 0, SEEK_CUR), contents);
    }
}

static void *use_closed_stream(void *worked)
{
    for (char byte; !stop;)
        *(int *)worked |= write(STDIN_FILENO, "stray", 5) > 0 || pread(STDIN_FILENO, &byte, 1, 0) >= 0;
    return NULL;
}

static void uses_closed_stream(char **unused)
{
    int worked = 0;
    close(STDIN_FILENO);
    pthread_t thread = start_thread(use_closed_stream, &worked);
    churn_on_thread(unused);
    stop = 1;
    join(thread);
    say("a read or write succeeded %d", worked);
}

static void footprint(char **unused)
{
    churn_on_thread(unused);
    FILE *status = fopen("/proc/self/status", "r");
    REQUIRE(status);
    for (char line[4096]; fgets(line, sizeof line, status);)
        if (strncmp(line, "Threads:", 8) == 0)
            say("%s", line);
    (void)fclose(status);
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        say("signal %d: handled %d, blocked %d", number, action.sa_handler != SIG_DFL,
            sigismember(&blocked, number));
    }
}

MAIN(SCENARIO(plain), SCENARIO(forks), SCENARIO(fork_once), SCENARIO(spawns), SCENARIO(execs), SCENARIO(ends),
     SCENARIO(moves), SCENARIO(reuses_descriptors), SCENARIO(uses_closed_stream), SCENARIO(footprint))
