// Preloaded into all that a project's test command starts. It shows darn which test programs the
// command runs, keeps their output from being lost in a crash, and ends those that hang. It also
// catches a compiler that is started by its full path, and so would bypass the shim.
#include "../jobs.h"
#include "../names.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// The first process of the command sets these for the others.
#define STREAMS_VARIABLE "DARN_WITNESS_STREAMS"
#define STARTED_VARIABLE "DARN_WITNESS_STARTED"
#define INHERITED_VARIABLE "DARN_WITNESS_INHERITED"

static char passing_tap[] = "1..1\nok 1\n";

enum { HASH_SIZE = sizeof "12345678" };

static void hash_setting(const char *setting, char hash[HASH_SIZE]) {
    unsigned sum = 2166136261U;
    for (; *setting; setting++)
        sum = (sum ^ (unsigned char)*setting) * 16777619U;
    snprintf(hash, HASH_SIZE, "%08x", sum);
}

static void remember_environment(void) {
    char hashes[4096] = "";
    for (size_t i = 0; environ[i] && (i + 1) * HASH_SIZE < sizeof hashes; i++)
        hash_setting(environ[i], hashes + i * (HASH_SIZE - 1));
    setenv(INHERITED_VARIABLE, hashes, 0);
}

// Whether the command itself set it for the test, as in `LD_LIBRARY_PATH=. ./test`.
static bool is_added(const char *setting) {
    static const char *const incidental[] = {
        "DARN_", "MAKE", "MFLAGS=", "_=", "SHLVL=", "PWD=", "OLDPWD="};
    for (size_t i = 0; i < sizeof incidental / sizeof *incidental; i++)
        if (strncmp(setting, incidental[i], strlen(incidental[i])) == 0)
            return false;
    char hash[HASH_SIZE];
    hash_setting(setting, hash);
    const char *inherited = getenv(INHERITED_VARIABLE);
    return inherited && !strstr(inherited, hash);
}

// Whether stdin and stdout are still those of the whole command. If not, a script feeds the program
// or judges its output, and the program alone is no test. make closes the stdin of parallel jobs.
static bool has_own_streams(void) {
    struct stat input = {0};
    struct stat output = {0};
    fstat(STDIN_FILENO, &input);
    fstat(STDOUT_FILENO, &output);
    char streams[64];
    snprintf(streams, sizeof streams, "%lu %lu", (unsigned long)input.st_ino,
             (unsigned long)output.st_ino);
    setenv(STREAMS_VARIABLE, streams, 0);
    const char *first = getenv(STREAMS_VARIABLE);
    return first && strcmp(first, streams) == 0;
}

static bool is_named_as_test(const char *path) {
    return strcasestr(path, "test") || strcasestr(path, "check") || strstr(path, "spec") ||
           strstr(path, "smoke");
}

static void log_start(const char *path, const char *program, char **arguments) {
    char folder[PATH_MAX];
    char *entry;
    size_t size;
    int log = getcwd(folder, sizeof folder) ? open(path, O_WRONLY | O_APPEND | O_CREAT, 0600) : -1;
    FILE *text = log < 0 ? NULL : open_memstream(&entry, &size);
    if (!text)
        return;
    fprintf(text, "%s%c", folder, 0);
    for (char **setting = environ; *setting; setting++)
        if (is_added(*setting))
            fprintf(text, "%s%c", *setting, 0);
    fprintf(text, "%s%c", program, 0);
    for (char **argument = arguments + 1; *argument; argument++)
        fprintf(text, "%s%c", *argument, 0);
    fputc(0, text);
    if (fclose(text) != 0 || write(log, entry, size) < 0)
        perror("darn: logging a test program");
    free(entry);
    close(log);
}

// Moves past a space and `word`. NULL when they are not there.
static const char *after_word(const char *text, const char *word) {
    return text && *text == ' ' && strncmp(text + 1, word, strlen(word)) == 0
               ? text + 1 + strlen(word)
               : NULL;
}

static void keep_program(const char *tree, const char *program) {
    char kept[2 * PATH_MAX];
    snprintf(kept, sizeof kept, "%s/" KEPT_FOLDER "%s", tree, program + strlen(tree));
    for (char *slash = kept + strlen(tree); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(kept, 0700);
    }
    unlink(kept);
    if (link(program, kept) != 0)
        return; // the whole command then stands for it
}

static void end_if_asked(const char *tree, const char *program, char **arguments) {
    const char *ends = getenv(WITNESS_ENDS_VARIABLE);
    if (!ends)
        return;
    keep_program(tree, program);
    char *command;
    long status = strtol(ends, &command, 10);
    const char *rest = after_word(command, program);
    for (char **argument = arguments + 1; *argument; argument++)
        rest = after_word(rest, *argument);
    _exit(rest && !*rest ? (int)status : 0);
}

static long milliseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static _Noreturn void end_as_child(pid_t child, long started) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            _exit(1);
    dprintf(STDOUT_FILENO, WITNESS_END "%d %ld\n", status, milliseconds_now() - started);
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

// The program goes on in a child, since only a parent sees how it ends.
static void mark_part(const char *path, int count, char **arguments) {
    const char *verbose = getenv(WITNESS_PARTS_VARIABLE);
    char name[PATH_MAX];
    size_t size = (size_t)snprintf(name, sizeof name, "\n%s", path);
    for (int i = 1; i < count && size < sizeof name; i++)
        size += (size_t)snprintf(name + size, sizeof name - size, " %s", arguments[i]);
    if (!verbose || size + 1 >= sizeof name)
        return;
    memcpy(name + size, "\n", sizeof "\n");
    bool is_verbose = strstr(verbose, name);
    unsetenv(WITNESS_PARTS_VARIABLE);
    name[size] = '\0';
    setenv(WITNESS_TEST_VARIABLE, name + 1, 1);
    dprintf(STDOUT_FILENO, WITNESS_BEGIN "%s\n", name + 1);
    long started = milliseconds_now();
    pid_t child = fork();
    if (child > 0)
        end_as_child(child, started);
    if (child == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    char **longer = is_verbose ? calloc((size_t)count + 2, sizeof *longer) : NULL;
    if (!longer)
        return;
    memcpy(longer, arguments, (size_t)count * sizeof *longer);
    longer[count] = (char[]){WITNESS_VERBOSE};
    unsetenv(WITNESS_LOG_VARIABLE);
    execv("/proc/self/exe", longer);
    free(longer);
}

// The timer ticks twice in each time limit.
static struct itimerval half_limit;
static long ticks, most_ticks;
static unsigned long bytes_written;

// 0 when the kernel does not count them.
static unsigned long count_written(void) {
    static const char field[] = "wchar: ";
    char text[128] = "";
    int file = open("/proc/self/io", O_RDONLY | O_CLOEXEC);
    const char *at = read(file, text, sizeof text - 1) > 0 ? strstr(text, field) : NULL;
    close(file);
    unsigned long count = 0;
    for (at = at ? at + sizeof field - 1 : ""; *at >= '0' && *at <= '9'; at++)
        count = count * 10 + (unsigned long)(*at - '0');
    return count;
}

static void on_tick(int number) {
    int saved = errno;
    unsigned long written = count_written();
    if (++ticks >= most_ticks || (ticks > 1 && written == bytes_written)) {
        signal(number, SIG_DFL);
        raise(number);
    }
    bytes_written = written;
    setitimer(ITIMER_PROF, &half_limit, NULL);
    errno = saved;
}

static void limit_time(long seconds, bool is_heard) {
    const char *patience = is_heard ? getenv(WITNESS_PATIENCE_VARIABLE) : NULL;
    struct itimerval timer = {.it_value.tv_sec = seconds};
    if (patience && seconds > 0) {
        most_ticks = 2 * strtol(patience, NULL, 10);
        timer = half_limit = (struct itimerval){.it_value = {seconds / 2, seconds % 2 * 500000}};
        sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART},
                  NULL);
    }
    setitimer(ITIMER_PROF, &timer, NULL);
}

// Meson gives each test a session of its own. The first process of the command may have one too.
static void pass_if_mesons_test(void) {
    const char *state = getenv(WITNESS_MESON_VARIABLE);
    if (!state)
        return;
    if (getenv(STARTED_VARIABLE) && getsid(0) == getpid())
        _exit(write(STDOUT_FILENO, passing_tap, sizeof passing_tap - 1) < 0
                  ? 1
                  : (int)strtol(state, NULL, 10));
    setenv(STARTED_VARIABLE, "", 1);
}

// automake starts each test as in "sh test-driver --test-name a --expect-failure no -- ./a". To end
// the test at once, the driver is started again with another command.
static void watch_automake(const char *log, char **arguments) {
    const char *driver = arguments[0] && arguments[1] ? arguments[1] : "";
    bool is_tap = strstr(driver, "tap-driver.sh");
    if (!is_tap && !strstr(driver, "test-driver"))
        return;
    const char *name = NULL;
    const char *expects_failure = "no";
    char **at = arguments + 2;
    for (; at[0] && at[1] && strcmp(*at, "--") != 0; at++) {
        name = strcmp(*at, "--test-name") == 0 ? at[1] : name;
        expects_failure = strcmp(*at, "--expect-failure") == 0 ? at[1] : expects_failure;
    }
    char mark[PATH_MAX];
    if (!name || !at[0] || !at[1] || (at[2] && strcmp(at[2], passing_tap) == 0))
        return;
    snprintf(mark, sizeof mark, WITNESS_AUTOMAKE_VARIABLE "=%s %s %s", is_tap ? "tap" : "status",
             expects_failure, name);
    log_start(log, mark, at);
    if (!getenv(WITNESS_ENDS_VARIABLE) || strcmp(expects_failure, "no") != 0)
        return;
    size_t kept = (size_t)(at + 1 - arguments);
    char **again = calloc(kept + 3, sizeof *again);
    if (!again)
        return;
    memcpy(again, arguments, kept * sizeof *again);
    again[kept] = (char[]){"printf"};
    again[kept + 1] = passing_tap;
    execv("/proc/self/exe", again);
    free(again);
}

// As in cc, gcc-12 or x86_64-linux-gnu-gcc.
static bool is_compiler(const char *path) {
    static const char *const names[] = {"cc", "gcc", "clang", "c++", "g++", "clang++"};
    const char *start = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *end = start + strlen(start);
    while (end > start && strchr("0123456789.-", end[-1]))
        end--;
    const char *dash = memrchr(start, '-', (size_t)(end - start));
    start = dash ? dash + 1 : start;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strlen(names[i]) == (size_t)(end - start) &&
            strncmp(start, names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

static void hand_to_shim(const char *program, char **arguments) {
    const char *shim = getenv(SHIM_VARIABLE);
    char copy[PATH_MAX];
    if (!shim || !is_compiler(arguments[0]) || strstr(program, SHIM_FOLDER))
        return;
    snprintf(copy, sizeof copy, "%s", shim);
    unsetenv(SHIM_VARIABLE);
    execv(copy, arguments);
}

static void log_run(const char *path) {
    const char *test = getenv(WITNESS_TEST_VARIABLE);
    const char *ran = getenv(WITNESS_RAN_VARIABLE);
    char entry[2 * PATH_MAX];
    int size = test && ran ? snprintf(entry, sizeof entry, "%s%c%s%c", test, 0, path, 0) + 1 : 0;
    int log = size > 1 && (size_t)size <= sizeof entry
                  ? open(ran, O_WRONLY | O_APPEND | O_CREAT, 0600)
                  : -1;
    if (log < 0)
        return;
    if (write(log, entry, (size_t)size) < 0)
        perror("darn: logging a program");
    close(log);
}

// AddressSanitizer refuses to run after a preloaded library. A test may set ASAN_OPTIONS itself.
const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}

static void keep_in(const char *variable, const char *wanted, const char *separator) {
    const char *value = getenv(variable);
    char *longer;
    if (wanted && !(value && strstr(value, wanted)) &&
        asprintf(&longer, "%s%s%s", wanted, value ? separator : "", value ? value : "") >= 0) {
        setenv(variable, longer, 1);
        free(longer);
    }
}

__attribute__((constructor)) static void watch(int count, char **arguments) {
    const char *tree = getenv(WITNESS_TREE_VARIABLE);
    const char *seconds = getenv(WITNESS_SECONDS_VARIABLE);
    const char *log = getenv(WITNESS_LOG_VARIABLE);
    // In bash, which has a getenv of its own, the first setenv hides the rest of the environment.
    if (log)
        watch_automake(log, arguments);
    pass_if_mesons_test();
    keep_in("PYTHONPATH", getenv(WITNESS_PYTHON_VARIABLE), ":");
    keep_in("NODE_OPTIONS", getenv(WITNESS_NODE_VARIABLE), " ");
    bool is_heard = tree && has_own_streams();
    bool is_direct = is_heard;
    if (log)
        remember_environment();
    char program[PATH_MAX] = "";
    if (!tree || count == 0 || readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return;
    hand_to_shim(program, arguments);
    if (strncmp(program, tree, strlen(tree)) != 0 || program[strlen(tree)] != '/' ||
        strstr(program, SHIM_FOLDER))
        return;
    // Tests that a build runs count in their order, and may share more than files.
    const char *jobs = getenv(JOBS_VARIABLE);
    if (jobs && is_named_as_test(program + strlen(tree))) {
        unlink(jobs);
        _exit(1);
    }
    int created = log ? open(log, O_WRONLY | O_CREAT, 0600) : -1;
    if (created >= 0)
        close(created);
    const char *ends = getenv(WITNESS_ENDS_VARIABLE);
    if (ends && strcmp(ends, WITNESS_ENDS_ALL) == 0)
        _exit(1);
    for (int i = 0; i < count; i++)
        is_direct = is_direct && *arguments[i];
    if (is_direct && is_named_as_test(program + strlen(tree))) {
        if (log) {
            log_start(log, program, arguments);
            end_if_asked(tree, program, arguments);
        }
        mark_part(program + strlen(tree) + 1, count, arguments);
    }
    log_run(program + strlen(tree) + 1);
    if (seconds)
        limit_time(strtol(seconds, NULL, 10), is_heard);
    // A script that compares the output may depend on how it is buffered.
    if (is_heard)
        setvbuf(stdout, NULL, _IOLBF, 0);
}
