#include "explain/pair.h"

#include "explain/noise.h"
#include "lang/evaluate.h"
#include "os/thread.h"
#include "run/exception.h"

#include <math.h>

// A run that takes longer is worth a thread.
static const double overlap_seconds = 0.002;
enum {
    MOST_SIGHTINGS = 24,
    SHOWN_LOG = 2000,
    // Once so many inputs have hung at the full limit, the limit falls to a multiple of the longest
    // run that ended, or of the runner's least steps.
    PATIENT_HANGS = 3,
    HANG_FACTOR = 20,
    RESTARTS = 2, // the differences that are checked in a new process
};

typedef struct {
    Contender contender;
    Arena *arena, *scratch; // its own, since the two may work at once
    Nodes changed;
    Specimen specimen;
    bool *is_changed, *was_reached; // by mark
    bool reaches_in_loading;
    Nodes atoms;
    Observation last;
    Error *error;
} Half;

struct Pair {
    Arena *arena;
    PairRequest request;
    Half halves[2];
    Changed changed;
    Map comparisons;
    Masks masks;
    Str input; // that is running
    bool is_slow, must_be_plain, has_returned;
    Str last_manner;
    uint64_t most_steps;
    size_t hangs, restarts, noisy, unsteady;
};

static Side side_in(const Pair *pair, const Half *half, Arena *arena, const Outcome *outcome) {
    return side_of(arena, half->contender.session, half->contender.lane->box,
                   pair->request.observed, outcome);
}

static Error *open_plainly(Half *half) {
    const Contender *contender = &half->contender;
    return specimen_open(half->arena, contender->session, contender->lane, contender->files,
                         (Units){0}, &half->specimen);
}

static Error *run_sample(const Pair *pair, Half *half, Outcome *outcome) {
    Observation observation;
    TRY(specimen_run(&half->specimen, half->arena, pair->request.sample, &observation));
    *outcome = observation.outcome;
    return NULL;
}

static Error *check_loads(const Pair *pair, Half *half, Outcome *plain) {
    const Target *target = session_target(half->contender.session);
    TRY(open_plainly(half));
    TRY(run_sample(pair, half, plain));
    if (plain->is_broken || !exception_stops_loading(half->arena, target->config, plain))
        return NULL;
    Str log = str_trim(plain->errors.size ? plain->errors : plain->output);
    return error_new(half->arena, ERROR_PROJECT,
                     "correct the error above, or install what is missing",
                     "the %s does not load:\n%.*s", target->title,
                     STR_ARG(str_from(log, log.size - MIN(log.size, SHOWN_LOG))));
}

static void find_marks(Half *half) {
    Specimen *specimen = &half->specimen;
    half->is_changed = NEW_ARRAY(half->arena, bool, specimen->board.sites.count);
    half->was_reached = NEW_ARRAY(half->arena, bool, specimen->board.sites.count);
    array_each (statement, &half->changed)
        half->is_changed[switchboard_find(&specimen->board, *statement, SITE_STATEMENT)->id] = true;
    for (size_t i = 0; i < specimen->loaded.covered_count; i++) {
        uint32_t mark = specimen->loaded.covered[i];
        half->was_reached[mark] = true;
        half->reaches_in_loading |= half->is_changed[mark];
    }
}

static Error *open_half(const Pair *pair, Half *half) {
    const Contender *contender = &half->contender;
    Outcome plain = {.is_broken = true};
    Outcome warm;
    contender->lane->lists_writes = pair->request.observed.files;
    if (pair->request.sample.data)
        TRY(check_loads(pair, half, &plain));
    const Node *lookout = changed_lookout(half->arena, half->changed, &half->atoms);
    TRY(specimen_open_watching(half->arena, contender->session, contender->lane, contender->files,
                               contender->units, lookout, half->atoms, &half->specimen));
    if (half->specimen.is_plain)
        return NULL;
    half->specimen.trial.hears = true;
    find_marks(half);
    if (lookout)
        half->atoms = switchboard_find(&half->specimen.board, lookout, SITE_STATEMENT)->atoms;
    // Undefined behaviour may well end in other ways in the two builds.
    if (plain.is_broken || plain.ending != ENDING_EXIT)
        return NULL;
    TRY(run_sample(pair, half, &warm));
    bool agrees =
        warm.ending != ENDING_EXIT ||
        ((warm.code == 0) == (plain.code == 0) &&
         !exception_stops_loading(half->arena, session_config(contender->session), &warm));
    return agrees ? NULL : open_plainly(half);
}

static void open_task(void *context, size_t task, size_t thread) {
    (void)thread;
    Pair *pair = context;
    Half *half = &pair->halves[task];
    if (!pair->must_be_plain)
        half->error = open_half(pair, half);
    else if (!half->specimen.is_plain)
        half->error = open_plainly(half);
}

Error *version_error(Arena *arena, bool is_new, const Error *error) {
    Error *copy = error_copy(arena, error);
    if (copy && copy->kind == ERROR_PROJECT)
        copy->message =
            format(arena, "in the %s version, %s", is_new ? "new" : "old", copy->message);
    return copy;
}

static Error *open_halves(Pair *pair, Arena *arena) {
    bool is_alone =
        session_runner(pair->request.old.session)->builds_in_tree && !pair->request.builds_overlap;
    thread_run_tasks(is_alone || pair->request.jobs < 2 ? 1 : 2, 2, open_task, pair);
    TRY(version_error(arena, false, pair->halves[0].error));
    return version_error(arena, true, pair->halves[1].error);
}

static Half new_half(Arena *arena, const Contender *contender, Nodes changed) {
    Half half = {*contender, arena_new(), arena_new()};
    array_each (statement, &changed)
        if (!contender->within || node_is_within(*statement, contender->within))
            array_push(arena, &half.changed, *statement);
    return half;
}

Error *pair_open(Arena *arena, const PairRequest *request, Pair **opened) {
    Pair *pair = *opened = NEW(arena, Pair);
    *pair = (Pair){arena, *request};
    Changeset changeset;
    TRY(changeset_between(arena, session_config(request->old.session)->root, request->old.files,
                          request->new.files, &changeset));
    pair->changed = changed_find(arena, changeset.changes, request->old.units, request->new.units);
    pair->halves[0] = new_half(arena, &request->old, pair->changed.old);
    pair->halves[1] = new_half(arena, &request->new, pair->changed.new);
    pair->changed.old = pair->halves[0].changed;
    pair->changed.new = pair->halves[1].changed;
    TRY(open_halves(pair, arena));
    // A warm run and a plain one differ in small ways, which must not look like the change.
    pair->must_be_plain = pair->halves[0].specimen.is_plain || pair->halves[1].specimen.is_plain;
    return pair->must_be_plain ? open_halves(pair, arena) : NULL;
}

void pair_close(Pair *pair) {
    if (!pair)
        return;
    for (Half *half = pair->halves; half < pair->halves + 2 && half->arena; half++) {
        lane_rest(half->contender.lane);
        half->contender.lane->lists_writes = false;
        arena_free(half->arena);
        arena_free(half->scratch);
    }
}

bool pair_blames_new(const Pair *pair) {
    return pair && !pair->halves[0].error && pair->halves[1].error;
}

static void run_task(void *context, size_t task, size_t thread) {
    (void)thread;
    Pair *pair = context;
    Half *half = &pair->halves[task];
    arena_reset(half->scratch);
    half->error = specimen_run(&half->specimen, half->scratch, pair->input, &half->last);
}

static void learn_limits(Pair *pair) {
    const Outcome *old = &pair->halves[0].last.outcome;
    const Outcome *new = &pair->halves[1].last.outcome;
    pair->is_slow = MIN(old->seconds, new->seconds) > overlap_seconds;
    pair->hangs += old->ending == ENDING_TIMEOUT || new->ending == ENDING_TIMEOUT;
    for (Half *half = pair->halves; half < pair->halves + 2; half++)
        if (half->last.outcome.ending == ENDING_EXIT)
            pair->most_steps = MAX(pair->most_steps, half->last.outcome.steps);
    for (Half *half = pair->halves; half < pair->halves + 2 && pair->hangs == PATIENT_HANGS;
         half++) {
        uint64_t *limit = &half->specimen.trial.step_limit;
        uint64_t least = session_runner(half->contender.session)->least_steps / 4;
        *limit = MIN(*limit, MAX(least, pair->most_steps) * HANG_FACTOR);
    }
}

static bool note_coverage(Half *half) {
    const Outcome *outcome = &half->last.outcome;
    bool reaches = half->reaches_in_loading;
    for (size_t i = 0; i < outcome->covered_count; i++) {
        half->was_reached[outcome->covered[i]] = true;
        reaches |= half->is_changed[outcome->covered[i]];
    }
    return reaches;
}

static bool datum_of_value(WireValue value, Datum *datum) {
    double number;
    if (value.kind == WIRE_BOOLEAN || value.kind == WIRE_NULL || value.kind == WIRE_UNDEFINED) {
        *datum = (Datum){value.kind == WIRE_BOOLEAN ? DATUM_BOOLEAN : DATUM_NULL,
                         .integer = value.integer};
        return true;
    }
    if (!wire_number(value, &number) || !isfinite(number))
        return false;
    bool is_whole = number == floor(number) && fabs(number) < 0x1p62;
    *datum = is_whole ? (Datum){DATUM_INTEGER, .integer = (int64_t)number}
                      : (Datum){DATUM_REAL, .real = number};
    return true;
}

static void add_sightings(Pair *pair, const Half *half, Comparison *comparison) {
    const Record *record = &half->last.outcome.record;
    for (size_t atom = 0; record->rows && atom + 1 < record->width; atom++) {
        const char *name = str_terminated(pair->arena, half->atoms.items[atom]->text);
        Map seen = {0};
        for (size_t row = 0; row < record->rows && seen.count < MOST_SIGHTINGS; row++) {
            WireValue value = record->values[row * record->width + atom + 1];
            Datum datum;
            if (datum_of_value(value, &datum) && map_add(half->scratch, &seen, KEY_OF(value)))
                array_push(pair->arena, &comparison->sightings, (Sighting){name, datum});
        }
    }
}

static Side kept_side(Pair *pair, const Half *half) {
    Side side = side_in(pair, half, half->scratch, &half->last.outcome);
    return (Side){side.kind, str_copy(pair->arena, side.shown), str_copy(pair->arena, side.manner),
                  str_copy(pair->arena, masks_apply(&pair->masks, half->scratch, side.result)),
                  half->last.path};
}

static bool sides_differ(const Side *a, const Side *b) {
    return !str_equal(a->manner, b->manner) || !str_equal(a->result, b->result);
}

static Error *run_old_again(Pair *pair, Side *again) {
    Half *old = &pair->halves[0];
    run_task(pair, 0, 0);
    TRY(error_copy(pair->arena, old->error));
    *again = side_in(pair, old, old->scratch, &old->last.outcome);
    again->result = masks_apply(&pair->masks, old->scratch, again->result);
    return NULL;
}

// A warm worker keeps its id and its addresses, so only a new one shows them to be noise.
static Error *unmask_process(Pair *pair, Comparison *comparison) {
    Half *old = &pair->halves[0];
    Side again;
    pair->restarts++;
    lane_rest(old->contender.lane);
    TRY(run_old_again(pair, &again));
    masks_learn(pair->arena, &pair->masks, comparison->old.result, again.result);
    comparison->old.result = masks_apply(&pair->masks, pair->arena, comparison->old.result);
    comparison->new.result = masks_apply(&pair->masks, pair->arena, comparison->new.result);
    comparison->differs = sides_differ(&comparison->old, &comparison->new);
    return NULL;
}

// Whether the two could be one text with other numbers in it.
static bool differ_in_numbers(Str a, Str b) {
    size_t start = str_common_prefix(a, b);
    Str rest = str_from(a, start - MIN(start, 1));
    for (size_t i = 0; i < MIN(rest.size, 4); i++)
        if (rest.data[i] >= '0' && rest.data[i] <= '9')
            return a.size > 4;
    return false;
}

// The old version runs again after the new one, so a clock that moved between them moves there too.
static Error *discount_noise(Pair *pair, Comparison *comparison) {
    Side again;
    if (!comparison->differs || comparison->old.kind == SIDE_HANGS)
        return NULL;
    TRY(run_old_again(pair, &again));
    if (!str_equal(again.manner, comparison->old.manner)) {
        *comparison = (Comparison){0};
        pair->unsteady++;
        return NULL;
    }
    if (!str_equal(comparison->old.manner, comparison->new.manner))
        return NULL;
    comparison->differs = !noise_covers(pair->halves[0].scratch, comparison->old.result,
                                        again.result, comparison->new.result);
    if (comparison->differs && !pair->must_be_plain && pair->restarts < RESTARTS &&
        differ_in_numbers(comparison->old.result, comparison->new.result))
        TRY(unmask_process(pair, comparison));
    pair->noisy += !comparison->differs;
    if (!comparison->differs)
        comparison->new.result = comparison->old.result;
    return NULL;
}

static Error *run_both(Pair *pair, Comparison *comparison) {
    Half *old = &pair->halves[0];
    Half *new = &pair->halves[1];
    thread_run_tasks(pair->is_slow && pair->request.jobs > 1 ? 2 : 1, 2, run_task, pair);
    TRY(error_copy(pair->arena, old->error ? old->error : new->error));
    if (old->last.outcome.is_broken || new->last.outcome.is_broken)
        return NULL;
    learn_limits(pair);
    bool reaches = note_coverage(old);
    reaches |= note_coverage(new);
    *comparison =
        (Comparison){.is_valid = true, .old = kept_side(pair, old), .new = kept_side(pair, new)};
    comparison->differs = sides_differ(&comparison->old, &comparison->new);
    pair->has_returned |=
        comparison->old.kind == SIDE_RETURNS || comparison->new.kind == SIDE_RETURNS;
    pair->last_manner = comparison->new.manner;
    add_sightings(pair, old, comparison);
    if (comparison->sightings.count == 0 || new->atoms.count > old->atoms.count)
        add_sightings(pair, new, comparison);
    TRY(discount_noise(pair, comparison));
    comparison->reaches_change =
        reaches || comparison->differs || pair->must_be_plain || !pair->changed.is_located;
    return NULL;
}

static Error *compare(void *context, Str input, const Comparison **found) {
    Pair *pair = context;
    *found = map_get(&pair->comparisons, input);
    if (*found)
        return NULL;
    Comparison *comparison = NEW(pair->arena, Comparison);
    pair->input = input;
    TRY(run_both(pair, comparison));
    map_put(pair->arena, &pair->comparisons, input, comparison);
    *found = comparison;
    return NULL;
}

Contrast pair_contrast(Pair *pair) {
    return (Contrast){pair, compare};
}

Data pair_constants(const Pair *pair, Arena *arena) {
    return domain_constants(arena, changed_parts(arena, &pair->changed));
}

Specimen *pair_specimen(Pair *pair, bool is_new) {
    return &pair->halves[is_new].specimen;
}

PairTally pair_tally(const Pair *pair, Arena *arena) {
    PairTally tally = {!pair->must_be_plain, .noisy = pair->noisy, .unsteady = pair->unsteady,
                       .is_located = pair->changed.is_located,
                       .only_manner = pair->has_returned ? STR("") : pair->last_manner};
    for (const Half *half = pair->halves; tally.sees_lines && half < pair->halves + 2; half++)
        for (size_t mark = 0; mark < half->specimen.board.marks; mark++)
            if (half->was_reached[mark])
                array_push(arena, &tally.reached, half->specimen.board.sites.items[mark]->node);
    return tally;
}

const Changed *pair_changed(const Pair *pair) {
    return &pair->changed;
}
