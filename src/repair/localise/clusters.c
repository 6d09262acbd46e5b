#include "repair/localise/clusters.h"

#include "repair/tuning.h"

#include <string.h>

// The failing or the passing probes that filter candidates.
static Indexes measured(Arena *arena, const Spectrum *spectrum, bool are_failing) {
    Indexes probes = {0};
    for (size_t probe = 0; probe < spectrum->probes; probe++) {
        const SpectrumProfile *profile = &spectrum->profiles[probe];
        if (!profile->is_ignored && (profile->judgement.verdict != VERDICT_PASS) == are_failing)
            array_push(arena, &probes, probe);
    }
    return probes;
}

static bool was_failing(const Spectrum *spectrum, size_t probe) {
    Verdict verdict = spectrum->baseline->judgements[probe].verdict;
    return verdict != VERDICT_PASS && verdict != VERDICT_FLAKY;
}

// SIZE_MAX when the tests reach none. `passing` is by mark.
static size_t most_suspicious(const Spectrum *spectrum, Indexes tests, const size_t *passing) {
    size_t best = SIZE_MAX;
    double highest = 0;
    for (size_t mark = 0; mark < spectrum->marks; mark++) {
        double score =
            ochiai(spectrum_count_reaching(spectrum, tests, mark), tests.count, passing[mark]);
        best = score > highest ? mark : best;
        highest = MAX(highest, score);
    }
    return best;
}

static const Node *function_of(const Node *statement) {
    return node_enclosing(statement->parent, NODE_FUNCTION);
}

// The last cluster takes all that there is no room for.
static size_t cluster_at(Arena *arena, const MutantSchema *schema, Spectrum *spectrum,
                         size_t mark) {
    Site *const *sites = schema->sites.items;
    for (size_t i = 0; i < spectrum->clusters.count; i++)
        if (function_of(sites[spectrum->clusters.items[i].mark]->node) ==
            function_of(sites[mark]->node))
            return i + 1;
    if (spectrum->clusters.count < MAX_CLUSTERS)
        array_push(arena, &spectrum->clusters, (Cluster){mark});
    return spectrum->clusters.count;
}

void clusters_find(Arena *arena, const MutantSchema *schema, Spectrum *spectrum) {
    Indexes left = measured(arena, spectrum, true);
    size_t failing = 0;
    for (size_t probe = 0; probe < spectrum->probes; probe++)
        failing += was_failing(spectrum, probe);
    if (spectrum->suite->oracles.count || left.count == 0 || failing < 2)
        return;
    if (spectrum->needs_rebuilds) {
        clusters_by_file(arena, spectrum);
        return;
    }
    Indexes passed = measured(arena, spectrum, false);
    size_t *passing = NEW_ARRAY(arena, size_t, spectrum->marks);
    for (size_t mark = 0; mark < spectrum->marks; mark++)
        passing[mark] = spectrum_count_reaching(spectrum, passed, mark);
    for (size_t mark; (mark = most_suspicious(spectrum, left, passing)) != SIZE_MAX;) {
        size_t cluster = cluster_at(arena, schema, spectrum, mark);
        size_t kept = 0;
        array_each (test, &left) {
            if (spectrum_reaches(spectrum, *test, (Indexes){&mark, 1}))
                spectrum->profiles[*test].cluster = cluster;
            else
                left.items[kept++] = *test;
        }
        left.count = kept;
    }
}

void clusters_by_file(Arena *arena, Spectrum *spectrum) {
    if (spectrum->suite->oracles.count)
        return;
    Indexes failing = measured(arena, spectrum, true);
    Map by_file = {0}; // of the first test's SpectrumProfile
    array_each (test, &failing) {
        const Probe *probe = &spectrum->suite->probes.items[*test];
        Str file = str_of(probe->file ? probe->file : probe->name);
        const SpectrumProfile *first = map_get(&by_file, file);
        if (!first && spectrum->clusters.count < MAX_CLUSTERS)
            array_push(arena, &spectrum->clusters, (Cluster){SIZE_MAX});
        spectrum->profiles[*test].cluster = first ? first->cluster : spectrum->clusters.count;
        if (!first)
            map_put(arena, &by_file, file, &spectrum->profiles[*test]);
    }
}

// The marks' share of the cluster's suspicion. A slow cluster comes after all others.
static double interest(const Cluster *cluster, Indexes marks) {
    double highest = 0;
    array_each (mark, &marks)
        highest = MAX(highest, cluster->suspicion[*mark]);
    return (cluster->total > 0 ? highest / cluster->total : 0) - (cluster->is_slow ? 1 : 0);
}

bool clusters_choose_lead(const Spectrum *spectrum, Indexes marks, size_t turn, size_t *cluster) {
    size_t order[MAX_CLUSTERS];
    double interests[MAX_CLUSTERS];
    size_t count = 0;
    size_t tests = 0;
    for (size_t i = 0; i < spectrum->clusters.count; i++) {
        const Cluster *each = &spectrum->clusters.items[i];
        size_t before = tests;
        array_each (test, &each->tests)
            tests += spectrum_reaches(spectrum, *test, marks);
        if (tests == before)
            continue;
        double own = interest(each, marks);
        size_t at = count++;
        for (; at > 0 && interests[at - 1] < own; at--) {
            order[at] = order[at - 1];
            interests[at] = interests[at - 1];
        }
        order[at] = i;
        interests[at] = own;
    }
    *cluster = count ? order[turn % count] + 1 : 0;
    if (count == 0 || spectrum->clusters.count == 1)
        return true;
    return spectrum->clusters.items[order[0]].is_slow ? turn > 0 && turn <= tests : turn < tests;
}

static bool edits_within(const Version *version, const Source *original, Span span) {
    array_each (step, &version->steps)
        array_each (splice, &step->splices)
            if (strcmp(step->original->path, original->path) == 0 &&
                splice->span.start <= span.end && splice->span.end >= span.start)
                return true;
    return false;
}

// The statements of the functions that the version edits, and those outside any that it edits.
static Indexes edited_marks(Arena *arena, const Program *program, const Version *version) {
    Indexes marks = {0};
    size_t mark = 0;
    array_each (unit, &program->units) {
        array_each (statement, &(*unit)->marked) {
            const Node *function = function_of(*statement);
            if (edits_within(version, &(*unit)->source, (function ? function : *statement)->span))
                array_push(arena, &marks, mark);
            mark++;
        }
    }
    return marks;
}

// A test has another cause when it fails just as before, and either runs none of the edited
// functions, or is of a cluster that points elsewhere and has no test that was mended.
static bool has_other_cause(const Spectrum *spectrum, Indexes edited, size_t probe,
                            const Judgement *judgements) {
    const SpectrumProfile *profile = &spectrum->profiles[probe];
    Judgement before = spectrum->baseline->judgements[probe];
    if (profile->is_ignored || judgements[probe].verdict != before.verdict ||
        judgements[probe].distance != before.distance)
        return false;
    if (!spectrum->needs_rebuilds &&
        (edited.count == 0 || !spectrum_reaches(spectrum, probe, edited)))
        return true;
    if (!profile->cluster)
        return false;
    const Cluster *cluster = &spectrum->clusters.items[profile->cluster - 1];
    array_each (mark, &edited)
        if (*mark == cluster->mark)
            return false;
    array_each (test, &cluster->tests)
        if (judgements[*test].verdict == VERDICT_PASS)
            return false;
    return true;
}

ClusterRemainder clusters_remainder(const Program *program, const Spectrum *spectrum,
                                    const Version *version, const Judgement *judgements) {
    if (spectrum->suite->oracles.count)
        return REMAINDER_RELATED;
    Arena *arena = arena_new();
    Indexes edited = edited_marks(arena, program, version);
    ClusterRemainder remainder = REMAINDER_MACHINE;
    size_t explained = 0;
    for (size_t probe = 0; probe < spectrum->probes; probe++) {
        if (!was_failing(spectrum, probe) || judgements[probe].verdict == VERDICT_PASS)
            continue;
        bool is_searched = !spectrum->profiles[probe].is_unsearched;
        // A whole command fails along with any of its tests.
        if (is_searched && spectrum->suite->probes.items[probe].is_plain_only)
            continue;
        explained++;
        if (is_searched && !has_other_cause(spectrum, edited, probe, judgements))
            remainder = REMAINDER_RELATED;
        else if (is_searched)
            remainder = MIN(remainder, spectrum->profiles[probe].cluster ? REMAINDER_OTHER
                                                                         : REMAINDER_LOAD_TIME);
    }
    arena_free(arena);
    return explained ? remainder : REMAINDER_RELATED;
}
