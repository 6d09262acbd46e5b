#include "inputs/call_form.h"

#include "inputs/call.h"
#include "inputs/infer_shape.h"
#include "inputs/values.h"

static const Value *member_within(const Value *call, const char *group, const char *name) {
    const Value *map = value_member(call, str_of(group));
    return map ? value_member(map, str_of(name)) : NULL;
}

static Value *find_shared(Value *value, uint32_t id) {
    if (value->id == id && value->kind != VALUE_REFERENCE)
        return value;
    Value *found = NULL;
    for (size_t i = 0; !found && value_has_items(value) && i < value->items.count; i++)
        found = find_shared(&value->items.items[i], id);
    return found;
}

// A value that is a field, and also lies within another, stands in the field: that is its name.
static void raise_shared(Values values) {
    array_each (value, &values) {
        Value *target = NULL;
        for (size_t i = 0; value->kind == VALUE_REFERENCE && !target && i < values.count; i++)
            target = find_shared(&values.items[i], value->id);
        if (!target || (target >= values.items && target < values.items + values.count))
            continue;
        Value reference = *value;
        reference.key = target->key;
        *value = *target;
        *target = reference;
    }
}

bool call_form_split(const Domain *domain, Arena *arena, Input input, Values *values) {
    Value call = value_copy(arena, &input.value);
    Values arguments = call_arguments(&call);
    const Value *keywords = value_member(&call, STR("keywords"));
    size_t taken = 0;
    size_t named = 0;
    *values = (Values){0};
    array_each (field, &domain->fields) {
        const Value *value = NULL;
        Value rest = {VALUE_LIST};
        if (field->role == FIELD_REST) {
            value = &rest;
            for (; arguments.items && taken < arguments.count; taken++)
                array_push(arena, &rest.items, arguments.items[taken]);
        } else if (field->role == FIELD_RECEIVER) {
            value = value_member(&call, STR(HOOK_RECEIVER));
        } else if (field->role == FIELD_GLOBAL) {
            value = member_within(&call, "globals", field->name);
        } else if (field->role == FIELD_ARGUMENT && arguments.items && taken < arguments.count) {
            value = &arguments.items[taken++];
        } else {
            value = member_within(&call, "keywords", field->name);
            named += value != NULL;
        }
        array_push(arena, values, value ? *value : value_left_out());
    }
    raise_shared(*values);
    array_each (value, values)
        value->key = (Str){0};
    if (domain->is_carved)
        array_push(arena, values, value_integer((int64_t)call_origin(input)));
    return (call.kind == VALUE_LIST || call.kind == VALUE_MAP) && taken == arguments.count &&
           named == (keywords && value_has_keys(keywords) ? keywords->items.count : 0);
}

// The parts of a call that is being put together.
typedef struct {
    Value arguments, keywords, globals;
    const Value *receiver;
    size_t gap;     // how many parameters have been passed over
    bool has_named; // all further arguments need their names
} CallParts;

// An argument is passed as its origin passed it, if the ones before it allow that.
static void pass_argument(const Domain *domain, Arena *arena, const Input *origin, size_t index,
                          const Value *value, CallParts *parts) {
    const CallForm *form = domain->form;
    const char *name = domain->fields.items[index].name;
    bool was_named = origin && member_within(&origin->value, "keywords", name);
    if (value_is_left_out(value)) {
        parts->gap++;
    } else if (form->has_keywords && (parts->gap || parts->has_named || was_named)) {
        parts->has_named = true;
        if (was_named || form->can_be_named[index])
            value_put(arena, &parts->keywords, name, *value);
    } else {
        for (; parts->gap; parts->gap--)
            array_push(arena, &parts->arguments.items, (Value){VALUE_UNDEFINED});
        array_push(arena, &parts->arguments.items, *value);
    }
}

static CallParts sort_out(const Domain *domain, Arena *arena, const Input *origin, Values values) {
    CallParts parts = {{VALUE_LIST}, {VALUE_MAP}, {VALUE_MAP}};
    for (size_t i = 0; i < MIN(values.count, domain->fields.count); i++) {
        const Field *field = &domain->fields.items[i];
        const Value *value = &values.items[i];
        if (field->role == FIELD_ARGUMENT)
            pass_argument(domain, arena, origin, i, value, &parts);
        else if (value_is_left_out(value))
            continue;
        else if (field->role == FIELD_RECEIVER)
            parts.receiver = value;
        else if (field->role != FIELD_REST)
            value_put(arena, field->role == FIELD_GLOBAL ? &parts.globals : &parts.keywords,
                      field->name, *value);
        else if (!parts.gap && !parts.has_named && value->kind == VALUE_LIST)
            array_append(arena, &parts.arguments.items, value->items);
    }
    return parts;
}

Input call_form_join(const Domain *domain, Arena *arena, Values values) {
    int64_t number = domain->is_carved && values.count > domain->fields.count
                         ? values.items[domain->fields.count].integer
                         : 0;
    const Input *origin = map_get(&domain->form->origins, KEY_OF(number));
    Value whole = value_list(values);
    whole = value_copy(arena, &whole);
    raise_shared(whole.items);
    shape_set_lengths(arena, domain->fields, whole.items);
    CallParts parts = sort_out(domain, arena, origin, whole.items);
    Value call = {VALUE_MAP};
    if (number)
        value_put(arena, &call, "origin", value_integer(number));
    if (parts.receiver)
        value_put(arena, &call, HOOK_RECEIVER, *parts.receiver);
    value_put(arena, &call, "arguments", parts.arguments);
    if (parts.keywords.items.count)
        value_put(arena, &call, "keywords", parts.keywords);
    if (parts.globals.items.count)
        value_put(arena, &call, "globals", parts.globals);
    array_each (argument, &parts.arguments.items)
        argument->key = (Str){0};
    const Value *made = call.items.count == 1 ? &parts.arguments : &call;
    return call_input(arena, value_relink(arena, made, &whole));
}
