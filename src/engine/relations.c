#include "engine/relations.h"

#include "engine/run.h"
#include "repair/validate/guess.h"

static const char *yaml_of(Arena *arena, const RelationText *text) {
    Buffer yaml = {.arena = arena};
    buffer_format(&yaml, "- pattern: %s\n", text->pattern.text);
    if (text->field.text)
        buffer_format(&yaml, "  field: %s\n", text->field.text);
    if (text->holds.text)
        buffer_format(&yaml, "  holds: '%s'\n", text->holds.text);
    return buffer_str(&yaml).data;
}

static Error *score(Arena *arena, SubjectProfile *profile, const RelationTally *tally,
                    RelationScores *scores) {
    const RelationText *text = tally->relation->text;
    RelationScore score = {text->name,         tally->entries.count, tally->violated,
                           tally->unmet,       tally->outside,       tally->rejected,
                           tally_score(tally), tally->paths_union,   tally->paths_shared};
    score.excuse = score.groups ? NULL : tally_why_empty(arena, tally);
    score.yaml = tally->relation->is_guess ? yaml_of(arena, text) : NULL;
    GroupReading smallest = {0};
    if (tally->violated) {
        TRY(tally_smallest(tally, arena, &profile->unedited.memo, &smallest));
        score.violation = reading_describe(arena, profile->environment.reader, &smallest);
    }
    array_each (member, &smallest.members)
        array_push(arena, &score.smallest,
                   (RelationSample){member->input, member->behaviour.shown});
    array_push(arena, scores, score);
    return NULL;
}

static Strings names_in_order(Arena *arena, RelationTallies tallies, RelationOrder order) {
    Strings names = {0};
    Indexes ranked = tallies_order(arena, tallies, order);
    array_each (index, &ranked)
        array_push(arena, &names, tallies.items[*index].relation->text->name);
    return names;
}

Error *engine_score_relations(Arena *arena, SubjectProfile *profile, bool suggests,
                              RelationsResult *result) {
    RelationTallies tallies = suggests ? (RelationTallies){0} : profile->tallies;
    if (suggests && !domain_can_generate(&profile->corpus.domain))
        return error_new(arena, ERROR_INPUT,
                         "describe them under `inputs:` in darn.yml, or give one with --example",
                         "nothing is known of the subject's inputs");
    if (suggests)
        TRY(guess_relations(arena, &profile->environment, &profile->unedited.memo,
                            profile->corpus.inputs, &tallies));
    array_each (tally, &tallies)
        TRY(score(arena, profile, tally, &result->relations));
    result->sources = profile->corpus.inputs.count;
    result->by_violations = names_in_order(arena, tallies, ORDER_VIOLATIONS);
    result->by_paths = names_in_order(arena, tallies, ORDER_PATHS);
    result->knows_paths = !profile->unedited.is_plain;
    return NULL;
}

static Error *score_all(EngineRun *run, SubjectProfile *profile, bool suggests,
                        RelationsResult *result) {
    Arena *arena = run->arena;
    TRY(session_suite(run->session)->cases.count
            ? session_take_baseline(run->session, arena, (Sources){0}, true)
            : session_build(run->session, arena));
    TRY(subject_parse(arena, run->session, &run->program));
    TRY(subject_profile_open(arena, run->session, &run->program, profile));
    return engine_score_relations(arena, profile, suggests, result);
}

Error *engine_relations(Arena *arena, const EngineRequest *request, bool suggests,
                        RelationsResult *result) {
    *result = (RelationsResult){0};
    Config config = *request->config;
    if (!config.programs.count && !config.function_name && !config.command)
        return error_new(
            arena, ERROR_INPUT,
            "name it with --program, --function or --command, or `subject:` in darn.yml",
            "relations are about a subject, and there is none");
    if (!suggests && config.relations.count == 0)
        return error_new(
            arena, ERROR_INPUT,
            "list them under `relations:` in darn.yml; `darn relations --suggest` proposes some",
            "there are no relations");
    config.relations.count = suggests ? 0 : config.relations.count;
    EngineRun run;
    SubjectProfile profile = {0};
    Error *error = engine_run_open(arena, request, (SessionOptions){&config, .lanes = 1}, &run);
    error = error_copy(arena, error ? error : score_all(&run, &profile, suggests, result));
    result->runner = session_target(run.session)->title;
    subject_profile_close(&profile);
    engine_run_close(&run);
    return error;
}
