// A caller chooses plain arguments freely. An object, the receiver and the globals are state: the
// project's code made them, and only those that were captured are known to be possible.
#include "inputs/call_form.h"
#include "inputs/values.h"

enum { MOST_STEPS = 120, MOST_FOR_A_VALUE = 40, CAPTURED_MARGIN = 24 };

// A date or an array of numbers is built by its own constructor, as any caller could.
static bool is_constructed(const Value *object) {
    return !object->live &&
           (str_starts_with_any(str_of(object->class_name), "positions:|keywords:") ||
            value_member(object, STR("dtype")));
}

bool value_is_state(const Value *value) {
    return (value->kind == VALUE_OBJECT && !is_constructed(value)) ||
           (value->id && value->kind != VALUE_REFERENCE);
}

bool field_is_state(const Field *field) {
    return field->role == FIELD_RECEIVER || field->role == FIELD_GLOBAL;
}

// Equal for values that differ only in the numbers by which one call knows its parts.
static uint64_t state_hash(const Value *value, uint64_t hash) {
    Value bare = *value;
    bare.id = bare.live = 0;
    if (value->kind == VALUE_REFERENCE)
        return hash + 1;
    if (value_has_items(value) || value->kind == VALUE_OPAQUE)
        bare.items = (Values){0};
    hash = value_hash(&bare, hash);
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++) {
        const Value *item = &value->items.items[i];
        hash = state_hash(item, value_has_keys(value) ? str_hash(item->key, hash) : hash);
    }
    return hash + 2;
}

typedef Array(uint64_t) Hashes;

static void hash_states(Arena *arena, const Value *value, bool is_state, Hashes *hashes) {
    if ((is_state || value_is_state(value)) && !value_is_left_out(value))
        array_push(arena, hashes, state_hash(value, 0));
    else
        for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
            hash_states(arena, &value->items.items[i], false, hashes);
}

// A receiver or a global is known only under its own name.
static Hashes states_of(Arena *arena, const Domain *domain, Values values) {
    Hashes hashes = {0};
    for (size_t i = 0; i < domain->fields.count; i++) {
        size_t first = hashes.count;
        bool is_state = field_is_state(&domain->fields.items[i]);
        hash_states(arena, &values.items[i], is_state, &hashes);
        if (is_state && hashes.count > first)
            hashes.items[first] += i + 1;
    }
    return hashes;
}

void call_form_note_states(Arena *arena, const Domain *domain, Values values, CallForm *form) {
    Hashes hashes = states_of(arena, domain, values);
    array_each (hash, &hashes)
        map_add(arena, &form->states, KEY_OF(*hash));
}

bool domain_is_reachable(const Domain *domain, Arena *arena, Input input) {
    Values values;
    if (!domain->is_carved)
        return true;
    if (!call_form_split(domain, arena, input, &values))
        return false;
    Hashes hashes = states_of(arena, domain, values);
    array_each (hash, &hashes)
        if (!map_get(&domain->form->states, KEY_OF(*hash)))
            return false;
    return true;
}

typedef struct {
    const Domain *domain;
    Arena *arena;
    Value whole;    // the values of the input, which are changed for a moment
    Value original; // a copy of them
    Inputs simpler;
} Simplifier;

static void offer(Simplifier *simplifier, const Shape *shape, Value *place, Value value) {
    Value kept = *place;
    if (simplifier->simpler.count >= MOST_STEPS || !value_fits(shape, &value))
        return;
    value.key = kept.key;
    *place = value;
    Value linked = value_relink(simplifier->arena, &simplifier->whole, &simplifier->original);
    array_push(simplifier->arena, &simplifier->simpler,
               domain_join(simplifier->domain, simplifier->arena, linked.items));
    *place = kept;
}

static void offer_simpler(Simplifier *simplifier, const Shape *shape, Value *place) {
    Values steps = value_simplify(simplifier->arena, shape, place);
    for (size_t i = 0; i < MIN(steps.count, MOST_FOR_A_VALUE); i++)
        if (!value_is_left_out(&steps.items[i]) || !place->key.data)
            offer(simplifier, shape, place, steps.items[i]);
}

static bool has_ids(const Value *value) {
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        if (has_ids(&value->items.items[i]))
            return true;
    return value->id != 0;
}

static const Value *counterpart(const Value *whole, const Value *captured, size_t index) {
    if (!captured || captured->kind != whole->kind)
        return NULL;
    if (value_has_keys(whole))
        return value_member(captured, whole->items.items[index].key);
    return captured->items.count == whole->items.count ? &captured->items.items[index] : NULL;
}

// A state goes back to the captured one, whole or in parts. What must differ becomes simpler.
static void restore(Simplifier *simplifier, const Shape *shape, Value *place,
                    const Value *captured) {
    if (captured && state_hash(place, 0) == state_hash(captured, 0))
        return;
    // Ids of the two calls need not agree.
    if (captured && !has_ids(captured) && !place->id)
        offer(simplifier, shape, place, *captured);
    bool has_parts = value_has_items(place) && captured && captured->kind == place->kind &&
                     (value_has_keys(place) || captured->items.count == place->items.count);
    for (size_t i = 0; has_parts && i < place->items.count; i++)
        restore(simplifier, shape_of_item(shape, place, i), &place->items.items[i],
                counterpart(place, captured, i));
    if (!has_parts && place->kind != VALUE_OBJECT)
        offer_simpler(simplifier, shape, place);
}

static bool holds_state(const Value *value) {
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        if (holds_state(&value->items.items[i]))
            return true;
    return value_is_state(value);
}

// An argument becomes simpler, but for the states in it.
static void reduce(Simplifier *simplifier, const Shape *shape, Value *place,
                   const Value *captured) {
    Arena *arena = simplifier->arena;
    if (value_is_state(place)) {
        uint64_t hash = state_hash(place, 0);
        if (!map_get(&simplifier->domain->form->states, KEY_OF(hash)))
            restore(simplifier, shape, place, captured);
        return;
    }
    if (captured && !has_ids(captured) && !holds_state(captured) &&
        2 * value_print(arena, captured).size + CAPTURED_MARGIN < value_print(arena, place).size)
        offer(simplifier, shape, place, *captured);
    if (!holds_state(place)) {
        offer_simpler(simplifier, shape, place);
        return;
    }
    for (size_t i = 0; shape->kind == SHAPE_LIST && i < place->items.count; i++) {
        Value shorter = *place;
        shorter.items = (Values){0};
        for (size_t at = 0; at < place->items.count; at++)
            if (at != i)
                array_push(arena, &shorter.items, place->items.items[at]);
        offer(simplifier, shape, place, shorter);
    }
    for (size_t i = 0; i < place->items.count; i++)
        reduce(simplifier, shape_of_item(shape, place, i), &place->items.items[i],
               counterpart(place, captured, i));
}

Inputs call_form_simplify(const Domain *domain, Arena *arena, Input input) {
    Simplifier simplifier = {domain, arena, {VALUE_LIST}, {VALUE_LIST}};
    Values *values = &simplifier.whole.items;
    Values captured = {0};
    if (!domain_split(domain, arena, input, values))
        return (Inputs){0};
    call_form_split(domain, arena, input, &simplifier.original.items);
    const Input *origin = map_get(&domain->form->origins, KEY_OF(array_last(values).integer));
    if (origin)
        call_form_split(domain, arena, *origin, &captured);
    for (size_t i = domain->fields.count; i-- > 0 && origin;)
        if (field_is_state(&domain->fields.items[i]))
            restore(&simplifier, domain->fields.items[i].shape, &values->items[i],
                    &captured.items[i]);
    for (size_t i = 0; i < domain->fields.count; i++)
        if (!field_is_state(&domain->fields.items[i]))
            reduce(&simplifier, domain->fields.items[i].shape, &values->items[i],
                   origin ? &captured.items[i] : NULL);
    // A length that follows its buffer comes back as it was.
    Input same = domain_join(domain, arena, *values);
    Inputs simpler = {0};
    array_each (each, &simplifier.simpler)
        if (!str_equal(each->text, same.text))
            array_push(arena, &simpler, *each);
    return simpler;
}
