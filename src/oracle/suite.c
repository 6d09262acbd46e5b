#include "oracle/suite.h"

#include "base/json.h"
#include "oracle/subject.h"
#include "run/mixed.h"
#include "text/secret.h"

#include <string.h>

Str suite_normalise(const Suite *suite, Arena *arena, Str output) {
    Str normalised = comparer_normalise(suite->comparer, arena, output);
    const Config *config = suite->reader.config;
    Value result;
    return config->function_name && !config->extract && value_parse(arena, normalised, &result)
               ? value_canonical(arena, &result)
               : normalised;
}

static Error *add_probe(Arena *arena, const Target *target, const Case *item, Suite *suite) {
    Probe probe = {item->name, item->input};
    Value arguments;
    if (target->config->function_name &&
        !(value_parse(arena, item->input, &arguments) && arguments.kind == VALUE_LIST))
        return error_new(arena, ERROR_INPUT,
                         "write the arguments as a JSON array, such as [3, \"a\", [1, 2]]",
                         "the input of case %s in %s is no array of arguments for %s", item->name,
                         target->config->cases, target->config->function_name);
    if (target->config->function_name)
        probe.input = json_make_strict(arena, probe.input);
    if (target->runner->translate)
        TRY(target->runner->translate(arena, target, &probe));
    array_push(arena, &suite->probes, probe);
    return NULL;
}

Error *suite_check(Arena *arena, const Target *target) {
    const Config *config = target->config;
    if (target->runner->runs_tests || config->cases || config->relations.count || config->reference)
        return NULL;
    return error_new(arena, ERROR_PROJECT,
                     "give a folder of NAME.in and NAME.out files with --cases DIR, or `cases:` or "
                     "`relations:` in darn.yml",
                     "there are no cases to run the %s on", target->title);
}

Error *suite_open(Arena *arena, const Target *target, Suite *suite) {
    const Config *config = target->config;
    *suite = (Suite){.noun = target->runner->runs_tests ? "test" : "case", .reader = {config}};
    if (target->runner->runs_tests && !mixed_subject_host(target))
        return NULL;
    if (config->cases)
        TRY((config->reference ? cases_load_inputs : cases_load)(arena, config->cases,
                                                                 &suite->cases));
    TRY(comparer_open(arena, config->compare, config->extract, &suite->comparer));
    suite->reader.comparer = suite->comparer;
    bool extracts_something = false;
    array_each (item, &suite->cases) {
        TRY(add_probe(arena, target, item, suite));
        array_push(arena, &suite->oracles,
                   (Oracle){ORACLE_CASE, item->name, .item = item,
                            .normalised = suite_normalise(suite, arena, item->expected)});
        extracts_something |= array_last(&suite->oracles).normalised.size > 0 || item->lacks_output;
    }
    if (config->extract && config->cases && !extracts_something)
        return error_new(
            arena, ERROR_INPUT,
            "correct the pattern, so that it captures the answer in the expected outputs",
            "the extract pattern `%s` matches no expected output in %s", config->extract,
            config->cases);
    return NULL;
}

size_t suite_room(const Suite *suite) {
    return MAX(suite->room, suite->probes.count);
}

const Oracle *suite_oracle(const Suite *suite, size_t probe) {
    size_t tests = suite->probes.count - suite->oracles.count;
    return probe < tests || suite->oracles.count == 0 ? NULL : &suite->oracles.items[probe - tests];
}

const Oracle *suite_made_oracle(const Suite *suite, size_t probe) {
    const Oracle *oracle = suite_oracle(suite, probe);
    return oracle && oracle->inputs.count ? oracle : NULL;
}

const Case *suite_case(const Suite *suite, size_t probe) {
    const Oracle *oracle = suite_oracle(suite, probe);
    return oracle ? oracle->item : NULL;
}

static bool has_right_status(const Suite *suite, const Case *item, int status) {
    return item->has_status ? status == item->status
                            : status == 0 || suite->reader.takes_any_status;
}

Judgement suite_judge_oracle(const Suite *suite, Arena *arena, const Oracle *oracle,
                             const Outcome *outcome) {
    static const float wrong_status = 0.01F;
    if (outcome->is_broken)
        return (Judgement){VERDICT_BROKEN, 1};
    if (outcome->ending != ENDING_EXIT)
        return (Judgement){outcome->ending == ENDING_SIGNAL ? VERDICT_CRASH : VERDICT_TIMEOUT, 1};
    if (!oracle || !oracle->item)
        return outcome->code == 0
                   ? (Judgement){VERDICT_PASS, .drift = oracle ? outcome->distance : 0}
                   : (Judgement){VERDICT_FAIL, outcome->distance > 0 ? outcome->distance : 1};
    Str actual = suite_normalise(suite, arena, outcome->output);
    if (!str_equal(oracle->normalised, actual))
        return (Judgement){VERDICT_FAIL,
                           (float)comparer_distance(arena, oracle->normalised, actual)};
    return has_right_status(suite, oracle->item, outcome->code)
               ? (Judgement){VERDICT_PASS}
               : (Judgement){VERDICT_FAIL, wrong_status};
}

Judgement suite_judge(const Suite *suite, Arena *arena, size_t probe, const Outcome *outcome) {
    return suite_judge_oracle(suite, arena, suite_oracle(suite, probe), outcome);
}

const char *suite_explain(const Suite *suite, Arena *arena, size_t probe, const Outcome *outcome) {
    const Case *item = suite_case(suite, probe);
    const Oracle *made = suite_made_oracle(suite, probe);
    if (made)
        return oracle_explain(made, &suite->reader, arena, outcome);
    if (outcome->ending == ENDING_TIMEOUT)
        return outcome->lacks_memory ? "ran out of memory" : "did not end in time";
    if (outcome->ending == ENDING_OVERFLOW)
        return "printed without end";
    if (!item) {
        Str message = secret_mask_output(arena, str_trim(outcome->output));
        Str line = STR("failed");
        str_next(&message, '\n', &line);
        return str_terminated(arena, line);
    }
    if (outcome->ending == ENDING_SIGNAL)
        return format(arena, "crashed: %s", strsignal(outcome->code));
    if (!has_right_status(suite, item, outcome->code))
        return format(arena, "exited with status %d", outcome->code);
    return "wrong output";
}

size_t suite_output_limit(const Suite *suite, size_t probe) {
    const Case *item = suite_case(suite, probe);
    return suite_oracle(suite, probe) ? INPUT_OUTPUT_LIMIT + (item ? 4 * item->expected.size : 0)
                                      : TEST_OUTPUT_LIMIT;
}
