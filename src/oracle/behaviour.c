#include "oracle/behaviour.h"

#include "base/utf8.h"
#include "inputs/call.h"
#include "lang/language.h"
#include "oracle/reply.h"
#include "run/exception.h"
#include "text/secret.h"

#include <math.h>
#include <string.h>

enum { SHOWN = 120, SHOWN_CODE = 480, ROUNDING = 10000 };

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

static const char *copy_string(Arena *arena, const char *string) {
    return string ? str_terminated(arena, str_of(string)) : NULL;
}

Behaviour behaviour_copy(Arena *arena, Behaviour behaviour) {
    Behaviour copy = behaviour;
    copy.shown = str_copy(arena, behaviour.shown);
    copy.termination = str_copy(arena, behaviour.termination);
    copy.output = str_copy(arena, behaviour.output);
    if (!behaviour.reply)
        return copy;
    Value reply = value_copy(arena, behaviour.reply);
    copy.reply = arena_copy(arena, &reply, sizeof reply);
    copy.answer = str_equal(behaviour.answer, behaviour.shown) ? copy.shown
                                                               : str_copy(arena, behaviour.answer);
    copy.unseen = copy_string(arena, behaviour.unseen);
    copy.effects.items = arena_copy(arena, behaviour.effects.items,
                                    behaviour.effects.count * sizeof(BehaviourEffect));
    copy.effects.capacity = copy.effects.count;
    array_each (effect, &copy.effects) {
        effect->path = value_copy(arena, &(Value){VALUE_LIST, .items = effect->path}).items;
        effect->place = copy_string(arena, effect->place);
        effect->shown = copy_string(arena, effect->shown);
    }
    return copy;
}

static bool is_json(const BehaviourReader *reader) {
    return reader->config->function_name && !reader->config->extract;
}

Value behaviour_value(const BehaviourReader *reader, Arena *arena, const Behaviour *behaviour) {
    Value value = {VALUE_TEXT, .text = behaviour->shown};
    if (behaviour->reply && value_member(behaviour->reply, STR("result")))
        value = reply_plain_result(arena, behaviour->reply);
    else if (is_json(reader))
        value_parse(arena, behaviour->shown, &value);
    else
        value_parse_number(behaviour->shown, &value);
    return value;
}

uint64_t behaviour_hash(const BehaviourReader *reader, Arena *arena, const Behaviour *behaviour) {
    Str text = behaviour->shown;
    Value result;
    if (behaviour->reply && behaviour->kind == BEHAVIOUR_RETURNS)
        text = behaviour->output;
    else if (is_json(reader) && behaviour->kind == BEHAVIOUR_RETURNS &&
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
    if (behaviour->reply)
        return behaviour->kind == BEHAVIOUR_RETURNS &&
               !str_is_one_of(behaviour->output, "\n null\n undefined\n");
    return behaviour->kind == BEHAVIOUR_RETURNS && behaviour->shown.size &&
           !(is_json(reader) && str_is(behaviour->shown, "null"));
}

static const char *shortened_to(Arena *arena, Str text, size_t most) {
    text = secret_mask_output(arena, text);
    bool is_bare = text.size && str_trim(text).size == text.size && !str_contains(text, STR("\n"));
    size_t size = utf8_round_up(text, most);
    Str start = str_slice(text, 0, size);
    return format(
        arena, "%.*s%s",
        STR_ARG(is_bare ? start : value_print(arena, &(Value){VALUE_TEXT, .text = start})),
        size < text.size ? "..." : "");
}

static const char *shortened(Arena *arena, Str text) {
    return shortened_to(arena, text, SHOWN);
}

const char *behaviour_show(Arena *arena, const Behaviour *behaviour) {
    return shortened(arena, behaviour->shown);
}

const char *behaviour_show_failure(Arena *arena, const Behaviour *behaviour) {
    return behaviour->status ? format(arena, "exits with status %d", behaviour->status)
                             : shortened(arena, behaviour->termination);
}

CallCode behaviour_input_code(const BehaviourReader *reader, Arena *arena, Input input) {
    const LanguageCalls *calls = reader->function ? reader->function->unit->language->calls : NULL;
    if (!calls)
        return (CallCode){0};
    const Value *described = reader->described ? map_get(reader->described, input.text) : NULL;
    Value call = described ? *described : call_of_input(arena, input);
    return calls->write_call(arena, reader->function, reader->config->function_name, &call);
}

// What is cut short is the set-up, since the call says most.
static const char *show_code(Arena *arena, CallCode code) {
    Buffer line = {.arena = arena};
    array_each (statement, &code.setup) {
        bool fits = line.size + strlen(*statement) + strlen(code.expression) <= SHOWN_CODE;
        buffer_format(&line, "%s%s ", fits ? *statement : "...",
                      fits && str_ends_with(str_of(*statement), STR(";")) ? "" : ";");
        if (!fits)
            break;
    }
    buffer_add_string(&line, code.expression);
    return shortened_to(arena, buffer_str(&line), SHOWN_CODE + sizeof "...; ");
}

const char *behaviour_show_input(const BehaviourReader *reader, Arena *arena, Input input) {
    const Config *config = reader->config;
    if (!config->function_name)
        return shortened(arena, input.text);
    CallCode code = behaviour_input_code(reader, arena, input);
    if (code.expression)
        return show_code(arena, code);
    Str arguments = value_print(arena, &input.value);
    if (input.value.kind == VALUE_LIST)
        arguments = str_slice(arguments, 1, arguments.size - 1);
    return format(arena, "%s(%s)", config->function_name,
                  arguments.size ? shortened(arena, arguments) : "");
}
