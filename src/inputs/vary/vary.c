// One variation goes down from the fields to one place, by the members that the code near the
// change reads, and changes a copy of the input there. So all else stays as it was: classes, what
// is shared, and what is opaque.
#include "inputs/vary/vary.h"

#include "inputs/call_form.h"
#include "inputs/infer_shape.h"
#include "inputs/values.h"

enum { TRIES = 24, JOINS = 3, MOST_TIES = 400, LONGEST_TIE = 60, PROGRAM_LIST = 64 };

static const Shape any_text = {SHAPE_STRING};

static bool can_vary(const Shape *shape, const Value *value) {
    return !shape->is_fixed && shape->kind != SHAPE_LENGTH && value->kind != VALUE_REFERENCE;
}

static VaryPlace place_within(const VaryPlace *place, size_t index) {
    Value *whole = place->value;
    Value *item = &whole->items.items[index];
    bool is_named = value_has_keys(whole);
    return (VaryPlace){item, shape_of_item(place->shape, whole, index),
                       is_named ? item->key.data : place->name,
                       place->is_state || value_is_state(whole), !is_named};
}

static void collect(Arena *arena, VaryPlace place, VaryPlaces *places) {
    if (!can_vary(place.shape, place.value))
        return;
    array_push(arena, places, place);
    for (size_t i = 0; value_has_items(place.value) && i < place.value->items.count; i++)
        collect(arena, place_within(&place, i), places);
}

static bool is_bare_text(const Domain *domain) {
    return !domain->is_arguments && domain->fields.count == 0;
}

static VaryPlace place_of_field(const Domain *domain, Values values, size_t index) {
    if (is_bare_text(domain))
        return (VaryPlace){values.items, &any_text, ""};
    const Field *field = &domain->fields.items[index];
    return (VaryPlace){&values.items[index], field->shape, field->name, field_is_state(field)};
}

VaryPlaces vary_places(const Domain *domain, Arena *arena, Input input, Values *values) {
    VaryPlaces places = {0};
    *values = (Values){0};
    if (is_bare_text(domain))
        array_push(arena, values, value_text(input.text));
    else if (!domain_split(domain, arena, input, values))
        return places;
    for (size_t i = 0; i < values->count - domain->is_carved; i++)
        collect(arena, place_of_field(domain, *values, i), &places);
    return places;
}

Input vary_join(const Domain *domain, Arena *arena, Values values, Input original) {
    Value whole = value_list(values);
    Value before = {VALUE_LIST};
    for (size_t i = 0; i < domain->fields.count; i++)
        if (!value_fits(domain->fields.items[i].shape, &values.items[i]))
            return original;
    // The ids are those of a copy of the original.
    if (domain->is_arguments && str_contains(original.text, STR("\"reference\""))) {
        before = value_copy(arena, &original.value);
        whole = value_relink(arena, &whole, &before);
    }
    Input input = is_bare_text(domain) ? input_of_text(values.items[0].text)
                                       : domain_join(domain, arena, whole.items);
    bool is_valid = domain->is_arguments ||
                    (is_bare_text(domain) ? domain_admits(domain, arena, input)
                                          : domain_split(domain, arena, input, &values));
    return is_valid ? input : original;
}

// The numbers, lengths, texts and keys of the arguments, and of the state that the code reads.
static void find_ties(Varier *varier, VaryPlaces places) {
    Arena *arena = varier->arena;
    varier->numbers = (Values){0};
    varier->texts = (Strs){0};
    array_each (place, &places) {
        const Value *value = place->value;
        size_t size = 0;
        if (place->is_state && (varier->numbers.count + varier->texts.count > MOST_TIES ||
                                domain_interest(varier->domain, place->name) < INTEREST_FUNCTION))
            continue;
        bool is_number = value->kind == VALUE_INTEGER || value->kind == VALUE_FLOAT;
        bool is_near = domain_interest(varier->domain, place->name) == INTEREST_CHANGE;
        size_t weight = is_number ? 1U + (is_near && !place->is_item ? 3 : 0)
                                  : value_size(value, &size) && !place->is_item;
        for (; weight > 0; weight--)
            array_push(arena, &varier->numbers, is_number ? *value : value_integer((int64_t)size));
        if (value->kind == VALUE_TEXT && value->text.size)
            array_push(arena, &varier->texts, value->text);
        for (size_t i = 0; value->kind == VALUE_MAP && i < value->items.count; i++)
            array_push(arena, &varier->texts, value->items.items[i].key);
    }
}

static void set(const VaryPlace *place, Value value) {
    value.key = place->value->key;
    *place->value = value;
}

static bool vary_place(Varier *varier, const VaryPlace *place);

// One that was seen or suggested at a place, or else made for its shape.
static bool find_value(Varier *varier, const Shape *shape, Value *value) {
    Shape present = *shape;
    present.is_optional = false;
    Value found = shape->seen.count && !vary_one_in(varier, 4)
                      ? shape->seen.items[random_below(varier->random, shape->seen.count)]
                      : value_make(&(ValueGenerator){varier->arena, varier->random,
                                                     varier->domain->constants},
                                   &present);
    return value_detach(varier->arena, &found, value);
}

// A value for a place that has none. An empty map is worth little without a member.
static bool make_value(Varier *varier, const Shape *shape, const char *name, Value *value) {
    if (!find_value(varier, shape, value))
        return false;
    bool is_empty = value->kind == VALUE_MAP && value->items.count == 0;
    if (is_empty ? !vary_one_in(varier, 8) : vary_one_in(varier, 3))
        vary_place(varier, &(VaryPlace){value, shape, name});
    return !value_is_left_out(value);
}

// One of `count` names, of which those that are NULL are never chosen; or else `count`. An interest
// is chosen first, so that the many members that nothing reads do not crowd out the few.
static size_t pick_named(Varier *varier, const char *const *names, size_t count) {
    static const size_t weights[INTEREST_COUNT] = {1, 2, 5, 10};
    size_t chosen[INTEREST_COUNT] = {0};
    size_t counts[INTEREST_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        DomainInterest interest = names[i] ? domain_interest(varier->domain, names[i]) : 0;
        if (names[i] && vary_one_in(varier, ++counts[interest]))
            chosen[interest] = i;
    }
    size_t picked = count;
    size_t total = 0;
    for (size_t interest = 0; interest < INTEREST_COUNT; interest++) {
        size_t weight = weights[interest] * MIN(counts[interest], 3);
        total += weight;
        if (weight && random_below(varier->random, total) < weight)
            picked = chosen[interest];
    }
    return picked;
}

static void remove_item(Value *whole, size_t index) {
    whole->items.count--;
    for (size_t i = index; i < whole->items.count; i++)
        whole->items.items[i] = whole->items.items[i + 1];
}

static void insert_item(Arena *arena, Value *whole, size_t index, Value item) {
    array_push(arena, &whole->items, item);
    for (size_t i = whole->items.count - 1; i > index; i--)
        whole->items.items[i] = whole->items.items[i - 1];
    whole->items.items[index] = item;
}

// A member that another call has, or that the code reads.
static bool add_member(Varier *varier, const VaryPlace *place) {
    Fields members = place->shape->members;
    const char **names = NEW_ARRAY(varier->arena, const char *, members.count);
    for (size_t i = 0; place->shape->kind == SHAPE_RECORD && i < members.count; i++)
        if (!value_member(place->value, str_of(members.items[i].name)))
            names[i] = members.items[i].name;
    size_t index = pick_named(varier, names, members.count);
    Value value;
    if (index == members.count ||
        !make_value(varier, members.items[index].shape, names[index], &value))
        return false;
    value_put(varier->arena, place->value, names[index], value);
    return true;
}

// A key that the change reads, which may have come from any map on ways that were not followed.
static bool add_near_key(Varier *varier, const VaryPlace *place) {
    const InputClues *clues = varier->domain->clues;
    if (!clues || clues->near_keys.count == 0)
        return false;
    const char *key = str_terminated(
        varier->arena,
        clues->near_keys.items[random_below(varier->random, clues->near_keys.count)]);
    Values values = input_clues_of(clues, key)->values;
    Value value = vary_one_in(varier, 2) ? value_boolean(true) : value_text(STR("a"));
    if (value_member(place->value, str_of(key)) ||
        (values.count && !vary_one_in(varier, 4) &&
         !value_detach(varier->arena, &values.items[random_below(varier->random, values.count)],
                       &value)))
        return false;
    value_put(varier->arena, place->value, key, value);
    return true;
}

// A map may have any key, such as one of the code's strings, with a value like the others.
static bool add_key(Varier *varier, const VaryPlace *place) {
    Values items = place->value->items;
    Value key = value_text(vary_code_text(varier));
    Value value = value_text(STR("a"));
    if (key.text.size == 0 || vary_one_in(varier, 3)) {
        key.text = varier->texts.count
                       ? varier->texts.items[random_below(varier->random, varier->texts.count)]
                       : STR("a");
        if (vary_one_in(varier, 2))
            vary_text(varier, &(VaryPlace){&key, &any_text, place->name});
    }
    if (key.text.size > LONGEST_TIE || value_member(place->value, key.text) ||
        str_starts_with(key.text, STR("$")) ||
        (items.count &&
         !value_detach(varier->arena, &items.items[random_below(varier->random, items.count)],
                       &value)))
        return false;
    value_put(varier->arena, place->value, str_terminated(varier->arena, key.text), value);
    return true;
}

static bool vary_members(Varier *varier, const VaryPlace *place) {
    Value *whole = place->value;
    size_t count = whole->items.count;
    bool is_far = varier->reach == VARY_FAR;
    bool has_options = place->shape->members.count > count;
    if (!is_far && has_options && (count == 0 || vary_one_in(varier, 3)))
        return add_member(varier, place);
    if (varier->reach == VARY_EDGE && whole->kind == VALUE_MAP && vary_one_in(varier, 6))
        return (vary_one_in(varier, 2) && add_near_key(varier, place)) || add_key(varier, place);
    const char **names = NEW_ARRAY(varier->arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        if (can_vary(shape_of_item(place->shape, whole, i), &whole->items.items[i]))
            names[i] = whole->items.items[i].key.data;
    size_t index = pick_named(varier, names, count);
    if (index == count)
        return false;
    VaryPlace inner = place_within(place, index);
    bool is_varied = vary_place(varier, &inner);
    if (value_is_left_out(inner.value))
        remove_item(whole, index);
    return is_varied;
}

// Another item for a list: like one that it has, or one that other calls have.
static bool make_item(Varier *varier, const VaryPlace *place, Value *item) {
    Values items = place->value->items;
    const Shape *shape = place->shape->item;
    if (items.count == 0 || (shape->seen.count && vary_one_in(varier, 3)))
        return make_value(varier, shape, place->name, item);
    const Value *model = &items.items[random_below(varier->random, items.count)];
    *item = *model;
    if (model->kind == VALUE_OPAQUE || model->kind == VALUE_REFERENCE)
        return true;
    if (!value_detach(varier->arena, model, item))
        return false;
    Varier near = *varier;
    near.reach = VARY_NEAR;
    if (vary_one_in(varier, 2))
        vary_place(&near, &(VaryPlace){item, shape, place->name, place->is_state, true});
    return !value_is_left_out(item);
}

void vary_resize(Varier *varier, const VaryPlace *place, size_t count) {
    Values *items = &place->value->items;
    Value item;
    // A program most likely reads into an array of its own size.
    count = varier->domain->is_arguments ? count : MIN(count, PROGRAM_LIST);
    if (place->shape->kind != SHAPE_LIST || place->shape->longest)
        return;
    items->count = MIN(items->count, count);
    while (items->count < count && make_item(varier, place, &item))
        array_push(varier->arena, items, item);
}

static bool vary_length(Varier *varier, const VaryPlace *place) {
    Value *list = place->value;
    size_t count = list->items.count;
    size_t at = random_below(varier->random, count + 1);
    bool has_scalars = place->shape->item->kind < SHAPE_LIST;
    size_t way = varier->reach == VARY_FAR ? 0 : random_below(varier->random, 12);
    double length;
    Value item;
    if (way == 0 && varier->reach != VARY_NEAR) {
        size_t wanted = vary_long_length(varier, place->name, false);
        vary_resize(varier, place,
                    MAX(has_scalars ? wanted : MIN(wanted, PROGRAM_LIST / 2), count));
    } else if (way == 1) {
        vary_resize(varier, place, random_below(varier->random, 2));
    } else if (way == 2 && vary_code_number(varier, &length) && length >= 0 &&
               length < (has_scalars ? UINT8_MAX + 2 : PROGRAM_LIST / 2)) {
        vary_resize(varier, place, (size_t)length + random_below(varier->random, 2));
    } else if (way < 8 && count) {
        item = list->items.items[at % count];
        remove_item(list, at % count);
        if (way >= 6)
            insert_item(varier->arena, list, random_below(varier->random, count), item);
    } else if (make_item(varier, place, &item)) {
        insert_item(varier->arena, list, at, item);
    }
    return true;
}

static bool vary_items(Varier *varier, const VaryPlace *place) {
    size_t count = place->value->items.count;
    const Shape *shape = place->shape;
    bool can_resize = shape->kind == SHAPE_LIST && !shape->longest && !shape->of &&
                      (count || shape->item->kind || varier->reach == VARY_EDGE);
    if (can_resize && (count == 0 || random_below(varier->random, 5) < 2))
        return vary_length(varier, place);
    if (count == 0)
        return false;
    VaryPlace inner = place_within(place, random_below(varier->random, count));
    return vary_place(varier, &inner);
}

// The same items or bytes in the kind beside the value's own, where that is known to be taken.
static bool change_kind(const VaryPlace *place) {
    Value *value = place->value;
    ValueKind other = value->kind == VALUE_LIST    ? VALUE_TUPLE
                      : value->kind == VALUE_TUPLE ? VALUE_LIST
                      : value->kind == VALUE_TEXT  ? VALUE_BYTES
                                                   : value->kind;
    if (other == value->kind || !(place->shape->other_kinds >> other & 1) || value->class_name ||
        value->id || value->live)
        return false;
    value->kind = other;
    return true;
}

// A plain map with an object's fields, where the code tests what kind of object it is given.
static bool drop_class(const Varier *varier, const VaryPlace *place) {
    Value *value = place->value;
    bool takes_maps = false;
    array_each (seen, &place->shape->seen)
        takes_maps |= seen->kind == VALUE_MAP;
    if (value->kind != VALUE_OBJECT || !takes_maps || place->is_state || !varier->domain->clues ||
        varier->domain->clues->has_keywords)
        return false;
    *value = (Value){VALUE_MAP, .items = value->items, .key = value->key};
    return true;
}

static bool replace(Varier *varier, const VaryPlace *place) {
    Value value;
    bool is_absent = value_is_left_out(place->value);
    if (!is_absent && place->shape->is_optional && !place->is_item && vary_one_in(varier, 3))
        value = value_left_out();
    else if (vary_one_in(varier, 3) && (change_kind(place) || drop_class(varier, place)))
        return true;
    else if (!(is_absent ? make_value(varier, place->shape, place->name, &value)
                         : find_value(varier, place->shape, &value)))
        return false;
    set(place, value);
    return true;
}

// Sets a place to one of the values that the function compares it with.
static bool meet_comparison(Varier *varier, const VaryPlace *place) {
    const NameClues *uses = input_clues_of(varier->domain->clues, place->name);
    if (place->is_item || uses->interest < INTEREST_FUNCTION || uses->values.count == 0)
        return false;
    const Value *value = &uses->values.items[random_below(varier->random, uses->values.count)];
    if (value->kind != place->value->kind || value_has_items(value) || place->value->class_name ||
        value_equal(value, place->value) || !value_fits(place->shape, value))
        return false;
    set(place, *value);
    return true;
}

// False when it is sure that nothing changed.
static bool vary_place(Varier *varier, const VaryPlace *place) {
    Value *value = place->value;
    const Shape *shape = place->shape;
    bool is_number = value->kind == VALUE_INTEGER || value->kind == VALUE_FLOAT;
    bool is_text = (value->kind == VALUE_TEXT && !value->class_name) || value->kind == VALUE_BYTES;
    bool has_parts = value_has_items(value) && (varier->varies_state || !value_is_state(value));
    if (!can_vary(shape, value))
        return false;
    // A value of a rarer kind, such as a number among texts, has no shape to go by.
    if (is_number && (shape->is_copied || (shape->kind > SHAPE_FLOAT)))
        is_number = false;
    if (!is_number && !is_text && !has_parts && value->kind != VALUE_BOOLEAN)
        return varier->reach != VARY_FAR && !value->id && replace(varier, place);
    if (varier->reach != VARY_FAR && !value->id && shape->seen.count + shape->is_optional &&
        vary_one_in(varier, has_parts ? 12 : 7))
        return replace(varier, place);
    if (varier->reach != VARY_FAR && !has_parts && vary_one_in(varier, place->is_state ? 2 : 5) &&
        meet_comparison(varier, place))
        return true;
    if (has_parts)
        return value_has_keys(value) ? vary_members(varier, place) : vary_items(varier, place);
    if (is_number)
        vary_number(varier, place);
    else if (is_text)
        vary_text(varier, place);
    else if (varier->reach != VARY_FAR)
        value->integer = !value->integer;
    return is_number || is_text || varier->reach != VARY_FAR;
}

// All arguments get their turn, since the names that the code reads say less of them.
static size_t pick_field(Varier *varier, Values values) {
    static const size_t weights[INTEREST_COUNT] = {1, 2, 3, 6};
    const Domain *domain = varier->domain;
    size_t picked = SIZE_MAX;
    size_t total = 0;
    for (size_t i = 0; i < domain->fields.count; i++) {
        const Field *field = &domain->fields.items[i];
        const Value *value = &values.items[i];
        bool is_state = field_is_state(field) || value_is_state(value);
        size_t weight = weights[domain_interest(domain, field->name)];
        weight *= value_is_left_out(value) ? 1 : is_state && varier->varies_state ? 6 : 2;
        if (!can_vary(field->shape, value) || (field_is_state(field) && !varier->varies_state))
            continue;
        total += weight;
        picked = random_below(varier->random, total) < weight ? i : picked;
    }
    return is_bare_text(domain) ? 0 : picked;
}

// A part of the state that the code names, however deep it lies below members that it does not.
static bool vary_named_state(Varier *varier, VaryPlaces places) {
    const VaryPlace *picked = NULL;
    size_t total = 0;
    array_each (place, &places) {
        DomainInterest interest =
            place->is_state && !place->is_item && place->value->kind != VALUE_OBJECT
                ? domain_interest(varier->domain, place->name)
                : INTEREST_NONE;
        size_t weight = interest == INTEREST_CHANGE ? 4 : interest == INTEREST_FUNCTION;
        total += weight;
        picked = weight && random_below(varier->random, total) < weight ? place : picked;
    }
    if (!picked)
        return false;
    // Only its holder could remove it.
    Shape present = *picked->shape;
    present.is_optional = false;
    return vary_place(varier, &(VaryPlace){picked->value, &present, picked->name, true});
}

Input vary_input(Varier *varier, Input input) {
    const Domain *domain = varier->domain;
    for (size_t joins = 0; joins < JOINS; joins++) {
        Values values;
        VaryPlaces places = vary_places(domain, varier->arena, input, &values);
        find_ties(varier, places);
        bool is_varied =
            varier->varies_state && vary_one_in(varier, 2) && vary_named_state(varier, places);
        for (size_t i = 0; places.count && !is_varied && i < TRIES; i++) {
            size_t index = pick_field(varier, values);
            VaryPlace place =
                index == SIZE_MAX ? (VaryPlace){0} : place_of_field(domain, values, index);
            is_varied = place.value && vary_place(varier, &place);
        }
        if (!is_varied)
            break;
        Input varied = vary_join(domain, varier->arena, values, input);
        if (!str_equal(varied.text, input.text))
            return varied;
    }
    return input;
}
