// The examples of an explanation as code: calls that rebuild their objects, and tests.
#include "engine/explain/subject.h"

enum { LONGEST_KEY_CALL = 400 }; // that is still a good example

static bool has_change(CallChanges changes, const CallChange *wanted) {
    Value path = value_list(wanted->path);
    array_each (change, &changes)
        if (value_equal(&(Value){VALUE_LIST, .items = change->path}, &path))
            return value_equal(&change->value, &wanted->value);
    return false;
}

// A test must not expect what varies from run to run, such as the time.
static bool keep_steady(Arena *arena, CallExample *example, const CallExample *again) {
    Value reply = {VALUE_MAP};
    array_each (member, &example->reply.items) {
        const Value *other = value_member(&again->reply, member->key);
        bool is_steady = other && value_equal(member, other);
        if (!is_steady && str_is_one_of(member->key, "result raises"))
            return false;
        if (is_steady || !str_is_one_of(member->key, "message printed errors"))
            array_push(arena, &reply.items, *member);
    }
    example->reply = reply;
    size_t kept = 0;
    array_each (change, &example->changes)
        if (has_change(again->changes, change))
            example->changes.items[kept++] = *change;
    example->changes.count = kept;
    return true;
}

static Error *describe(const ExplainSubject *subject, Arena *arena, const ExplainWitness *witness,
                       bool is_test, ExplainAccount *account) {
    CallExample example;
    CallExample again;
    if (!witness->comparison)
        return NULL;
    TRY(difftest_example(subject->difftest, 1, arena, witness->input, &example));
    if (!example.function)
        return NULL;
    map_put(arena, account->reader.described, witness->input.text,
            arena_copy(arena, &example.call, sizeof example.call));
    if (!is_test || value_member(&example.reply, STR("fault")))
        return NULL;
    TRY(difftest_example(subject->difftest, 1, arena, witness->input, &again));
    example.name = account->reader.config->function_name;
    example.remark = !behaviour_equal(&witness->comparison->old, &witness->comparison->new)
                         ? format(arena, "before the change: %s",
                                  behaviour_show(arena, &witness->comparison->old))
                         : "the change leaves this alone";
    if (again.function && keep_steady(arena, &example, &again))
        array_push(arena, &account->examples, example);
    return NULL;
}

static Error *lead_with_key_call(const ExplainSubject *subject, Arena *arena,
                                 Explanation *explanation) {
    ExplainMinimalPair first = {0};
    for (size_t i = 0;
         explanation->differing && !first.changed.comparison && i < subject->key_calls.count; i++) {
        ExplainWitness witness = {subject->key_calls.items[i]};
        if (witness.input.text.size > LONGEST_KEY_CALL)
            continue;
        TRY(difftest_compare(subject->difftest, 0, 1, witness.input, &witness.comparison));
        if (witness.comparison->differs)
            first.changed = witness;
    }
    if (!first.changed.comparison)
        return NULL;
    __typeof__(explanation->pairs) pairs = {0};
    array_push(arena, &pairs, first);
    array_each (pair, &explanation->pairs)
        if (str_equal(pair->changed.input.text, first.changed.input.text))
            pairs.items[0] = *pair;
        else
            array_push(arena, &pairs, *pair);
    explanation->pairs = pairs;
    return NULL;
}

static Error *describe_all(const ExplainSubject *subject, Arena *arena, ExplainAccount *account) {
    const Explanation *explanation = &account->explanation;
    bool is_test = subject->request.options->tests_path != NULL;
    TRY(lead_with_key_call(subject, arena, &account->explanation));
    array_each (pair, &explanation->pairs) {
        TRY(describe(subject, arena, &pair->changed, is_test, account));
        TRY(describe(subject, arena, &pair->same, is_test, account));
    }
    array_each (kind, &explanation->kinds)
        if (explanation->kinds.count > 1)
            TRY(describe(subject, arena, &kind->example, false, account));
    array_each (witness, &explanation->counterexamples)
        TRY(describe(subject, arena, witness, false, account));
    return NULL;
}

Error *explain_subject_examples(const ExplainSubject *subject, Arena *arena,
                                ExplainAccount *account) {
    Error *error = account->reader.function ? describe_all(subject, arena, account) : NULL;
    return error && error->kind != ERROR_STOPPED ? error : NULL;
}
