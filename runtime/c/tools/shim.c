// Stands in for the compiler on PATH: runs the real one, with darn's flags added, and logs the
// call.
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

enum { MAX_ADDED = 64, NOT_FOUND = 127 };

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
    count = add_lines(COMPILE_FLAGS_VARIABLE, extended, count, limit);
    if (links(arguments))
        add_lines(LINK_FLAGS_VARIABLE, extended, count, limit);
    drop_from_path();
    execvp(extended[0], extended);
    perror(extended[0]);
    _exit(NOT_FOUND);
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

int main(int count, char **arguments) {
    if (skip(output_of(arguments)))
        return 0;
    pid_t child = fork();
    if (child == 0)
        run_compiler((size_t)count, arguments);
    int status = 0;
    bool has_exited = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
    int code = has_exited ? WEXITSTATUS(status) : 1;
    log_call(arguments, code);
    return code;
}
