#include "repair/validate/subject_profile.h"

#include "repair/tuning.h"

static Error *compile_relations(Arena *arena, const Config *config, SubjectProfile *profile) {
    array_each (text, &config->relations) {
        Relation *relation = NEW(arena, Relation);
        TRY(relation_compile(arena, &profile->environment, text, relation));
        if (!relation->given.count && !domain_can_generate(&profile->corpus.domain))
            return error_new(
                arena, ERROR_INPUT,
                "describe them under `inputs:`, with `fields`, `examples` or a `grammar`",
                "%s: relation `%s` has no inputs to start from", text->origin, text->name);
        array_push(arena, &profile->tallies, (RelationTally){relation});
        array_push(arena, &profile->held_out_tallies, (RelationTally){relation});
    }
    return NULL;
}

// A precondition that few inputs meet gets more of them.
static Error *take_tally(Arena *arena, SubjectProfile *profile, size_t index) {
    const Config *config = profile->environment.reader->config;
    RelationTally *tally = &profile->tallies.items[index];
    RelationTally *held_out = &profile->held_out_tallies.items[index];
    OutcomeMemo *memo = &profile->unedited.memo;
    Corpus *corpus = &profile->corpus;
    *tally = *held_out = (RelationTally){tally->relation};
    if (tally->relation->given.count) {
        TRY(tally_add_given(tally, arena, memo));
        return tally_close(tally, arena);
    }
    TRY(tally_add(tally, arena, memo, corpus->inputs, corpus->domain.given));
    for (size_t i = 0;
         i < MOST_TOP_UPS && tally->unmet && tally->entries.count < config->generate / 10; i++) {
        Inputs more = {0};
        corpus_generate(corpus, config->generate, &more);
        TRY(tally_add(tally, arena, memo, more, 0));
    }
    TRY(tally_add(held_out, arena, memo, corpus->held_out, 0));
    // A fault that only they show must not be passed over.
    if (held_out->violated && !tally->violated) {
        TRY(tally_add(tally, arena, memo, corpus->held_out, 0));
        *held_out = (RelationTally){tally->relation};
    }
    return tally_close(tally, arena);
}

static Error *take_tallies(Arena *arena, SubjectProfile *profile) {
    for (size_t i = 0; i < profile->tallies.count; i++)
        TRY(take_tally(arena, profile, i));
    return NULL;
}

// Whether all groups hold, though no run gave an answer.
static bool holds_without_answers(const SubjectProfile *profile) {
    size_t groups = 0;
    array_each (tally, &profile->tallies) {
        if (tally->violated)
            return false;
        groups += tally->entries.count;
        array_each (entry, &tally->entries)
            array_each (member, &entry->reading.members)
                if (behaviour_is_answer(profile->environment.reader, &member->behaviour))
                    return false;
    }
    return groups > 0;
}

static Error *measure(Arena *arena, Session *session, Units units, SubjectProfile *profile) {
    VariantRequest request = {session, session_spare_lane(session), .units = units};
    Corpus *corpus = &profile->corpus;
    TRY(variant_open(arena, &request, &profile->unedited));
    TRY(corpus_fill(corpus, arena, &profile->unedited, session_config(session)->generate));
    // Cases show for themselves what the exit status means, and whether there should be an answer.
    bool has_cases = session_suite(session)->cases.count > 0;
    const Relation *first = profile->tallies.count ? profile->tallies.items[0].relation : NULL;
    if (!has_cases) {
        bool takes_any;
        TRY(corpus_takes_any_status(
            &profile->unedited,
            first && first->given.count ? first->given.items[0] : corpus->inputs, &takes_any));
        session_take_any_status(session, takes_any);
    }
    profile->environment.never_answers = false;
    TRY(take_tallies(arena, profile));
    profile->environment.never_answers = !has_cases && holds_without_answers(profile);
    return profile->environment.never_answers ? take_tallies(arena, profile) : NULL;
}

// Whether a fault that the warm variant shows is one in a fresh process too.
static Error *is_reproducible(Arena *arena, Session *session, SubjectProfile *profile,
                              bool *is_real) {
    const Suite *suite = session_suite(session);
    Examination plain = *session_baseline(session);
    *is_real = true;
    for (size_t probe = 0; probe < suite->probes.count && !profile->corpus.domain.grammar;
         probe++) {
        const Case *item = suite_case(suite, probe);
        const Outcome *outcome;
        if (!item || session_verdict(session, probe) != VERDICT_PASS)
            continue;
        TRY(memo_run(&profile->unedited.memo, input_of_text(text_without_newline(item->input)),
                     &outcome));
        *is_real &= suite_judge(suite, arena, probe, outcome).verdict == VERDICT_PASS;
    }
    size_t tries = 0;
    array_each (tally, &profile->tallies) {
        for (size_t i = 0; i < tally->entries.count && tries < PLAIN_GROUPS; i++) {
            if (tally->entries.items[i].reading.state != GROUP_VIOLATED)
                continue;
            Oracle oracle = oracle_of_entry(arena, &tally->entries.items[i]);
            Outcome outcome;
            TRY(session_run_oracle(session, session_lane(session, 0), arena, &plain, &oracle,
                                   &outcome));
            *is_real &= outcome.ending != ENDING_EXIT || outcome.code != 0;
            tries++;
        }
    }
    return NULL;
}

Error *subject_profile_open(Arena *arena, Session *session, const Program *program,
                            SubjectProfile *profile) {
    const Config *config = session_config(session);
    const Suite *suite = session_suite(session);
    Domain *domain = &profile->corpus.domain;
    *profile = (SubjectProfile){
        .environment = {script_open(), domain, &suite->reader, session_target(session)->seed}};
    TRY(corpus_domain(arena, config, program->units, (Inputs){0}, suite->cases, domain));
    TRY(compile_relations(arena, config, profile));
    Units units =
        session_spare_lane(session) == session_lane(session, 0) ? (Units){0} : program->units;
    TRY(measure(arena, session, units, profile));
    // A program may read what it never set, and hold by luck where one flavour shows the fault.
    bool is_real = true;
    if (session_flavour(session) + 1 < session_runner(session)->flavours &&
        session_baseline(session)->build.succeeded && !profile->unedited.is_plain)
        TRY(is_reproducible(arena, session, profile, &is_real));
    if (is_real)
        return NULL;
    session_next_flavour(session);
    return measure(arena, session, units, profile);
}

void subject_profile_close(SubjectProfile *profile) {
    variant_close(&profile->unedited);
    script_close(profile->environment.script);
    profile->environment.script = NULL;
}

Error *subject_parse(Arena *arena, const Session *session, Program *program) {
    Error *unparsed =
        program_load(arena, session_target(session), session_lane_count(session), program);
    return unparsed && unparsed->kind == ERROR_STOPPED ? unparsed : NULL;
}
