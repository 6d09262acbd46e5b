// Where the time went, for a search that it ended before the first candidate.
#include "engine/result/notes.h"

// Shorter phases are not worth naming.
static const double least_share = 0.05;

typedef struct {
    const char *activity, *remedy;
    double seconds;
} TimedPhase;

static int by_seconds(const void *a, const void *b) {
    const TimedPhase *left = a;
    const TimedPhase *right = b;
    return left->seconds != right->seconds ? ORDER(right->seconds, left->seconds)
                                           : ORDER(left->activity, right->activity);
}

FixOverrun timing_overrun(const EngineRun *run) {
    const Session *session = run->session;
    Arena *arena = run->arena;
    LaneTimes times =
        session_lane_count(session) ? session_lane(session, 0)->times : (LaneTimes){0};
    bool has_tests = session_runner(session) && session_runner(session)->runs_tests;
    const char *fewer_files = "name the files that may hold the fault, as in darn fix FILE";
    double total = clock_now() - run->request->started;
    TimedPhase phases[] = {
        {"building", NULL, times.building},
        {has_tests ? "running the tests" : "running the cases",
         has_tests ? "name the failing test with --test, so that fewer run first" : NULL,
         times.running_plainly},
        {"building with instrumentation", fewer_files, times.building_switched},
        run->baseline.runner ? (TimedPhase){"parsing and measuring coverage", fewer_files}
                             : (TimedPhase){"starting and parsing", NULL},
    };
    phases[3].seconds = total - times.building - times.running_plainly - times.building_switched;
    qsort(phases, COUNT_OF(phases), sizeof *phases, by_seconds);
    Buffer text = {.arena = arena};
    buffer_format(&text, "The budget ended before any candidate was tried: %s took %.1f s",
                  phases[0].activity, phases[0].seconds);
    for (size_t i = 1; i < COUNT_OF(phases) && phases[i].seconds > least_share * total; i++)
        buffer_format(&text, ", %s %.1f s", phases[i].activity, phases[i].seconds);
    buffer_add_string(&text, ".");
    return (FixOverrun){buffer_str(&text).data, phases[0].remedy};
}
