#include "explain/call_facts.h"

#include "lang/language.h"
#include "lang/parameters.h"

#include <ctype.h>

enum { SHORT_RESULT = 50, FACTS_SHOWN = 3, FIELDS_DEEP = 3 };

static bool has_items(const Value *value) {
    return value && value_has_items(value) && value->items.count;
}

static const Value *counterpart(const Value *before, const Value *after, size_t index) {
    if (!has_items(before) || before->kind != after->kind)
        return NULL;
    if (value_has_keys(after))
        return value_member(before, after->items.items[index].key);
    return index < before->items.count ? &before->items.items[index] : NULL;
}

// `before` is NULL where there was nothing.
static void add_facts(Arena *arena, const char *path, const Value *before, const Value *after,
                      Strs *facts) {
    bool has_shrunk =
        has_items(before) && has_items(after) && after->items.count < before->items.count;
    if (has_shrunk)
        array_push(arena, facts,
                   str_of(format(arena, "%s has %zu items", path, after->items.count)));
    for (size_t i = 0; has_items(after) && i < after->items.count; i++) {
        const Value *item = &after->items.items[i];
        add_facts(arena,
                  value_has_keys(after) ? format(arena, "%s.%.*s", path, STR_ARG(item->key))
                                        : format(arena, "%s[%zu]", path, i),
                  counterpart(before, after, i), item, facts);
    }
    if (!has_items(after) && !(before && value_equal(before, after)))
        array_push(arena, facts,
                   str_of(format(arena, "%s = %s", path, value_print(arena, after).data)));
}

static const char *receiver_name(Arena *arena, const Node *function) {
    const char *parameter = parameters_receiver(arena, function);
    const char *word = function->unit->language->idioms.this_word;
    return parameter ? parameter : word ? word : "object";
}

static Str call_termination(Arena *arena, const Call *call) {
    return call->exception.size ? str_of(format(arena, "raises %.*s", STR_ARG(call->exception)))
                                : STR("returns");
}

Strs call_facts(Arena *arena, const Node *function, const Call *call) {
    Strs facts = {0};
    const Value *after = &call->arguments_after;
    if (!call->has_ended)
        return facts;
    Value result = call->exception.size ? value_text(call_termination(arena, call)) : call->result;
    add_facts(arena, "result", NULL, &result, &facts);
    Symbols parameters = unit_parameters(arena, function);
    bool names_receiver = parameters_receiver(arena, function) != NULL;
    for (size_t i = 0; has_items(after) && i < after->items.count; i++) {
        size_t at = i + names_receiver;
        add_facts(arena,
                  at < parameters.count ? str_terminated(arena, parameters.items[at]->name)
                                        : format(arena, "argument %zu", i + 1),
                  counterpart(&call->arguments, after, i), &after->items.items[i], &facts);
    }
    add_facts(arena, receiver_name(arena, function), &call->receiver, &call->receiver_after,
              &facts);
    return facts;
}

static Str joined(Arena *arena, Strs facts) {
    Buffer text = {.arena = arena};
    array_each (fact, &facts)
        buffer_format(&text, "%.*s\n", STR_ARG(*fact));
    return buffer_str(&text);
}

// The tracers write what JSON lacks as {"$": "undefined"}.
static Str result_shown(const Call *call) {
    const Value *only = value_member(&call->result, STR("$"));
    return only && call->result.items.count == 1 && only->kind == VALUE_TEXT ? only->text
                                                                             : call->result_text;
}

Behaviour call_behaviour(Arena *arena, const Call *call, Strs facts, Strs others) {
    if (!call->has_ended)
        return (Behaviour){BEHAVIOUR_CRASHES, STR("does not return"), STR("does not return")};
    bool raises = call->exception.size > 0;
    bool is_short = raises || call->result_text.size <= SHORT_RESULT;
    Buffer shown = {.arena = arena};
    Map shared = {0};
    array_each (fact, &others)
        map_add(arena, &shared, *fact);
    size_t count = 0;
    array_each (fact, &facts) {
        if (map_get(&shared, *fact) || (is_short && str_starts_with(*fact, STR("result"))))
            continue;
        if (count++ < FACTS_SHOWN)
            buffer_format(&shown, "%s%.*s", shown.size ? ", " : "", STR_ARG(*fact));
    }
    buffer_add_string(&shown, count > FACTS_SHOWN ? ", ..." : "");
    Str rest = buffer_str(&shown);
    bool shows_result = is_short && !(rest.size && !raises && call->result.kind == VALUE_NULL);
    Str result = raises ? call_termination(arena, call) : result_shown(call);
    return (Behaviour){raises ? BEHAVIOUR_RAISES : BEHAVIOUR_RETURNS,
                       str_of(format(arena, "%.*s%s%s", STR_ARG(shows_result ? result : STR("")),
                                     shows_result && rest.size ? ", " : "",
                                     shows_result || rest.size         ? rest.data
                                     : call->result.kind == VALUE_LIST ? "[...]"
                                                                       : "{...}")),
                       call_termination(arena, call), joined(arena, facts)};
}

Strs call_initial_facts(Arena *arena, const Call *call) {
    Strs facts = {0};
    add_facts(arena, "", NULL, &call->arguments, &facts);
    add_facts(arena, "object", &(Value){VALUE_NULL}, &call->receiver, &facts);
    return facts;
}

Str fact_subject(Str fact) {
    return str_before(fact, " = ");
}

static bool names_field(const Node *function, Str name) {
    Str text = function->text;
    for (size_t at; name.size && (at = str_find(text, name)) != STR_NOT_FOUND;) {
        bool follows_owner = at > 0 && (text.data[at - 1] == '.' || text.data[at - 1] == '>');
        text = str_from(text, at + name.size);
        if (follows_owner && text.size && !isalnum((unsigned char)text.data[0]) &&
            text.data[0] != '_')
            return true;
    }
    return false;
}

static Value pruned(Arena *arena, const Node *function, Value value, size_t depth) {
    if (!has_items(&value))
        return value;
    Value kept = {value.kind, .items = {0}, .key = value.key};
    array_each (item, &value.items) {
        bool is_dull = item->kind == VALUE_NULL && depth > 1;
        if (value.kind == VALUE_LIST || (names_field(function, item->key) && !is_dull))
            array_push(arena, &kept.items, pruned(arena, function, *item, depth + 1));
    }
    return depth < FIELDS_DEEP ? kept : (Value){VALUE_TEXT, .text = STR("..."), .key = value.key};
}

Input call_arguments_shown(Arena *arena, const Node *function, const Call *call) {
    Str whole = value_encode(arena, &call->arguments);
    if (call->is_exact || whole.size <= SHORT_RESULT)
        return (Input){call->arguments, whole};
    Value shown = pruned(arena, function, call->arguments, 0);
    return (Input){shown, value_encode(arena, &shown)};
}

const char *call_receiver_shown(Arena *arena, const Node *function, const Call *call) {
    Value receiver = pruned(arena, function, call->receiver, 0);
    const char *name = receiver_name(arena, function);
    Buffer shown = {.arena = arena};
    for (size_t i = 0, count = 0; receiver.kind == VALUE_MAP && i < receiver.items.count; i++) {
        const Value *field = &receiver.items.items[i];
        Str value = value_print(arena, field);
        if (value.size <= SHORT_RESULT && !str_contains(value, STR("{}")) && count++ <= FACTS_SHOWN)
            buffer_format(&shown, "%s%s.%.*s = %s", shown.size ? ", " : "with ", name,
                          STR_ARG(field->key), value.data);
    }
    return shown.size ? buffer_str(&shown).data : NULL;
}
