// The record of `darn explain`.
#include "report/record.h"

#include "inputs/call.h"

enum { SHARE_DECIMALS = 4, TIME_DECIMALS = 3, LONGEST_OUTPUT = 16 << 10 };

// What JSON cannot hold is spelt as value_encode does.
static Json *input_json(Arena *arena, Input input) {
    Value value = call_is_map(input) ? call_of_input(arena, input) : input.value;
    if (value.kind != VALUE_TEXT)
        value_parse(arena, value_encode(arena, &value), &value);
    return json_value(arena, &value);
}

static Json *witness_json(Arena *arena, const BehaviourReader *reader,
                          const ExplainWitness *witness) {
    const Comparison *comparison = witness->comparison;
    if (!comparison)
        return NULL;
    Json *json = json_map();
    json_put(json, "input", input_json(arena, witness->input));
    CallCode code = behaviour_input_code(reader, arena, witness->input);
    if (code.expression)
        json_put(json, "code",
                 JSON_MAP({"imports", json_texts(code.imports)}, {"setup", json_texts(code.setup)},
                          {"call", json_text(code.expression)},
                          {"is_complete", json_flag(code.is_code)}));
    json_put(json, "old", json_bytes(str_head(comparison->old.shown, LONGEST_OUTPUT)));
    json_put(json, "new", json_bytes(str_head(comparison->new.shown, LONGEST_OUTPUT)));
    if (comparison->remark)
        json_put(json, "remark", json_text(comparison->remark));
    return json;
}

static void put_witnesses(Arena *arena, const BehaviourReader *reader, Json *json,
                          const Explanation *explanation) {
    Json *examples = json_list();
    Json *pairs = json_list();
    Json *wrong = json_list();
    array_each (pair, &explanation->pairs) {
        json_append(pairs, JSON_MAP({"changed", witness_json(arena, reader, &pair->changed)},
                                    {"same", witness_json(arena, reader, &pair->same)}));
        json_append(examples, witness_json(arena, reader, &pair->changed));
    }
    array_each (witness, &explanation->counterexamples)
        json_append(wrong, witness_json(arena, reader, witness));
    json_put(json, "examples", examples);
    json_put(json, "pairs", pairs);
    json_put(json, "counterexamples", wrong);
}

static Json *kinds_json(Arena *arena, const BehaviourReader *reader,
                        const Explanation *explanation) {
    Json *kinds = json_list();
    array_each (kind, &explanation->kinds) {
        Json *json = json_map();
        json_put(json, "old", json_bytes(kind->old_termination));
        json_put(json, "new", json_bytes(kind->new_termination));
        json_put(json, "english", json_text(kind->english));
        json_put(json, "inputs", json_count(kind->count));
        json_put(json, "example", witness_json(arena, reader, &kind->example));
        json_append(kinds, json);
    }
    return kinds;
}

static Json *put_explanation(Arena *arena, const BehaviourReader *reader, Json *json,
                             const char *status, const Explanation *explanation) {
    bool is_measured = explanation->formula != NULL;
    json_put(json, "status", json_text(status ? status : explain_status_name(explanation->status)));
    json_put(json, "english", json_text(explanation->english));
    json_put(json, "isla", json_text(explanation->isla));
    json_put(json, "precision",
             is_measured ? json_decimal(explanation->precision, SHARE_DECIMALS) : NULL);
    json_put(json, "recall",
             is_measured ? json_decimal(explanation->recall, SHARE_DECIMALS) : NULL);
    put_witnesses(arena, reader, json, explanation);
    json_put(json, "kinds", kinds_json(arena, reader, explanation));
    json_put(json, "gist", json_text(explanation->gist));
    json_put(json, "tried_range", json_text(explanation->range));
    json_put(json, "may_be_unreachable", json_flag(explanation->may_be_unreachable));
    json_put(json, "needs_subject", json_flag(explanation->needs_subject));
    json_put(json, "inputs", json_count(explanation->tried));
    json_put(json, "reached", json_count(explanation->reached));
    json_put(json, "differing", json_count(explanation->differing));
    json_put(json, "measured", json_count(explanation->measured));
    json_put(json, "measured_fresh", json_flag(explanation->are_fresh));
    json_put(json, "rounds", json_count(explanation->rounds));
    return json;
}

// NULL without an oracle. Its status says "no-difference" where no input fails.
static Json *failures_json(Arena *arena, const ExplainAccount *account,
                           const Explanation *explanation) {
    return account->oracle ? put_explanation(arena, &account->reader, json_map(), NULL, explanation)
                           : NULL;
}

static void put_account(Arena *arena, const ExplainAccount *account, Json *json,
                        const char *status) {
    put_explanation(arena, &account->reader, json, status, &account->explanation);
    json_put(json, "why_not_exercised",
             json_text(account->explanation.status == NOT_EXERCISED ? account->obstacle : NULL));
    json_put(json, "unreached", json_texts(account->unreached));
    json_put(json, "still_failing", failures_json(arena, account, &account->still_failing));
    json_put(json, "newly_failing", failures_json(arena, account, &account->newly_failing));
}

static Json *function_json(Arena *arena, const ExplainAccount *account) {
    Json *json =
        JSON_MAP({"file", json_text(account->path)}, {"function", json_text(account->function)},
                 {"line", json_count(account->line)});
    put_account(arena, account, json,
                account->basis == BASIS_ADDED     ? "added"
                : account->basis == BASIS_REMOVED ? "removed"
                                                  : NULL);
    json_put(json, "calls", json_count(account->calls));
    json_put(json, "unpaired_calls", json_count(account->unpaired_calls));
    return json;
}

Json *record_explain(Arena *arena, const ExplainResult *result) {
    Json *record = record_new();
    ExplainAccount foremost = result->foremost ? *result->foremost : (ExplainAccount){0};
    // No function's condition is that of the whole change then.
    if (result->is_shared)
        foremost.explanation.english = foremost.explanation.isla = foremost.explanation.gist = NULL;
    put_account(arena, &foremost, record, explain_status_name(result->status));
    json_put(record, "covers_change", json_flag(!result->has_gaps && !result->is_shared));
    json_put(record, "not_covered", json_texts(result->not_covered));
    Json *functions = json_list();
    for (size_t i = 0; result->is_by_function && i < result->accounts.count; i++)
        json_append(functions, function_json(arena, &result->accounts.items[i]));
    json_put(record, "functions", functions);
    json_put(record, "flipped_tests", json_texts(result->flipped_tests));
    json_put(record, "notes", json_texts(result->notes));
    json_put(record, "cut_short", json_flag(result->cut_short));
    json_put(record, "stats",
             JSON_MAP({"executions", json_count(result->stats.executions)},
                      {"builds", json_count(result->stats.builds)},
                      {"seconds", json_decimal(result->stats.seconds, TIME_DECIMALS)}));
    return record;
}
