// Each of the init process's children is a reaper, which stands for one service, or else a part of
// the command that is being run. To end either, it is enough to kill its first process.
#include "sandbox/linux/monitor.h"

#include "os/descriptor.h"
#include "os/kernel.h"
#include "os/process.h"
#include "os/process_tree.h"
#include "os/stop.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/wait.h>
#include <unistd.h>

static const double busy_seconds = 0.1, idle_seconds = 0.5;
// The words of /proc/PID/stat that follow the name.
enum { STAT_TIMES = 11, STAT_THREADS = 17, STAT_PAGES = 21 };

typedef struct {
    const Permits *permits;
    uint64_t processes, threads, bytes, ticks;
} Usage;

static uint64_t number_at(const char *line, size_t word) {
    return strtoull(words_skip(line, word), NULL, 10);
}

static bool add_usage(void *context, pid_t process) {
    Usage *usage = context;
    KernelFile file;
    kernel_file_open(&file, "/proc/%d/stat", process);
    const char *line = kernel_file_next(&file, '\0');
    descriptor_close(&file.file);
    line = line ? strrchr(line, ')') : NULL;
    if (!line)
        return true;
    for (size_t time = 0; time < 4; time++)
        usage->ticks += number_at(line + 1, STAT_TIMES + time);
    usage->threads += number_at(line + 1, STAT_THREADS);
    usage->bytes += number_at(line + 1, STAT_PAGES) * (uint64_t)getpagesize();
    return ++usage->processes <= usage->permits->processes &&
           usage->threads <= MOST_TASKS(usage->permits->processes);
}

// Counts a page that several processes share only once, which takes much longer.
static bool add_share(void *bytes, pid_t process) {
    KernelFile file;
    kernel_file_open(&file, "/proc/%d/smaps_rollup", process);
    for (const char *line; (line = kernel_file_next(&file, '\n'));)
        if (str_starts_with(str_of(line), STR("Pss:")))
            *(uint64_t *)bytes += number_at(line, 1) << 10;
    descriptor_close(&file.file);
    return true;
}

static bool kill_for_bound(void *incidents, pid_t process) {
    ((BoxIncidents *)incidents)->bound_kills++;
    kill(process, SIGKILL);
    return true;
}

// A reaper is forked without SIGCHLD, which hides it from a plain wait.
static bool is_reaper(pid_t child) {
    return process_peek(child, 0) < 0;
}

typedef struct {
    bool is_init;
    bool descends;
    ProcessVisit *visit;
    void *context;
} CommandWalk;

static bool visit_head(void *context, pid_t child) {
    const CommandWalk *walk = context;
    if (walk->is_init && is_reaper(child))
        return true;
    return walk->descends ? process_tree_visit(child, walk->visit, walk->context)
                          : walk->visit(walk->context, child);
}

// Visits the command that the init process or a reaper supervises.
static bool visit_command(pid_t supervisor, bool descends, ProcessVisit *visit, void *context) {
    CommandWalk walk = {supervisor == getpid(), descends, visit, context};
    return process_visit_children(supervisor, visit_head, &walk);
}

typedef struct {
    ResourceMonitor *monitor;
    bool is_disk_full;
    uint64_t processes, ticks;
} Check;

static BoxBound broken_bound(Check *check, pid_t supervisor) {
    Usage usage = {&check->monitor->layout->permits};
    bool is_flood = !visit_command(supervisor, true, add_usage, &usage);
    check->processes += usage.processes;
    check->ticks += usage.ticks;
    if (is_flood)
        return BOUND_PROCESSES;
    uint64_t shares = 0;
    if (usage.bytes > usage.permits->memory)
        visit_command(supervisor, true, add_share, &shares);
    return shares > usage.permits->memory ? BOUND_MEMORY : BOUND_COUNT;
}

static bool inspect(void *context, pid_t supervisor) {
    Check *check = context;
    if (supervisor != getpid() && !is_reaper(supervisor))
        return true;
    BoxBound bound = broken_bound(check, supervisor);
    if (bound != BOUND_COUNT)
        check->monitor->incidents->broke[bound] = true;
    if (bound != BOUND_COUNT || check->is_disk_full)
        visit_command(supervisor, false, kill_for_bound, check->monitor->incidents);
    return true;
}

static uint64_t fall(uint64_t *level, uint64_t now) {
    uint64_t before = *level;
    *level = now;
    return before > now ? before - now : 0;
}

// The box cannot have written more than its disk has lost, so the folders are seldom walked.
static bool has_written_too_much(ResourceMonitor *monitor) {
    const BoxLayout *layout = monitor->layout;
    struct statfs disk;
    if (statfs(layout->shelf, &disk) != 0)
        return false;
    monitor->written_at_most += fall(&monitor->free_bytes, disk.f_bfree * (uint64_t)disk.f_bsize) +
                                fall(&monitor->free_entries, disk.f_ffree) * LEAST_ENTRY;
    if (monitor->written_at_most <= layout->permits.disk)
        return false;
    uint64_t size = disk_used_by(layout->shelf);
    if (monitor->has_copy)
        size += disk_used_by(layout->mirror) + disk_used_by(layout->temporary);
    uint64_t copied = monitor->incidents->copied_bytes;
    monitor->written_at_most = size > copied ? size - copied : 0;
    return monitor->written_at_most > layout->permits.disk;
}

void monitor_start(ResourceMonitor *monitor, const BoxLayout *layout, BoxIncidents *incidents) {
    *monitor = (ResourceMonitor){layout, incidents, .due = INFINITY};
    has_written_too_much(monitor);
}

void monitor_wake(ResourceMonitor *monitor) {
    monitor->due = fmin(monitor->due, clock_now() + busy_seconds);
}

int monitor_check(ResourceMonitor *monitor) {
    if (clock_now() >= monitor->due) {
        Check check = {monitor, has_written_too_much(monitor)};
        if (check.is_disk_full)
            monitor->incidents->broke[BOUND_DISK] = monitor->incidents->is_overfull = true;
        inspect(&check, getpid());
        process_visit_children(getpid(), inspect, &check);
        double pause = check.ticks == monitor->ticks ? idle_seconds : busy_seconds;
        monitor->due = check.processes || !monitor->incidents->has_monitor ? clock_now() + pause
                                                                           : (double)INFINITY;
        monitor->ticks = check.ticks;
    }
    return isinf(monitor->due) ? -1 : (int)ceil(fmax(monitor->due - clock_now(), 0) * 1000);
}
