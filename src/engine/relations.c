#include "engine/relations.h"

#include "engine/scores.h"

static const char *yaml_of(Arena *arena, const RelationText *text) {
    Buffer yaml = {.arena = arena};
    buffer_format(&yaml, "- pattern: %s\n", text->pattern.text);
    if (text->field.text)
        buffer_format(&yaml, "  field: %s\n", text->field.text);
    if (text->holds.text)
        buffer_format(&yaml, "  holds: '%s'\n", text->holds.text);
    return buffer_str(&yaml).data;
}

static Error *score(Arena *arena, Canvass *canvass, const Tally *tally, RelationScores *scores) {
    const RelationText *text = tally->relation->text;
    RelationScore score = {text->name,         tally->entries.count, tally->violated,
                           tally->unmet,       tally->outside,       tally->rejected,
                           tally_score(tally), tally->paths_union,   tally->paths_shared};
    score.excuse = score.groups ? NULL : tally_excuse(arena, tally);
    score.yaml = tally->relation->is_guess ? yaml_of(arena, text) : NULL;
    Reading smallest = {0};
    if (tally->violated) {
        TRY(tally_smallest(tally, arena, &canvass->asker, &smallest));
        score.violation = reading_describe(arena, canvass->theory.reader, &smallest);
    }
    array_each (member, &smallest.members)
        array_push(arena, &score.smallest, (Sample){member->input, member->response.text});
    array_push(arena, scores, score);
    return NULL;
}

static Strings names_in_order(Arena *arena, Tallies tallies, RelationOrder order) {
    Strings names = {0};
    Indexes ranked = tallies_order(arena, tallies, order);
    array_each (index, &ranked)
        array_push(arena, &names, tallies.items[*index].relation->text->name);
    return names;
}

Error *scores_take(Arena *arena, Canvass *canvass, bool suggests, RelationsResult *result) {
    Tallies tallies = suggests ? (Tallies){0} : canvass->tallies;
    if (suggests && !domain_can_generate(&canvass->domain))
        return error_new(arena, ERROR_INPUT,
                         "describe them under `inputs:` in darn.yml, or give one with --example",
                         "nothing is known of the subject's inputs");
    if (suggests)
        TRY(canvass_guess(canvass, arena, SIZE_MAX, &tallies));
    array_each (tally, &tallies)
        TRY(score(arena, canvass, tally, &result->relations));
    result->sources = canvass->sources.count;
    result->by_violations = names_in_order(arena, tallies, ORDER_VIOLATIONS);
    result->by_paths = names_in_order(arena, tallies, ORDER_PATHS);
    result->knows_paths = !canvass->specimen.is_plain;
    return NULL;
}

static Error *build(Arena *arena, Session *session) {
    if (session_suite(session)->cases.count)
        return session_take_baseline(session, arena, (Sources){0}, true);
    return session_build(session, arena);
}

Error *engine_relations(Arena *arena, const Request *request, bool suggests,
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
    Session *session;
    Program program = {0};
    Canvass canvass = {0};
    Error *error = session_open(
        arena, &(SessionOptions){&config, request->seed, request->stop, .lanes = 1}, &session);
    if (!error)
        error = build(arena, session);
    if (!error)
        error = canvass_parse(arena, session, &program);
    if (!error)
        error = canvass_open(arena, session, &program, config.generate, &canvass);
    if (!error)
        error = scores_take(arena, &canvass, suggests, result);
    result->runner = session_target(session)->title;
    error = error_copy(arena, error);
    canvass_close(&canvass);
    session_close(session);
    program_close(&program);
    return error;
}
