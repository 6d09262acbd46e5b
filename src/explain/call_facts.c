#include "explain/call_facts.h"

#include <ctype.h>

enum { SHORT_RESULT = 50, FACTS_SHOWN = 3, FIELDS_DEEP = 3 };

Datum call_value(Arena *arena, Str json) {
    Datum datum = {DATUM_TEXT, .text = json};
    return datum_parse(arena, json, &datum) ? datum : (Datum){DATUM_TEXT, .text = json};
}

static bool has_items(const Datum *datum) {
    return datum && (datum->kind == DATUM_LIST || datum->kind == DATUM_MAP) && datum->items.count;
}

static const Datum *counterpart(const Datum *before, const Datum *after, size_t index) {
    if (!has_items(before) || before->kind != after->kind)
        return NULL;
    if (after->kind == DATUM_LIST)
        return index < before->items.count ? &before->items.items[index] : NULL;
    array_each (item, &before->items)
        if (str_equal(item->key, after->items.items[index].key))
            return item;
    return NULL;
}

// `before` is NULL where there was nothing.
static void add_facts(Arena *arena, const char *path, const Datum *before, const Datum *after,
                      Strs *facts) {
    bool has_shrunk =
        has_items(before) && has_items(after) && after->items.count < before->items.count;
    if (has_shrunk)
        array_push(arena, facts,
                   str_of(format(arena, "%s has %zu items", path, after->items.count)));
    for (size_t i = 0; has_items(after) && i < after->items.count; i++) {
        const Datum *item = &after->items.items[i];
        add_facts(arena,
                  after->kind == DATUM_MAP ? format(arena, "%s.%.*s", path, STR_ARG(item->key))
                                           : format(arena, "%s[%zu]", path, i),
                  counterpart(before, after, i), item, facts);
    }
    Str value = has_items(after) ? STR("") : datum_json(arena, after);
    if (value.size && !(before && str_equal(datum_json(arena, before), value)))
        array_push(arena, facts, str_of(format(arena, "%s = %s", path, value.data)));
}

// The name of the parameter that is the receiver, where there is one.
static const char *receiver_name(Symbols parameters) {
    Str first =
        parameters.count && !parameters.items[0]->type->size ? parameters.items[0]->name : STR("");
    return str_is(first, "self") ? "self" : str_is(first, "cls") ? "cls" : NULL;
}

Strs call_facts(Arena *arena, const Node *function, const Call *call) {
    Strs facts = {0};
    Datum result = call_value(arena, call->result);
    Datum before = call_value(arena, call->arguments);
    Datum after = call_value(arena, call->arguments_after);
    if (!call->has_ended)
        return facts;
    add_facts(arena, "result", NULL, &result, &facts);
    Symbols parameters = unit_parameters(arena, function);
    bool names_receiver = receiver_name(parameters) != NULL;
    for (size_t i = 0; has_items(&after) && i < after.items.count; i++) {
        size_t at = i + names_receiver;
        add_facts(arena,
                  at < parameters.count ? str_terminated(arena, parameters.items[at]->name)
                                        : format(arena, "argument %zu", i + 1),
                  counterpart(&before, &after, i), &after.items.items[i], &facts);
    }
    before = call_value(arena, call->receiver);
    after = call_value(arena, call->receiver_after);
    add_facts(arena, names_receiver ? receiver_name(parameters) : "this", &before, &after, &facts);
    return facts;
}

static Str joined(Arena *arena, Strs facts) {
    Buffer text = {.arena = arena};
    array_each (fact, &facts)
        buffer_format(&text, "%.*s\n", STR_ARG(*fact));
    return buffer_str(&text);
}

// The tracers write what JSON lacks as {"$": "undefined"}.
static Str without_wrapper(Arena *arena, Str json) {
    Datum value = call_value(arena, json);
    const Datum *only =
        value.kind == DATUM_MAP && value.items.count == 1 ? value.items.items : NULL;
    return only && str_is(only->key, "$") && only->kind == DATUM_TEXT ? only->text : json;
}

Behaviour call_behaviour(Arena *arena, const Call *call, Strs facts, Strs others) {
    if (!call->has_ended)
        return (Behaviour){BEHAVIOUR_CRASHES, STR("does not return"), STR("does not return")};
    bool raises = str_starts_with(call->result, STR("raises "));
    bool is_short = raises || call->result.size <= SHORT_RESULT;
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
    bool shows_result = is_short && !(rest.size && str_is(call->result, "null"));
    return (Behaviour){
        raises ? BEHAVIOUR_RAISES : BEHAVIOUR_RETURNS,
        str_of(format(arena, "%.*s%s%s",
                      STR_ARG(shows_result ? without_wrapper(arena, call->result) : STR("")),
                      shows_result && rest.size ? ", " : "",
                      shows_result || rest.size     ? rest.data
                      : call->result.data[0] == '[' ? "[...]"
                                                    : "{...}")),
        raises ? call->result : STR("returns"), joined(arena, facts)};
}

Strs call_premises(Arena *arena, const Call *call) {
    Strs facts = {0};
    Datum arguments = call_value(arena, call->arguments);
    Datum receiver = call_value(arena, call->receiver);
    add_facts(arena, "", NULL, &arguments, &facts);
    add_facts(arena, "this", &(Datum){DATUM_NULL}, &receiver, &facts);
    return facts;
}

Str fact_subject(Str fact) {
    return str_slice(fact, 0, MIN(str_find(fact, STR(" = ")), fact.size));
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

static Datum pruned(Arena *arena, const Node *function, Datum value, size_t depth) {
    if (!has_items(&value))
        return value;
    Datum kept = {value.kind, .items = {0}, .key = value.key};
    array_each (item, &value.items) {
        bool is_dull = item->kind == DATUM_NULL && depth > 1;
        if (value.kind == DATUM_LIST || (names_field(function, item->key) && !is_dull))
            array_push(arena, &kept.items, pruned(arena, function, *item, depth + 1));
    }
    return depth < FIELDS_DEEP ? kept : (Datum){DATUM_TEXT, .text = STR("..."), .key = value.key};
}

Str call_arguments_shown(Arena *arena, const Node *function, const Call *call) {
    Datum arguments = call_value(arena, call->arguments);
    Datum shown = call->is_exact || call->arguments.size <= SHORT_RESULT
                      ? arguments
                      : pruned(arena, function, arguments, 0);
    return datum_json(arena, &shown);
}

const char *call_receiver_shown(Arena *arena, const Node *function, const Call *call) {
    Datum receiver = pruned(arena, function, call_value(arena, call->receiver), 0);
    const char *name = receiver_name(unit_parameters(arena, function));
    Buffer shown = {.arena = arena};
    for (size_t i = 0, count = 0; receiver.kind == DATUM_MAP && i < receiver.items.count; i++) {
        const Datum *field = &receiver.items.items[i];
        Str value = datum_json(arena, field);
        if (value.size <= SHORT_RESULT && !str_contains(value, STR("{}")) && count++ <= FACTS_SHOWN)
            buffer_format(&shown, "%s%s.%.*s = %s", shown.size ? ", " : "with ",
                          name ? name : "this", STR_ARG(field->key), value.data);
    }
    return shown.size ? buffer_str(&shown).data : NULL;
}
