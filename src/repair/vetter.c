#include "repair/vetter.h"

#include "repair/tuning.h"

#include <string.h>

static Error *add_probe(Vetter *vetter, const Duty *duty) {
    Outcome outcome;
    TRY(duty_perform(duty, &session_suite(vetter->session)->reader, vetter->arena,
                     &vetter->profile.unedited.asker, true, &outcome));
    session_add_duty(vetter->session, vetter->arena, duty, &outcome);
    return NULL;
}

static Error *check_exercised(const Vetter *vetter) {
    const Tallies *tallies = &vetter->profile.tallies;
    if (session_probe_count(vetter->session))
        return NULL;
    if (tallies->count == 0)
        return error_new(
            vetter->arena, ERROR_PROJECT,
            "describe the inputs under `inputs:` in darn.yml, or give some with --example",
            "there is no input on which the reference gives an answer");
    return error_new(vetter->arena, ERROR_PROJECT, "`darn relations` shows what was skipped",
                     "nothing checks the subject: %s", tally_excuse(vetter->arena, tallies->items));
}

static Error *add_reference_tests(Vetter *vetter, GeneratedTests *tests) {
    const Session *session = vetter->session;
    Variant reference;
    Error *error =
        variant_open(vetter->arena, &(VariantRequest){session, .is_reference = true}, &reference);
    if (!error)
        error = generated_add_reference(tests, vetter->arena, &vetter->profile,
                                        session_suite(session), &reference);
    variant_close(&reference);
    return error;
}

bool vetter_is_needed(const Session *session) {
    const Config *config = session_config(session);
    return session_spare_lane(session) && (config->relations.count || config->reference ||
                                           config->fields.count || config->grammar);
}

Error *vetter_open(Arena *arena, Session *session, const Program *program, Vetter *vetter) {
    const Config *config = session_config(session);
    *vetter = (Vetter){session, program, arena, .is_open = vetter_is_needed(session)};
    if (config->reference && !session_spare_lane(session))
        return error_new(arena, ERROR_INPUT, "name it with --program, --function or --command",
                         "there is a reference, but no subject to compare with it");
    if (!vetter->is_open)
        return NULL;
    TRY(subject_profile_open(arena, session, program, &vetter->profile));
    GeneratedTests tests = {0};
    generated_add_relations(&tests, arena, &vetter->profile);
    // A reference says how varied the outputs should be.
    TRY(config->reference ? add_reference_tests(vetter, &tests)
                          : generated_add_variety(&tests, arena, &vetter->profile));
    if (!config->reference && (config->fields.count || config->grammar))
        TRY(generated_add_survival(&tests, arena, &vetter->profile));
    vetter->reserve = tests.reserve;
    session_make_room(session, arena, tests.probes.count + LEARNT_PROBES);
    array_each (duty, &tests.probes)
        TRY(add_probe(vetter, duty));
    return check_exercised(vetter);
}

void vetter_close(Vetter *vetter) {
    if (vetter->is_open)
        subject_profile_close(&vetter->profile);
    vetter->is_open = false;
}

bool vetter_is_decisive(const Vetter *vetter) {
    size_t exercised = 0;
    array_each (tally, &vetter->profile.tallies)
        exercised += tally->entries.count > 0;
    return vetter->is_open && (exercised > 1 || session_config(vetter->session)->reference);
}

size_t vetter_count_relations(const Vetter *vetter, Arena *arena, Strings *notes) {
    size_t count = 0;
    if (vetter->session && session_why_no_tests(vetter->session))
        array_push(arena, notes,
                   format(arena, "The project's tests were left out: %s",
                          session_why_no_tests(vetter->session)));
    array_each (tally, &vetter->profile.tallies) {
        count += tally->entries.count > 0;
        if (tally->entries.count == 0)
            array_push(arena, notes, tally_excuse(arena, tally));
    }
    return count;
}

typedef struct {
    const Vetter *vetter;
    Arena *arena;
    Variant variant;
    Vetting *validation;
    size_t groups;
} Validating;

static Error *check_one(Validating *validating, const Duty *duty, Judgement *judgement) {
    const Suite *suite = session_suite(validating->vetter->session);
    Vetting *validation = validating->validation;
    Outcome outcome;
    TRY(duty_perform(duty, &suite->reader, validating->arena, &validating->variant.asker, true,
                     &outcome));
    *judgement = suite_judge_duty(suite, validating->arena, duty, &outcome);
    validating->groups += duty->kind == DUTY_GROUP;
    validation->drift += (double)judgement->drift;
    bool is_new = judgement->verdict != VERDICT_PASS && judgement->verdict != VERDICT_BROKEN;
    array_each (breach, &validation->breaches)
        is_new &= strcmp(breach->duty->name, duty->name) != 0;
    if (is_new)
        array_push(validating->arena, &validation->breaches,
                   (Breach){duty, duty_explain(duty, &suite->reader, validating->arena, &outcome)});
    return NULL;
}

static Error *check_all(Validating *validating, bool stops_early, Judgement *judgements) {
    const Suite *suite = session_suite(validating->vetter->session);
    const Vetting *validation = validating->validation;
    for (size_t probe = 0;
         probe < suite->probes.count && !(stops_early && validation->breaches.count); probe++) {
        const Duty *duty = suite_made_duty(suite, probe);
        Judgement judgement;
        if (duty)
            TRY(check_one(validating, duty, &judgement));
        if (duty && (judgements[probe].verdict == VERDICT_BROKEN ||
                     judgements[probe].verdict == VERDICT_PASS))
            judgements[probe] = judgement;
    }
    for (size_t i = 0;
         i < validating->vetter->reserve.count && !(stops_early && validation->breaches.count); i++)
        TRY(check_one(validating, &validating->vetter->reserve.items[i], &(Judgement){0}));
    return NULL;
}

Error *vetter_vet(const Vetter *vetter, Arena *arena, Sources files, bool stops_early,
                  Judgement *judgements, Vetting *validation) {
    const Session *session = vetter->session;
    *validation = (Vetting){0};
    VariantRequest request = {session, session_spare_lane(session), files};
    if (!vetter->profile.unedited.is_plain)
        TRY(program_units(vetter->program, arena, &(Version){.files = files}, &request.units));
    Validating validating = {vetter, arena, .validation = validation};
    Error *error = variant_open(arena, &request, &validating.variant);
    if (!error)
        error = check_all(&validating, stops_early, judgements);
    variant_close(&validating.variant);
    validation->drift /= (double)MAX(validating.groups, 1);
    return error;
}

Error *vetter_learn(Vetter *vetter, const Duty *duty) {
    const Suite *suite = session_suite(vetter->session);
    Duties *reserve = &vetter->reserve;
    size_t at = 0;
    while (at < reserve->count && &reserve->items[at] != duty)
        at++;
    if (at == reserve->count || suite->probes.count == suite_room(suite))
        return NULL;
    // The unedited variant remembers all that the duty asks, so it need not be at hand.
    TRY(add_probe(vetter, duty));
    memmove(&reserve->items[at], &reserve->items[at + 1], (--reserve->count - at) * sizeof *duty);
    return NULL;
}
