// Making the trial's shared memory, and finding it from the programs that a test starts.
#include "names.h"
#include "runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#define FILE_NAME "darn-trial"

// The server keeps the trial open under this number, so that it is found with no variable too.
enum { TRIAL_DESCRIPTOR = 211, PATH_SIZE = 64 };

int darn_tester;
static DarnTrial *alone;

static void use_trial(DarnTrial *trial) {
    darn_choice = trial->choices;
    darn_reached = trial->reached;
    darn_trial = trial;
}

static DarnTrial *map_trial(int file) {
    DarnTrial *trial = mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (trial == MAP_FAILED)
        _exit(1);
    return trial;
}

static const void *own_image(void) {
    return (const void *)getauxval(AT_RANDOM); // NOLINT(performance-no-int-to-ptr)
}

static void path_of_trial(char path[PATH_SIZE], int server) {
    snprintf(path, PATH_SIZE, "/proc/%d/fd/%d", server, TRIAL_DESCRIPTOR);
}

static bool link_holds(const char *path, const char *part) {
    char target[PATH_SIZE] = "";
    return readlink(path, target, sizeof target - 1) > 0 && strstr(target, part);
}

// Its limit is 0 steps, so that the first one is noticed.
void darn_run_alone(void) {
    use_trial(alone = darn_map_shared(sizeof *alone));
}

bool darn_lift_step_limit(void) {
    if (darn_trial != alone)
        return false;
    alone->request.step_limit = UINT64_MAX;
    int saved = errno;
    const char *path = getenv(GENERATORS_VARIABLE);
    char line[PATH_MAX];
    ssize_t size = path ? readlink("/proc/self/exe", line, sizeof line - 1) : 0;
    int log = size > 0 ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (log >= 0) {
        line[size] = '\n';
        if (write(log, line, (size_t)size + 1) < 0)
            perror("darn: logging a program of the build");
        close(log);
    }
    errno = saved;
    return true;
}

void darn_create_trial(void) {
    int file = memfd_create(FILE_NAME, MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, sizeof *darn_trial) != 0 ||
        dup3(file, TRIAL_DESCRIPTOR, O_CLOEXEC) < 0)
        _exit(1);
    DarnTrial *trial = map_trial(file);
    close(file);
    trial->request.step_limit = UINT64_MAX;
    trial->serves_tests = getenv(TESTS_VARIABLE) != NULL;
    trial->home.trial = trial;
    memcpy(trial->home.image, own_image(), sizeof trial->home.image);
    use_trial(trial);
    char path[PATH_SIZE];
    path_of_trial(path, getpid());
    if (setenv(TRIAL_VARIABLE, path, 1) != 0)
        _exit(1);
}

// 0 when it is not known.
static int parent_of(int process) {
    char path[PATH_SIZE];
    char status[128] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const char *name_end = read(file, status, sizeof status - 1) > 0 ? strrchr(status, ')') : NULL;
    close(file);
    return name_end ? (int)strtol(name_end + strlen(") S "), NULL, 10) : 0;
}

// A test may clear the environment of what it starts, but the server is still an ancestor.
static int open_trial(void) {
    const char *named = getenv(TRIAL_VARIABLE);
    if (named)
        return open(named, O_RDWR | O_CLOEXEC);
    for (int process = getppid(); process > 1; process = parent_of(process)) {
        char path[PATH_SIZE];
        path_of_trial(path, process);
        if (link_holds(path, "memfd:" FILE_NAME))
            return open(path, O_RDWR | O_CLOEXEC);
    }
    return -1;
}

// A program whose output goes elsewhere is judged by that, unless it is named as a test.
static bool runs_tests(void) {
    return link_holds("/proc/self/fd/1", "memfd:output") ||
           strcasestr(program_invocation_name, "test") || strstr(program_invocation_name, "check");
}

// A second mapping in the server's own memory could not be taken back after the trial.
static void join(int file) {
    DarnHome home;
    bool is_home = pread(file, &home, sizeof home, 0) == sizeof home &&
                   memcmp(home.image, own_image(), sizeof home.image) == 0;
    use_trial(is_home ? home.trial : map_trial(file));
    close(file);
    darn_output = is_home ? home.output : -1;
    darn_tester = is_home || runs_tests() ? getpid() : 0;
    if (darn_trial->request.recorded_site != WIRE_NO_SITE)
        darn_guard_reads();
    darn_select_tests();
}

void darn_join_trial(void) {
    int saved = errno;
    int file = open_trial();
    if (file >= 0)
        join(file);
    else if (!darn_trial)
        darn_run_alone();
    errno = saved;
}
