#include "sandbox/linux/namespaces.h"

#include "os/descriptor.h"
#include "os/kernel.h"
#include "sandbox/linux/spawn.h"

#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

BoxReply isolate(const BoxLayout *layout, BoxIncidents *incidents) {
    unshare(CLONE_NEWIPC);
    incidents->has_own_network = !layout->permits.network && unshare(CLONE_NEWNET) == 0;
    if (!incidents->has_own_network)
        return (BoxReply){0};
    int any = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    bool is_up = any >= 0 && ioctl(any, SIOCSIFFLAGS, &loopback) == 0;
    descriptor_close(&any);
    return is_up ? (BoxReply){0} : reply_failure("set up a loopback device");
}

// Before Linux 6.14 the setting is the whole machine's.
static bool bound_numbers(size_t tasks) {
    enum { RESERVED_NUMBERS = 300 };
    char most[24];
    snprintf(most, sizeof most, "%zu", RESERVED_NUMBERS + tasks);
    return getpid() == 1 && kernel_is_at_least(6, 14) &&
           kernel_set("/proc/sys/kernel/pid_max", most);
}

// RLIMIT_NPROC may count all tasks of the user, who has at most those of the machine.
static bool bound_users_tasks(size_t tasks) {
    KernelFile load;
    kernel_file_open(&load, "/proc/loadavg");
    const char *all = kernel_file_next(&load, '/') ? kernel_file_next(&load, ' ') : NULL;
    descriptor_close(&load.file);
    return all && getuid() != 0 && spawn_lower_limit(RLIMIT_NPROC, strtoul(all, NULL, 10) + tasks);
}

bool isolate_tasks(const BoxLayout *layout, bool has_own_numbers) {
    size_t tasks = MOST_TASKS(layout->permits.processes);
    return (has_own_numbers && bound_numbers(tasks)) || bound_users_tasks(tasks);
}
