#include "repair/search/findings.h"

#include "repair/tuning.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Session *session;
    VersionList versions;
    bool stops_early;
    Finding *results;      // by version
    Judgement *judgements; // for each version, by probe
} Examining;

// A test that passed before and fails once now may be flaky, so the same run is made again.
static Error *retry_regressions(const Session *session, Lane *lane, Arena *arena,
                                Examination *examination) {
    Indexes broken = {0};
    for (size_t probe = 0; probe < session_probe_count(session); probe++)
        if (session_verdict(session, probe) == VERDICT_PASS &&
            examination->judgements[probe].verdict == VERDICT_FAIL)
            array_push(arena, &broken, probe);
    if (!session_runner(session)->runs_tests || broken.count == 0 || broken.count > MOST_FLAKY)
        return NULL;
    Examination again = *examination;
    size_t count = suite_room(session_suite(session));
    again.outcomes = NEW_ARRAY(arena, Outcome, count);
    again.judgements = NEW_ARRAY(arena, Judgement, count);
    for (size_t probe = 0; probe < count; probe++)
        again.judgements[probe].verdict = VERDICT_BROKEN;
    TRY(session_examine_more(session, lane, arena, session_order(session, arena), false, &again));
    array_each (probe, &broken)
        if (again.judgements[*probe].verdict == VERDICT_PASS)
            examination->judgements[*probe].verdict = VERDICT_FLAKY;
    return NULL;
}

// The finding gets no version when its text does not build or is objected to.
static Error *examine_one(void *context, size_t task, Lane *lane, Arena *arena) {
    Examining *examining = context;
    const Session *session = examining->session;
    const Version *version = examining->versions.items[task];
    Examination examination;
    TRY(session_examine(session, lane, arena, version->files, session_order(session, arena),
                        examining->stops_early, &examination));
    const char *objection = NULL;
    bool is_worth_checking = examination.failing == 0 || !examining->stops_early;
    if (examination.build.succeeded && is_worth_checking)
        TRY(session_object(session, lane->box, arena, &examination.build, &objection));
    if (!examination.build.succeeded || objection)
        return NULL;
    TRY(retry_regressions(session, lane, arena, &examination));
    size_t count = suite_room(session_suite(session));
    Judgement *kept =
        memcpy(&examining->judgements[task * count], examination.judgements, count * sizeof *kept);
    examining->results[task] = (Finding){version, kept};
    return NULL;
}

static bool has_failure(const Session *session, const Judgement *judgements) {
    for (size_t probe = 0; probe < session_probe_count(session); probe++)
        if (judgements[probe].verdict != VERDICT_PASS && judgements[probe].verdict < VERDICT_FLAKY)
            return true;
    return false;
}

static bool is_degenerate(const Validation *validation) {
    array_each (violation, &validation->violations)
        if (violation->oracle->least)
            return true;
    return false;
}

// What refutes the finding becomes a probe, and so counts among those that it fails. A degenerate
// one is not even a partial fix.
static Error *validate(Findings *findings, Finding *finding, Judgement *judgements,
                       bool stops_early) {
    const Suite *suite = session_suite(findings->session);
    Arena *scratch = arena_new();
    Validation validation;
    Error *error = validator_check(findings->validator, scratch, finding->version->files,
                                   stops_early, judgements, &validation);
    finding->penalty = rank_weight(FEATURE_DRIFT) * validation.drift;
    size_t known = suite->probes.count;
    if (!error && validation.violations.count)
        error = validator_learn(findings->validator, array_last(&validation.violations).oracle);
    if (suite->probes.count > known)
        judgements[known] = (Judgement){VERDICT_FAIL, 1};
    else if (validation.violations.count && !has_failure(findings->session, judgements))
        finding->version = NULL;
    if (is_degenerate(&validation))
        finding->version = NULL;
    error = error_copy(findings->arena, error);
    arena_free(scratch);
    finding->version = error ? NULL : finding->version;
    return error && error->kind == ERROR_PROJECT ? NULL : error;
}

static Error *examine(Findings *findings, VersionList versions, bool stops_early,
                      FindingList *results) {
    Arena *arena = findings->arena;
    const Session *session = findings->session;
    size_t count = suite_room(session_suite(session));
    *results = (FindingList){NEW_ARRAY(arena, Finding, versions.count), versions.count};
    Examining examining = {session, versions, stops_early, results->items,
                           NEW_ARRAY(arena, Judgement, versions.count * count)};
    Error *error = session_run_tasks(session, arena, versions.count, examine_one, &examining);
    bool validates = findings->validator && findings->validator->is_open;
    array_each (result, results) {
        Judgement *judgements = &examining.judgements[(size_t)(result - results->items) * count];
        if (validates && error)
            result->version = NULL;
        if (validates && result->version && !(stops_early && has_failure(session, judgements)))
            error = validate(findings, result, judgements, stops_early);
        // Probes that are learnt later are in the reserve, which it has faced.
        for (size_t probe = session_probe_count(session); probe < count; probe++)
            judgements[probe] = (Judgement){VERDICT_PASS};
        for (size_t probe = 0; result->version && probe < session_probe_count(session); probe++) {
            if (result->judgements[probe].verdict == VERDICT_FLAKY)
                session_set_aside(session, probe);
            result->failing += result->judgements[probe].verdict != VERDICT_PASS &&
                               session_verdict(session, probe) != VERDICT_FLAKY;
        }
        if (result->failing && !stops_early)
            result->remainder = clusters_remainder(findings->program, findings->spectrum,
                                                   result->version, result->judgements);
    }
    return error;
}

double finding_price(const Finding *finding) {
    return finding->version->cost + finding->penalty;
}

static void add_by_price(Arena *arena, FindingList *list, Finding finding) {
    array_push(arena, list, finding);
    size_t at = list->count - 1;
    for (; at > 0 && finding_price(&list->items[at - 1]) > finding_price(&finding); at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = finding;
}

static bool pass_alike(const Session *session, const Finding *a, const Finding *b) {
    for (size_t probe = 0; probe < session_probe_count(session); probe++)
        if (session_verdict(session, probe) != VERDICT_FLAKY &&
            (a->judgements[probe].verdict == VERDICT_PASS) !=
                (b->judgements[probe].verdict == VERDICT_PASS))
            return false;
    return true;
}

// A fix of one whole fault is worth more than one that mends some tests of another too.
static void add_partial_fix(Findings *findings, Finding finding) {
    FindingList *partials = &findings->partials;
    bool is_whole = finding.remainder != REMAINDER_RELATED;
    int order =
        partials->count ? ORDER(is_whole, partials->items->remainder != REMAINDER_RELATED) : 1;
    order = order ? order : ORDER(partials->items->failing, finding.failing);
    if (order > 0)
        *partials = (FindingList){0};
    if (order > 0 || (order == 0 && pass_alike(findings->session, partials->items, &finding)))
        add_by_price(findings->arena, partials, finding);
}

static bool is_partial_fix(const Session *session, const Finding *finding) {
    for (size_t probe = 0; probe < session_probe_count(session); probe++)
        if (session_verdict(session, probe) == VERDICT_PASS &&
            finding->judgements[probe].verdict != VERDICT_PASS)
            return false;
    return finding->failing < session_count_failing(session);
}

Error *findings_confirm(Findings *findings, VersionList versions, bool are_partial,
                        FindingList *refuted) {
    VersionList fresh = {0};
    array_each (version, &versions) {
        uint64_t hash = version_hash(*version);
        if (map_add(findings->arena, &findings->examined, KEY_OF(hash)))
            array_push(findings->arena, &fresh, *version);
    }
    FindingList results = {0};
    Error *error = examine(findings, fresh, !are_partial, &results);
    array_each (result, &results) {
        if (result->version && result->failing == 0) {
            add_by_price(findings->arena, &findings->patches, *result);
            continue;
        }
        array_push(findings->arena, refuted, *result);
        if (are_partial && result->version && is_partial_fix(findings->session, result))
            add_partial_fix(findings, *result);
    }
    return error;
}

// The last edit is needed, since the version without it failed.
static Error *minimise(Findings *findings, Finding *patch) {
    for (size_t step = patch->version->steps.count - 1; step-- > 0;) {
        const Version *smaller = version_without(findings->arena, patch->version, step);
        FindingList results = {0};
        if (smaller)
            TRY(examine(findings, (VersionList){&smaller, 1, 1}, patch->failing == 0, &results));
        if (results.count && results.items[0].version &&
            pass_alike(findings->session, results.items, patch) &&
            results.items[0].remainder >= patch->remainder)
            *patch = results.items[0];
    }
    return NULL;
}

FindingList *findings_best(Findings *findings) {
    return findings->patches.count ? &findings->patches : &findings->partials;
}

ClusterRemainder findings_remainder(const Findings *findings) {
    return findings->patches.count == 0 && findings->partials.count
               ? findings->partials.items[0].remainder
               : REMAINDER_RELATED;
}

Error *findings_minimise(Findings *findings, size_t top) {
    FindingList *best = findings_best(findings);
    FindingList found = *best;
    *best = (FindingList){0};
    Map seen = {0};
    Error *error = NULL;
    for (size_t i = 0; i < found.count && best->count < top; i++) {
        error = error ? error : minimise(findings, &found.items[i]);
        uint64_t hash = version_hash(found.items[i].version);
        if (map_add(findings->arena, &seen, KEY_OF(hash)))
            add_by_price(findings->arena, best, found.items[i]);
    }
    return error;
}

double findings_best_cost(const Findings *findings) {
    return findings->patches.count ? finding_price(findings->patches.items) : (double)INFINITY;
}
