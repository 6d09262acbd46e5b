#include "repair/docket.h"

#include "os/thread.h"
#include "repair/propose.h"
#include "repair/tuning.h"
#include "repair/validate/executor.h"

#include <string.h>

void docket_open(Arena *arena, const Court *court, Docket *docket) {
    const Session *session = court->session;
    size_t lanes = session_lane_count(session);
    *docket =
        (Docket){*court, lanes, NEW_ARRAY(arena, Decider, lanes), NEW_ARRAY(arena, Arena *, lanes),
                 NEW_ARRAY(arena, size_t, suite_room(session_suite(session)))};
    docket->court.ledgers = NEW_ARRAY(arena, Ledger *, court->site_count);
    for (size_t lane = 0; lane < lanes; lane++) {
        docket->deciders[lane] =
            (Decider){&docket->court, &executor_on_lane, session_lane(session, lane),
                      arena_child(arena), .memory.arena = arena_child(arena)};
        docket->arenas[lane] = arena_child(arena);
    }
}

static void forget_ledger(Docket *docket, size_t site) {
    ledger_free(docket->court.ledgers[site]);
    docket->court.ledgers[site] = NULL;
}

void docket_close(Docket *docket) {
    for (size_t site = 0; site < docket->court.site_count; site++)
        forget_ledger(docket, site);
    *docket = (Docket){0};
}

uint64_t docket_count(const Docket *docket) {
    uint64_t count = 0;
    for (size_t lane = 0; lane < docket->lanes; lane++)
        count += docket->deciders[lane].candidates;
    return count;
}

typedef Array(Candidate *) Task;

typedef struct {
    Docket *docket;
    Task *tasks;
    Error **errors; // by lane
    double ceiling;
} Sitting;

static const Site *ledger_site(const Candidate *candidate) {
    bool uses_ledger = candidate->edit->is_hole || candidate_is_recorded(candidate);
    return uses_ledger ? candidate->switches.items[0].site : NULL;
}

static void run_task(void *context, size_t index, size_t lane) {
    Sitting *sitting = context;
    Docket *docket = sitting->docket;
    Decider *decider = &docket->deciders[lane];
    const Task *task = &sitting->tasks[index];
    const Site *site = ledger_site(task->items[0]);
    // What a lane happens to remember must not decide how many runs a task takes.
    asker_forget(&decider->memory);
    array_each (candidate, task) {
        if (sitting->errors[lane])
            return;
        sitting->errors[lane] =
            (*candidate)->edit->is_hole
                ? propose_filling(decider, docket->arenas[lane], *candidate, sitting->ceiling)
                : decide(decider, *candidate, true);
    }
    if (site && ledger_size(docket->court.ledgers[site->id]) > KEPT_LEDGER_BYTES)
        forget_ledger(docket, site->id);
}

// Moves the probes that break most candidates to the front, unless the user chose an order.
static void learn(Docket *docket, Candidates batch) {
    if (session_config(docket->court.session)->relation_order != ORDER_ADAPTIVE)
        return;
    array_each (candidate, &batch)
        if (candidate->assessment.standing == STANDING_NO_BETTER &&
            candidate->assessment.killer != SIZE_MAX)
            docket->kills[candidate->assessment.killer]++;
    size_t *order = docket->court.passing.items;
    for (size_t i = 1; i < docket->court.passing.count; i++) {
        size_t probe = order[i];
        size_t at = i;
        for (; at > 0 && docket->kills[order[at - 1]] < docket->kills[probe]; at--)
            order[at] = order[at - 1];
        order[at] = probe;
    }
}

static Error *decide_all(Docket *docket, Arena *arena, Candidates batch, double ceiling) {
    size_t lanes = docket->lanes;
    Sitting sitting = {docket, NEW_ARRAY(arena, Task, batch.count),
                       .errors = NEW_ARRAY(arena, Error *, lanes), .ceiling = ceiling};
    size_t *task_of_site = NEW_ARRAY(arena, size_t, docket->court.site_count); // counted from 1
    size_t tasks = 0;
    array_each (candidate, &batch) {
        const Site *site = ledger_site(candidate);
        size_t task = site ? task_of_site[site->id] : 0;
        if (task == 0)
            task = ++tasks;
        if (site)
            task_of_site[site->id] = task;
        array_push(arena, &sitting.tasks[task - 1], candidate);
    }
    thread_run_tasks(lanes, tasks, run_task, &sitting);
    for (size_t lane = 0; lane < lanes; lane++)
        TRY(error_copy(arena, sitting.errors[lane]));
    return NULL;
}

static Error *find_leak(Docket *docket, Arena *arena, bool *has_leaked) {
    *has_leaked = false;
    for (size_t lane = 0; lane < docket->lanes && !docket->court.is_fresh; lane++)
        TRY(error_copy(arena, executor_check_leak(&docket->deciders[lane], has_leaked)));
    return NULL;
}

// All that the batch taught is suspect after a leak.
static Error *redo(Docket *docket, Arena *arena, Candidates batch, const Candidate *untried,
                   double ceiling) {
    session_rest(docket->court.session);
    for (size_t site = 0; site < docket->court.site_count; site++)
        forget_ledger(docket, site);
    memcpy(batch.items, untried, batch.count * sizeof *untried);
    return decide_all(docket, arena, batch, ceiling);
}

static bool any_sets_global(Candidates batch) {
    array_each (candidate, &batch)
        if (edit_sets_global(candidate->edit))
            return true;
    return false;
}

// A fresh start costs many trials, so at first only the usual suspects get one.
static Error *redo_after_leak(Docket *docket, Arena *arena, Candidates batch,
                              const Candidate *untried, double ceiling) {
    Court *court = &docket->court;
    bool has_leaked;
    TRY(find_leak(docket, arena, &has_leaked));
    if (has_leaked && !court->is_wary && any_sets_global(batch)) {
        court->is_wary = true;
        TRY(redo(docket, arena, batch, untried, ceiling));
        TRY(find_leak(docket, arena, &has_leaked));
    }
    if (!has_leaked)
        return NULL;
    court->is_fresh = true;
    TRY(redo(docket, arena, batch, untried, ceiling));
    court->is_fresh = ++docket->leaks >= MAX_LEAKS;
    return NULL;
}

// The spectrum's lists grow as probes refute patches.
static void take_new(Arena *arena, Indexes known, Indexes *own) {
    for (size_t i = own->count; i < known.count; i++)
        array_push(arena, own, known.items[i]);
}

Error *docket_decide(Docket *docket, Arena *arena, Candidates batch, double ceiling) {
    take_new(arena, docket->court.spectrum->passing, &docket->court.passing);
    take_new(arena, docket->court.spectrum->failing, &docket->court.failing);
    const Candidate *untried = arena_copy(arena, batch.items, batch.count * sizeof *untried);
    TRY(decide_all(docket, arena, batch, ceiling));
    uint64_t decided = docket_count(docket);
    TRY(redo_after_leak(docket, arena, batch, untried, ceiling));
    docket->deciders[0].candidates -= docket_count(docket) - decided;
    learn(docket, batch);
    return NULL;
}
