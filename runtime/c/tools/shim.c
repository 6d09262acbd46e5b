// Stands in for the compiler on PATH: runs the real one, with darn's flags added, and logs the
// call.
#include "../background.h"
#include "../names.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ADDED = 64, NOT_FOUND = 127, MICROSECONDS_BETWEEN_LOOKS = 2000 };

// Whether the call links something that the runtime can be a part of.
static bool links(char **arguments) {
    static const char *const others[] = {"-c",
                                         "-S",
                                         "-E",
                                         "-M",
                                         "-MM",
                                         "-r",
                                         "-nostdlib",
                                         "-nodefaultlibs",
                                         "-fsyntax-only",
                                         "-m16",
                                         "-m32",
                                         "-mx32",
                                         "c-header",
                                         "c++-header"};
    bool has_input = false;
    for (char **argument = arguments + 1; *argument; argument++) {
        for (size_t i = 0; i < sizeof others / sizeof *others; i++)
            if (strcmp(*argument, others[i]) == 0)
                return false;
        has_input |= **argument != '-';
    }
    return has_input;
}

static size_t add_lines(const char *variable, char **to, size_t count, size_t limit) {
    const char *value = getenv(variable);
    char *rest = value ? strdup(value) : NULL;
    for (char *line; count < limit && (line = strsep(&rest, "\n"));)
        if (*line) // NOLINT(clang-analyzer-unix.Malloc): it lasts until exec
            to[count++] = line;
    return count;
}

// Without the shim's folder, so that a wrapper such as ccache does not find the shim again.
static void drop_from_path(void) {
    const char *path = getenv("PATH");
    const char *end = path ? strstr(path, SHIM_FOLDER ":") : NULL;
    if (!end)
        return;
    const char *start = end;
    while (start > path && start[-1] != ':')
        start--;
    char *shorter;
    if (asprintf(&shorter, "%.*s%s", (int)(start - path), path, end + sizeof SHIM_FOLDER) >= 0)
        setenv("PATH", shorter, 1);
}

// One write, so that parallel calls do not mix.
static void log_call(char **arguments, int status) {
    const char *path = getenv(COMPILE_LOG_VARIABLE);
    char folder[4096];
    char *entry;
    size_t size;
    int log = path && getcwd(folder, sizeof folder)
                  ? open(path, O_WRONLY | O_APPEND | O_CREAT, 0600)
                  : -1;
    FILE *text = log < 0 ? NULL : open_memstream(&entry, &size);
    if (!text)
        return;
    fprintf(text, "%d%c%s%c", status, 0, folder, 0);
    for (char **argument = arguments; *argument; argument++)
        if (**argument)
            fprintf(text, "%s%c", *argument, 0);
    fputc(0, text);
    if (fclose(text) != 0 || write(log, entry, size) < 0)
        perror("darn: logging the compiler's call");
}

static _Noreturn void run_compiler(size_t count, char **arguments) {
    size_t limit = count + MAX_ADDED;
    char **extended = calloc(limit + 1, sizeof *extended);
    if (!extended)
        _exit(NOT_FOUND);
    memcpy(extended, arguments, count * sizeof *arguments);
    if (strstr(arguments[0], SHIM_FOLDER "/"))
        extended[0] = strrchr(arguments[0], '/') + 1;
    unsetenv(SHIM_VARIABLE);
    unsetenv(BACKGROUND_VARIABLE);
    count = add_lines(COMPILE_FLAGS_VARIABLE, extended, count, limit);
    if (links(arguments))
        add_lines(LINK_FLAGS_VARIABLE, extended, count, limit);
    drop_from_path();
    execvp(extended[0], extended);
    perror(extended[0]);
    _exit(NOT_FOUND);
}

static bool has_argument(char **arguments, const char *wanted) {
    for (; *arguments; arguments++)
        if (strcmp(*arguments, wanted) == 0)
            return true;
    return false;
}

// NULL when the call does not name it.
static const char *output_of(char **arguments) {
    const char *output = NULL;
    for (; arguments[0] && arguments[1]; arguments++)
        output = strcmp(arguments[0], "-o") == 0 ? arguments[1] : output;
    return output;
}

// The older output is left to stand for the new one.
static bool skip(const char *output) {
    const char *tree = getenv(WITNESS_TREE_VARIABLE);
    const char *list = getenv(SKIPPED_VARIABLE);
    char path[PATH_MAX];
    if (!tree || !list || !output || !realpath(output, path) ||
        strncmp(path, tree, strlen(tree)) != 0 || path[strlen(tree)] != '/')
        return false;
    FILE *file = fopen(list, "re");
    bool is_listed = false;
    for (char line[PATH_MAX]; file && !is_listed && fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        is_listed = strcmp(line, path + strlen(tree) + 1) == 0;
    }
    if (file)
        fclose(file);
    return is_listed && utimensat(AT_FDCWD, path, NULL, 0) == 0;
}

// Two NULs follow what is read. False when that is nothing, or not all.
static bool read_about(long process, const char *name, char *text, size_t room) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", process, name);
    memset(text, 0, room);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = read(file, text, room - 2);
    close(file);
    return size > 0 && (size_t)size < room - 2;
}

// Whether the process is make, or a shell of make's that starts only one command.
static bool is_make(long process) {
    static char text[64 << 10];
    const char *name = read_about(process, "stat", text, sizeof text) ? strchr(text, '(') : NULL;
    if (!name || !strrchr(text, ')'))
        return false;
    if (strstr(name, "(make) ") == name || strstr(name, "(gmake) ") == name)
        return true;
    long parent = strtol(strrchr(text, ')') + strlen(") S "), NULL, 10);
    if (!read_about(process, "cmdline", text, sizeof text))
        return false;
    const char *option = text + strlen(text) + 1;
    return background_is_simple_shell(text, option, option + strlen(option) + 1) && is_make(parent);
}

// Whether nothing but make sees the call's status, and nothing reads what it prints.
static bool is_job_of_make(void) {
    struct stat output;
    struct stat errors;
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
           output.st_ino == errors.st_ino && is_make(getppid());
}

// The part of the file of locks for what the call makes; 0 when a compiler may read that.
static off_t part_for(char **arguments, const char *output) {
    if (!output || has_argument(arguments, "-") || strncmp(output, "/dev/", strlen("/dev/")) == 0)
        return 0;
    const char *dot = strrchr(output, '.');
    if (has_argument(arguments, "-c"))
        return dot && strcmp(dot, ".o") == 0 ? BACKGROUND_OBJECTS : 0;
    bool is_program = links(arguments) && !has_argument(arguments, "-shared") &&
                      !strstr(output, ".so") && !strstr(output, ".gch") && !strstr(output, ".pch");
    return is_program ? BACKGROUND_PROGRAMS : 0;
}

static off_t byte_for(const char *path) {
    unsigned sum = 2166136261U;
    for (; *path; path++)
        sum = (sum ^ (unsigned char)*path) * 16777619U;
    return sum % BACKGROUND_PART;
}

static void take_job(int locks) {
    const char *text = getenv(BACKGROUND_JOBS_VARIABLE);
    long jobs = text ? strtol(text, NULL, 10) : 0;
    for (long job = 0; jobs > 0 && !background_lock(locks, F_OFD_SETLK, F_WRLCK, job, 1);) {
        job = (job + 1) % jobs;
        if (job == 0)
            usleep(MICROSECONDS_BETWEEN_LOOKS);
    }
}

// Returns once the call may run, and then in a process of its own if it can go to the background.
// An empty output tells make meanwhile that it is up to date; true when there is one.
static bool await_turn(char **arguments, const char *output) {
    int locks = background_open();
    if (locks < 0)
        return false;
    off_t part = is_job_of_make() ? part_for(arguments, output) : 0;
    struct stat old;
    bool exists = part && lstat(output, &old) == 0;
    if (part != BACKGROUND_OBJECTS)
        background_wait(locks, BACKGROUND_OBJECTS, part ? BACKGROUND_PART : 0);
    else if (exists)
        background_wait(locks, BACKGROUND_PROGRAMS, 0);
    const char *name = part && strrchr(output, '/') ? strrchr(output, '/') + 1 : output;
    if (!part || !background_lock(locks, F_OFD_SETLKW, F_WRLCK, part + byte_for(name), 1) ||
        (exists && !S_ISREG(old.st_mode)))
        return false;
    take_job(locks);
    unlink(output);
    int file = open(output, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file >= 0 && close(file) == 0 && fork() > 0)
        _exit(0);
    return file >= 0;
}

int main(int count, char **arguments) {
    const char *output = output_of(arguments);
    if (skip(output))
        return 0;
    bool has_empty_output = await_turn(arguments, output);
    pid_t child = fork();
    if (child == 0)
        run_compiler((size_t)count, arguments);
    int status = 0;
    bool has_exited = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
    int code = has_exited ? WEXITSTATUS(status) : 1;
    if (code != 0 && has_empty_output)
        unlink(output);
    log_call(arguments, code);
    return code;
}
