#include "oracle/behaviour.h"

#include "base/utf8.h"
#include "run/exception.h"
#include "text/secret.h"

#include <math.h>
#include <string.h>

enum { SHOWN = 120, ROUNDING = 10000 };

static Behaviour failure(BehaviourKind kind, Str termination) {
    return (Behaviour){kind, termination, termination, STR("")};
}

Behaviour behaviour_of(const BehaviourReader *reader, Arena *arena, const Outcome *outcome) {
    if (outcome->ending == ENDING_SIGNAL)
        return failure(BEHAVIOUR_CRASHES,
                       str_of(format(arena, "crashes (%s)", strsignal(outcome->code))));
    if (outcome->ending != ENDING_EXIT)
        return failure(BEHAVIOUR_HANGS, STR("hangs"));
    if (outcome->code && !reader->takes_any_status) {
        Str exception = exception_of(arena, outcome).type;
        return (Behaviour){BEHAVIOUR_RAISES,
                           str_of(format(arena, "exits with status %d", outcome->code)),
                           str_of(exception.size ? format(arena, "raises %.*s", STR_ARG(exception))
                                                 : format(arena, "exit %d", outcome->code)),
                           comparer_normalise(reader->comparer, arena, outcome->output),
                           .status = exception.size ? 0 : outcome->code};
    }
    if (outcome->exception.size)
        return failure(BEHAVIOUR_RAISES, str_trim(outcome->output));
    // A function's further lines say what it did besides; see WIRE_HEAR.
    Str output = outcome->output;
    if (reader->config->function_name)
        str_next(&(Str){output.data, output.size}, '\n', &output);
    output = comparer_normalise(reader->comparer, arena, output);
    return (Behaviour){BEHAVIOUR_RETURNS, str_trim(output), STR("returns"), output};
}

bool behaviour_equal(const Behaviour *a, const Behaviour *b) {
    return str_equal(a->termination, b->termination) && str_equal(a->output, b->output);
}

static bool is_json(const BehaviourReader *reader) {
    return reader->config->function_name && !reader->config->extract;
}

Value behaviour_value(const BehaviourReader *reader, Arena *arena, const Behaviour *behaviour) {
    Value value = {VALUE_TEXT, .text = behaviour->shown};
    if (is_json(reader))
        value_parse(arena, behaviour->shown, &value);
    else
        value_parse_number(behaviour->shown, &value);
    return value;
}

uint64_t behaviour_hash(const BehaviourReader *reader, Arena *arena, const Behaviour *behaviour) {
    Str text = behaviour->shown;
    Value result;
    if (is_json(reader) && behaviour->kind == BEHAVIOUR_RETURNS &&
        value_parse(arena, text, &result))
        text = value_canonical(arena, &result);
    return str_hash(text, behaviour->kind);
}

static uint64_t hash_rounded(const Value *value, uint64_t hash) {
    hash = str_hash(value->key, hash);
    if (value->kind == VALUE_LIST || value->kind == VALUE_MAP) {
        array_each (item, &value->items)
            hash = hash_rounded(item, hash);
        return str_hash(KEY_OF(value->items.count), hash);
    }
    if (value->kind == VALUE_TEXT || value->kind == VALUE_NULL)
        return str_hash(value->kind == VALUE_TEXT ? value->text : STR(""), hash + value->kind);
    double number;
    if (!value_number(value, &number))
        number = (double)value->integer;
    // Adding zero makes -0 into 0.
    number = round(number * ROUNDING) + 0.0;
    return str_hash(KEY_OF(number), hash);
}

uint64_t behaviour_rounded_hash(const BehaviourReader *reader, Arena *arena,
                                const Behaviour *behaviour) {
    if (is_json(reader)) {
        Value value = behaviour_value(reader, arena, behaviour);
        return hash_rounded(&value, behaviour->kind);
    }
    uint64_t hash = behaviour->kind;
    for (Str rest = behaviour->shown, word; str_next_word(&rest, &word);) {
        Value value = {VALUE_TEXT, .text = word};
        value_parse_number(word, &value);
        hash = hash_rounded(&value, hash);
    }
    return hash;
}

bool behaviour_is_answer(const BehaviourReader *reader, const Behaviour *behaviour) {
    return behaviour->kind == BEHAVIOUR_RETURNS && behaviour->shown.size &&
           !(is_json(reader) && str_is(behaviour->shown, "null"));
}

static const char *shortened(Arena *arena, Str text) {
    text = secret_mask_output(arena, text);
    bool is_bare = text.size && str_trim(text).size == text.size && !str_contains(text, STR("\n"));
    size_t size = utf8_round_up(text, SHOWN);
    Str start = str_slice(text, 0, size);
    return format(
        arena, "%.*s%s",
        STR_ARG(is_bare ? start : value_print(arena, &(Value){VALUE_TEXT, .text = start})),
        size < text.size ? "..." : "");
}

const char *behaviour_show(Arena *arena, const Behaviour *behaviour) {
    return shortened(arena, behaviour->shown);
}

const char *behaviour_show_failure(Arena *arena, const Behaviour *behaviour) {
    return behaviour->status ? format(arena, "exits with status %d", behaviour->status)
                             : shortened(arena, behaviour->termination);
}

const char *behaviour_show_input(const BehaviourReader *reader, Arena *arena, Input input) {
    const Config *config = reader->config;
    if (!config->function_name)
        return shortened(arena, input.text);
    Str arguments = value_print(arena, &input.value);
    if (input.value.kind == VALUE_LIST)
        arguments = str_slice(arguments, 1, arguments.size - 1);
    return format(arena, "%s(%s)", config->function_name,
                  arguments.size ? shortened(arena, arguments) : "");
}
