#include "difftest/origins.h"

#include "difftest/fit.h"
#include "difftest/seeds.h"
#include "hook.h"
#include "lang/outline/outline.h"
#include "os/file.h"

#include <string.h>

enum { FIRST_CALLS = 24, MOST_KEPT_BYTES = 24 << 20, OUTPUT_LIMIT = 1 << 20 };

// In tests.
typedef struct {
    size_t enough;   // that call a function, once its change has been reached
    size_t patience; // in a row that call none which needs more
    size_t most;
} CaptureEffort;

typedef struct {
    const Site *site; // NULL without a hook
    Indexes marks;
    Seeds seeds;
    Map seen;
    size_t tests;
    bool is_reached;
} Watched;

typedef struct {
    Arena *arena; // for what is captured
    const FunctionsRequest *request;
    Variant *source;
    Array(Watched) functions;
    CaptureEffort effort;
    size_t idle_tests;
} Capturer;

static bool covers_any(const Outcome *outcome, Indexes marks) {
    for (size_t i = 0; i < outcome->covered_count; i++)
        array_each (mark, &marks)
            if (outcome->covered[i] == *mark)
                return true;
    return false;
}

static bool has_number(Indexes numbers, size_t number) {
    array_each (each, &numbers)
        if (*each == number)
            return true;
    return false;
}

// Of the statements of the function that the test ran.
static uint64_t path_within(const Capturer *capturer, const Node *function,
                            const Outcome *outcome) {
    const MutantSchema *schema = &capturer->source->schema;
    uint64_t path = 0;
    for (size_t i = 0; i < outcome->covered_count; i++) {
        const Node *node = schema->sites.items[outcome->covered[i]]->node;
        if (node->unit == function->unit && span_contains(function->span, node->span))
            path += str_hash(KEY_OF(outcome->covered[i]), 0);
    }
    return path;
}

static Trial trial_of(const Capturer *capturer, const Probe *test) {
    const Variant *source = capturer->source;
    const Session *session = source->request.session;
    return (Trial){&source->build,
                   source->schema.sites.count,
                   .probe = test,
                   .step_limit = UINT64_MAX >> 12,
                   .seconds = session_hasty_limit(session) * (capturer->request->is_hasty ? 1 : 4),
                   .output_limit = OUTPUT_LIMIT,
                   .covers = true};
}

static bool wants_hits(const Watched *function, bool is_key) {
    return is_key || !function->is_reached;
}

static Indexes missing_hits(Arena *scratch, const HookCapture *capture) {
    Indexes missing = {0};
    array_each (hit, &capture->hits) {
        bool is_known = false;
        array_each (call, &capture->calls)
            is_known |= call->number == *hit;
        if (!is_known)
            array_push(scratch, &missing, *hit);
    }
    return missing;
}

// A call that reaches the change is known only once it has passed, so the test runs again, once for
// all functions. That of a test which ends there is the last.
static Error *fetch_hits(Capturer *capturer, Arena *scratch, const Seed *like,
                         const Outcome *outcome, HookCapture *captures, Watched *const *functions,
                         size_t count) {
    HookCapture again[HOOK_MOST_SITES];
    HookCapture *askers[HOOK_MOST_SITES];
    size_t asked = 0;
    for (size_t i = 0; i < count; i++) {
        HookCapture *capture = &captures[i];
        if (covers_any(outcome, functions[i]->marks) && capture->hits.count == 0 && capture->count)
            array_push(scratch, &capture->hits, capture->count);
        again[asked] = (HookCapture){capture->site, .numbers = missing_hits(scratch, capture)};
        askers[asked] = capture;
        asked += again[asked].numbers.count && wants_hits(functions[i], like->is_key);
    }
    if (asked)
        TRY(hooks_capture(scratch, capturer->source->request.lane,
                          trial_of(capturer, &like->origin.test), again, asked, &(Outcome){0}));
    for (size_t i = 0; i < asked; i++)
        array_append(scratch, &askers[i]->calls, again[i].calls);
    return NULL;
}

static void take_calls(Capturer *capturer, Seed like, const Outcome *outcome,
                       const HookCapture *capture, Watched *function) {
    Arena *arena = capturer->arena;
    bool keeps_hits = wants_hits(function, like.is_key);
    like.is_near = covers_any(outcome, function->marks) || capture->hits.count;
    function->tests += capture->calls.count || capture->count;
    function->is_reached |= capture->calls.count && (like.is_near || function->marks.count == 0);
    like.path = path_within(capturer, function->site->node, outcome);
    array_each (call, &capture->calls) {
        Seed seed = like;
        seed.origin.number = call->number;
        seed.is_hit = has_number(capture->hits, call->number);
        seed.is_key &= call->number > 0;
        uint64_t hash = value_hash(&call->call, 0);
        Seed *known = map_get(&function->seen, KEY_OF(hash));
        if (known)
            known->is_hit |= seed.is_hit;
        if (known || (arena_size(arena) > MOST_KEPT_BYTES && !(keeps_hits && seed.is_hit) &&
                      function->seeds.count))
            continue;
        seed.origin.call = value_copy(arena, &call->call);
        known = arena_copy(arena, &seed, sizeof seed);
        map_put(arena, &function->seen, KEY_OF(hash), known);
        array_push(arena, &function->seeds, known);
    }
}

static bool needs_more(const Capturer *capturer, const Watched *function) {
    return function->site && (!function->is_reached || function->tests < capturer->effort.enough);
}

// Captures the functions from `*next` on, as many as one trial can.
static Error *run_test(Capturer *capturer, Arena *scratch, const Probe *test, bool is_key,
                       size_t *next) {
    HookCapture captures[HOOK_MOST_SITES];
    Watched *functions[HOOK_MOST_SITES];
    size_t count = 0;
    for (; *next < capturer->functions.count && count < HOOK_MOST_SITES; ++*next) {
        Watched *function = &capturer->functions.items[*next];
        if (!function->site || !(is_key || needs_more(capturer, function)))
            continue;
        // Where many tests have passed the change by, only the calls that reach it are of interest.
        bool is_full = !is_key && function->tests >= capturer->effort.enough;
        functions[count] = function;
        captures[count++] =
            (HookCapture){function->site, is_full ? 0 : FIRST_CALLS, .marks = function->marks};
    }
    Outcome outcome;
    if (count == 0)
        return NULL;
    TRY(hooks_capture(scratch, capturer->source->request.lane, trial_of(capturer, test), captures,
                      count, &outcome));
    Seed like = {{*test, .steps = outcome.steps, .seconds = outcome.seconds}, is_key};
    TRY(fetch_hits(capturer, scratch, &like, &outcome, captures, functions, count));
    for (size_t i = 0; i < count; i++) {
        take_calls(capturer, like, &outcome, &captures[i], functions[i]);
        capturer->idle_tests = captures[i].calls.count ? 0 : capturer->idle_tests;
    }
    return NULL;
}

static bool has_enough(const Capturer *capturer) {
    array_each (function, &capturer->functions)
        if (needs_more(capturer, function) &&
            (!function->is_reached || capturer->idle_tests < capturer->effort.patience))
            return false;
    return true;
}

// The test programs of a whole command stand for it, but its scripts may make other calls.
static bool is_worth_running(const Capturer *capturer, const Probe *test, bool is_key) {
    bool lacks_calls = is_key && capturer->request->key_tests.count == 1;
    array_each (function, &capturer->functions)
        lacks_calls |= function->site && !function->is_reached;
    return !test->is_plain_only || (test->host && lacks_calls);
}

// Sets `*is_whole` if no test was left out for a function that lacks calls.
static Error *run_tests(Capturer *capturer, Arena *arena, Arena *scratch, bool *is_whole) {
    const FunctionsRequest *request = capturer->request;
    size_t keys = request->key_tests.count;
    size_t count = MIN(keys + request->tests.count, capturer->effort.most);
    for (size_t i = 0; i < count; i++) {
        if (i >= MIN(keys, capturer->effort.patience) && has_enough(capturer))
            break;
        const Probe *test =
            i < keys ? &request->key_tests.items[i] : &request->tests.items[i - keys];
        capturer->idle_tests++;
        bool runs = is_worth_running(capturer, test, i < keys);
        for (size_t next = 0; runs && next < capturer->functions.count;) {
            arena_reset(scratch);
            TRY(error_copy(arena, run_test(capturer, scratch, test, i < keys, &next)));
        }
    }
    *is_whole = count == keys + request->tests.count;
    return NULL;
}

static Watched function_in(Arena *arena, const Variant *source, const FunctionsVersion *version,
                           const Node *node) {
    const Site *site = node ? mutant_schema_find(&source->schema, node, SITE_CALL) : NULL;
    Watched function = {site && !site->is_omitted ? site : NULL};
    array_each (statement, &version->changed) {
        const Site *mark = mutant_schema_find(&source->schema, *statement, SITE_STATEMENT);
        if (function.site && mark && node_is_within(*statement, node))
            array_push(arena, &function.marks, mark->id);
    }
    return function;
}

static void add_redefined(Arena *arena, const Unit *unit, const Unit *other, Map *names) {
    Outline outlines[] = {outline_of_code(arena, unit->source),
                          outline_of_code(arena, other->source)};
    DefinitionChanges changes = outline_changes(arena, &outlines[0], &outlines[1]);
    array_each (change, &changes)
        if (definition_changed(*change)->kind == DEFINITION_VALUE)
            map_add(arena, names, definition_changed(*change)->word);
}

static Map find_redefined(Arena *arena, const FunctionsRequest *request) {
    Map names = {0};
    array_each (unit, &request->versions.items[request->source].units)
        array_each (version, &request->versions)
            array_each (other, &version->units)
                if (strcmp((*unit)->source.path, (*other)->source.path) == 0 &&
                    !str_equal((*unit)->source.bytes, (*other)->source.bytes))
                    add_redefined(arena, *unit, *other, &names);
    return names;
}

Error *origins_capture(Arena *arena, const FunctionsRequest *request, Variant *source,
                       ChosenOrigins *chosen) {
    static const CaptureEffort thorough = {40, 120, SIZE_MAX}, hasty = {8, 24, 200};
    const FunctionsVersion *version = &request->versions.items[request->source];
    const Runner *runner = session_runner(source->request.session);
    Capturer capturer = {arena_new(), request, source,
                         .effort = request->is_hasty ? hasty : thorough};
    // Each of these tests is a whole program or command.
    bool is_costly = runner->builds_in_tree || runner->shares_runs;
    if (is_costly)
        capturer.effort = (CaptureEffort){capturer.effort.enough / 4, capturer.effort.patience / 8,
                                          capturer.effort.most};
    array_each (node, &version->functions)
        array_push(capturer.arena, &capturer.functions,
                   function_in(capturer.arena, source, version, *node));
    Arena *scratch = arena_new();
    bool is_whole = false;
    Error *error = run_tests(&capturer, arena, scratch, &is_whole);
    Map redefined = find_redefined(capturer.arena, request);
    const char *folder = path_folder(arena, box_shelf(source->request.lane->box));
    for (size_t i = 0; i < capturer.functions.count; i++) {
        const Watched *function = &capturer.functions.items[i];
        chosen[i] =
            (ChosenOrigins){{.private_folder = folder},
                            {.tests = function->tests, .is_known = is_whole && function->site}};
        arena_reset(scratch);
        if (function->seeds.count)
            seeds_choose(arena, scratch,
                         &(SeedChoice){function->site->node, function->seeds, &redefined,
                                       request->is_hasty, is_costly},
                         &chosen[i]);
    }
    arena_free(scratch);
    arena_free(capturer.arena);
    return error;
}
