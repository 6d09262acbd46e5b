// Preloaded into a test program that serves trials. A trial does not wait out a sleep in which
// nothing else can happen: its clocks are put forward, and the time is owed. It waits after all
// once it turns to something that knows the real time, such as a file or another process.
#include "../interpose.h"
#include "../names.h"
#include "../runtime.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

enum { SECOND = 1000000000, MILLISECOND = 1000000, MICROSECOND = 1000 };
// darn waits for a trial twice as long as it may compute, and this much more.
enum { GRACE_MILLISECONDS = 500 };

// In nanoseconds. Like all of the program's memory, these start anew in each trial.
static int64_t owed, slept;
static bool has_company; // a thread, a process or a timer may act while it sleeps

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static struct timespec span_of(int64_t nanoseconds) {
    return (struct timespec){nanoseconds / SECOND, nanoseconds % SECOND};
}

static void wait_for_owed(void) {
    int saved = errno;
    struct timespec left = span_of(owed);
    while (owed && syscall(SYS_nanosleep, &left, &left) != 0 && errno == EINTR)
        continue;
    owed = 0;
    errno = saved;
}

static void note_company(void) {
    wait_for_owed();
    has_company = true;
}

// Not counting the one through which it looks.
static long count_descriptors(int process) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd", process);
    int file = open_directly(path, O_RDONLY | O_DIRECTORY);
    DIR *folder = file < 0 ? NULL : fdopendir(file);
    long count = process == getpid() ? -1 : 0;
    while (folder && readdir(folder))
        count++;
    return folder && closedir(folder) == 0 ? count : -1;
}

// False in any process but the one that the server has started.
static bool read_request(WireRequest *request) {
    const char *path = getenv(TRIAL_VARIABLE);
    char server[64];
    size_t size = (size_t)snprintf(server, sizeof server, "/proc/%d/", getppid());
    int file = path && strncmp(path, server, size) == 0 ? open_directly(path, O_RDONLY) : -1;
    if (file < 0)
        return false;
    ssize_t got = pread(file, request, sizeof *request, offsetof(DarnTrial, request));
    close(file);
    return got == sizeof *request;
}

static bool is_alone(void) {
    struct itimerval alarm;
    long descriptors = has_company ? -1 : count_descriptors(getpid());
    return descriptors > 0 && descriptors == count_descriptors(getppid()) &&
           getitimer(ITIMER_REAL, &alarm) == 0 && !timerisset(&alarm.it_value) &&
           waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) != 0;
}

// A library of the project may have a function of that name, which has to be called.
static bool is_standard(const char *name) {
    Dl_info own;
    Dl_info standard;
    return dladdr(dlsym(RTLD_NEXT, name), &own) && dladdr(dlsym(RTLD_NEXT, "getppid"), &standard) &&
           own.dli_fbase == standard.dli_fbase;
}

// A run with coverage sleeps, since the limits of the others are taken from it.
static bool skip(const char *function, const struct timespec *span) {
    int saved = errno;
    WireRequest request;
    bool skips = span && span->tv_sec >= 0 && span->tv_nsec >= 0 && span->tv_nsec < SECOND &&
                 read_request(&request) && !(request.flags & WIRE_COVER) && is_standard(function) &&
                 is_alone();
    if (skips) {
        int64_t length = (span->tv_sec < INT32_MAX ? span->tv_sec : INT32_MAX) * (int64_t)SECOND;
        owed += length + span->tv_nsec;
        slept += length + span->tv_nsec;
        if (slept / MILLISECOND > 2 * (int64_t)request.milliseconds + GRACE_MILLISECONDS) {
            signal(SIGPROF, SIG_DFL);
            raise(SIGPROF);
        }
    }
    errno = saved;
    return skips;
}

// The others count processor time.
static bool passes_in_sleep(clockid_t clock) {
    return clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID;
}

static struct timespec added(struct timespec time, struct timespec more) {
    long nanoseconds = time.tv_nsec + more.tv_nsec;
    return (struct timespec){time.tv_sec + more.tv_sec + nanoseconds / SECOND,
                             nanoseconds % SECOND};
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
int clock_gettime(clockid_t clock, struct timespec *now) {
    static __typeof__(clock_gettime) *real;
    real = real ? real : REAL(clock_gettime);
    int status = real(clock, now);
    if (status == 0 && passes_in_sleep(clock))
        *now = added(*now, span_of(owed));
    return status;
}

int timespec_get(struct timespec *now, int base) {
    return owed && base == TIME_UTC && clock_gettime(CLOCK_REALTIME, now) == 0
               ? base
               : REAL(timespec_get)(now, base);
}

time_t time(time_t *result) {
    static __typeof__(time) *real;
    real = real ? real : REAL(time);
    struct timespec exact = {0};
    if (owed)
        syscall(SYS_clock_gettime, CLOCK_REALTIME_COARSE, &exact);
    time_t now = real(NULL) + added(exact, span_of(owed)).tv_sec - exact.tv_sec;
    return result ? *result = now : now;
}

// The C library declares that `now` is not NULL, and yet takes that.
int read_time_of_day(struct timeval *now, void *zone) __asm__("gettimeofday");
int read_time_of_day(struct timeval *now, void *zone) {
    static __typeof__(read_time_of_day) *real;
    real = real ? real : (__typeof__(real))dlsym(RTLD_NEXT, "gettimeofday");
    int status = real(now, zone);
    if (status == 0 && now) {
        struct timeval more = {owed / SECOND, owed % SECOND / MICROSECOND};
        timeradd(now, &more, now);
    }
    return status;
}

int nanosleep(const struct timespec *span, struct timespec *left) {
    return skip(__func__, span) ? 0 : REAL(nanosleep)(span, left);
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *span,
                    struct timespec *left) {
    if (flags == 0 && passes_in_sleep(clock) && skip(__func__, span))
        return 0;
    wait_for_owed();
    return REAL(clock_nanosleep)(clock, flags, span, left);
}

int usleep(useconds_t microseconds) {
    struct timespec span = span_of((int64_t)microseconds * MICROSECOND);
    return skip(__func__, &span) ? 0 : REAL(usleep)(microseconds);
}

unsigned sleep(unsigned seconds) {
    return skip(__func__, &(struct timespec){seconds, 0}) ? 0 : REAL(sleep)(seconds);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

WATCH_BOTH(open, wait_for_owed())
WATCH_BOTH(openat, wait_for_owed())
WATCH_BOTH(creat, wait_for_owed())
WATCH_BOTH(fopen, wait_for_owed())
WATCH_BOTH(freopen, wait_for_owed())
WATCH_BOTH(mkstemp, wait_for_owed())
WATCH_BOTH(tmpfile, wait_for_owed())
WATCH_BOTH(truncate, wait_for_owed())
WATCH_BOTH(stat, wait_for_owed())
WATCH_BOTH(lstat, wait_for_owed())
WATCH_BOTH(fstatat, wait_for_owed())
WATCH_BOTH(__xstat, wait_for_owed())
WATCH_BOTH(__lxstat, wait_for_owed())
WATCH(__open_2, wait_for_owed())
WATCH(__open64_2, wait_for_owed())
WATCH(statx, wait_for_owed())
WATCH(access, wait_for_owed())
WATCH(mkdir, wait_for_owed())
WATCH(rename, wait_for_owed())
WATCH(unlink, wait_for_owed())
WATCH(remove, wait_for_owed())
WATCH(utime, wait_for_owed())
WATCH(utimes, wait_for_owed())
WATCH(utimensat, wait_for_owed())
WATCH(socket, wait_for_owed())
WATCH(timerfd_create, wait_for_owed())
WATCH(sem_timedwait, wait_for_owed())
WATCH(execv, wait_for_owed())
WATCH(execve, wait_for_owed())
WATCH(execvp, wait_for_owed())
WATCH(fork, note_company())
WATCH(posix_spawn, note_company())
WATCH(posix_spawnp, note_company())
WATCH(system, note_company())
WATCH(popen, note_company())
WATCH(pthread_create, note_company())
WATCH(thrd_create, note_company())
WATCH(timer_create, note_company())
