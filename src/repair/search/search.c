#include "repair/search/private.h"

#include "lang/language.h"
#include "project/sources.h"
#include "repair/tuning.h"
#include "repair/validate/executor.h"

static void take_clues(const SearchContext *context, SearchBase *base, size_t probe,
                       const Outcome *outcome) {
    const Case *item = suite_case(session_suite(context->session), probe);
    if (item && base->clues.inputs.count < CLUE_CASES)
        clues_add(context->arena, &base->clues, item->input, item->expected, outcome->output);
}

SearchBase *search_root(const SearchContext *context) {
    const Session *session = context->session;
    SearchBase *root = NEW(context->arena, SearchBase);
    *root = (SearchBase){NEW(context->arena, Version),
                         .judgements = session_baseline(session)->judgements};
    for (size_t probe = 0; probe < session_probe_count(session); probe++)
        if (session_was_failing(session, probe))
            take_clues(context, root, probe, session_outcome(session, probe));
    return root;
}

static void schedule(SearchState *search, RoundPlan plan, RoundDepth depth, double later) {
    plan.depth = depth;
    plan.priority += later;
    array_push(search->context->arena, &search->queue, plan);
}

static RoundDepth first_depth(const SearchState *search) {
    return search->context->is_plain ? DEPTH_SLOW : DEPTH_QUICK;
}

static bool favours_rebuilds(const Spectrum *spectrum) {
    array_each (probe, &spectrum->failing)
        if (spectrum->profiles[*probe].judgement.verdict == VERDICT_CRASH ||
            spectrum->profiles[*probe].limits.steps > HEAVY_STEPS)
            return true;
    return false;
}

static void schedule_following(SearchState *search, const SearchWork *work) {
    RoundPlan plan = work->plan;
    const Spectrum *spectrum = plan.base->spectrum;
    if (plan.depth == DEPTH_QUICK && plan.page == 0) {
        // With no edit to switch, the region's code runs only while the program loads.
        bool needs_slow = spectrum->needs_rebuilds ||
                          (plan.region == 0 && work->round.candidates.count == 0) ||
                          (plan.base->parent &&
                           findings_remainder(&search->result->findings) == REMAINDER_LOAD_TIME);
        schedule(search, plan, DEPTH_SLOW,
                 needs_slow                   ? 0
                 : favours_rebuilds(spectrum) ? PRIORITY_SLOW_EARLY
                                              : PRIORITY_SLOW);
        if (!spectrum->needs_rebuilds) {
            schedule(search, plan, DEPTH_WIDE, PRIORITY_WIDE);
            schedule(search, plan, DEPTH_DEEP, PRIORITY_DEEP);
        }
    }
    if (plan.depth == first_depth(search) && plan.page == 0 && work->round.region.has_next) {
        RoundPlan next = {plan.base, plan.region + 1,
                          .priority = plan.base->priority + work->round.region.next_cost,
                          .place_cost = work->round.region.next_cost};
        schedule(search, next, plan.depth, PRIORITY_NEXT_REGION * (double)next.region);
    }
    plan.page++;
    if (work->round.has_next_page)
        schedule(search, plan, DEPTH_SLOW, PRIORITY_NEXT_PAGE);
    // The probe that led may be one that nothing mends, and must not stand in the way of the
    // others.
    bool has_other_cluster = spectrum->clusters.count > 1 && spectrum_count_slow(spectrum) == 0;
    if (plan.depth == DEPTH_QUICK && !spectrum->needs_rebuilds &&
        plan.page < MIN(spectrum->failing.count, LEAD_ROUNDS))
        schedule(search, plan, DEPTH_QUICK,
                 plan.page > 1       ? PRIORITY_NEXT_PAGE
                 : has_other_cluster ? PRIORITY_NEXT_CLUSTER
                                     : PRIORITY_NEXT_LEAD);
}

// Learns how the candidate does on the probes that failed, and what it prints for them.
static Error *observe(const SearchState *search, SearchWork *work, const Candidate *candidate,
                      SearchBase *base) {
    const Session *session = search->context->session;
    Arena *arena = search->context->arena;
    const Spectrum *spectrum = work->plan.base->spectrum;

    Judgement *judgements = NEW_ARRAY(arena, Judgement, suite_room(session_suite(session)));
    base->judgements = judgements;
    Examination plain = {0};
    if (candidate->tier != TIER_SWITCH)
        TRY(session_examine(session, session_lane(session, 0), work->round.arena,
                            base->version->files, spectrum->failing, false, &plain));
    array_each (probe, &spectrum->failing) {
        Outcome outcome = plain.outcomes ? plain.outcomes[*probe] : (Outcome){0};
        if (!plain.outcomes)
            TRY(executor_run(work->round.scheduler.deciders, candidate, *probe, &outcome));
        judgements[*probe] =
            suite_judge(session_suite(session), work->round.arena, *probe, &outcome);
        if (judgements[*probe].verdict != VERDICT_PASS)
            take_clues(search->context, base, *probe, &outcome);
    }
    return NULL;
}

static Error *add_base(SearchState *search, SearchWork *work, const Candidate *candidate,
                       const Version *version) {
    Spectrum *spectrum = work->plan.base->spectrum;
    const CandidateFitness *fitness = &candidate->fitness;
    SearchBase *base = NEW(search->context->arena, SearchBase);
    *base = (SearchBase){version, spectrum};
    TRY(observe(search, work, candidate, base));
    double left = (double)fitness->failing / (double)search->result->spectrum->failing.count;
    base->priority = PRIORITY_PER_COST * version->cost + PRIORITY_FAILING * left;
    if (fitness->failing == spectrum->failing.count)
        base->priority += PRIORITY_FAILING * fitness->distance / spectrum->distance;
    schedule(search, (RoundPlan){base, .priority = base->priority}, first_depth(search), 0);
    return NULL;
}

// Of the candidates that leave the same probes failing, only the best is followed.
static Error *take_partial_fixes(SearchState *search, SearchWork *work) {
    Candidates better =
        candidates_with_status(work->round.arena, work->round.candidates, CANDIDATE_BETTER);
    Findings *findings = &search->result->findings;
    Map remainders = {0};

    array_each (candidate, &better) {
        if (remainders.count == PARTIALS_PER_ROUND ||
            !map_add(work->round.arena, &remainders, KEY_OF(candidate->fitness.remaining)))
            continue;
        const Version *version = search_version_of(search, work, candidate);
        uint64_t hash = version ? version_hash(version) : 0;
        if (!version || !map_add(search->context->arena, &search->bases, KEY_OF(hash)))
            continue;
        size_t most_edits = search->options->most_edits ? search->options->most_edits : MAX_CHAIN;
        if (version->steps.count < most_edits &&
            version_next_cost(version) + LEAST_EDIT_COST < findings_best_cost(findings))
            TRY(add_base(search, work, candidate, version));
    }
    return NULL;
}

// Roughly, how many short runs it takes to decide.
static size_t weight_of(const Session *session, const Spectrum *spectrum,
                        const Candidate *candidate) {
    if (candidate->tier != TIER_SWITCH)
        return candidate->tier == TIER_REBUILD ? REBUILD_WEIGHT : RELOAD_WEIGHT;
    size_t lead = spectrum->failing.items[0];
    uint64_t start = session_probe(session, lead)->start_effort;
    uint64_t effort = MAX(spectrum->profiles[lead].effort, start) - start;
    return (candidate->edit->is_hole ? HOLE_RUNS : 1) *
           (1 + start / LONG_RUN + MIN(effort / LONG_RUN, MOST_RUN_WEIGHT));
}

// After a patch, the search goes on for a while, and for longer when that patch is doubtful.
static bool has_searched_enough(SearchState *search, const RoundPlan *plan, size_t spent,
                                size_t allowed) {
    if (!search_is_answered(search, plan))
        return false;
    const Finding *best = findings_best(&search->result->findings)->items;
    if (search->options->takes_first ||
        spent >= allowed * (best->penalty >= DOUBTFUL_PENALTY ? DOUBT_FACTOR : 1))
        return true;
    search->is_short_of_time =
        stop_seconds_left(session_stop(search->context->session)) < search->kept_seconds;
    return search->is_short_of_time;
}

static Error *decide_candidates(SearchState *search, SearchWork *work) {
    Round *round = &work->round;
    const Spectrum *spectrum = work->plan.base->spectrum;
    // Just after an edit, the fix is nearly always among the first few, and someone is waiting.
    bool is_awaited = search->context->focus && search->result->findings.patches.count == 0;
    size_t size = work->plan.depth == DEPTH_SLOW ? SLOW_BATCH
                  : is_awaited                   ? FOCUSED_BATCH
                                                 : FIRST_BATCH;
    for (size_t at = 0; at < round->candidates.count && work->refuted.count < MAX_REFUTED;) {
        double ceiling = search_ceiling(search, &work->plan);
        Candidates batch = {round->candidates.items + at};

        size_t weight = 0;
        for (; weight < size && at < round->candidates.count &&
               round->candidates.items[at].cost <= ceiling;
             at++) {
            weight += weight_of(search->context->session, spectrum, &round->candidates.items[at]);
            batch.count++;
        }
        if (batch.count == 0 ||
            has_searched_enough(search, &work->plan, search->work_after_patch, WORK_AFTER_PATCH))
            break;
        search->work_after_patch += search_is_answered(search, &work->plan) ? weight : 0;
        TRY(scheduler_decide(&round->scheduler, round->arena, batch, ceiling));
        search->options->on_progress(search->options->context,
                                     search->result->candidates +
                                         scheduler_count(&round->scheduler));
        TRY(search_take_patches(search, work, batch));
        // The first batch holds the likeliest edits, so its best may well be outdone by a whole fix
        // soon.
        if (at > batch.count || at == round->candidates.count)
            TRY(search_confirm_partial_fix(search, work,
                                           (Candidates){round->candidates.items, at}));
        size = work->plan.depth == DEPTH_SLOW ? size : MIN(size * 2, LARGEST_BATCH);
    }
    return NULL;
}

static const char *left_out_files(Arena *arena, const Target *target) {
    return sources_left_out(arena, target->config, language_extensions(arena));
}

#define BUILD_REMEDY                                                                               \
    "set `tests.build` in darn.yml to the command that makes them from their sources, or name a "  \
    "file to edit it anyway, as in `darn fix FILE`"

const char *search_explain_unreached(Arena *arena, const Session *session) {
    const char *files = left_out_files(arena, session_target(session));
    const char *fact = format(arena, "No failing %s was seen to run code that darn may edit.",
                              session_suite(session)->noun);
    return files ? format(arena, "%s It leaves out %s. If those are what runs, " BUILD_REMEDY ".",
                          fact, files)
                 : fact;
}

// When the user has chosen the files, it may just be that the fault is elsewhere.
Error *search_check_reach(Arena *arena, const Session *session, const Spectrum *spectrum) {
    const Config *config = session_config(session);
    bool has_run = spectrum->highest > 0 || spectrum->failing.count == 0 ||
                   (spectrum->marks == 0 && session_target(session)->editable.count);
    array_each (probe, &spectrum->passing)
        has_run |= spectrum->profiles[*probe].covered > 0;
    if (has_run || !session_runner(session)->runs_tests || config->files.count ||
        config->sources.count)
        return NULL;
    const char *fact =
        "none of the code that darn may edit was seen to run, so no edit can be judged";
    const char *files = left_out_files(arena, session_target(session));
    if (files)
        return error_new(arena, ERROR_PROJECT, "if the tests run those, " BUILD_REMEDY,
                         "%s\ndarn leaves out %s", fact, files);
    return spectrum->marks == 0
               ? NULL
               : error_new(arena, ERROR_PROJECT,
                           "check that the tests build and load the files in this folder, not an "
                           "installed copy; `darn doctor` lists them",
                           "%s", fact);
}

static Error *work_through(SearchState *search, SearchWork *work) {
    const SearchBase *base = work->plan.base;
    if (base->spectrum || base->parent)
        spectrum_catch_up(search->context->session, search->context->arena,
                          base->spectrum ? base->spectrum : base->parent);
    Error *error = round_open(search->context, &work->plan, &work->round);
    if (!search->result->spectrum) {
        search->result->spectrum = search->result->findings.spectrum = work->plan.base->spectrum;
        search->fewest_failing[0] = search->fewest_failing[1] =
            session_count_failing(search->context->session) -
            session_count_unsearched(search->context->session);
    }
    TRY(error);
    TRY(search_check_reach(search->context->arena, search->context->session,
                           search->result->spectrum));
    if (work->plan.base->spectrum->failing.count == 0)
        return NULL;
    TRY(decide_candidates(search, work));
    TRY(take_partial_fixes(search, work));
    schedule_following(search, work);
    return NULL;
}

static bool could_improve(const SearchState *search, const RoundPlan *plan) {
    // A patch passes every probe, so another lead can find no other.
    if (plan->depth == DEPTH_QUICK && plan->page > 0 && search_is_answered(search, plan))
        return false;
    double least =
        plan->depth == DEPTH_WIDE || plan->depth == DEPTH_DEEP ? QUICK_COST : LEAST_EDIT_COST;
    return version_next_cost(plan->base->version) + plan->place_cost + least +
               (plan->depth == DEPTH_SLOW ? SLOW_HANDICAP : 0) <
           search_cost_to_beat(search, plan);
}

static bool take_next(SearchState *search, RoundPlan *next) {
    RoundPlan *best = NULL;
    array_each (plan, &search->queue)
        if (plan->base && could_improve(search, plan) &&
            (!best || plan->priority < best->priority) &&
            !has_searched_enough(search, plan, search->rounds_after_patch, ROUNDS_AFTER_PATCH) &&
            !has_searched_enough(search, plan, search->work_after_patch, WORK_AFTER_PATCH))
            best = plan;
    if (!best)
        return false;
    search->rounds_after_patch += search_is_answered(search, best);
    *next = *best;
    best->base = NULL;
    return true;
}

static Error *work_through_queue(SearchState *search) {
    const SearchContext *context = search->context;
    for (SearchWork work = {0}; take_next(search, &work.plan); work = (SearchWork){0}) {
        Error *error = error_copy(context->arena, work_through(search, &work));
        search->result->candidates += scheduler_count(&work.round.scheduler);
        round_close(context, &work.round);
        TRY(error);
    }
    return NULL;
}

Error *search_run(const SearchContext *context, const SearchOptions *options,
                  SearchResult *result) {
    *result =
        (SearchResult){{context->session, context->arena, options->validator, context->program}};
    SearchState state = {context, options, result};
    SearchBase *root = search_root(context);
    root->on_spectrum = options->on_spectrum;
    root->context = options->context;
    schedule(&state, (RoundPlan){root}, first_depth(&state), 0);
    Error *error = work_through_queue(&state);
    bool was_early = error && error->kind == ERROR_STOPPED && state.deadline > 0;
    search_restore_deadline(&state);
    if (error && (!was_early || stop_is_due(session_stop(context->session))))
        return error;
    state.is_short_of_time |= was_early;
    TRY(search_confirm_alternatives(&state));
    if (result->findings.patches.count || search_has_mended_fault(&state))
        TRY(findings_minimise(&result->findings, options->top));
    return state.is_short_of_time ? error_new(context->arena, ERROR_STOPPED, "raise --budget",
                                              "the rest of the time budget was kept for vetting")
                                  : NULL;
}
