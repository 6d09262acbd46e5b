#include "repair/validate/validator.h"

#include "repair/tuning.h"

#include <string.h>

static Error *add_probe(Validator *validator, const Oracle *oracle) {
    Outcome outcome;
    TRY(oracle_run(oracle, &session_suite(validator->session)->reader, validator->arena,
                   &validator->profile.unedited.memo, true, &outcome));
    session_add_oracle(validator->session, validator->arena, oracle, &outcome);
    return NULL;
}

static Error *check_exercised(const Validator *validator) {
    const RelationTallies *tallies = &validator->profile.tallies;
    if (session_probe_count(validator->session))
        return NULL;
    if (tallies->count == 0)
        return error_new(
            validator->arena, ERROR_PROJECT,
            "describe the inputs under `inputs:` in darn.yml, or give some with --example",
            "there is no input on which the reference gives an answer");
    return error_new(validator->arena, ERROR_PROJECT, "`darn relations` shows what was skipped",
                     "nothing checks the subject: %s",
                     tally_why_empty(validator->arena, tallies->items));
}

static Error *add_reference_tests(Validator *validator, GeneratedTests *tests) {
    const Session *session = validator->session;
    Variant reference;
    Error *error = variant_open(validator->arena, &(VariantRequest){session, .is_reference = true},
                                &reference);
    if (!error)
        error = generated_add_reference(tests, validator->arena, &validator->profile,
                                        session_suite(session), &reference);
    variant_close(&reference);
    return error;
}

bool validator_is_needed(const Session *session) {
    const Config *config = session_config(session);
    return session_spare_lane(session) && (config->relations.count || config->reference ||
                                           config->fields.count || config->grammar);
}

Error *validator_open(Arena *arena, Session *session, const Program *program,
                      Validator *validator) {
    const Config *config = session_config(session);
    *validator = (Validator){session, program, arena, .is_open = validator_is_needed(session)};
    if (config->reference && !session_spare_lane(session))
        return error_new(arena, ERROR_INPUT, "name it with --program, --function or --command",
                         "there is a reference, but no subject to compare with it");
    if (!validator->is_open)
        return NULL;
    TRY(subject_profile_open(arena, session, program, &validator->profile));
    GeneratedTests tests = {0};
    generated_add_relations(&tests, arena, &validator->profile);
    // A reference says how varied the outputs should be.
    TRY(config->reference ? add_reference_tests(validator, &tests)
                          : generated_add_variety(&tests, arena, &validator->profile));
    if (!config->reference && (config->fields.count || config->grammar))
        TRY(generated_add_survival(&tests, arena, &validator->profile));
    validator->reserve = tests.reserve;
    session_make_room(session, arena, tests.probes.count + LEARNT_PROBES);
    array_each (oracle, &tests.probes)
        TRY(add_probe(validator, oracle));
    return check_exercised(validator);
}

void validator_close(Validator *validator) {
    if (validator->is_open)
        subject_profile_close(&validator->profile);
    validator->is_open = false;
}

bool validator_is_decisive(const Validator *validator) {
    size_t exercised = 0;
    array_each (tally, &validator->profile.tallies)
        exercised += tally->entries.count > 0;
    return validator->is_open && (exercised > 1 || session_config(validator->session)->reference);
}

size_t validator_count_relations(const Validator *validator, Arena *arena, Strings *notes) {
    size_t count = 0;
    if (validator->session && session_why_no_tests(validator->session))
        array_push(arena, notes,
                   format(arena, "The project's tests were left out: %s",
                          session_why_no_tests(validator->session)));
    array_each (tally, &validator->profile.tallies) {
        count += tally->entries.count > 0;
        if (tally->entries.count == 0)
            array_push(arena, notes, tally_why_empty(arena, tally));
    }
    return count;
}

typedef struct {
    const Validator *validator;
    Arena *arena;
    Variant variant;
    Validation *validation;
    size_t groups;
} Validating;

static Error *check_one(Validating *validating, const Oracle *oracle, Judgement *judgement) {
    const Suite *suite = session_suite(validating->validator->session);
    Validation *validation = validating->validation;
    Outcome outcome;
    TRY(oracle_run(oracle, &suite->reader, validating->arena, &validating->variant.memo, true,
                   &outcome));
    *judgement = suite_judge_oracle(suite, validating->arena, oracle, &outcome);
    validating->groups += oracle->kind == ORACLE_GROUP;
    validation->drift += (double)judgement->drift;
    bool is_new = judgement->verdict != VERDICT_PASS && judgement->verdict != VERDICT_BROKEN;
    array_each (violation, &validation->violations)
        is_new &= strcmp(violation->oracle->name, oracle->name) != 0;
    if (is_new)
        array_push(validating->arena, &validation->violations,
                   (ValidatorViolation){oracle, oracle_explain(oracle, &suite->reader,
                                                               validating->arena, &outcome)});
    return NULL;
}

static Error *check_all(Validating *validating, bool stops_early, Judgement *judgements) {
    const Suite *suite = session_suite(validating->validator->session);
    const Validation *validation = validating->validation;
    for (size_t probe = 0;
         probe < suite->probes.count && !(stops_early && validation->violations.count); probe++) {
        const Oracle *oracle = suite_made_oracle(suite, probe);
        Judgement judgement;
        if (oracle)
            TRY(check_one(validating, oracle, &judgement));
        if (oracle && (judgements[probe].verdict == VERDICT_BROKEN ||
                       judgements[probe].verdict == VERDICT_PASS))
            judgements[probe] = judgement;
    }
    for (size_t i = 0;
         i < validating->validator->reserve.count && !(stops_early && validation->violations.count);
         i++)
        TRY(check_one(validating, &validating->validator->reserve.items[i], &(Judgement){0}));
    return NULL;
}

Error *validator_check(const Validator *validator, Arena *arena, Sources files, bool stops_early,
                       Judgement *judgements, Validation *validation) {
    const Session *session = validator->session;
    *validation = (Validation){0};
    VariantRequest request = {session, session_spare_lane(session), files};
    if (!validator->profile.unedited.is_plain)
        TRY(program_units(validator->program, arena, &(Version){.files = files}, &request.units));
    Validating validating = {validator, arena, .validation = validation};
    Error *error = variant_open(arena, &request, &validating.variant);
    if (!error)
        error = check_all(&validating, stops_early, judgements);
    variant_close(&validating.variant);
    validation->drift /= (double)MAX(validating.groups, 1);
    return error;
}

Error *validator_learn(Validator *validator, const Oracle *oracle) {
    const Suite *suite = session_suite(validator->session);
    Oracles *reserve = &validator->reserve;
    size_t at = 0;
    while (at < reserve->count && &reserve->items[at] != oracle)
        at++;
    if (at == reserve->count || suite->probes.count == suite_room(suite))
        return NULL;
    // The unedited variant remembers all that the oracle asks, so it need not be at hand.
    TRY(add_probe(validator, oracle));
    memmove(&reserve->items[at], &reserve->items[at + 1], (--reserve->count - at) * sizeof *oracle);
    return NULL;
}
