// Each of the keeper's children is a minder, which stands for one service, or else a part of the
// command that is being run. To end either, it is enough to kill its first process.
#include "sandbox/monitor.h"

#include "os/descriptor.h"
#include "os/kernel.h"
#include "os/process.h"
#include "os/stop.h"
#include "sandbox/process_tree.h"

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
    Pieces file;
    pieces_open(&file, "/proc/%d/stat", process);
    const char *line = pieces_next(&file, '\0');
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
    Pieces file;
    pieces_open(&file, "/proc/%d/smaps_rollup", process);
    for (const char *line; (line = pieces_next(&file, '\n'));)
        if (str_starts_with(str_of(line), STR("Pss:")))
            *(uint64_t *)bytes += number_at(line, 1) << 10;
    descriptor_close(&file.file);
    return true;
}

static bool cull(void *incidents, pid_t process) {
    ((Incidents *)incidents)->culls++;
    kill(process, SIGKILL);
    return true;
}

// A minder is forked without SIGCHLD, which hides it from a plain wait.
static bool is_minder(pid_t child) {
    return process_peek(child, 0) < 0;
}

typedef struct {
    bool is_keeper;
    bool descends;
    FamilyVisit *visit;
    void *context;
} Tour;

static bool visit_head(void *context, pid_t child) {
    const Tour *tour = context;
    if (tour->is_keeper && is_minder(child))
        return true;
    return tour->descends ? family_visit(child, tour->visit, tour->context)
                          : tour->visit(tour->context, child);
}

// Visits the command that the keeper or a minder supervises.
static bool visit_command(pid_t supervisor, bool descends, FamilyVisit *visit, void *context) {
    Tour tour = {supervisor == getpid(), descends, visit, context};
    return family_visit_children(supervisor, visit_head, &tour);
}

typedef struct {
    Warden *warden;
    bool is_disk_full;
    uint64_t processes, ticks;
} Round;

static Bound broken_bound(Round *round, pid_t supervisor) {
    Usage usage = {&round->warden->layout->permits};
    bool is_flood = !visit_command(supervisor, true, add_usage, &usage);
    round->processes += usage.processes;
    round->ticks += usage.ticks;
    if (is_flood)
        return BOUND_PROCESSES;
    uint64_t shares = 0;
    if (usage.bytes > usage.permits->memory)
        visit_command(supervisor, true, add_share, &shares);
    return shares > usage.permits->memory ? BOUND_MEMORY : BOUND_COUNT;
}

static bool inspect(void *context, pid_t supervisor) {
    Round *round = context;
    if (supervisor != getpid() && !is_minder(supervisor))
        return true;
    Bound bound = broken_bound(round, supervisor);
    if (bound != BOUND_COUNT)
        round->warden->incidents->broke[bound] = true;
    if (bound != BOUND_COUNT || round->is_disk_full)
        visit_command(supervisor, false, cull, round->warden->incidents);
    return true;
}

static uint64_t fall(uint64_t *level, uint64_t now) {
    uint64_t before = *level;
    *level = now;
    return before > now ? before - now : 0;
}

// The box cannot have written more than its disk has lost, so the folders are seldom walked.
static bool has_written_too_much(Warden *warden) {
    const Layout *layout = warden->layout;
    struct statfs disk;
    if (statfs(layout->shelf, &disk) != 0)
        return false;
    warden->written_at_most += fall(&warden->free_bytes, disk.f_bfree * (uint64_t)disk.f_bsize) +
                               fall(&warden->free_entries, disk.f_ffree) * LEAST_ENTRY;
    if (warden->written_at_most <= layout->permits.disk)
        return false;
    uint64_t size = disk_used_by(layout->shelf);
    if (warden->has_copy)
        size += disk_used_by(layout->mirror) + disk_used_by(layout->temporary);
    uint64_t copied = warden->incidents->copied_bytes;
    warden->written_at_most = size > copied ? size - copied : 0;
    return warden->written_at_most > layout->permits.disk;
}

void warden_start(Warden *warden, const Layout *layout, Incidents *incidents) {
    *warden = (Warden){layout, incidents, .due = INFINITY};
    has_written_too_much(warden);
}

void warden_rouse(Warden *warden) {
    warden->due = fmin(warden->due, clock_now() + busy_seconds);
}

int warden_make_round(Warden *warden) {
    if (clock_now() >= warden->due) {
        Round round = {warden, has_written_too_much(warden)};
        if (round.is_disk_full)
            warden->incidents->broke[BOUND_DISK] = warden->incidents->is_overfull = true;
        inspect(&round, getpid());
        family_visit_children(getpid(), inspect, &round);
        double pause = round.ticks == warden->ticks ? idle_seconds : busy_seconds;
        warden->due = round.processes || !warden->incidents->has_warden ? clock_now() + pause
                                                                        : (double)INFINITY;
        warden->ticks = round.ticks;
    }
    return isinf(warden->due) ? -1 : (int)ceil(fmax(warden->due - clock_now(), 0) * 1000);
}
