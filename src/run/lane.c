#include "run/lane.h"

#include "run/diagnostics.h"
#include "run/program_runs.h"
#include "run/shared_runs.h"
#include "run/wire_message.h"

#include <assert.h>
#include <signal.h>
#include <string.h>

static const double load_seconds = 120;
static const double grace_seconds = 0.5;
static const double abandoned_seconds = 15; // the most for a reply that nobody wants
enum { LARGEST_ABANDONED_REPLY = 64 << 20 };
// Of work that is killed: in all, and in a row at one point, which is how a program kills itself.
// Short work gets more attempts in all.
enum { MOST_ATTEMPTS = 8, MOST_SHORT_ATTEMPTS = 40, MOST_ALIKE_ATTEMPTS = 3 };
static const double short_attempts_seconds = 10;

static void end_worker(Lane *lane) {
    service_close(lane->worker);
    lane->worker = NULL;
    lane->served = NULL;
    lane->busy_until = 0;
}

static void end_all_workers(Lane *lane) {
    end_worker(lane);
    for (size_t i = 0; i < PARKED_WORKERS; i++)
        service_close(lane->parked[i].worker);
    memset(lane->parked, 0, sizeof lane->parked);
    shared_runs_forget(lane);
}

void lane_end_workers(Lane *lane) {
    end_all_workers(lane);
    lane->installed = NULL;
}

void lane_release(Lane *lane) {
    if (!lane->target->runner->keeps_worker || !(lane->reloads || lane->busy_until > 0))
        lane_end_workers(lane);
    lane->installed = lane->served = NULL;
}

typedef struct {
    double started, deadline, allowed;
} ReplyWait;

static Transfer await_header(const Lane *lane, ReplyWait *wait, WireReply *reply) {
    for (;;) {
        Transfer transfer = service_receive(lane->worker, reply, sizeof *reply, wait->deadline);
        if (transfer != TRANSFER_DONE || reply->flags != WIRE_WAIT)
            return transfer;
        wait->started = clock_now();
        wait->deadline = wait->started + wait->allowed + MIN(reply->code / 1000.0, load_seconds);
    }
}

static void apply_flags(Lane *lane, uint32_t flags, bool is_load) {
    if (is_load)
        lane->reloads = flags & WIRE_RELOADS;
    if (flags & WIRE_RETIRE)
        end_worker(lane);
}

// To end a worker that is only busy would cost the next job a cold start.
static void abandon_reply(Lane *lane, double deadline, bool is_load) {
    lane->busy_until = MIN(deadline, clock_now() + abandoned_seconds);
    lane->is_loading = is_load;
    lane->served = NULL;
}

// Waits for the reply that was abandoned, and drops it.
static Error *drop_abandoned_reply(Lane *lane, Arena *arena) {
    if (lane->busy_until <= 0)
        return NULL;
    ReplyWait wait = {0, lane->busy_until, grace_seconds};
    WireReply reply;
    Transfer transfer = await_header(lane, &wait, &reply);
    if (transfer == TRANSFER_STOPPED)
        return stop_error(lane->stop, arena);
    lane->busy_until = 0;
    bool is_sound = transfer == TRANSFER_DONE && reply.size <= LARGEST_ABANDONED_REPLY &&
                    service_receive(lane->worker, arena_alloc(arena, reply.size, 1), reply.size,
                                    clock_now() + grace_seconds) == TRANSFER_DONE;
    apply_flags(lane, is_sound ? reply.flags : WIRE_RETIRE, lane->is_loading);
    return NULL;
}

// Parked workers serve the installed build, since every other build ends them.
static void switch_to_host(Lane *lane, const Trial *trial) {
    const void *host = trial->probe ? trial->probe->host : NULL;
    if (host == lane->host)
        return;
    size_t at = 0;
    while (at + 1 < PARKED_WORKERS && !(lane->parked[at].worker && lane->parked[at].host == host))
        at++;
    ParkedWorker taken = lane->parked[at];
    memmove(lane->parked + 1, lane->parked, at * sizeof taken);
    lane->parked[0] = (ParkedWorker){lane->host, lane->worker};
    if (taken.host != host)
        service_close(taken.worker);
    lane->host = host;
    lane->worker = taken.host == host ? taken.worker : NULL;
    lane->served = lane->worker ? lane->installed : NULL;
}

static Error *put_files(Lane *lane, Arena *arena, const Build *build) {
    // A worker that is loading must not see half of one build and half of another.
    TRY(drop_abandoned_reply(lane, arena));
    // Once files are put, a kept worker's temporary files can only be discarded with the worker.
    if (lane->worker && lane->target->runner->keeps_worker)
        box_tidy(lane->box);
    TRY(box_restore(lane->box, arena));
    if (lane->target->runner->restore || box_is_lost(lane->box)) {
        end_all_workers(lane);
        lane->is_unrestored = false;
        TRY(box_reset(lane->box, arena));
    }
    Build whole = build_with_unsaved(arena, lane->target, build);
    TRY(build_put_files(arena, lane->box, &whole));
    lane->installed = build->switched ? build : NULL;
    return NULL;
}

static Error *restore(Lane *lane, Arena *arena, const Build *build) {
    Build whole = build_with_unsaved(arena, lane->target, build);
    Error *error = lane->target->runner->restore(arena, lane->target, lane->box, &whole);
    lane->is_unrestored = error != NULL;
    TRY(error);
    box_accept_writes(lane->box);
    return NULL;
}

static Error *install(Lane *lane, Arena *arena, const Build *build) {
    TRY(put_files(lane, arena, build));
    return lane->target->runner->restore ? restore(lane, arena, build) : NULL;
}

static Error *renew_box(Lane *lane, Arena *arena, const Build *build) {
    end_all_workers(lane);
    TRY(box_reset(lane->box, arena));
    return lane->target->runner->restore ? restore(lane, arena, build) : NULL;
}

static bool is_unusable(const Lane *lane) {
    return box_is_lost(lane->box) || lane->is_unrestored;
}

// Tests may leave what they write, until there is no room for the next.
static Error *make_room(Lane *lane, Arena *arena, const Build *build) {
    return box_is_full(lane->box) || is_unusable(lane) ? renew_box(lane, arena, build) : NULL;
}

// What one run wrote must not be seen by the next.
static Error *discard_writes(Lane *lane, Arena *arena, const Build *build) {
    const Runner *runner = lane->target->runner;
    if (runner->builds_in_tree && runner->runs_tests)
        return make_room(lane, arena, build);
    return !is_unusable(lane) && box_tidy(lane->box) ? NULL : renew_box(lane, arena, build);
}

typedef struct {
    size_t all, alike;
    uint64_t point;    // at which the last was killed
    double first_kill; // its clock_now
} Attempts;

enum { ANY_POINT = 0, SAME_POINT = 1 };

static bool is_kill(const Outcome *outcome) {
    enum { SHELL_SIGNALS = 128 };
    return (outcome->ending == ENDING_SIGNAL && outcome->code == SIGKILL) ||
           (outcome->ending == ENDING_EXIT && outcome->code == SHELL_SIGNALS + SIGKILL);
}

// Work that was killed says nothing about the program, unless that happens at the same `point` each
// time; ANY_POINT is for work that would not kill itself. When the kills go on, that is the error.
// A worker may pass a bound through what earlier trials left, so a new one gets a chance too.
static bool should_repeat(Lane *lane, Arena *arena, Attempts *attempts, uint64_t point,
                          Error **error) {
    Disturbance disturbance = box_take_disturbance(lane->box);
    bool was_killed = lane->was_killed || disturbance >= DISTURBANCE_KILL;
    lane->was_killed = false;
    attempts->all++;
    if (*error && (*error)->kind == ERROR_STOPPED)
        return false;
    if (disturbance == DISTURBANCE_BOUND)
        return attempts->all == 1 && (!*error || (*error)->kind == ERROR_PROJECT);
    point = disturbance == DISTURBANCE_LOSS ? ANY_POINT : point;
    attempts->alike = point != ANY_POINT && point == attempts->point ? attempts->alike + 1 : 1;
    attempts->point = point;
    if (!was_killed || attempts->alike == MOST_ALIKE_ATTEMPTS)
        return false;
    attempts->first_kill = attempts->all == 1 ? clock_now() : attempts->first_kill;
    bool is_short = clock_now() < attempts->first_kill + short_attempts_seconds;
    bool gives_up = attempts->all >= (is_short ? MOST_SHORT_ATTEMPTS : MOST_ATTEMPTS);
    if (gives_up)
        *error = error_new(arena, ERROR_MACHINE,
                           "if the machine is short of memory, use fewer jobs; then run darn again",
                           "something keeps killing the project's processes");
    return !gives_up;
}

static Error *build_once(Lane *lane, Arena *arena, Build *build) {
    if (build->switched)
        lane_release(lane);
    if (build->switched || lane->spares.count == 0 || box_is_lost(lane->box))
        TRY(put_files(lane, arena, build));
    lane->builds++;
    build->succeeded = true;
    if (!lane->target->runner->build)
        return NULL;
    Build whole = build_with_unsaved(arena, lane->target, build);
    // What a kept worker has written is no product of the build.
    bool is_dirty = lane->worker && lane->target->runner->keeps_worker;
    TRY(lane->target->runner->build(arena, lane->target, lane->box, &whole));
    whole.files = build->files;
    *build = whole;
    if (!is_dirty && lane->spares.count == 0)
        box_accept_writes(lane->box);
    return NULL;
}

Error *lane_build(Lane *lane, Arena *arena, Build *build) {
    const Build asked = *build;
    double started = clock_now();
    Attempts attempts = {0};
    Error *error;
    do {
        *build = asked;
        error = build_once(lane, arena, build);
        lane->was_killed = !error && !build->succeeded && diagnostics_tell_of_kill(build->log);
    } while (should_repeat(lane, arena, &attempts, ANY_POINT, &error));
    *(asked.switched ? &lane->times.building_switched : &lane->times.building) +=
        clock_now() - started;
    return error || build->succeeded ? error : box_check_disk(lane->box, arena);
}

static Spare *choose_spare(const Lane *lane) {
    array_each (spare, &lane->spares)
        if (!lane->saves_spares && spare_is_waiting(spare))
            return spare;
    return &array_last(&lane->spares);
}

static Inventory before_run(const Lane *lane, Arena *arena) {
    return lane->lists_writes ? inventory_take(lane->box, arena) : (Inventory){0};
}

static void list_writes(const Lane *lane, Arena *arena, const Inventory *before, Outcome *outcome) {
    if (lane->lists_writes && box_was_written(lane->box))
        outcome->writes = inventory_writes(lane->box, arena, before);
}

static Error *run_in_own_box(Lane *lane, Arena *arena, const Build *build, const PlainRun *run,
                             Reports *reports) {
    size_t before = reports->count;
    Build whole = build_with_unsaved(arena, lane->target, build);
    TRY(discard_writes(lane, arena, build));
    Inventory inventory = before_run(lane, arena);
    TRY(lane->target->runner->run_plain(arena, lane->target, lane->box, &whole, run, reports));
    if (reports->count > before)
        list_writes(lane, arena, &inventory, &array_last(reports).outcome);
    lane->executions += reports->count - before;
    return discard_writes(lane, arena, build);
}

// Tells apart runs in which different tests failed.
static uint64_t note_kills(Lane *lane, const Reports *reports, size_t from) {
    uint64_t point = SAME_POINT;
    for (size_t i = from; i < reports->count; i++) {
        const Report *report = &reports->items[i];
        lane->was_killed |= is_kill(&report->outcome);
        if (!outcome_succeeded(&report->outcome))
            point = str_hash(str_of(report->probe.name ? report->probe.name : ""), point);
    }
    return point;
}

Error *lane_run_plain(Lane *lane, Arena *arena, const Build *build, const PlainRun *run,
                      Reports *reports) {
    size_t before = reports->count;
    Error *error;
    if (lane->spares.count) {
        Build whole = build_with_unsaved(arena, lane->target, build);
        error = spare_run(choose_spare(lane), arena, lane->target, &whole, *run, reports);
        lane->executions += reports->count - before;
        return error;
    }
    size_t skipped_before = run->skipped ? run->skipped->count : 0;
    size_t notes_before = run->notes ? run->notes->count : 0;
    Attempts attempts = {0};
    double started = clock_now();
    do {
        reports->count = before;
        if (run->notes)
            run->notes->count = notes_before;
        if (run->skipped)
            run->skipped->count = skipped_before;
        error = run_in_own_box(lane, arena, build, run, reports);
    } while (should_repeat(lane, arena, &attempts, note_kills(lane, reports, before), &error));
    lane->times.running_plainly += clock_now() - started;
    TRY(box_check_disk(lane->box, arena));
    return error;
}

static Error *exchange(Lane *lane, Arena *arena, const Trial *trial, uint32_t flags,
                       Outcome *outcome) {
    // A worker that has been sent nothing is as fit as it was.
    if (stop_is_due(lane->stop)) {
        lane_release(lane);
        return stop_error(lane->stop, arena);
    }
    double allowed = ((flags & WIRE_LOAD) ? trial->seconds : 2 * trial->seconds) + grace_seconds;
    ReplyWait wait = {clock_now(), clock_now() + allowed, allowed};
    WireReply reply = {0};
    Transfer transfer =
        service_send(lane->worker, message_request(arena, trial, flags), wait.deadline);
    if (transfer == TRANSFER_DONE) {
        transfer = await_header(lane, &wait, &reply);
        if (transfer == TRANSFER_STOPPED && lane->target->runner->keeps_worker) {
            abandon_reply(lane, wait.deadline, flags & WIRE_LOAD);
            return stop_error(lane->stop, arena);
        }
    }
    bool is_sound = transfer == TRANSFER_DONE && message_is_sound(&reply, trial);
    char *body = arena_alloc(arena, is_sound ? reply.size : 0, 1);
    if (is_sound)
        transfer = service_receive(lane->worker, body, reply.size, wait.deadline);
    if (is_sound && transfer == TRANSFER_DONE) {
        *outcome = message_outcome(arena, &reply, body, trial);
        lane->was_killed = is_kill(outcome);
    } else {
        *outcome = (Outcome){transfer == TRANSFER_TIMEOUT ? ENDING_TIMEOUT : ENDING_SIGNAL, SIGKILL,
                             .output = service_log(lane->worker, arena), .record.truncated = true};
        reply.flags = WIRE_RETIRE;
    }
    outcome->seconds += clock_now() - wait.started - service_lag(lane->worker, wait.deadline);
    apply_flags(lane, reply.flags, flags & WIRE_LOAD);
    return transfer == TRANSFER_STOPPED ? stop_error(lane->stop, arena) : NULL;
}

// Leaves the lane with the build in its box, and a worker that waits for a load of it.
static Error *prepare_load(Lane *lane, Arena *arena, const Build *build) {
    assert(build);
    const Runner *runner = lane->target->runner;
    TRY(drop_abandoned_reply(lane, arena));
    if (!lane->reloads || (lane->served != build && !runner->keeps_worker))
        end_worker(lane);
    if (lane->installed != build)
        TRY(install(lane, arena, build));
    if (lane->served == build)
        return NULL;
    if (!lane->worker)
        TRY(discard_writes(lane, arena, build));
    Build whole = build_with_unsaved(arena, lane->target, build);
    Command command = runner->worker_for
                          ? runner->worker_for(arena, lane->target, lane->box, &whole, lane->host)
                          : runner->worker(arena, lane->target, lane->box, &whole);
    if (!lane->worker)
        TRY(service_open(lane->box, arena, &command, &lane->worker));
    lane->served = build;
    return NULL;
}

static Error *load_once(Lane *lane, Arena *arena, const Trial *trial, Outcome *outcome) {
    switch_to_host(lane, trial);
    bool is_kept = lane->worker && !lane->served;
    TRY(prepare_load(lane, arena, trial->build));
    lane->is_edited = trial->settings.count > 0;
    TRY(exchange(lane, arena, trial, WIRE_LOAD, outcome));
    // A worker ends itself when it holds code that the new build changes.
    return is_kept && !lane->worker ? load_once(lane, arena, trial, outcome) : NULL;
}

Error *lane_load(Lane *lane, Arena *arena, const Trial *trial, Outcome *outcome) {
    Attempts attempts = {0};
    uint64_t point = trial->settings.count ? SAME_POINT : ANY_POINT;
    Error *error;
    do
        error = load_once(lane, arena, trial, outcome);
    while (should_repeat(lane, arena, &attempts, point, &error) && !lane->worker);
    return error;
}

Error *lane_load_ahead(Lane *lane, Arena *arena, const Build *build) {
    Trial load = {build, .step_limit = UINT64_MAX, .seconds = abandoned_seconds, .covers = true};
    Error *error = prepare_load(lane, arena, build);
    double deadline = clock_now() + abandoned_seconds;
    if (!error && service_send(lane->worker, message_request(arena, &load, WIRE_LOAD), deadline) ==
                      TRANSFER_DONE)
        abandon_reply(lane, deadline, true);
    else
        end_worker(lane);
    lane_release(lane);
    return error;
}

Error *lane_load_unedited(Lane *lane, Arena *arena, const Trial *trial, Outcome *outcome) {
    Trial load = {trial->build,
                  trial->site_count,
                  .probe = trial->probe && trial->probe->host ? trial->probe : NULL,
                  .step_limit = UINT64_MAX,
                  .seconds = load_seconds,
                  .covers = trial->covers};
    TRY(lane_load(lane, arena, &load, outcome));
    if (outcome_succeeded(outcome) && !outcome->is_broken && lane->worker)
        return NULL;
    end_worker(lane);
    return error_new(arena, ERROR_PROJECT, "run darn with --plain, and report this",
                     "the instrumented program does not start:\n%.*s", STR_ARG(outcome->output));
}

static Error *run_staged(Lane *lane, Arena *arena, Trial trial, Outcome *outcome) {
    Probe probe = *trial.probe;
    if (lane->target->runner->stage)
        TRY(lane->target->runner->stage(arena, lane->target, lane->box, &probe));
    trial.probe = &probe;
    bool shares = lane->target->runner->shares_runs;
    if (shares && shared_runs_take(lane, arena, &trial, probe.name, outcome))
        return NULL;
    if (trial.logs_runs)
        run_log_remove(arena, lane->box);
    Inventory inventory = before_run(lane, arena);
    lane->executions++;
    TRY(exchange(lane, arena, &trial, 0, outcome));
    if (shares)
        shared_runs_add(lane, &trial, outcome);
    list_writes(lane, arena, &inventory, outcome);
    return NULL;
}

static Error *run_once(Lane *lane, Arena *arena, const Trial *trial, bool is_loaded,
                       Outcome *outcome) {
    assert(trial->build);
    if (stop_is_due(lane->stop))
        return stop_error(lane->stop, arena);
    switch_to_host(lane, trial);
    if (is_loaded && lane->served != trial->build) {
        Trial load = *trial;
        load.seconds = load_seconds;
        TRY(lane_load(lane, arena, &load, outcome));
        if (!lane->worker)
            return NULL;
    } else if (!is_loaded && (lane->served != trial->build || lane->is_edited)) {
        TRY(lane_load_unedited(lane, arena, trial, outcome));
    } else if (lane->installed != trial->build) {
        TRY(install(lane, arena, trial->build));
    }
    TRY(run_staged(lane, arena, *trial, outcome));
    // A hook's call that hangs ends its test, and a harness would report that as a mere failure.
    bool has_hung = trial->build->has_hooks && outcome->ending == ENDING_TIMEOUT;
    if (lane->target->runner->interpret && !trial->replay.size && !has_hung)
        lane->target->runner->interpret(arena, lane->target, trial->probe, outcome);
    // A test runner writes caches of its own, and its leaks show when the unedited program reruns.
    return lane->target->runner->runs_tests ? make_room(lane, arena, trial->build)
                                            : discard_writes(lane, arena, trial->build);
}

Error *lane_run(Lane *lane, Arena *arena, const Trial *trial, bool is_loaded, Outcome *outcome) {
    Attempts attempts = {0};
    Error *error;
    do
        error = run_once(lane, arena, trial, is_loaded, outcome);
    while (should_repeat(lane, arena, &attempts, SAME_POINT, &error));
    return error;
}
