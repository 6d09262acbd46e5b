// The fast path's two ratios, each measured on one lane with its two sides taking turns, so that a
// busy machine slows both alike.
//
//   speed [PROJECT]      PROJECT must have a failing case or test; by default it is the longest
//                        of our subjects, as `make bench` lays it out
//
// Trials are timed only for a subject with cases: beside a fork, a test's own time says nothing.
#include "base/random.h"
#include "engine/run.h"
#include "lang/language.h"
#include "os/file.h"
#include "repair/search/search.h"
#include "repair/synth/terms.h"
#include "repair/tuning.h"
#include "repair/validate/executor.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TURNS = 4, TRIALS_PER_TURN = 1000, REBUILDS_PER_LIST = 8, TERMS_PER_HOLE = 32 };

// A process forked while this one is still small, since a fork costs more the more is mapped. For
// each byte that it reads, it runs one turn of forks and answers with a byte.
typedef struct {
    int orders, answers;
    pid_t process;
} Forker;

_Noreturn static void serve_forks(int orders, int answers) {
    for (char byte; read(orders, &byte, 1) == 1;) {
        for (size_t i = 0; i < TRIALS_PER_TURN; i++) {
            pid_t child = fork();
            if (child <= 0 || waitpid(child, NULL, 0) != child)
                _exit(child != 0);
        }
        if (write(answers, &byte, 1) != 1)
            break;
    }
    _exit(0);
}

static Error *failure(Arena *arena, const char *message) {
    return error_new(arena, ERROR_PROJECT, "see the head of bench/speed.c", "%s", message);
}

static Error *forker_open(Arena *arena, Forker *forker) {
    int orders[2];
    int answers[2];
    if (pipe2(orders, O_CLOEXEC) != 0 || pipe2(answers, O_CLOEXEC) != 0)
        return failure(arena, "cannot make a pipe");
    *forker = (Forker){orders[1], answers[0], fork()};
    if (forker->process == 0) {
        close(orders[1]);
        serve_forks(orders[0], answers[1]);
    }
    close(orders[0]);
    close(answers[1]);
    return forker->process < 0 ? failure(arena, "cannot fork") : NULL;
}

static void forker_close(const Forker *forker) {
    close(forker->orders);
    close(forker->answers);
    waitpid(forker->process, NULL, 0);
}

// Adds the seconds of one turn of each.
static Error *time_trials(const Round *round, const Forker *forker, double *trials, double *forks) {
    Decider *decider = round->scheduler.deciders;
    size_t probe = round->scheduler.batch.failing.items[0];
    double started = clock_now();
    for (size_t i = 0; i < TRIALS_PER_TURN; i++) {
        Outcome outcome;
        TRY(executor_run(decider, &(Candidate){&(Edit){0}}, probe, &outcome));
    }
    *trials += clock_now() - started;
    started = clock_now();
    char byte = 0;
    if (write(forker->orders, &byte, 1) != 1 || read(forker->answers, &byte, 1) != 1)
        return failure(round->arena, "the loop of forks has ended");
    *forks += clock_now() - started;
    return NULL;
}

// One list of candidates, summed over all turns.
typedef struct {
    size_t candidates, rebuilt;
    uint64_t runs;
    double fast_seconds;
    double rebuild_seconds; // for the whole list, estimated from those that were rebuilt
} Totals;

typedef struct {
    EngineRun engine;
    Forker forker;
    Random random;
    double trial_seconds, fork_seconds;
    Totals edits; // the operators' complete edits; they pay for the builds
    Totals terms; // the holes, each with its cheapest terms
} Bench;

static Candidate filled(Arena *arena, const Candidate *hole, const Node *term) {
    Candidate candidate = *hole;
    PlanSwitch item = {hole->switches.items[0].site, hole->switches.items[0].choice, term};
    candidate.edit = edit_fill(arena, hole->edit, term, 0);
    candidate.switches = (PlanSwitches){arena_copy(arena, &item, sizeof item), 1, 1};
    return candidate;
}

// As in synthesis, one run first shows which of the values in scope are numbers.
static Error *add_terms(Round *round, const Candidate *hole, Candidates *list) {
    const BatchContext *batch = &round->scheduler.batch;
    const Site *site = hole->switches.items[0].site;
    Maker maker = {round->arena, site->node->unit};
    bool is_condition = site->type == &type_boolean;
    size_t leads[MAX_LEADS];
    if (batch_leads(batch, hole, leads).count == 0)
        return NULL;
    Candidate first =
        filled(maker.arena, hole, is_condition ? make_boolean(maker, true) : site->node);
    TRY(decide_probe(round->scheduler.deciders, &first, leads[0], &(EquivalenceAnswer){0}));
    TermSource source = {maker, hole->edit, site,
                         equivalence_sample(batch_tree(batch, hole), leads[0]), STR("")};
    Fillings terms = is_condition ? terms_conditions(&source) : terms_values(&source);
    for (size_t i = 0; i < MIN(terms.count, TERMS_PER_HOLE); i++) {
        const Node *term = terms.items[i].code;
        if (is_condition || maker.unit->language->site_type(site->node, term) == site->type)
            array_push(maker.arena, list, filled(maker.arena, hole, term));
    }
    return NULL;
}

static Error *time_rebuilds(Bench *bench, Round *round, Candidates list, Totals *tally) {
    Candidates sample = {0};
    for (size_t i = 0; list.count && i < REBUILDS_PER_LIST; i++) {
        Candidate candidate = list.items[random_below(&bench->random, list.count)];
        candidate.tier = TIER_REBUILD;
        array_push(round->arena, &sample, candidate);
    }
    session_rest(bench->engine.session);
    double started = clock_now();
    TRY(scheduler_decide(&round->scheduler, round->arena, sample, INFINITY));
    tally->rebuild_seconds += (clock_now() - started) * (double)list.count / REBUILDS_PER_LIST;
    tally->rebuilt += sample.count;
    return NULL;
}

// Makes one of the two lists and decides it on the fast path.
static Error *time_list(Bench *bench, Round *round, Totals *tally, Candidates *list) {
    const Lane *lane = session_lane(bench->engine.session, 0);
    uint64_t runs = lane->executions;
    double started = clock_now();
    array_each (candidate, &round->candidates) {
        if (candidate->edit->is_hole && tally == &bench->terms)
            TRY(add_terms(round, candidate, list));
        else if (!candidate->edit->is_hole && tally == &bench->edits)
            array_push(round->arena, list, *candidate);
    }
    TRY(scheduler_decide(&round->scheduler, round->arena, *list, INFINITY));
    tally->fast_seconds += clock_now() - started;
    tally->candidates += list->count;
    tally->runs += lane->executions - runs;
    return NULL;
}

// The fast side pays for proposing the edits, the switched build and the coverage too.
static Error *time_round(Bench *bench, const SearchContext *context, const RoundPlan *plan,
                         Round *round) {
    double started = clock_now();
    TRY(round_open(context, plan, round));
    bench->edits.fast_seconds += clock_now() - started;
    if (round->candidates.count == 0)
        return failure(round->arena, "no candidate of the project can be switched");
    Candidates edits = {0};
    Candidates terms = {0};
    TRY(time_list(bench, round, &bench->edits, &edits));
    TRY(time_list(bench, round, &bench->terms, &terms));
    if (plan->depth == DEPTH_QUICK && !session_runner(bench->engine.session)->runs_tests)
        TRY(time_trials(round, &bench->forker, &bench->trial_seconds, &bench->fork_seconds));
    TRY(time_rebuilds(bench, round, edits, &bench->edits));
    return time_rebuilds(bench, round, terms, &bench->terms);
}

// The list is all that the search would switch at the most suspicious code, in its two builds.
static Error *take_turn(Bench *bench) {
    SearchContext context = engine_run_search_context(&bench->engine);
    SearchBase *base = search_root(&context);
    for (RoundDepth depth = DEPTH_QUICK; depth <= DEPTH_WIDE; depth++) {
        Round round;
        Error *error = error_copy(
            context.arena, time_round(bench, &context, &(RoundPlan){base, .depth = depth}, &round));
        round_close(&context, &round);
        TRY(error);
    }
    return NULL;
}

static void print_tally(const char *title, Totals tally) {
    printf("\n%zu candidates: %s\n"
           "fast path             %8.3f s, with its builds and %llu runs\n"
           "rebuilding each       %8.1f s, estimated from a seeded sample of %zu\n"
           "ratio                 %8.0f (target: 200)\n",
           tally.candidates / TURNS, title, tally.fast_seconds / TURNS,
           (unsigned long long)tally.runs / TURNS, tally.rebuild_seconds / TURNS, tally.rebuilt,
           tally.rebuild_seconds / tally.fast_seconds);
}

static void print_ratios(const Bench *bench) {
    double trials = (double)TURNS * TRIALS_PER_TURN;
    printf("means of %d turns\n", TURNS);
    if (bench->trial_seconds > 0)
        printf("\none confined worker   %8.0f trials a second\n"
               "fork, exit and wait   %8.0f a second\n"
               "ratio                 %8.2f (target: 0.5)\n",
               trials / bench->trial_seconds, trials / bench->fork_seconds,
               bench->fork_seconds / bench->trial_seconds);
    const Totals *edits = &bench->edits;
    const Totals *terms = &bench->terms;
    print_tally("the complete edits, which --plain tries too", *edits);
    print_tally("those, and each hole with its cheapest terms",
                (Totals){edits->candidates + terms->candidates, edits->rebuilt + terms->rebuilt,
                         edits->runs + terms->runs, edits->fast_seconds + terms->fast_seconds,
                         edits->rebuild_seconds + terms->rebuild_seconds});
}

static Error *measure(Arena *arena, const EngineRequest *request, Bench *bench) {
    Error *error = engine_run_start(arena, request, &bench->engine);
    if (!error && bench->engine.baseline.failing.count == 0)
        error = failure(arena, "nothing fails in the project");
    for (size_t turn = 0; !error && turn < TURNS; turn++)
        error = take_turn(bench);
    engine_run_close(&bench->engine);
    return error;
}

static Error *run(Arena *arena, const char *folder) {
    Config config;
    TRY(config_load(arena, &(Flags){.folder = folder}, &config));
    EngineRequest request = {&config, .jobs = 1, .started = clock_now()};
    Bench bench = {0};
    TRY(forker_open(arena, &bench.forker));
    Error *error = stop_open(arena, &request.stop);
    if (!error) {
        error = measure(arena, &request, &bench);
        stop_close(request.stop);
    }
    forker_close(&bench.forker);
    if (!error)
        print_ratios(&bench);
    return error;
}

int main(int count, char **arguments) {
    Arena *arena = arena_new();
    const char *usual =
        path_join(arena, path_folder(arena, DARN_BINARY), "subjects/projects/missing_guard");
    Error *error = run(arena, count > 1 ? arguments[1] : usual);
    if (error)
        fprintf(stderr, "error: %s\nhint: %s\n", error->message, error->hint);
    int status = error != NULL;
    arena_free(arena);
    return status;
}
