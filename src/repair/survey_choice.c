// Which probes filter candidates. The others only confirm patches.
#include "repair/survey_private.h"

#include "repair/tuning.h"

#include <math.h>

typedef struct {
    size_t probe, kinship, distance;
} Neighbour;

static int by_kinship(const void *a, const void *b) {
    const Neighbour *left = a;
    const Neighbour *right = b;
    if (left->kinship != right->kinship)
        return ORDER(right->kinship, left->kinship);
    return left->distance != right->distance ? ORDER(left->distance, right->distance)
                                             : ORDER(left->probe, right->probe);
}

// A test's name starts with its file, so the nearest names are those of the same file and folder.
static Neighbour neighbour_of(const Lab *lab, size_t probe, Indexes failing) {
    Neighbour neighbour = {probe, 0, SIZE_MAX};
    const Probe *probes = lab->suite.probes.items;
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

// Loading every file of a large suite a second time would take longer than the search. The tests
// that are left out still confirm each patch, and one that refutes a patch is heeded from then on.
static void leave_out_distant_tests(Survey *survey, Arena *arena) {
    const Lab *lab = survey->lab;
    Indexes failing = {0};
    Array(Neighbour) neighbours = {0};
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++)
        if (lab_was_failing(lab, probe) && failing.count < MEASURED_TESTS)
            array_push(arena, &failing, probe);
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++)
        if (lab->baseline.judgements[probe].verdict == VERDICT_PASS &&
            !suite_duty(&lab->suite, probe))
            array_push(arena, &neighbours, neighbour_of(lab, probe, failing));
    array_sort(&neighbours, by_kinship);
    for (size_t i = 0; neighbours.count > MEASURED_TESTS && i < neighbours.count; i++) {
        Profile *profile = &survey->spectrum->profiles[neighbours.items[i].probe];
        profile->is_ignored =
            i >= (neighbours.items[i].kinship == 2 ? 2 * MEASURED_TESTS : MEASURED_TESTS / 4);
        profile->limits = survey_generous_limits(survey, neighbours.items[i].probe);
    }
}

// A probe that is far slower than the quickest failing one would make every run of it the main
// cost.
static double slow_seconds(const Lab *lab) {
    double quickest = INFINITY;
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++)
        if (lab_was_failing(lab, probe) && !lab->suite.probes.items[probe].is_plain_only)
            quickest = MIN(quickest, lab->baseline.outcomes[probe].seconds);
    return MAX(SLOW_PROBE_SECONDS, quickest * SLOW_PROBE_FACTOR);
}

static void leave_out(Survey *survey, size_t probe) {
    survey->spectrum->profiles[probe].is_ignored = true;
    survey->spectrum->profiles[probe].limits = survey_generous_limits(survey, probe);
}

// One time may be long by chance, or because the test was the first to load something, so only a
// probe that is slow beyond doubt is not measured.
static void leave_out_slow_probes(Survey *survey) {
    const Outcome *outcomes = survey->lab->baseline.outcomes;
    double seconds = slow_seconds(survey->lab) * SURELY_SLOW_FACTOR;
    for (size_t probe = 0; probe < survey->lab->suite.probes.count; probe++)
        if (outcomes[probe].ending == ENDING_EXIT && outcomes[probe].seconds > seconds)
            leave_out(survey, probe);
}

void survey_drop_slow_probes(Survey *survey) {
    const Outcome *outcomes = survey->lab->baseline.outcomes;
    double seconds = survey->request.is_complete ? (double)INFINITY : slow_seconds(survey->lab);
    array_each (probe, &survey->probes)
        if (outcomes[*probe].ending == ENDING_EXIT &&
            MIN(outcomes[*probe].seconds, survey->measures[*probe].used.seconds) > seconds)
            leave_out(survey, *probe);
}

void survey_choose_probes(Survey *survey, Arena *arena) {
    const Spectrum *parent = survey->request.parent;
    if (!parent && !survey->request.is_complete && survey->lab->target.runner->runs_tests)
        leave_out_distant_tests(survey, arena);
    if (!parent && !survey->request.is_complete)
        leave_out_slow_probes(survey);
    for (size_t probe = 0; probe < survey->lab->suite.probes.count; probe++) {
        Profile *profile = &survey->spectrum->profiles[probe];
        if (parent && parent->profiles[probe].is_ignored)
            *profile = (Profile){parent->profiles[probe].judgement, profile->reached,
                                 .limits = parent->profiles[probe].limits, .is_ignored = true};
        if (survey->lab->suite.probes.items[probe].is_plain_only)
            *profile = (Profile){.reached = profile->reached, .is_ignored = true};
        if (!profile->is_ignored)
            array_push(arena, &survey->probes, probe);
    }
}
