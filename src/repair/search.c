#include "repair/search.h"

#include "lang/language.h"
#include "project/sources.h"
#include "repair/tuning.h"

enum { CLUE_CASES = 3 };
static const double cheapest_edit = 1;

typedef struct {
    const Ground *ground;
    const SearchOptions *options;
    SearchResult *result;
    Array(RoundPlan) agenda;
    Map bases;        // version hashes
    Versions waiting; // they pass switched, and are confirmed only if they would be shown
    size_t rounds_after_patch, work_after_patch;
    double kept_seconds;   // of the budget, for what follows the search
    bool is_hurried;       // only they were left
    size_t fewest_failing; // of the partial fixes tried as plain text
} Search;

// The round at work.
typedef struct {
    RoundPlan plan;
    Round round;
    Map taken;      // the serials of its passing candidates
    Map behaviours; // of those, counted
    FindingList refuted;
} Work;

static void take_clues(const Ground *ground, Base *base, size_t probe, const Outcome *outcome) {
    const Case *item = suite_case(&ground->lab->suite, probe);
    if (item && base->clues.inputs.count < CLUE_CASES)
        clues_add(ground->arena, &base->clues, item->input, item->expected, outcome->output);
}

Base *search_root(const Ground *ground) {
    const Lab *lab = ground->lab;
    Base *root = NEW(ground->arena, Base);
    *root = (Base){NEW(ground->arena, Version), .judgements = lab->baseline.judgements};
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++)
        if (lab_was_failing(lab, probe))
            take_clues(ground, root, probe, &lab->baseline.outcomes[probe]);
    return root;
}

static void schedule(Search *search, RoundPlan plan, Depth depth, double later) {
    plan.depth = depth;
    plan.priority += later;
    array_push(search->ground->arena, &search->agenda, plan);
}

static Depth first_depth(const Search *search) {
    return search->ground->is_plain ? DEPTH_SLOW : DEPTH_QUICK;
}

static bool favours_rebuilds(const Spectrum *spectrum) {
    array_each (probe, &spectrum->failing)
        if (spectrum->profiles[*probe].judgement.verdict == VERDICT_CRASH ||
            spectrum->profiles[*probe].limits.steps > HEAVY_STEPS)
            return true;
    return false;
}

static void schedule_following(Search *search, const Work *work) {
    RoundPlan plan = work->plan;
    const Spectrum *spectrum = plan.base->spectrum;
    if (plan.depth == DEPTH_QUICK && plan.page == 0) {
        // With no edit to switch, the region's code runs only while the program loads.
        bool needs_slow =
            spectrum->is_blind || (plan.region == 0 && work->round.candidates.count == 0);
        schedule(search, plan, DEPTH_SLOW,
                 needs_slow                   ? 0
                 : favours_rebuilds(spectrum) ? PRIORITY_SLOW_EARLY
                                              : PRIORITY_SLOW);
        if (!spectrum->is_blind) {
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
    if (plan.depth == DEPTH_QUICK && !spectrum->is_blind &&
        plan.page < MIN(spectrum->failing.count, LEAD_ROUNDS))
        schedule(search, plan, DEPTH_QUICK,
                 plan.page == 1 ? PRIORITY_NEXT_LEAD : PRIORITY_NEXT_PAGE);
}

// A test that refutes a patch joins those that filter candidates.
static Error *confirm(Search *search, Work *work, const Version *version, bool is_partial) {
    const Ground *ground = search->ground;
    Findings *findings = &search->result->findings;
    bool had_none = findings->patches.count == 0;
    size_t refuted = work->refuted.count;
    TRY(findings_confirm(findings, (Versions){&version, 1, 1}, is_partial, &work->refuted));
    if (had_none && findings->patches.count) {
        search->options->on_first_patch(search->options->context, &findings->patches.items[0]);
        search->kept_seconds =
            MIN(stop_seconds_left(ground->lab->stop) * VETTING_SHARE, MOST_VETTING_SECONDS);
    }
    spectrum_catch_up(ground->lab, ground->arena, work->plan.base->spectrum);
    const Judgement *judgements =
        work->refuted.count > refuted ? array_last(&work->refuted).judgements : NULL;
    for (size_t probe = 0, heeded = 0;
         judgements && probe < ground->lab->suite.probes.count && heeded < MAX_LEADS; probe++) {
        if (judgements[probe].verdict != VERDICT_PASS &&
            judgements[probe].verdict != VERDICT_BROKEN) {
            spectrum_heed(ground->lab, ground->arena, work->plan.base->spectrum, probe);
            heeded += !lab_was_failing(ground->lab, probe);
        }
    }
    return NULL;
}

static const Version *version_of(const Search *search, const Work *work,
                                 const Candidate *candidate) {
    Edit edit = *candidate->edit;
    edit.cost = candidate->cost;
    const Source *original = program_original(search->ground->program, edit.anchor->unit);
    return version_extend(search->ground->arena, work->plan.base->version, original, &edit);
}

// The cost of a version before its next edit.
static double cost_so_far(const Base *base) {
    return base->version->cost + (base->version->steps.count ? CHAIN_COST : 0);
}

// The most that a candidate may cost to be worth deciding.
static double ceiling_for(const Search *search, const Base *base) {
    double margin =
        search->options->top > 1 && base->version->steps.count == 0 ? ALTERNATIVE_MARGIN : 0;
    return findings_best_cost(&search->result->findings) + margin - cost_so_far(base);
}

static int by_merit(const void *a, const void *b) {
    return candidate_beats(b, a) - candidate_beats(a, b);
}

static Candidates with_standing(Arena *arena, Candidates candidates, Standing standing) {
    Candidates chosen = {0};
    array_each (candidate, &candidates)
        if (candidate->assessment.standing == standing)
            array_push(arena, &chosen, *candidate);
    array_sort(&chosen, by_merit);
    return chosen;
}

// A failing probe that is left to the plain build may still fail there.
static bool may_be_partial(const Search *search) {
    return lab_count_failing(search->ground->lab) > search->result->spectrum->failing.count;
}

static size_t count_filters(const Work *work) {
    return work->plan.base->spectrum->passing.count + work->plan.base->spectrum->failing.count;
}

// The candidates that passed are decided again, because another probe is heeded now.
static Error *decide_again(Search *search, Work *work, Candidates batch) {
    Candidates passed = {0};
    array_each (candidate, &batch)
        if (candidate->assessment.standing == STANDING_PASSES)
            array_push(work->round.arena, &passed, *candidate);
    TRY(docket_decide(&work->round.docket, work->round.arena, passed,
                      ceiling_for(search, work->plan.base)));
    for (size_t at = 0, next = 0; next < passed.count; at++)
        if (batch.items[at].assessment.standing == STANDING_PASSES)
            batch.items[at] = passed.items[next++];
    return NULL;
}

static bool is_dear_to_confirm(const Lab *lab) {
    return lab->target.runner->builds_in_tree ||
           (lab->target.runner->runs_tests && lab->suite.probes.count > MEASURED_TESTS);
}

// A candidate that would be the best patch is confirmed at once; the others can wait.
static Error *take_patches(Search *search, Work *work, Candidates batch) {
    Findings *findings = &search->result->findings;
    Candidates passing = with_standing(work->round.arena, batch, STANDING_PASSES);
    array_each (candidate, &passing) {
        if (!map_add(work->round.arena, &work->taken, KEY_OF(candidate->serial)))
            continue;
        // Those that the probes cannot tell apart may yet differ on other inputs.
        size_t twins = map_count(work->round.arena, &work->behaviours,
                                 KEY_OF(candidate->assessment.behaviour));
        if (twins >= (is_dear_to_confirm(search->ground->lab) ? 1 : MAX_LOOKALIKES))
            continue;
        bool is_best = twins == 0 && cost_so_far(work->plan.base) + candidate_price(candidate) <
                                         findings_best_cost(findings);
        const Version *version = is_best || search->waiting.count < MAX_WAITING
                                     ? version_of(search, work, candidate)
                                     : NULL;
        if (version && !is_best)
            array_push(search->ground->arena, &search->waiting, version);
        if (!version || !is_best || work->refuted.count >= MAX_REFUTED)
            continue;
        size_t filters = count_filters(work);
        TRY(confirm(search, work, version, may_be_partial(search)));
        if (count_filters(work) > filters) {
            TRY(decide_again(search, work, batch));
            return take_patches(search, work, batch);
        }
    }
    return NULL;
}

// Learns how the candidate does on the probes that failed, and what it prints for them.
static Error *observe(const Search *search, Work *work, const Candidate *candidate, Base *base) {
    const Lab *lab = search->ground->lab;
    Arena *arena = search->ground->arena;
    const Spectrum *spectrum = work->plan.base->spectrum;

    Judgement *judgements = NEW_ARRAY(arena, Judgement, suite_room(&lab->suite));
    base->judgements = judgements;
    Examination plain = {0};
    if (candidate->tier != TIER_SWITCH)
        TRY(lab_examine(lab, lab->lanes, work->round.arena, base->version->files, spectrum->failing,
                        false, &plain));
    array_each (probe, &spectrum->failing) {
        Outcome outcome = plain.outcomes ? plain.outcomes[*probe] : (Outcome){0};
        if (!plain.outcomes)
            TRY(decide_by_running(work->round.docket.deciders, candidate, *probe, &outcome));
        judgements[*probe] = suite_judge(&lab->suite, work->round.arena, *probe, &outcome);
        if (judgements[*probe].verdict != VERDICT_PASS)
            take_clues(search->ground, base, *probe, &outcome);
    }
    return NULL;
}

static Error *add_base(Search *search, Work *work, const Candidate *candidate,
                       const Version *version) {
    Spectrum *spectrum = work->plan.base->spectrum;
    const Assessment *assessment = &candidate->assessment;
    Base *base = NEW(search->ground->arena, Base);
    *base = (Base){version, spectrum};
    TRY(observe(search, work, candidate, base));
    double left = (double)assessment->failing / (double)search->result->spectrum->failing.count;
    base->priority = PRIORITY_PER_COST * version->cost + PRIORITY_FAILING * left;
    if (assessment->failing == spectrum->failing.count)
        base->priority += PRIORITY_FAILING * assessment->distance / spectrum->distance;
    schedule(search, (RoundPlan){base, .priority = base->priority}, first_depth(search), 0);
    return NULL;
}

// Of the candidates that leave the same probes failing, only the best is followed.
static Error *take_partial_fixes(Search *search, Work *work) {
    Candidates better = with_standing(work->round.arena, work->round.candidates, STANDING_BETTER);
    Findings *findings = &search->result->findings;
    Map remainders = {0};

    array_each (candidate, &better) {
        if (remainders.count == PARTIALS_PER_ROUND ||
            !map_add(work->round.arena, &remainders, KEY_OF(candidate->assessment.remaining)))
            continue;
        const Version *version = version_of(search, work, candidate);
        uint64_t hash = version ? version_hash(version) : 0;
        if (!version || !map_add(search->ground->arena, &search->bases, KEY_OF(hash)))
            continue;
        size_t most_edits = search->options->most_edits ? search->options->most_edits : MAX_CHAIN;
        if (version->steps.count < most_edits &&
            version->cost + CHAIN_COST + cheapest_edit < findings_best_cost(findings))
            TRY(add_base(search, work, candidate, version));
    }
    return NULL;
}

// The best partial fix is confirmed at once, because the budget may end the search at any moment.
static Error *confirm_partial_fix(Search *search, Work *work, Candidates batch) {
    const Findings *findings = &search->result->findings;
    Candidates better = with_standing(work->round.arena, batch, STANDING_BETTER);
    if (search->options->skips_partial || findings->patches.count || better.count == 0 ||
        better.items[0].assessment.failing >= search->fewest_failing)
        return NULL;
    const Version *version = version_of(search, work, &better.items[0]);
    if (version)
        TRY(confirm(search, work, version, true));
    if (version && findings->partial.version == version)
        search->fewest_failing = better.items[0].assessment.failing;
    return NULL;
}

// Roughly, how many short runs it takes to decide.
static size_t weight_of(const Spectrum *spectrum, const Candidate *candidate) {
    if (candidate->tier != TIER_SWITCH)
        return candidate->tier == TIER_REBUILD ? REBUILD_WEIGHT : RELOAD_WEIGHT;
    uint64_t effort = spectrum->profiles[spectrum->failing.items[0]].effort;
    return (candidate->edit->is_hole ? HOLE_RUNS : 1) *
           (1 + MIN(effort / LONG_RUN, MOST_RUN_WEIGHT));
}

// After a patch, the search goes on for a while, and for longer when that patch is doubtful.
static bool has_gone_on(Search *search, size_t spent, size_t allowed) {
    const FindingList *patches = &search->result->findings.patches;
    if (search->options->takes_first)
        return patches->count > 0;
    if (patches->count == 0)
        return false;
    if (spent >= allowed * (patches->items[0].penalty >= DOUBTFUL_PENALTY ? DOUBT_FACTOR : 1))
        return true;
    search->is_hurried = stop_seconds_left(search->ground->lab->stop) < search->kept_seconds;
    return search->is_hurried;
}

static Error *decide_candidates(Search *search, Work *work) {
    Round *round = &work->round;
    const Spectrum *spectrum = work->plan.base->spectrum;
    // Just after an edit, the fix is nearly always among the first few, and someone is waiting.
    bool is_awaited = search->ground->focus && search->result->findings.patches.count == 0;
    size_t size = work->plan.depth == DEPTH_SLOW ? SLOW_BATCH
                  : is_awaited                   ? FOCUSED_BATCH
                                                 : FIRST_BATCH;
    for (size_t at = 0; at < round->candidates.count && work->refuted.count < MAX_REFUTED;) {
        double ceiling = ceiling_for(search, work->plan.base);
        Candidates batch = {round->candidates.items + at};

        size_t weight = 0;
        for (; weight < size && at < round->candidates.count &&
               round->candidates.items[at].cost <= ceiling;
             at++) {
            weight += weight_of(spectrum, &round->candidates.items[at]);
            batch.count++;
        }
        if (batch.count == 0 || has_gone_on(search, search->work_after_patch, WORK_AFTER_PATCH))
            break;
        search->work_after_patch += search->result->findings.patches.count ? weight : 0;
        TRY(docket_decide(&round->docket, round->arena, batch, ceiling));
        search->options->on_progress(search->options->context,
                                     search->result->candidates + docket_count(&round->docket));
        TRY(take_patches(search, work, batch));
        // The first batch holds the likeliest edits, so its best may well be outdone by a whole fix
        // soon.
        if (at > batch.count || at == round->candidates.count)
            TRY(confirm_partial_fix(search, work, (Candidates){round->candidates.items, at}));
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

const char *search_explain_unreached(Arena *arena, const Lab *lab) {
    const char *files = left_out_files(arena, &lab->target);
    const char *fact =
        format(arena, "No failing %s was seen to run code that darn may edit.", lab->suite.noun);
    return files ? format(arena, "%s It leaves out %s. If those are what runs, " BUILD_REMEDY ".",
                          fact, files)
                 : fact;
}

// When the user has chosen the files, it may just be that the fault is elsewhere.
static Error *check_that_edits_run(const Search *search) {
    Arena *arena = search->ground->arena;
    const Lab *lab = search->ground->lab;
    const Spectrum *spectrum = search->result->spectrum;
    const Config *config = lab->target.config;
    bool has_run = spectrum->highest > 0 || spectrum->failing.count == 0 ||
                   (spectrum->marks == 0 && lab->target.editable.count);
    array_each (probe, &spectrum->passing)
        has_run |= spectrum->profiles[*probe].covered > 0;
    if (has_run || !lab->target.runner->runs_tests || config->files.count || config->sources.count)
        return NULL;
    const char *fact =
        "none of the code that darn may edit was seen to run, so no edit can be judged";
    const char *files = left_out_files(arena, &lab->target);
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

static Error *work_through(Search *search, Work *work) {
    const Base *base = work->plan.base;
    if (base->spectrum || base->parent)
        spectrum_catch_up(search->ground->lab, search->ground->arena,
                          base->spectrum ? base->spectrum : base->parent);
    Error *error = round_open(search->ground, &work->plan, &work->round);
    if (!search->result->spectrum) {
        search->result->spectrum = work->plan.base->spectrum;
        search->fewest_failing = lab_count_failing(search->ground->lab);
    }
    TRY(error);
    TRY(check_that_edits_run(search));
    if (work->plan.base->spectrum->failing.count == 0)
        return NULL;
    TRY(decide_candidates(search, work));
    TRY(take_partial_fixes(search, work));
    schedule_following(search, work);
    return NULL;
}

static bool could_improve(const Search *search, const RoundPlan *plan) {
    // A patch passes every probe, so another lead can find no other.
    if (plan->depth == DEPTH_QUICK && plan->page > 0 && search->result->findings.patches.count)
        return false;
    double least =
        plan->depth == DEPTH_WIDE || plan->depth == DEPTH_DEEP ? QUICK_COST : cheapest_edit;
    return cost_so_far(plan->base) + plan->place_cost + least +
               (plan->depth == DEPTH_SLOW ? SLOW_HANDICAP : 0) <
           findings_best_cost(&search->result->findings);
}

static bool take_next(Search *search, RoundPlan *next) {
    RoundPlan *best = NULL;
    array_each (plan, &search->agenda)
        if (plan->base && could_improve(search, plan) && (!best || plan->priority < best->priority))
            best = plan;
    if (!best || has_gone_on(search, search->rounds_after_patch, ROUNDS_AFTER_PATCH) ||
        has_gone_on(search, search->work_after_patch, WORK_AFTER_PATCH))
        return false;
    search->rounds_after_patch += search->result->findings.patches.count > 0;
    *next = *best;
    best->base = NULL;
    return true;
}

static int by_cost(const void *a, const void *b) {
    const Version *left = *(const Version *const *)a;
    const Version *right = *(const Version *const *)b;
    return left->cost != right->cost ? ORDER(left->cost, right->cost)
                                     : ORDER(version_hash(left), version_hash(right));
}

static Error *confirm_alternatives(Search *search) {
    Findings *findings = &search->result->findings;
    array_sort(&search->waiting, by_cost);
    Versions chosen = {search->waiting.items};
    while (chosen.count < search->waiting.count && chosen.count + 1 < search->options->top &&
           chosen.items[chosen.count]->cost <= findings_best_cost(findings) + ALTERNATIVE_MARGIN)
        chosen.count++;
    FindingList refuted = {0};
    return findings_confirm(findings, chosen, false, &refuted);
}

Error *search_run(const Ground *ground, const SearchOptions *options, SearchResult *result) {
    *result = (SearchResult){{ground->lab, ground->arena, options->vetter}};
    Search state = {ground, options, result};
    schedule(&state, (RoundPlan){search_root(ground)}, first_depth(&state), 0);
    for (Work work = {0}; take_next(&state, &work.plan); work = (Work){0}) {
        Error *error = error_copy(ground->arena, work_through(&state, &work));
        result->candidates += docket_count(&work.round.docket);
        round_close(ground, &work.round);
        TRY(error);
    }
    TRY(confirm_alternatives(&state));
    TRY(findings_minimise(&result->findings, options->top));
    return state.is_hurried ? error_new(ground->arena, ERROR_STOPPED, "raise --budget",
                                        "the rest of the time budget was kept for vetting")
                            : NULL;
}
