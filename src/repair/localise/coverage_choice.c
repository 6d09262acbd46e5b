// Which probes filter candidates. The others only confirm patches.
#include "repair/localise/coverage_private.h"

#include "repair/tuning.h"

#include <math.h>

// Once the passing tests that are measured took this long in the first run, only quick ones follow.
static const double measured_seconds = 3, quick_seconds = 0.01;

typedef struct {
    size_t probe, kinship, distance;
} Neighbour;

static bool is_target(const Session *session, size_t probe) {
    return session_was_failing(session, probe) && session_is_searched(session, probe);
}

void coverage_leave_out(const CoverageRun *run, size_t probe) {
    run->spectrum->profiles[probe].is_ignored = true;
    run->spectrum->profiles[probe].limits = coverage_generous_limits(run, probe);
}

static int by_kinship(const void *a, const void *b) {
    const Neighbour *left = a;
    const Neighbour *right = b;
    if (left->kinship != right->kinship)
        return ORDER(right->kinship, left->kinship);
    return left->distance != right->distance ? ORDER(left->distance, right->distance)
                                             : ORDER(left->probe, right->probe);
}

// A test's name starts with its file, so the nearest names are those of the same file and folder.
static Neighbour neighbour_of(const Session *session, size_t probe, Indexes failing) {
    Neighbour neighbour = {probe, 0, SIZE_MAX};
    const Probe *probes = session_suite(session)->probes.items;
    array_each (other, &failing) {
        Str name = str_of(probes[*other].name);
        size_t common = str_common_prefix(str_of(probes[probe].name), name);
        size_t file = str_find(name, STR("."));
        size_t folder = file == STR_NOT_FOUND ? 0 : file;
        while (folder > 0 && name.data[folder - 1] != '/')
            folder--;
        size_t kinship = common > file ? 2 : common >= folder;
        neighbour.kinship = MAX(neighbour.kinship, kinship);
        neighbour.distance =
            MIN(neighbour.distance, probe > *other ? probe - *other : *other - probe);
    }
    return neighbour;
}

// Tests that have a host are bounded while they are measured.
static void leave_out_beyond_time(CoverageRun *run, const Neighbour *neighbours, size_t count) {
    double spent = 0;
    for (size_t i = 0; i < count; i++) {
        size_t probe = neighbours[i].probe;
        double seconds = session_outcome(run->session, probe)->seconds;
        if (run->spectrum->profiles[probe].is_ignored || session_probe(run->session, probe)->host)
            continue;
        if (seconds > quick_seconds && spent + seconds > measured_seconds)
            coverage_leave_out(run, probe);
        else
            spent += seconds;
    }
}

// Loading every file of a large suite a second time would take longer than the search. The tests
// that are left out still confirm each patch, and one that refutes a patch is then included.
static void leave_out_distant_tests(CoverageRun *run, Arena *arena) {
    const Session *session = run->session;
    Indexes failing = {0};
    Array(Neighbour) neighbours = {0};
    for (size_t probe = 0; probe < session_probe_count(session); probe++)
        if (is_target(session, probe) && failing.count < MEASURED_TESTS)
            array_push(arena, &failing, probe);
    for (size_t probe = 0; probe < session_probe_count(session); probe++)
        if (session_verdict(session, probe) == VERDICT_PASS &&
            !suite_oracle(session_suite(session), probe))
            array_push(arena, &neighbours, neighbour_of(session, probe, failing));
    array_sort(&neighbours, by_kinship);
    for (size_t i = 0; neighbours.count > MEASURED_TESTS && i < neighbours.count; i++) {
        SpectrumProfile *profile = &run->spectrum->profiles[neighbours.items[i].probe];
        profile->is_ignored =
            i >= (neighbours.items[i].kinship == 2 ? 2 * MEASURED_TESTS : MEASURED_TESTS / 4);
        profile->limits = coverage_generous_limits(run, neighbours.items[i].probe);
    }
    leave_out_beyond_time(run, neighbours.items, neighbours.count);
}

// Whether two failing probes are known to be alike, so that the quicker can stand for the other.
typedef bool Likeness(const CoverageRun *run, size_t a, size_t b);

static bool share_file(const CoverageRun *run, size_t a, size_t b) {
    const Probe *probes = session_suite(run->session)->probes.items;
    return !probes[a].file || !probes[b].file || str_is(str_of(probes[a].file), probes[b].file);
}

static bool share_cluster(const CoverageRun *run, size_t a, size_t b) {
    return run->spectrum->profiles[a].cluster == run->spectrum->profiles[b].cluster;
}

// A probe that is far slower than the quickest failing one would make every run of it the main
// cost. With `are_alike`, only the failing probes like `probe` count.
static double slow_seconds(const CoverageRun *run, size_t probe, Likeness *are_alike) {
    const Session *session = run->session;
    double quickest = INFINITY;
    for (size_t other = 0; other < session_probe_count(session); other++)
        if (is_target(session, other) && !session_probe(session, other)->is_plain_only &&
            (!are_alike || are_alike(run, probe, other)))
            quickest = MIN(quickest, session_outcome(session, other)->seconds);
    return MAX(SLOW_PROBE_SECONDS, quickest * SLOW_PROBE_FACTOR);
}

static void leave_out_if_slow(CoverageRun *run, size_t probe, double seconds, Likeness *are_alike) {
    const Session *session = run->session;
    if (seconds <= SLOW_PROBE_SECONDS || session_outcome(session, probe)->ending != ENDING_EXIT ||
        seconds <= slow_seconds(run, probe, session_was_failing(session, probe) ? are_alike : NULL))
        return;
    coverage_leave_out(run, probe);
}

static bool share_run(const Session *session, size_t a, size_t b) {
    const Probe *probes = session_suite(session)->probes.items;
    return probes[a].host && probes[a].host == probes[b].host && probes[a].title &&
           probes[b].title &&
           ORDER(session_outcome(session, a)->seconds, session_outcome(session, b)->seconds) == 0;
}

// By probe. The tests that a framework names within one program all have that program's time.
static double *own_seconds(const Session *session, Arena *arena) {
    size_t count = session_probe_count(session);
    double *seconds = NEW_ARRAY(arena, double, count);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && share_run(session, first, end);)
            end++;
        for (size_t probe = first; probe < end; probe++)
            seconds[probe] = session_outcome(session, probe)->seconds / (double)(end - first);
    }
    return seconds;
}

// A test that runs long would take the time of the search, once it is instrumented.
static void leave_out_long_tests(CoverageRun *run, Arena *arena) {
    const Session *session = run->session;
    const double *seconds = own_seconds(session, arena);
    double quickest = INFINITY;
    for (size_t probe = 0; probe < session_probe_count(session); probe++)
        if (is_target(session, probe) && !session_probe(session, probe)->is_plain_only &&
            !run->spectrum->profiles[probe].is_ignored)
            quickest = MIN(quickest, seconds[probe]);
    for (size_t probe = 0; probe < session_probe_count(session); probe++) {
        double least =
            session_was_failing(session, probe) ? LONG_FAILURE_SECONDS : LONG_PROBE_SECONDS;
        if (seconds[probe] > MAX(least, quickest * LONG_PROBE_FACTOR) &&
            session_outcome(session, probe)->ending <= ENDING_SIGNAL)
            coverage_leave_out(run, probe);
    }
}

void coverage_drop_slow_probes(CoverageRun *run) {
    Spectrum *spectrum = run->spectrum;
    if (run->request.is_complete)
        return;
    double slow = slow_seconds(run, 0, NULL);
    array_each (cluster, &spectrum->clusters)
        cluster->is_slow = true;
    array_each (probe, &run->probes) {
        double seconds =
            MIN(session_outcome(run->session, *probe)->seconds, run->measures[*probe].used.seconds);
        size_t cluster = spectrum->profiles[*probe].cluster;
        leave_out_if_slow(run, *probe, seconds, share_cluster);
        if (cluster && seconds <= slow)
            spectrum->clusters.items[cluster - 1].is_slow = false;
    }
    // Some cluster has to lead the first round.
    if (spectrum->clusters.count && spectrum_count_slow(spectrum) == spectrum->clusters.count)
        spectrum->clusters.items[0].is_slow = false;
}

void coverage_choose_probes(CoverageRun *run, Arena *arena) {
    const Spectrum *parent = run->request.parent;
    bool may_leave_out = !parent && !run->request.is_complete;
    if (may_leave_out && session_runner(run->session)->runs_tests)
        leave_out_distant_tests(run, arena);
    // One time may be long by chance, or because the test was the first to load something, so only
    // a probe that is slow beyond doubt is not measured.
    const Outcome *outcomes = session_baseline(run->session)->outcomes;
    for (size_t probe = 0; may_leave_out && probe < session_probe_count(run->session); probe++)
        leave_out_if_slow(run, probe, outcomes[probe].seconds / SURELY_SLOW_FACTOR, share_file);
    if (may_leave_out && session_runner(run->session)->runs_tests)
        leave_out_long_tests(run, arena);
    for (size_t probe = 0; probe < session_probe_count(run->session); probe++) {
        SpectrumProfile *profile = &run->spectrum->profiles[probe];
        if (parent && parent->profiles[probe].is_ignored)
            *profile =
                (SpectrumProfile){parent->profiles[probe].judgement, profile->reached,
                                  .limits = parent->profiles[probe].limits, .is_ignored = true,
                                  .is_unsearched = profile->is_unsearched};
        if (session_probe(run->session, probe)->is_plain_only)
            *profile = (SpectrumProfile){.reached = profile->reached,
                                         .is_ignored = true,
                                         .is_unsearched = profile->is_unsearched};
        if (!profile->is_ignored)
            array_push(arena, &run->probes, probe);
    }
}
