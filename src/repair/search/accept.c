// Which candidates are confirmed as plain text, and what a later one then has to beat.
#include "repair/search/private.h"

#include "repair/tuning.h"

#include <math.h>

bool search_has_mended_fault(const SearchState *search) {
    return findings_remainder(&search->result->findings) != REMAINDER_RELATED;
}

bool search_is_answered(const SearchState *search, const RoundPlan *plan) {
    const Findings *findings = &search->result->findings;
    if (findings->patches.count || findings_remainder(findings) == REMAINDER_MACHINE)
        return true;
    bool is_first_page = plan->page == 0 && plan->region == 0 &&
                         (plan->depth == DEPTH_QUICK || plan->depth == DEPTH_SLOW);
    return findings_remainder(findings) == REMAINDER_LOAD_TIME &&
           !(is_first_page && version_hash(plan->base->version) ==
                                  version_hash(findings->partials.items[0].version));
}

double search_cost_to_beat(const SearchState *search, const RoundPlan *plan) {
    return search_is_answered(search, plan)
               ? finding_price(findings_best(&search->result->findings)->items)
               : (double)INFINITY;
}

void search_restore_deadline(SearchState *search) {
    if (search->deadline > 0)
        stop_set_deadline(search->options->stop, search->deadline);
    search->deadline = 0;
}

// The search for other failures may well take all the time that it is given.
static void advance_deadline(SearchState *search) {
    double left = stop_seconds_left(search->options->stop);
    if (search->deadline > 0 || isinf(left))
        return;
    search->deadline = clock_now() + left;
    stop_set_deadline(search->options->stop,
                      search->deadline - MIN(left * VALIDATION_SHARE, MOST_CLOSING_SECONDS));
}

// Takes note that the best finding has changed. `before` is the earlier best, or zeroed.
static void take_best(SearchState *search, Finding before) {
    const SearchContext *context = search->context;
    const Finding *best = findings_best(&search->result->findings)->items;
    bool had_mended_fault = before.remainder != REMAINDER_RELATED;
    bool mends_more = !before.version || best->failing < before.failing;
    if (had_mended_fault && mends_more)
        search->waiting.count = search->rounds_after_patch = search->work_after_patch = 0;
    if (best->failing ? search_has_mended_fault(search) && !had_mended_fault : mends_more)
        search->options->on_first_patch(search->options->context, best);
    if (best->failing == 0 && mends_more) {
        search_restore_deadline(search);
        search->kept_seconds =
            MIN(stop_seconds_left(session_stop(context->session)) * VALIDATION_SHARE,
                MOST_VALIDATION_SECONDS);
    } else if (search_has_mended_fault(search)) {
        advance_deadline(search);
    }
}

// A test that refutes a patch joins those that filter candidates.
static Error *confirm(SearchState *search, SearchWork *work, const Version *version,
                      bool is_partial) {
    const SearchContext *context = search->context;
    Findings *findings = &search->result->findings;
    Finding before =
        findings_best(findings)->count ? findings_best(findings)->items[0] : (Finding){0};
    size_t refuted = work->refuted.count;
    TRY(findings_confirm(findings, (VersionList){&version, 1, 1}, is_partial, &work->refuted));
    if (findings_best(findings)->count && findings_best(findings)->items[0].version == version)
        take_best(search, before);
    spectrum_catch_up(context->session, context->arena, work->plan.base->spectrum);
    const Judgement *judgements =
        work->refuted.count > refuted ? array_last(&work->refuted).judgements : NULL;
    for (size_t probe = 0, included = 0;
         judgements && probe < session_probe_count(context->session) && included < MAX_LEADS;
         probe++) {
        if (judgements[probe].verdict != VERDICT_PASS &&
            judgements[probe].verdict != VERDICT_BROKEN) {
            spectrum_include(context->arena, work->plan.base->spectrum, probe);
            included += !session_was_failing(context->session, probe);
        }
    }
    return NULL;
}

const Version *search_version_of(const SearchState *search, const SearchWork *work,
                                 const Candidate *candidate) {
    const Edit *edit = candidate->edit;
    const Source *original = program_original(search->context->program, edit->anchor->unit);
    return version_extend(search->context->arena, work->plan.base->version, original, edit,
                          candidate->cost);
}

double search_ceiling(const SearchState *search, const RoundPlan *plan) {
    const SearchBase *base = plan->base;
    double margin =
        search->options->top > 1 && base->version->steps.count == 0 ? ALTERNATIVE_MARGIN : 0;
    return search_cost_to_beat(search, plan) + margin - version_next_cost(base->version);
}

static int by_merit(const void *a, const void *b) {
    return candidate_beats(b, a) - candidate_beats(a, b);
}

Candidates candidates_with_status(Arena *arena, Candidates candidates, CandidateStatus status) {
    Candidates chosen = {0};
    array_each (candidate, &candidates)
        if (candidate->fitness.status == status)
            array_push(arena, &chosen, *candidate);
    array_sort(&chosen, by_merit);
    return chosen;
}

// A failing probe that is left to the plain build may still fail there.
static bool may_be_partial(const SearchState *search) {
    return session_count_failing(search->context->session) >
           search->result->spectrum->failing.count;
}

static size_t count_filters(const SearchWork *work) {
    return work->plan.base->spectrum->passing.count + work->plan.base->spectrum->failing.count;
}

// The candidates that passed are decided again, because another probe has been included.
static Error *decide_again(SearchState *search, SearchWork *work, Candidates batch) {
    Candidates passed = {0};
    array_each (candidate, &batch)
        if (candidate->fitness.status == CANDIDATE_PASSES)
            array_push(work->round.arena, &passed, *candidate);
    TRY(scheduler_decide(&work->round.scheduler, work->round.arena, passed,
                         search_ceiling(search, &work->plan)));
    for (size_t at = 0, next = 0; next < passed.count; at++)
        if (batch.items[at].fitness.status == CANDIDATE_PASSES)
            batch.items[at] = passed.items[next++];
    return NULL;
}

static bool is_costly_to_confirm(const Session *session) {
    return session_runner(session)->restore ||
           (session_runner(session)->runs_tests && session_probe_count(session) > MEASURED_TESTS);
}

// How many others that the probes cannot tell from the candidate came before it; SIZE_MAX when it
// has been taken already, or there are enough of them. They may yet differ on other inputs.
static size_t take(const SearchState *search, SearchWork *work, const Candidate *candidate) {
    Arena *arena = work->round.arena;
    if (!map_add(arena, &work->taken, KEY_OF(candidate->serial)))
        return SIZE_MAX;
    size_t lookalikes = map_count(arena, &work->behaviours, KEY_OF(candidate->fitness.behaviour));
    return lookalikes < (is_costly_to_confirm(search->context->session) ? 1 : MAX_LOOKALIKES)
               ? lookalikes
               : SIZE_MAX;
}

static void keep_waiting(SearchState *search, const SearchWork *work, const Candidate *candidate) {
    const Version *version =
        search->waiting.count < MAX_WAITING ? search_version_of(search, work, candidate) : NULL;
    if (version)
        array_push(search->context->arena, &search->waiting, version);
}

Error *search_take_patches(SearchState *search, SearchWork *work, Candidates batch) {
    Candidates passing = candidates_with_status(work->round.arena, batch, CANDIDATE_PASSES);
    array_each (candidate, &passing) {
        size_t lookalikes = take(search, work, candidate);
        if (lookalikes == SIZE_MAX)
            continue;
        bool is_best = lookalikes == 0 &&
                       version_next_cost(work->plan.base->version) + candidate_price(candidate) <
                           search_cost_to_beat(search, &work->plan);
        if (!is_best)
            keep_waiting(search, work, candidate);
        const Version *version = is_best ? search_version_of(search, work, candidate) : NULL;
        if (!version || work->refuted.count >= MAX_REFUTED)
            continue;
        size_t filters = count_filters(work);
        TRY(confirm(search, work, version, may_be_partial(search)));
        if (count_filters(work) > filters) {
            TRY(decide_again(search, work, batch));
            return search_take_patches(search, work, batch);
        }
    }
    return NULL;
}

// Those that mend the same fault as the best partial fix are its alternatives.
static Error *take_alternatives(SearchState *search, SearchWork *work, Candidates better) {
    const FindingList *partials = &search->result->findings.partials;
    array_each (candidate, &better) {
        if (!search_has_mended_fault(search) || candidate->fitness.remaining != search->remaining)
            continue;
        double price = version_next_cost(work->plan.base->version) + candidate_price(candidate);
        double best = finding_price(partials->items);
        size_t lookalikes =
            price <= best + ALTERNATIVE_MARGIN ? take(search, work, candidate) : SIZE_MAX;
        const Version *version =
            lookalikes == 0 && price < best ? search_version_of(search, work, candidate) : NULL;
        if (version && work->refuted.count < MAX_REFUTED)
            TRY(confirm(search, work, version, true));
        else if (lookalikes != SIZE_MAX)
            keep_waiting(search, work, candidate);
    }
    return NULL;
}

static Error *try_partial_fix(SearchState *search, SearchWork *work, const Candidate *candidate,
                              size_t *fewest_failing) {
    const FindingList *partials = &search->result->findings.partials;
    const Version *version = candidate->fitness.failing < *fewest_failing
                                 ? search_version_of(search, work, candidate)
                                 : NULL;
    if (!version)
        return NULL;
    take(search, work, candidate);
    TRY(confirm(search, work, version, true));
    bool is_best =
        partials->count && version_hash(partials->items->version) == version_hash(version);
    if (is_best)
        search->remaining = candidate->fitness.remaining;
    if (is_best || search_has_mended_fault(search))
        *fewest_failing = candidate->fitness.failing;
    return NULL;
}

Error *search_confirm_partial_fix(SearchState *search, SearchWork *work, Candidates batch) {
    const Findings *findings = &search->result->findings;
    Candidates better = candidates_with_status(work->round.arena, batch, CANDIDATE_BETTER);
    if (search->options->skips_partial || findings->patches.count || better.count == 0 ||
        findings_remainder(findings) == REMAINDER_MACHINE)
        return NULL;
    array_each (candidate, &better) {
        if (candidate->fitness.mends_cluster) {
            TRY(try_partial_fix(search, work, candidate, &search->fewest_failing[1]));
            break;
        }
    }
    if (findings->patches.count == 0)
        TRY(try_partial_fix(search, work, better.items, &search->fewest_failing[0]));
    return take_alternatives(search, work, better);
}

static int by_cost(const void *a, const void *b) {
    const Version *left = *(const Version *const *)a;
    const Version *right = *(const Version *const *)b;
    return left->cost != right->cost ? ORDER(left->cost, right->cost)
                                     : ORDER(version_hash(left), version_hash(right));
}

Error *search_confirm_alternatives(SearchState *search) {
    Findings *findings = &search->result->findings;
    array_sort(&search->waiting, by_cost);
    VersionList chosen = {search->waiting.items};
    double best = search_has_mended_fault(search) ? finding_price(findings->partials.items)
                                                  : findings_best_cost(findings);
    while (chosen.count < search->waiting.count && chosen.count + 1 < search->options->top &&
           chosen.items[chosen.count]->cost <= best + ALTERNATIVE_MARGIN)
        chosen.count++;
    FindingList refuted = {0};
    return findings_confirm(findings, chosen, search_has_mended_fault(search), &refuted);
}
