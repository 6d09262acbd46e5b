// Naming the tests and cases whose verdict depends on more than the code.
#include "engine/result/notes.h"

enum { MOST_TRACED = 2, MOST_NOTES = 5 };

typedef enum { RESULT_UNKNOWN, RESULT_PASSES, RESULT_FAILS } Result;

// How `test` ends in a plain run with only `others`.
static Result run_with(const Session *session, Indexes others, size_t test) {
    Arena *arena = arena_new();
    Indexes order = {0};
    array_append(arena, &order, others);
    array_push(arena, &order, test);
    Examination plain;
    Result result = session_examine(session, session_lane(session, 0), arena, (Sources){0}, order,
                                    false, &plain) ||
                            plain.judgements[test].verdict == VERDICT_BROKEN
                        ? RESULT_UNKNOWN
                    : plain.judgements[test].verdict == VERDICT_PASS ? RESULT_PASSES
                                                                     : RESULT_FAILS;
    arena_free(arena);
    return result;
}

static Indexes tests_before(Arena *arena, size_t test) {
    Indexes earlier = {0};
    for (size_t probe = 0; probe < test; probe++)
        array_push(arena, &earlier, probe);
    return earlier;
}

// The one of `suspects` after which `test` has `result`, as it has after all. NULL when it takes
// several.
static const char *bisect(const Session *session, Indexes suspects, size_t test, Result result) {
    bool is_shown = true;
    while (suspects.count > 1) {
        Indexes half = {suspects.items, suspects.count / 2};
        is_shown = run_with(session, half, test) == result;
        suspects =
            is_shown ? half : (Indexes){half.items + half.count, suspects.count - half.count};
    }
    return suspects.count && (is_shown || run_with(session, suspects, test) == result)
               ? session_probe(session, suspects.items[0])->name
               : NULL;
}

// The functions below say what is wrong with the test, or give NULL when nothing is.

static const char *passes_alone(const EngineRun *run, size_t probe, bool traces,
                                UnsteadyTest *test) {
    Indexes earlier = tests_before(run->arena, probe);
    Result in_order = earlier.count == 0 ? RESULT_PASSES
                      : traces           ? run_with(run->session, earlier, probe)
                                         : RESULT_UNKNOWN;
    test->kind = in_order == RESULT_PASSES ? UNSTEADY_FLAKY : UNSTEADY_ORDER;
    if (in_order == RESULT_PASSES)
        return "is flaky: it failed once and then passed, so it was set aside";
    if (in_order == RESULT_UNKNOWN)
        return "is order-dependent or flaky: it failed among the others and passes alone, so it "
               "was set aside";
    test->after = bisect(run->session, earlier, probe, RESULT_FAILS);
    return format(run->arena,
                  "is order-dependent: it passes alone and fails on state left by %s, so it was "
                  "set aside",
                  test->after ? test->after : "earlier tests");
}

static const char *fails_in_worker(const EngineRun *run, size_t probe, UnsteadyTest *test) {
    if (probe == 0 || run_with(run->session, (Indexes){0}, probe) != RESULT_FAILS)
        return NULL;
    test->after = bisect(run->session, tests_before(run->arena, probe), probe, RESULT_PASSES);
    return format(run->arena,
                  "is order-dependent: it passes only after %s, so it only confirms patches",
                  test->after ? test->after : "other tests");
}

static const char *describe(const EngineRun *run, const SpectrumProfile *profile, size_t probe,
                            size_t *traced, UnsteadyTest *test) {
    test->kind = UNSTEADY_ORDER;
    if (profile->dependence == DEPENDENCE_PASSES_ALONE)
        return passes_alone(run, probe, (*traced)++ < MOST_TRACED, test);
    if (session_verdict(run->session, probe) == VERDICT_FLAKY) {
        test->kind = UNSTEADY_FLAKY;
        return "is flaky: it both passes and fails on the same code, so it was set aside";
    }
    switch (profile->dependence) {
    case DEPENDENCE_LEAKS:
        test->kind = UNSTEADY_STATE;
        return "leaks state: it behaves differently when it runs twice, so each run had a fresh "
               "start, which is slower";
    case DEPENDENCE_NEEDS_OTHERS:
        return "is order-dependent: it gets further after other tests have run. darn runs it "
               "alone, so give it its own set-up";
    case DEPENDENCE_FAILS_LATER:
        return "is order-dependent: it fails on state left by a later test, so it only confirms "
               "patches";
    case DEPENDENCE_FAILS_IN_WORKER:
        return (*traced)++ < MOST_TRACED ? fails_in_worker(run, probe, test) : NULL;
    default: return NULL;
    }
}

UnsteadyTests unsteady_list(const EngineRun *run, const Spectrum *spectrum, Strings *notes) {
    Arena *arena = run->arena;
    const Suite *suite = session_suite(run->session);
    UnsteadyTests tests = {0};
    Map named = {0};
    size_t traced = 0;
    for (size_t probe = 0; probe < suite->probes.count; probe++) {
        UnsteadyTest test = {suite->probes.items[probe].name};
        if (set_aside_find(session_tests_set_aside(run->session), test.name))
            continue;
        const char *fault = describe(run, &spectrum->profiles[probe], probe, &traced, &test);
        if (!fault || !map_add(arena, &named, str_of(test.name)))
            continue;
        array_push(arena, &tests, test);
        if (tests.count <= MOST_NOTES)
            array_push(arena, notes, format(arena, "%s %s.", test.name, fault));
    }
    if (tests.count > MOST_NOTES)
        array_push(
            arena, notes,
            format(arena, "Unsteady too: %zu more, which --json lists.", tests.count - MOST_NOTES));
    return tests;
}

const char *unsteadiness_name(Unsteadiness kind) {
    static const char *const names[] = {[UNSTEADY_FLAKY] = "flaky",
                                        [UNSTEADY_ORDER] = "order-dependent",
                                        [UNSTEADY_STATE] = "state-leaking"};
    return names[kind];
}
