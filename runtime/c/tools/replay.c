#include "replay.h"
#include "../runs.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NOT_STARTED = 127, MOST_PATHS = 256 };

typedef struct {
    char *data;
    size_t size;
} Bytes;

typedef struct {
    char *items[MOST_PATHS];
    size_t count;
} Paths;

// Zeroed, with a byte to spare. It lasts as long as the process, which is one trial.
static void *allocate(size_t size) {
    static void **latest;
    void **block = calloc(sizeof *block + size + 1, 1);
    if (!block)
        abort();
    *block = latest;
    latest = block;
    return block + 1;
}

// At most `limit` bytes of a regular file, and a NUL.
static Bytes read_file(int file, size_t limit) {
    struct stat facts = {0};
    size_t size = fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) ? (size_t)facts.st_size : 0;
    Bytes bytes = {allocate(size < limit ? size : limit)};
    ssize_t got = pread(file, bytes.data, size < limit ? size : limit, 0);
    bytes.size = got > 0 ? (size_t)got : 0;
    return bytes;
}

static bool write_all(int file, Bytes bytes) {
    return bytes.size == 0 || write(file, bytes.data, bytes.size) == (ssize_t)bytes.size;
}

static bool next_entry(Bytes *rest, RunEntry *entry, Bytes *body) {
    if (rest->size < sizeof *entry)
        return false;
    memcpy(entry, rest->data, sizeof *entry);
    if (rest->size - sizeof *entry < entry->size)
        return false;
    *body = (Bytes){rest->data + sizeof *entry, entry->size};
    *rest = (Bytes){body->data + body->size, rest->size - sizeof *entry - body->size};
    return true;
}

static int open_log(int flags) {
    const char *path = getenv(RUNS_LOG_VARIABLE);
    return path ? open(path, flags | O_CLOEXEC, S_IRUSR | S_IWUSR) : -1;
}

// The recorder lies beside this program.
void replay_begin_log(void) {
    char own[PATH_MAX] = "";
    const char *others = getenv("LD_PRELOAD");
    char *preloaded;
    char test[64];
    struct timespec now;
    int log = open_log(O_WRONLY | O_CREAT | O_TRUNC);
    close(log);
    if (log < 0 || readlink("/proc/self/exe", own, sizeof own - 1) < 0 ||
        asprintf(&preloaded, "%s %.*srecorder.so", others ? others : "", (int)(basename(own) - own),
                 own) < 0)
        return;
    // Files take their times from this clock.
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    snprintf(test, sizeof test, "%d %lld", getpid(), now.tv_sec * 1000000000LL + now.tv_nsec);
    setenv("LD_PRELOAD", preloaded, 1);
    setenv(RUNS_TEST_VARIABLE, test, 1);
}

void replay_end_log(void) {
    int log = open_log(O_WRONLY | O_APPEND);
    Bytes output = read_file(STDOUT_FILENO, RUNS_LOG_LIMIT);
    RunEntry entry = {RUN_TEST_OUTPUT, 0, (uint32_t)output.size};
    if (write_all(log, (Bytes){(char *)&entry, sizeof entry}))
        write_all(log, output);
    close(log);
}

// False when the path is there already, or there is no room.
static bool add_path(Paths *paths, const char *path) {
    for (size_t i = 0; i < paths->count; i++)
        if (strcmp(paths->items[i], path) == 0)
            return false;
    if (paths->count == MOST_PATHS)
        return false;
    paths->items[paths->count++] = memcpy(allocate(strlen(path)), path, strlen(path));
    return true;
}

typedef struct {
    char *program, *folder;
    Bytes arguments, environment, input;
    Paths read; // the files that were put in place
    Paths made; // the files and folders that were not there before
} Replay;

// The test may have removed them since.
static void make_folders_above(Replay *replay, char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (access(path, F_OK) != 0 && mkdir(path, S_IRWXU) == 0)
            add_path(&replay->made, path);
    }
}

static bool put_file(Replay *replay, Bytes body) {
    char *path = body.data;
    size_t skipped = strlen(path) + 1;
    add_path(&replay->read, path);
    if (access(path, F_OK) != 0) {
        make_folders_above(replay, path);
        add_path(&replay->made, path);
    }
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRWXU);
    bool is_put = file >= 0 && write_all(file, (Bytes){path + skipped, body.size - skipped});
    close(file);
    return is_put;
}

static void make_room_for(Replay *replay, char *path) {
    for (size_t i = 0; i < replay->read.count; i++)
        if (strcmp(replay->read.items[i], path) == 0)
            return;
    if (unlink(path) != 0)
        make_folders_above(replay, path);
    add_path(&replay->made, path);
}

static bool prepare(Replay *replay, Bytes entries) {
    RunEntry entry;
    for (Bytes body; next_entry(&entries, &entry, &body);) {
        switch (entry.kind) {
        case RUN_PROGRAM: replay->program = body.data; break;
        case RUN_FOLDER: make_folders_above(replay, replay->folder = body.data); break;
        case RUN_ARGUMENTS: replay->arguments = body; break;
        case RUN_ENVIRONMENT: replay->environment = body; break;
        case RUN_STDIN: replay->input = body; break;
        case RUN_WRITES: make_room_for(replay, body.data); break;
        default:
            if (entry.kind == RUN_READS && !put_file(replay, body))
                return false;
        }
    }
    return replay->program && replay->folder && access(replay->program, X_OK) == 0;
}

static bool is_darns(const char *setting) {
    return strncmp(setting, "DARN_", strlen("DARN_")) == 0;
}

// darn's own variables name things of the worker that logged the run, so they are this worker's.
static char **list_of(Bytes strings, bool is_environment) {
    size_t room = 1;
    for (char **setting = environ; *setting; setting++)
        room++;
    for (size_t at = 0; at < strings.size; at++)
        room += strings.data[at] == '\0';
    char **list = allocate(room * sizeof *list);
    char **end = list;
    for (size_t at = 0; at < strings.size; at += strlen(strings.data + at) + 1)
        if (!is_environment || !is_darns(strings.data + at))
            *end++ = strings.data + at;
    for (char **setting = environ; is_environment && *setting; setting++)
        if (is_darns(*setting))
            *end++ = *setting;
    return list;
}

// Unlike posix_spawn, this can give the program a limit of processor time.
static int run_program(const Replay *replay, int input, int output, unsigned milliseconds) {
    char **arguments = list_of(replay->arguments, false);
    char **environment = list_of(replay->environment, true);
    struct itimerval timer = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000L}};
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    pid_t child = vfork();
    if (child == 0) {
        if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
            chdir(replay->folder) == 0 && setitimer(ITIMER_PROF, &timer, NULL) == 0)
            execve(replay->program, arguments, environment);
        _exit(NOT_STARTED);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    int status;
    return child > 0 && waitpid(child, &status, 0) == child ? status : -1;
}

static void print_files(int log, size_t limit) {
    Bytes entries = read_file(log, RUNS_LOG_LIMIT);
    Paths printed = {0};
    RunEntry entry;
    for (Bytes path; next_entry(&entries, &entry, &path);) {
        int file = entry.kind == RUN_WRITES && add_path(&printed, path.data)
                       ? open(path.data, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                       : -1;
        if (file < 0)
            continue;
        dprintf(STDOUT_FILENO, "\n%s\n", basename(path.data));
        write_all(STDOUT_FILENO, read_file(file, limit));
        close(file);
    }
}

int replay_run(unsigned milliseconds, unsigned output_limit) {
    static Replay replay;
    int input = memfd_create("replayed", MFD_CLOEXEC);
    int output = memfd_create("replayed", MFD_CLOEXEC);
    int log = memfd_create("replayed", MFD_CLOEXEC);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), log);
    setenv(RUNS_LOG_VARIABLE, path, 1);
    setenv(RUN_VARIABLE, "1", 1);
    bool is_ready = prepare(&replay, read_file(STDIN_FILENO, RUNS_LOG_LIMIT)) &&
                    write_all(input, replay.input) && lseek(input, 0, SEEK_SET) == 0;
    int status = is_ready ? run_program(&replay, input, output, milliseconds) : -1;
    write_all(STDOUT_FILENO, read_file(output, output_limit + (size_t)1));
    print_files(log, output_limit + (size_t)1);
    while (replay.made.count)
        remove(replay.made.items[--replay.made.count]);
    return status;
}
