#include "repair/validate/scheduler.h"

#include "os/thread.h"
#include "repair/propose/propose.h"
#include "repair/tuning.h"
#include "repair/validate/executor.h"
#include "repair/validate/trial_memo.h"

#include <string.h>

void scheduler_open(Arena *arena, const BatchContext *batch, Scheduler *scheduler) {
    const Session *session = batch->session;
    size_t lanes = session_lane_count(session);
    *scheduler = (Scheduler){*batch, lanes, NEW_ARRAY(arena, Decider, lanes),
                             NEW_ARRAY(arena, Arena *, lanes),
                             NEW_ARRAY(arena, size_t, suite_room(session_suite(session)))};
    scheduler->batch.trees = NEW_ARRAY(arena, EquivalenceTree *, batch->site_count);
    for (size_t lane = 0; lane < lanes; lane++) {
        scheduler->deciders[lane] =
            (Decider){&scheduler->batch, &executor_on_lane, session_lane(session, lane),
                      arena_child(arena), .memory.arena = arena_child(arena)};
        scheduler->arenas[lane] = arena_child(arena);
    }
}

static void forget_tree(Scheduler *scheduler, size_t site) {
    equivalence_free(scheduler->batch.trees[site]);
    scheduler->batch.trees[site] = NULL;
}

void scheduler_close(Scheduler *scheduler) {
    for (size_t site = 0; site < scheduler->batch.site_count; site++)
        forget_tree(scheduler, site);
    *scheduler = (Scheduler){0};
}

uint64_t scheduler_count(const Scheduler *scheduler) {
    uint64_t count = 0;
    for (size_t lane = 0; lane < scheduler->lanes; lane++)
        count += scheduler->deciders[lane].candidates;
    return count;
}

typedef Array(Candidate *) CandidateTask;

typedef struct {
    Scheduler *scheduler;
    CandidateTask *tasks;
    Error **errors; // by lane
    double ceiling;
} Assignment;

static const Site *tree_site(const Candidate *candidate) {
    bool uses_tree = candidate->edit->is_hole || candidate_is_recorded(candidate);
    return uses_tree ? candidate->switches.items[0].site : NULL;
}

static void run_task(void *context, size_t index, size_t lane) {
    Assignment *assignment = context;
    Scheduler *scheduler = assignment->scheduler;
    Decider *decider = &scheduler->deciders[lane];
    const CandidateTask *task = &assignment->tasks[index];
    const Site *site = tree_site(task->items[0]);
    // What a lane happens to remember must not decide how many runs a task takes.
    memo_clear(&decider->memory);
    array_each (candidate, task) {
        if (assignment->errors[lane])
            return;
        assignment->errors[lane] =
            (*candidate)->edit->is_hole
                ? propose_filling(decider, scheduler->arenas[lane], *candidate, assignment->ceiling)
                : decide(decider, *candidate, true);
    }
    if (site && equivalence_size(scheduler->batch.trees[site->id]) > KEPT_TREE_BYTES)
        forget_tree(scheduler, site->id);
}

// Moves the probes that break most candidates to the front, unless the user chose an order.
static void learn(Scheduler *scheduler, Candidates candidates) {
    if (session_config(scheduler->batch.session)->relation_order != ORDER_ADAPTIVE)
        return;
    array_each (candidate, &candidates)
        if (candidate->fitness.status == CANDIDATE_NO_BETTER &&
            candidate->fitness.killer != SIZE_MAX)
            scheduler->kills[candidate->fitness.killer]++;
    size_t *order = scheduler->batch.passing.items;
    for (size_t i = 1; i < scheduler->batch.passing.count; i++) {
        size_t probe = order[i];
        size_t at = i;
        for (; at > 0 && scheduler->kills[order[at - 1]] < scheduler->kills[probe]; at--)
            order[at] = order[at - 1];
        order[at] = probe;
    }
}

static Error *decide_all(Scheduler *scheduler, Arena *arena, Candidates candidates,
                         double ceiling) {
    size_t lanes = scheduler->lanes;
    Assignment assignment = {scheduler, NEW_ARRAY(arena, CandidateTask, candidates.count),
                             .errors = NEW_ARRAY(arena, Error *, lanes), .ceiling = ceiling};
    size_t *task_of_site = NEW_ARRAY(arena, size_t, scheduler->batch.site_count); // counted from 1
    size_t tasks = 0;
    array_each (candidate, &candidates) {
        const Site *site = tree_site(candidate);
        size_t task = site ? task_of_site[site->id] : 0;
        if (task == 0)
            task = ++tasks;
        if (site)
            task_of_site[site->id] = task;
        array_push(arena, &assignment.tasks[task - 1], candidate);
    }
    thread_run_tasks(lanes, tasks, run_task, &assignment);
    for (size_t lane = 0; lane < lanes; lane++)
        TRY(error_copy(arena, assignment.errors[lane]));
    return NULL;
}

typedef struct {
    Decider *decider;
    bool has_leaked;
    Error *error;
} LeakCheck;

static void check_lane(void *context, size_t task, size_t thread) {
    (void)thread;
    LeakCheck *check = (LeakCheck *)context + task;
    check->error = executor_check_leak(check->decider, &check->has_leaked);
}

// A case ends sooner than a thread starts.
static Error *find_leak(Scheduler *scheduler, Arena *arena, bool *has_leaked) {
    size_t lanes = scheduler->batch.is_fresh ? 0 : scheduler->lanes;
    LeakCheck *checks = NEW_ARRAY(arena, LeakCheck, lanes);
    for (size_t lane = 0; lane < lanes; lane++)
        checks[lane].decider = &scheduler->deciders[lane];
    thread_run_tasks(session_runner(scheduler->batch.session)->runs_tests ? scheduler->lanes : 1,
                     lanes, check_lane, checks);
    *has_leaked = false;
    for (size_t lane = 0; lane < lanes; lane++) {
        TRY(error_copy(arena, checks[lane].error));
        *has_leaked |= checks[lane].has_leaked;
    }
    return NULL;
}

// All that the batch taught is suspect after a leak.
static Error *redo(Scheduler *scheduler, Arena *arena, Candidates candidates,
                   const Candidate *untried, double ceiling) {
    session_rest(scheduler->batch.session);
    trial_memo_doubt(scheduler->batch.memo);
    for (size_t site = 0; site < scheduler->batch.site_count; site++)
        forget_tree(scheduler, site);
    memcpy(candidates.items, untried, candidates.count * sizeof *untried);
    return decide_all(scheduler, arena, candidates, ceiling);
}

static bool any_sets_global(Candidates candidates) {
    array_each (candidate, &candidates)
        if (edit_sets_global(candidate->edit))
            return true;
    return false;
}

// A fresh start costs many trials, so at first only edits that set a global get one.
static Error *redo_after_leak(Scheduler *scheduler, Arena *arena, Candidates candidates,
                              const Candidate *untried, double ceiling) {
    BatchContext *batch = &scheduler->batch;
    bool has_leaked;
    TRY(find_leak(scheduler, arena, &has_leaked));
    if (has_leaked && !batch->is_fresh_for_globals && any_sets_global(candidates)) {
        batch->is_fresh_for_globals = true;
        TRY(redo(scheduler, arena, candidates, untried, ceiling));
        TRY(find_leak(scheduler, arena, &has_leaked));
    }
    if (!has_leaked)
        return NULL;
    batch->is_fresh = true;
    TRY(redo(scheduler, arena, candidates, untried, ceiling));
    scheduler->leaks++;
    batch->is_fresh =
        scheduler->leaks >= MAX_LEAKS && scheduler->leaks * LEAK_DIVISOR >= scheduler->batches;
    return NULL;
}

// The spectrum's lists grow as probes refute patches.
static void take_new(Arena *arena, Indexes known, Indexes *own) {
    for (size_t i = own->count; i < known.count; i++)
        array_push(arena, own, known.items[i]);
}

Error *scheduler_decide(Scheduler *scheduler, Arena *arena, Candidates candidates, double ceiling) {
    take_new(arena, scheduler->batch.spectrum->passing, &scheduler->batch.passing);
    take_new(arena, scheduler->batch.spectrum->failing, &scheduler->batch.failing);
    const Candidate *untried =
        arena_copy(arena, candidates.items, candidates.count * sizeof *untried);
    TRY(decide_all(scheduler, arena, candidates, ceiling));
    scheduler->batches++;
    uint64_t decided = scheduler_count(scheduler);
    TRY(redo_after_leak(scheduler, arena, candidates, untried, ceiling));
    scheduler->deciders[0].candidates -= scheduler_count(scheduler) - decided;
    trial_memo_trust(scheduler->batch.memo);
    learn(scheduler, candidates);
    return NULL;
}
