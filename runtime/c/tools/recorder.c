// Preloaded into a test that starts the project's programs. It logs what each of their runs takes
// in, and which files it writes; see runs.h. The processes that such a program starts are part of
// its run.
#include "../interpose.h"
#include "../names.h"
#include "../runs.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>

enum { PATIENT_MILLISECONDS = 1000, HASTY_MILLISECONDS = 10, FULL_PIPE = 60 << 10 };

static char log_path[PATH_MAX];
static uint32_t run; // 0 in a process that is part of none
static long host;    // 0 when only writes are logged
static long long began;

static void log_parts(RunEntryKind kind, const char *path, const void *bytes, size_t size) {
    size_t path_size = path ? strlen(path) + 1 : 0;
    RunEntry entry = {kind, run, (uint32_t)(path_size + size)};
    struct iovec parts[] = {{&entry, sizeof entry}, {NULL, path_size}, {NULL, size}};
    memcpy(&parts[1].iov_base, &path, sizeof path);
    memcpy(&parts[2].iov_base, &bytes, sizeof bytes);
    int log = open_directly(log_path, O_WRONLY | O_APPEND);
    if (log < 0)
        return;
    // darn takes no log that is too long, or that has an entry cut short.
    if (lseek(log, 0, SEEK_END) <= RUNS_LOG_LIMIT)
        syscall(SYS_writev, log, parts, sizeof parts / sizeof *parts);
    close(log);
}

static void log_unknown(void) {
    int saved = errno;
    if (run && host)
        log_parts(RUN_UNKNOWN, NULL, NULL, 0);
    errno = saved;
}

static void log_strings(RunEntryKind kind, char *const *strings) {
    size_t size = 0;
    for (char *const *string = strings; *string; string++)
        size += strlen(*string) + 1;
    char *all = malloc(size + 1);
    char *end = all;
    for (char *const *string = strings; all && *string; string++)
        end = stpcpy(end, *string) + 1;
    log_parts(all ? kind : RUN_UNKNOWN, NULL, all, all ? size : 0);
    free(all);
}

// Logs a regular file from `start` on.
static void log_file(RunEntryKind kind, const char *path, int file, off_t start) {
    struct stat facts;
    bool fits = fstat(file, &facts) == 0 && facts.st_size <= RUN_INPUT_LIMIT;
    size_t size = fits ? (size_t)facts.st_size : 0;
    char *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : NULL;
    if (!fits || bytes == MAP_FAILED) {
        log_unknown();
        return;
    }
    size_t skipped = (size_t)start < size ? (size_t)start : size;
    log_parts(kind, path, bytes ? bytes + skipped : NULL, size - skipped);
    if (bytes)
        munmap(bytes, size);
}

// Whether all that will ever come through stdin has come. A writer that waits for an answer never
// closes it, so only the first of those in a test is waited for long.
static bool await_writer(void) {
    struct stat log = {0};
    stat(log_path, &log);
    int most = (log.st_mode & S_IXUSR) ? HASTY_MILLISECONDS : PATIENT_MILLISECONDS;
    for (int waited = 0, held = 0; waited < most; waited += HASTY_MILLISECONDS) {
        if (poll(&(struct pollfd){STDIN_FILENO, POLLRDHUP}, 1, HASTY_MILLISECONDS) > 0)
            return true;
        if (ioctl(STDIN_FILENO, FIONREAD, &held) != 0 || held >= FULL_PIPE)
            return false;
    }
    chmod(log_path, S_IRWXU);
    return false;
}

// The bytes stay where they are, for the program or for whatever reads after it.
static ssize_t peek(bool is_socket, char *into, size_t size) {
    int copy[2];
    if (is_socket)
        return recv(STDIN_FILENO, into, size, MSG_PEEK | MSG_DONTWAIT);
    if (pipe2(copy, O_CLOEXEC) != 0)
        return -1;
    ssize_t got = tee(STDIN_FILENO, copy[1], size, SPLICE_F_NONBLOCK);
    got = got > 0 ? read(copy[0], into, size) : got;
    close(copy[0]);
    close(copy[1]);
    return got;
}

static void log_stdin(void) {
    struct stat facts = {0};
    fstat(STDIN_FILENO, &facts);
    if (S_ISREG(facts.st_mode))
        log_file(RUN_STDIN, NULL, STDIN_FILENO, lseek(STDIN_FILENO, 0, SEEK_CUR));
    if (!S_ISFIFO(facts.st_mode) && !S_ISSOCK(facts.st_mode))
        return;
    int size = 0;
    char *bytes = await_writer() && ioctl(STDIN_FILENO, FIONREAD, &size) == 0
                      ? malloc((size_t)size + 1)
                      : NULL;
    if (bytes && (size == 0 || peek(S_ISSOCK(facts.st_mode), bytes, (size_t)size) == size))
        log_parts(RUN_STDIN, NULL, bytes, (size_t)size);
    else
        log_unknown();
    free(bytes);
}

static void log_streams(void) {
    char targets[3][PATH_MAX] = {""};
    char link[64];
    for (int stream = 0; stream < 3; stream++) {
        snprintf(link, sizeof link, "/proc/self/fd/%d", stream);
        if (readlink(link, targets[stream], PATH_MAX - 1) < 0)
            *targets[stream] = '\0';
    }
    log_strings(RUN_STREAMS, (char *[]){targets[0], targets[1], targets[2], NULL});
    struct stat output = {0};
    struct stat errors = {0};
    snprintf(link, sizeof link, "/proc/%ld/fd/1", host);
    stat(link, &output);
    fstat(STDERR_FILENO, &errors);
    log_parts(RUN_OFFSET, NULL, &(uint64_t){(uint64_t)output.st_size}, sizeof(uint64_t));
    if (errors.st_dev == output.st_dev && errors.st_ino == output.st_ino)
        log_parts(RUN_SHOWS_ERRORS, NULL, NULL, 0);
}

static void log_status(int status, void *unused) {
    (void)unused;
    if ((uint32_t)getpid() == run)
        log_parts(RUN_STATUS, NULL, &(unsigned char){(unsigned char)status}, 1);
}

static void begin_run(const char *tree, char **arguments) {
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0 ||
        strncmp(path, tree, strlen(tree)) != 0 || path[strlen(tree)] != '/' ||
        strstr(path, SHIM_FOLDER))
        return;
    run = (uint32_t)getpid();
    log_parts(RUN_PROGRAM, path, NULL, 0);
    log_streams();
    log_parts(name_folder(AT_FDCWD, path) ? RUN_FOLDER : RUN_UNKNOWN, path, NULL, 0);
    log_strings(RUN_ARGUMENTS, arguments);
    log_strings(RUN_ENVIRONMENT, environ);
    log_stdin();
    snprintf(path, sizeof path, "%u", run);
    setenv(RUN_VARIABLE, path, 1);
    on_exit(log_status, NULL);
}

__attribute__((constructor)) static void start(int count, char **arguments) {
    int saved = errno;
    const char *log = getenv(RUNS_LOG_VARIABLE);
    const char *tree = getenv(RUNS_TREE_VARIABLE);
    const char *number = getenv(RUN_VARIABLE);
    char *test = getenv(RUNS_TEST_VARIABLE);
    snprintf(log_path, sizeof log_path, "%s", log ? log : "");
    host = test ? strtol(test, &test, 10) : 0;
    began = test ? strtoll(test, NULL, 10) : 0;
    if (number)
        run = (uint32_t)strtoul(number, NULL, 10);
    else if (host && tree && count > 0)
        begin_run(tree, arguments);
    errno = saved;
}

static void note_path(const char *path, int flags) {
    struct stat facts = {0};
    bool is_there = stat(path, &facts) == 0;
    bool writes = (flags & O_ACCMODE) != O_RDONLY;
    // Such as /dev/fd/63, which a shell has opened for `<(command)`.
    if (S_ISFIFO(facts.st_mode) && !strstr(path, "/dev/std"))
        log_unknown();
    if ((is_there && !S_ISREG(facts.st_mode)) || strncmp(path, "/dev/", strlen("/dev/")) == 0 ||
        strncmp(path, "/proc/", strlen("/proc/")) == 0)
        return;
    bool is_new = facts.st_ctim.tv_sec * 1000000000LL + facts.st_ctim.tv_nsec >= began;
    int file = host && is_there && !(flags & O_TRUNC) && (is_new || writes)
                   ? open_directly(path, O_RDONLY)
                   : -1;
    if (file >= 0) {
        log_file(RUN_READS, path, file, 0);
        close(file);
    }
    if (writes)
        log_parts(RUN_WRITES, path, NULL, 0);
}

static void note(int folder, const char *path, int flags) {
    if (!run || !path || strlen(path) >= PATH_MAX)
        return;
    int saved = errno;
    char whole[2 * PATH_MAX];
    *whole = '\0';
    if (*path == '/' || name_folder(folder, whole)) {
        memcpy(whole + strlen(whole), path, strlen(path) + 1);
        note_path(whole, flags);
    }
    errno = saved;
}

static int flags_of(const char *mode) {
    return *mode == 'w'                        ? O_WRONLY | O_TRUNC
           : *mode == 'a' || strchr(mode, '+') ? O_RDWR
                                               : O_RDONLY;
}

WATCH_BOTH(open, note(AT_FDCWD, a, NUMBER(b)))
WATCH_BOTH(openat, note(NUMBER(a), b, NUMBER(c)))
WATCH_BOTH(creat, note(AT_FDCWD, a, O_WRONLY | O_TRUNC))
WATCH_BOTH(fopen, note(AT_FDCWD, a, flags_of(b)))
WATCH_BOTH(freopen, note(AT_FDCWD, a, flags_of(b)))
WATCH(__open_2, note(AT_FDCWD, a, NUMBER(b)))
WATCH(__open64_2, note(AT_FDCWD, a, NUMBER(b)))
WATCH(__openat_2, note(NUMBER(a), b, NUMBER(c)))
WATCH(__openat64_2, note(NUMBER(a), b, NUMBER(c)))
WATCH(rename, note(AT_FDCWD, b, O_WRONLY | O_TRUNC))
WATCH(renameat, note(NUMBER(c), d, O_WRONLY | O_TRUNC))
WATCH(listen, log_unknown())
WATCH(connect, log_unknown())
