#include "repair/decide.h"

#include "lang/language.h"
#include "oracle/attempt.h"
#include "repair/tuning.h"

// An output counts as closer only when it is clearly so.
static const double closer = 0.7;

static bool reaches(const Court *court, const Candidate *candidate, size_t probe) {
    return spectrum_reaches(court->spectrum, probe, candidate->marks) ||
           (candidate->tier != TIER_SWITCH && spectrum_loads(court->spectrum, candidate->marks));
}

static bool is_among(Indexes probes, size_t probe) {
    array_each (other, &probes)
        if (*other == probe)
            return true;
    return false;
}

// Adds the cluster's first test that the candidate reaches.
static void add_lead(const Court *court, const Candidate *candidate, size_t cluster,
                     Indexes *leads) {
    array_each (probe, &court->failing) {
        if (leads->count < MAX_LEADS && court->spectrum->profiles[*probe].cluster == cluster &&
            reaches(court, candidate, *probe)) {
            leads->items[leads->count++] = *probe;
            return;
        }
    }
}

// Failures in one file of tests mostly have one cause, and those in different files often do not.
static bool is_apart_from(const Court *court, const Cluster *cluster, Indexes leads) {
    const Probe *probes = session_suite(court->session)->probes.items;
    if (cluster->is_slow || cluster->tests.count == 0)
        return false;
    const Probe *own = &probes[cluster->tests.items[0]];
    array_each (lead, &leads)
        if (own->file && probes[*lead].file ? str_is(str_of(own->file), probes[*lead].file)
                                            : own->host == probes[*lead].host)
            return false;
    return true;
}

Indexes court_leads(const Court *court, const Candidate *candidate, size_t *room) {
    Indexes leads = {room};
    add_lead(court, candidate, candidate->cluster, &leads);
    // A reload or a rebuild costs more than a run for each cluster, and gets no second turn.
    bool tries_all = court->is_deep || candidate->tier != TIER_SWITCH;
    const Cluster *clusters = court->spectrum->clusters.items;
    for (size_t cluster = 0; cluster <= court->spectrum->clusters.count; cluster++)
        if (cluster != candidate->cluster &&
            (tries_all || (cluster && is_apart_from(court, &clusters[cluster - 1], leads))))
            add_lead(court, candidate, cluster, &leads);
    size_t wanted = court->is_deep && candidate->tier == TIER_SWITCH ? MAX_LEADS : 1;
    array_each (probe, &court->failing)
        if (leads.count < wanted && !is_among(leads, *probe) && reaches(court, candidate, *probe))
            room[leads.count++] = *probe;
    return leads;
}

Ledger *court_ledger(const Court *court, const Candidate *candidate) {
    const Site *site = candidate->switches.items[0].site;
    if (!court->ledgers[site->id])
        court->ledgers[site->id] = ledger_new(site, suite_room(session_suite(court->session)));
    return court->ledgers[site->id];
}

static bool is_recorded(const Candidate *candidate) {
    return candidate->tier == TIER_SWITCH && candidate->switches.count == 1 &&
           candidate->switches.items[0].formula;
}

static Trial trial_for(Decider *decider, const Candidate *candidate, size_t probe) {
    const Court *court = decider->court;
    const Limits *limits = &court->spectrum->profiles[probe].limits;
    bool is_patient = court->is_deep && !candidate->edit->is_hole;
    Trial trial = {
        .build = court->build,
        .site_count = court->site_count,
        .probe = session_probe(court->session, probe),
        .step_limit = limits->steps * (is_patient ? DEEP_FACTOR : 1),
        .seconds = limits->seconds * (is_patient ? 2 : 1),
        .output_limit = limits->output,
        .is_fresh = court->is_fresh || (court->is_wary && edit_sets_global(candidate->edit)),
        .records = is_recorded(candidate),
    };
    arena_reset(decider->scratch);
    array_each (item, &candidate->switches) {
        Setting setting = {item->site->id, item->choice};
        if (item->formula)
            setting.formula = item->formula->unit->language->encode(decider->scratch, item->site,
                                                                    item->formula, false);
        array_push(decider->scratch, &trial.settings, setting);
    }
    if (trial.records)
        trial.atoms = ledger_atoms(court_ledger(court, candidate));
    return trial;
}

Error *decide_by_running(Decider *decider, const Candidate *candidate, size_t probe,
                         Outcome *outcome) {
    Trial trial = trial_for(decider, candidate, probe);
    return session_attempt(decider->court->session, decider->lane, decider->scratch, &trial, probe,
                           candidate->tier == TIER_RELOAD, &decider->memory, outcome);
}

Error *decide_whether_leaked(Decider *decider, bool *has_leaked) {
    const Court *court = decider->court;
    const Indexes *lists[] = {&court->failing, &court->passing};
    for (size_t i = 0; i < COUNT_OF(lists) && decider->lane->worker && !decider->lane->is_edited;
         i++) {
        size_t probe = lists[i]->count ? lists[i]->items[0] : court->failing.items[0];
        const Profile *profile = &court->spectrum->profiles[probe];
        Trial trial = trial_for(decider, &(Candidate){&(Edit){0}}, probe);
        trial.covers = true;
        Outcome outcome;
        if (profile->judgement.verdict > VERDICT_FAIL)
            continue;
        TRY(session_attempt(court->session, decider->lane, decider->scratch, &trial, probe, false,
                            NULL, &outcome));
        *has_leaked |=
            suite_judge(session_suite(court->session), decider->scratch, probe, &outcome).verdict !=
                profile->judgement.verdict ||
            (i == 0 && spectrum_mark(court->spectrum, NULL, &outcome) != profile->covered);
    }
    return NULL;
}

static Question question_for(const Candidate *candidate, size_t probe) {
    return (Question){probe, candidate->switches.items[0].choice,
                      candidate->switches.items[0].formula};
}

static bool look_up(const Court *court, const Candidate *candidate, size_t probe, Answer *answer) {
    Question question = question_for(candidate, probe);
    return court->shares && is_recorded(candidate) &&
           ledger_ask(court_ledger(court, candidate), &question, answer);
}

Error *decide_probe(Decider *decider, const Candidate *candidate, size_t probe, Answer *answer) {
    const Court *court = decider->court;
    if (look_up(court, candidate, probe, answer))
        return NULL;
    Outcome outcome;
    TRY(decide_by_running(decider, candidate, probe, &outcome));
    if (outcome.is_broken) {
        lane_rest(decider->lane);
        TRY(decide_by_running(decider, candidate, probe, &outcome));
    }
    answer->judgement =
        suite_judge(session_suite(court->session), decider->scratch, probe, &outcome);
    Question question = question_for(candidate, probe);
    answer->behaviour = is_recorded(candidate)
                            ? ledger_enter(court_ledger(court, candidate), &question,
                                           &outcome.record, answer->judgement)
                            : str_hash(KEY_OF(candidate->serial), probe);
    return NULL;
}

// Where a candidate's answers come from: trials, or an examination of its plain text.
typedef struct {
    Decider *decider;
    Candidate *candidate;
    Examination *examination;
} Hearing;

static Error *hear(const Hearing *hearing, size_t probe, Judgement *judgement) {
    Answer answer = {.behaviour = str_hash(KEY_OF(hearing->candidate->serial), probe)};
    Decider *decider = hearing->decider;
    const Session *session = decider->court->session;
    if (hearing->examination) {
        Indexes probes = suite_duty(session_suite(session), probe)
                             ? (Indexes){&probe, 1}
                             : session_order(session, decider->scratch);
        if (hearing->examination->judgements[probe].verdict == VERDICT_BROKEN)
            TRY(session_examine_more(session, decider->lane, decider->scratch, probes, false,
                                     hearing->examination));
        answer.judgement = hearing->examination->judgements[probe];
    } else {
        TRY(decide_probe(decider, hearing->candidate, probe, &answer));
    }
    hearing->candidate->assessment.drift +=
        (double)answer.judgement.drift / (double)session_probe_count(session);
    hearing->candidate->assessment.behaviour += answer.behaviour;
    if (answer.judgement.verdict == VERDICT_BROKEN)
        hearing->candidate->assessment.standing = STANDING_UNDECIDED;
    *judgement = answer.judgement;
    return NULL;
}

static bool is_progress(Judgement before, Judgement after) {
    return after.verdict == VERDICT_PASS ||
           (after.verdict == VERDICT_FAIL &&
            (double)after.distance < closer * (double)before.distance);
}

// Stops at the first that it breaks.
static Error *hear_passing(const Hearing *hearing, bool *breaks_none) {
    const Court *court = hearing->decider->court;
    *breaks_none = true;
    for (size_t i = 0; *breaks_none && i < court->passing.count; i++) {
        size_t probe = court->passing.items[i];
        Judgement judgement = {VERDICT_PASS};
        if (session_verdict(court->session, probe) != VERDICT_FLAKY &&
            reaches(court, hearing->candidate, probe))
            TRY(hear(hearing, probe, &judgement));
        *breaks_none = judgement.verdict == VERDICT_PASS;
        hearing->candidate->assessment.killer = *breaks_none ? SIZE_MAX : probe;
    }
    return NULL;
}

// The failures of other clusters are not expected to come closer.
static double closer_distance(const Hearing *hearing) {
    const Spectrum *spectrum = hearing->decider->court->spectrum;
    size_t cluster = hearing->candidate->cluster;
    double own = cluster ? spectrum->clusters.items[cluster - 1].distance : spectrum->distance;
    return closer * own + (spectrum->distance - own);
}

// Most candidates that mend a probe break another, so the passing ones come right after the first
// that is mended.
static Error *hear_probes(const Hearing *hearing, bool *is_better) {
    const Court *court = hearing->decider->court;
    const Spectrum *spectrum = court->spectrum;
    Assessment *assessment = &hearing->candidate->assessment;
    size_t room[MAX_LEADS];
    Indexes leads = court_leads(court, hearing->candidate, room);
    size_t chances = leads.count;
    bool has_progress = false;
    bool has_mended = false;
    size_t failing_in[MAX_CLUSTERS + 1] = {0}; // by cluster
    for (size_t i = 0; i < leads.count + court->failing.count; i++) {
        const size_t *probe =
            i < leads.count ? &leads.items[i] : &court->failing.items[i - leads.count];
        if (i >= leads.count && is_among(leads, *probe))
            continue;
        Judgement before = spectrum->profiles[*probe].judgement;
        Judgement after = before;
        if (reaches(court, hearing->candidate, *probe)) {
            TRY(hear(hearing, *probe, &after));
            has_progress |= is_progress(before, after);
            if (!has_mended && after.verdict == VERDICT_PASS) {
                TRY(hear_passing(hearing, &has_mended));
                if (!has_mended)
                    return NULL;
            }
            if (has_progress ? !has_mended && after.distance > before.distance : --chances == 0)
                return NULL;
        }
        assessment->distance += (double)after.distance;
        if (after.verdict != VERDICT_PASS) {
            assessment->failing++;
            failing_in[spectrum->profiles[*probe].cluster]++;
            assessment->remaining += str_hash(KEY_OF(*probe), 0);
        }
    }
    for (size_t i = 0; i < spectrum->clusters.count; i++)
        assessment->mends_cluster |= spectrum->clusters.items[i].tests.count && !failing_in[i + 1];
    *is_better = has_mended;
    bool is_closer = has_progress && assessment->distance < closer_distance(hearing);
    return !has_mended && is_closer ? hear_passing(hearing, is_better) : NULL;
}

static Error *hear_all(const Hearing *hearing) {
    Assessment *assessment = &hearing->candidate->assessment;
    bool is_better = false;
    TRY(hear_probes(hearing, &is_better));
    if (is_better && assessment->standing != STANDING_UNDECIDED)
        assessment->standing = assessment->failing ? STANDING_BETTER : STANDING_PASSES;
    return NULL;
}

static Error *decide_by_rebuilding(Decider *decider, Candidate *candidate, Indexes leads) {
    const Court *court = decider->court;
    Arena *arena = decider->scratch;
    arena_reset(arena);
    const Source *original = program_original(court->program, candidate->edit->anchor->unit);
    const Version *version = version_extend(arena, court->version, original, candidate->edit);
    Examination examination = {0};
    if (version)
        TRY(session_examine(court->session, decider->lane, arena, version->files, leads, true,
                            &examination));
    if (examination.build.succeeded)
        return hear_all(&(Hearing){decider, candidate, &examination});
    candidate->assessment.standing = STANDING_INVALID;
    return NULL;
}

static Error *decide_by_reloading(Decider *decider, Candidate *candidate, size_t lead) {
    Trial trial = trial_for(decider, candidate, lead);
    trial.step_limit += decider->court->spectrum->load_limits.steps;
    trial.seconds += decider->court->spectrum->load_limits.seconds;
    Outcome outcome;
    TRY(lane_load(decider->lane, decider->scratch, &trial, &outcome));
    return outcome.ending == ENDING_EXIT && outcome.code == 0
               ? hear_all(&(Hearing){decider, candidate})
               : NULL;
}

Error *decide(Decider *decider, Candidate *candidate, bool may_run) {
    size_t room[MAX_LEADS];
    Indexes leads = court_leads(decider->court, candidate, room);
    candidate->assessment = (Assessment){.killer = SIZE_MAX};
    Answer answer;
    if (leads.count == 0 ||
        (!may_run && !look_up(decider->court, candidate, leads.items[0], &answer)))
        return NULL;
    if (!may_run && answer.judgement.verdict != VERDICT_PASS) {
        candidate->assessment.standing = STANDING_NO_BETTER;
        decider->candidates++;
        return NULL;
    }
    candidate->assessment.standing = STANDING_NO_BETTER;
    Error *error = candidate->tier == TIER_REBUILD ? decide_by_rebuilding(decider, candidate, leads)
                   : candidate->tier == TIER_RELOAD
                       ? decide_by_reloading(decider, candidate, leads.items[0])
                       : hear_all(&(Hearing){decider, candidate});
    if (error)
        candidate->assessment.standing = STANDING_UNDECIDED;
    if (is_recorded(candidate))
        candidate->assessment.behaviour += candidate->switches.items[0].site->id;
    decider->candidates += candidate->assessment.standing > STANDING_INVALID;
    return error;
}

double candidate_price(const Candidate *candidate) {
    return candidate->cost + DRIFT_WEIGHT * candidate->assessment.drift;
}

// A candidate that mends more is worth a higher cost, but not any.
static double merit(const Candidate *candidate) {
    const Assessment *assessment = &candidate->assessment;
    return (double)assessment->failing + 0.1 * assessment->distance +
           0.3 * candidate_price(candidate);
}

bool candidate_beats(const Candidate *a, const Candidate *b) {
    if (a->assessment.standing != b->assessment.standing)
        return a->assessment.standing > b->assessment.standing;
    return merit(a) != merit(b) ? merit(a) < merit(b) : a->serial < b->serial;
}
