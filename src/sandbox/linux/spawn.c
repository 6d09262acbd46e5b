#include "sandbox/linux/spawn.h"

#include "base/str.h"
#include "os/descriptor.h"
#include "sandbox/linux/landlock.h"

#include <errno.h>
#include <limits.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

// Root's commands keep its power over files and users, and lose that over mounts and the machine.
enum {
    ROOT_CAPABILITIES = 1 << CAP_CHOWN | 1 << CAP_DAC_OVERRIDE | 1 << CAP_FOWNER | 1 << CAP_FSETID |
                        1 << CAP_KILL | 1 << CAP_SETGID | 1 << CAP_SETUID |
                        1 << CAP_NET_BIND_SERVICE
};

bool spawn_lower_limit(int resource, uint64_t most) {
    struct rlimit limit;
    if (getrlimit((unsigned)resource, &limit) != 0)
        return false;
    limit = (struct rlimit){MIN(limit.rlim_cur, most), MIN(limit.rlim_max, most)};
    return setrlimit((unsigned)resource, &limit) == 0;
}

// Only the bounding set changes, so the init process keeps what it has. It fails for a process
// without CAP_SETPCAP, which has little to lose.
static void bound_capabilities(void) {
    for (unsigned long capability = 0; capability < 64; capability++)
        if (!((uint64_t)ROOT_CAPABILITIES >> capability & 1) &&
            prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) != 0)
            return;
}

bool spawn_limit_descendants(size_t largest_file) {
    bound_capabilities();
    // Cores that are piped to a crash reporter ignore a limit of 0, but not one of 1. No core file
    // fits in one byte either.
    if (setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1}) != 0 && !spawn_lower_limit(RLIMIT_CORE, 0))
        return false;
    return spawn_lower_limit(RLIMIT_FSIZE, largest_file) &&
           prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

// The process that serves the filter sleeps until this call has succeeded.
static void execute_file(const BoxLaunch *launch, const char *path) {
    syscall(SYS_execve, path, launch->arguments, launch->environment, (long)FILTER_PASS);
}

// Unlike execvp, this searches the command's own PATH. It returns only on failure.
static void execute(const BoxLaunch *launch) {
    const char *name = launch->arguments[0];
    if (strchr(name, '/')) {
        execute_file(launch, name);
        return;
    }
    int cause = ENOENT;
    Str rest = str_of(launch->search_path);
    for (Str folder; *name && str_next(&rest, ':', &folder);) {
        char path[PATH_MAX];
        int size =
            snprintf(path, sizeof path, "%.*s%s%s", STR_ARG(folder), folder.size ? "/" : "", name);
        if (size >= PATH_MAX)
            continue;
        execute_file(launch, path);
        // A folder on PATH that we may not search says nothing about the program.
        int refusal = errno;
        if (refusal != ENOENT && access(path, F_OK) == 0)
            cause = refusal;
    }
    errno = cause;
}

static bool enter_filter(const BoxLaunch *launch, int supervisor) {
    int requests = filter_enter(launch);
    return requests >= 0 && message_send(supervisor, "", 1, (Descriptors){{requests}, 1});
}

// Returns what failed. `supervisor` is the socket that takes the filter, or -1 to do without one.
__attribute__((noinline)) static const char *become(const BoxLaunch *launch, const int streams[3],
                                                    int rules, int supervisor) {
    for (int stream = 0; stream < 3; stream++)
        if (dup2(streams[stream], stream) < 0)
            return "redirect a command";
    if (setsid() < 0 || (rules >= 0 && !landlock_enforce(rules)) ||
        (supervisor >= 0 && !enter_filter(launch, supervisor)) ||
        (launch->memory_limit && !spawn_lower_limit(RLIMIT_DATA, launch->memory_limit)))
        return "confine a command";
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Some containers refuse this. The command then runs as it would for the user.
    if (launch->fixed_addresses)
        personality((unsigned)personality(UINT_MAX) | ADDR_NO_RANDOMIZE);
    if (chdir(launch->folder) != 0)
        return SPAWN_NO_FOLDER;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execute(launch);
    return SPAWN_NO_PROGRAM;
}

// posix_spawn cannot set limits or Landlock, and fork would copy darn's page tables for each
// command. vfork is safe here: the init process has one thread and no signal handlers.
// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
static BoxReply start(const BoxLaunch *launch, const int streams[3], int rules, int supervisor,
                      pid_t *process) {
    const char *volatile failed = NULL;
    volatile int cause = 0;
    pid_t child = vfork();
    if (child == 0) {
        failed = become(launch, streams, rules, supervisor);
        cause = errno;
        _exit(EXIT_FAILURE);
    }
    if (child < 0)
        return reply_failure("start a process");
    if (failed)
        process_wait(child);
    *process = child;
    return (BoxReply){.failed = failed, .cause = cause};
}
// NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)

BoxReply spawn(const BoxLaunch *launch, const int streams[3], int rules, SyscallFilter *filter,
               pid_t *process) {
    int ends[2] = {-1, -1};
    if (filter->incidents->has_filter && !message_pair(ends))
        return reply_failure("create a socket");
    BoxReply reply = start(launch, streams, rules, ends[1], process);
    descriptor_close(&ends[1]);
    Descriptors received = {0};
    char unused;
    errno = 0;
    bool is_watched = !reply.failed && ends[0] >= 0;
    // A command that was killed before it could send its filter ends as any killed one does.
    if (is_watched &&
        (message_receive(ends[0], &unused, 1, &received) ? received.count != 1 : errno != 0)) {
        kill(*process, SIGKILL);
        process_wait(*process);
        reply = (BoxReply){.failed = "watch a command", .cause = EMFILE};
    }
    descriptor_close(&ends[0]);
    filter->requests = received.count ? received.items[0] : -1;
    return reply;
}
