// The kind that most samples have is the shape's, and the other kinds merely fit.
#include "inputs/infer_shape.h"

#include "inputs/signature.h"
#include "inputs/values.h"

#include <math.h>
#include <string.h>

enum {
    MOST_SEEN = 24,
    MOST_MEMBERS = 64,
    LONGEST_TUPLE = 8,
    DEEPEST_SUGGESTION = 2, // of members that no sample has
};

static const Shape unknown_shape;

typedef struct {
    Arena *arena;
    const InputClues *clues;
    size_t suggested; // how many suggested members lie above
} Inferrer;

bool value_detach(Arena *arena, const Value *value, Value *copy) {
    *copy = *value;
    copy->id = copy->live = 0;
    copy->key = (Str){0};
    if (value->kind == VALUE_OPAQUE || value->kind == VALUE_REFERENCE || value_is_left_out(value) ||
        (value->live && value->kind == VALUE_OBJECT))
        return false;
    if (!value_has_items(value))
        return true;
    size_t count = value->items.count;
    copy->items = (Values){NEW_ARRAY(arena, Value, count), count, count};
    for (size_t i = 0; i < count; i++) {
        if (!value_detach(arena, &value->items.items[i], &copy->items.items[i]))
            return false;
        copy->items.items[i].key = value->items.items[i].key;
    }
    return true;
}

// The widest shape of a value's kind, or SHAPE_UNKNOWN.
static ShapeKind family_of(const Value *value) {
    switch (value->kind) {
    case VALUE_BOOLEAN: return SHAPE_BOOL;
    case VALUE_INTEGER:
    case VALUE_FLOAT: return SHAPE_FLOAT;
    case VALUE_TEXT:
    case VALUE_BYTES: return SHAPE_STRING;
    case VALUE_LIST:
    case VALUE_TUPLE: return SHAPE_LIST;
    case VALUE_MAP:
    case VALUE_OBJECT: return SHAPE_RECORD;
    default: return SHAPE_UNKNOWN;
    }
}

static ShapeKind family_of_shape(const Shape *shape) {
    return shape->kind == SHAPE_INT || shape->kind == SHAPE_LENGTH ? SHAPE_FLOAT
           : shape->kind == SHAPE_WORD                             ? SHAPE_STRING
           : shape->kind == SHAPE_TUPLE                            ? SHAPE_LIST
                                                                   : shape->kind;
}

// That of the signature if some sample has it, or none has any; else that of most samples.
static ShapeKind choose_family(const Shape *implied, Values samples) {
    size_t counts[SHAPE_LENGTH] = {0};
    ShapeKind best = SHAPE_UNKNOWN;
    array_each (sample, &samples) {
        ShapeKind family = family_of(sample);
        counts[family] += family != SHAPE_UNKNOWN;
        best = counts[family] > counts[best] ? family : best;
    }
    ShapeKind own = family_of_shape(implied);
    return own && (counts[own] || !best) ? own : best;
}

static void add_seen(Arena *arena, Shape *shape, const Value *value) {
    Value copy;
    if (shape->seen.count >= MOST_SEEN || !value_detach(arena, value, &copy))
        return;
    array_each (known, &shape->seen)
        if (value_equal(known, &copy))
            return;
    array_push(arena, &shape->seen, copy);
}

// The values of an enumeration are the constants of its family, unless they are also combined.
static void infer_enumeration(const Inferrer *inferrer, const Type *type, Values own,
                              Shape *shape) {
    const Node *function = inferrer->clues->functions[1];
    Shape choice = {SHAPE_INT, true, INFINITY, -INFINITY, .is_copied = true};
    array_each (symbol, &function->unit->symbols) {
        if ((*symbol)->kind != SYMBOL_CONSTANT || !(*symbol)->family ||
            !type_equal((*symbol)->family, type))
            continue;
        array_push(inferrer->arena, &choice.seen, value_integer((*symbol)->value.integer));
        choice.low = MIN(choice.low, (double)(*symbol)->value.integer);
        choice.high = MAX(choice.high, (double)(*symbol)->value.integer);
    }
    bool fits = choice.seen.count > 0;
    array_each (sample, &own)
        fits &= value_fits(&choice, sample);
    if (fits)
        *shape = choice;
}

static void infer_number(const Inferrer *inferrer, const Type *type, Values own, Shape *shape) {
    const InputClues *clues = inferrer->clues;
    double number;
    shape->kind = shape->kind ? shape->kind : SHAPE_INT;
    if (type && (type->kind == TYPE_INTEGER || type->kind == TYPE_REAL))
        *shape = *signature_shape(inferrer->arena, type);
    if (type && type->kind == TYPE_BOOLEAN)
        *shape = (Shape){SHAPE_INT, true, 0, 1};
    if (type && type->kind == TYPE_INTEGER && clues && clues->functions[1])
        infer_enumeration(inferrer, type, own, shape);
    bool takes_any_float = false;
    array_each (sample, &own) {
        if (sample->kind == VALUE_FLOAT && shape->kind == SHAPE_INT)
            *shape = (Shape){SHAPE_FLOAT};
        if (value_number(sample, &number) && !isfinite(number))
            takes_any_float = true;
        else if (!value_fits(shape, sample))
            *shape = (Shape){shape->kind, .of = shape->of};
    }
    if (clues && shape->kind == SHAPE_FLOAT)
        takes_any_float |= clues->has_non_finite;
    else if (clues && !clues->has_static_types)
        takes_any_float |= clues->has_fractions;
    shape->other_kinds = (uint32_t)takes_any_float << VALUE_FLOAT;
}

static void infer_text(const Inferrer *inferrer, const Type *type, Values own, Shape *shape) {
    // A caller that passes words may as well pass any text.
    bool is_word = shape->kind != SHAPE_STRING && !inferrer->clues;
    shape->is_bytes = own.count && own.items[0].kind == VALUE_BYTES;
    shape->is_copied = shape->is_bytes;
    array_each (sample, &own) {
        is_word &= sample->kind == VALUE_TEXT && text_is_word(sample->text);
        shape->is_copied |= sample->class_name != NULL;
        if (sample->kind != own.items[0].kind)
            shape->other_kinds |= 1U << sample->kind;
    }
    shape->kind = is_word ? SHAPE_WORD : SHAPE_STRING;
    if (type && type->kind == TYPE_ARRAY && type->size > 1 && !shape->is_bytes)
        shape->longest = type->size - 1;
    for (size_t i = 0; shape->longest && i < own.count; i++)
        shape->longest = MAX(shape->longest, own.items[i].text.size);
}

// A buffer that is only an address has just the room that its caller gave it, until
// shape_tie_lengths finds its length.
static void fix_room(Values own, Shape *shape) {
    size_t size;
    shape->shortest = own.count ? SIZE_MAX : 0;
    array_each (sample, &own) {
        value_size(sample, &size);
        shape->shortest = MIN(shape->shortest, size);
        shape->longest = MAX(shape->longest, MAX(size, 1));
    }
}

static Shape *infer(const Inferrer *inferrer, ShapeEvidence evidence);

static bool is_tuple(Values own) {
    bool is_mixed = false;
    array_each (sample, &own) {
        if (sample->items.count != own.items[0].items.count ||
            sample->items.count > LONGEST_TUPLE || sample->items.count == 0 ||
            (sample->kind == VALUE_LIST && sample->class_name))
            return false;
        ShapeKind first = SHAPE_UNKNOWN;
        array_each (item, &sample->items) {
            first = first ? first : family_of(item);
            is_mixed |=
                sample->kind == VALUE_TUPLE || (family_of(item) && family_of(item) != first);
        }
    }
    return is_mixed;
}

static const char *item_name(const Inferrer *inferrer, const ShapeEvidence *evidence) {
    return evidence->name ? format(inferrer->arena, "%s[]", evidence->name) : NULL;
}

static void infer_list(const Inferrer *inferrer, const ShapeEvidence *evidence, Values own,
                       Shape *shape) {
    Arena *arena = inferrer->arena;
    Fields implied = shape->members;
    bool is_fixed = shape->kind ? shape->kind == SHAPE_TUPLE : is_tuple(own);
    size_t count = shape->kind || own.count == 0 ? implied.count : own.items[0].items.count;
    ShapeEvidence items = {item_name(inferrer, evidence), shape->item,
                           evidence->type ? evidence->type->target : NULL};
    array_each (sample, &own) {
        is_fixed &= sample->items.count == count;
        shape->is_copied |= sample->kind == VALUE_TUPLE || sample->class_name;
        if (sample->kind != own.items[0].kind)
            shape->other_kinds |= 1U << VALUE_LIST | 1U << VALUE_TUPLE;
        array_append(arena, &items.samples, sample->items);
    }
    shape->kind = is_fixed ? SHAPE_TUPLE : SHAPE_LIST;
    shape->item = is_fixed ? &unknown_shape : infer(inferrer, items);
    shape->members = (Fields){0};
    for (size_t i = 0; is_fixed && i < count; i++) {
        ShapeEvidence member = {NULL, implied.count ? implied.items[i].shape : NULL};
        array_each (sample, &own)
            array_push(arena, &member.samples, sample->items.items[i]);
        array_push(arena, &shape->members, (Field){NULL, infer(inferrer, member)});
    }
}

static void add_key(Arena *arena, Str key, Strs *keys) {
    if (keys->count < MOST_MEMBERS && !strs_contain(*keys, key))
        array_push(arena, keys, key);
}

// The keys that the code reads from what has this name. Only where a map's keys are also its fields
// can a field be missing.
static Strs suggested_keys(const Inferrer *inferrer, const ShapeEvidence *evidence, bool has_maps) {
    const InputClues *clues = inferrer->clues;
    const NameClues *uses = input_clues_of(clues, evidence->name);
    Strs keys = {0};
    if (!clues || clues->has_static_types || inferrer->suggested >= DEEPEST_SUGGESTION || !has_maps)
        return keys;
    array_append(inferrer->arena, &keys, evidence->members);
    array_append(inferrer->arena, &keys, uses->keys);
    array_each (field, &uses->fields)
        if (!clues->has_keywords && !str_is_one_of(*field, "length size prototype"))
            array_push(inferrer->arena, &keys, *field);
    return keys;
}

// What a runtime adds to a value so that it can build it again.
static bool is_bookkeeping(Str key, const Value *whole) {
    return str_starts_with(key, STR("$")) || (whole->class_name && str_is(key, "dtype")) ||
           (whole->class_name && strcmp(whole->class_name, "&") == 0);
}

static Shape *fixed_shape(Arena *arena) {
    return arena_copy(arena, &(Shape){.is_fixed = true, .other_kinds = UINT32_MAX}, sizeof(Shape));
}

// A map may lack what the code has a default for.
static void suggest_absence(const Inferrer *inferrer, const ShapeEvidence *map,
                            ShapeEvidence *member) {
    const InputClues *clues = inferrer->clues;
    if (input_clues_of(clues, member->name)->has_default)
        array_push(inferrer->arena, &member->defaults, value_left_out());
    if (input_clues_of(clues, item_name(inferrer, map))->has_default)
        array_push(inferrer->arena, &member->defaults,
                   (Value){clues->has_keywords ? VALUE_NULL : VALUE_UNDEFINED});
}

static void infer_record(const Inferrer *inferrer, const ShapeEvidence *evidence, Values own,
                         Shape *shape) {
    Arena *arena = inferrer->arena;
    const Type *type = evidence->type;
    type = type && type_is_address(type) ? type->target : type;
    Symbols symbols = type ? type->members : (Symbols){0};
    Strs keys = {0};
    bool has_maps = false;
    array_each (sample, &own) {
        has_maps |= sample->kind == VALUE_MAP;
        shape->is_copied |= sample->class_name != NULL;
        array_each (item, &sample->items)
            add_key(arena, item->key, &keys);
    }
    size_t known = keys.count;
    Strs suggested = suggested_keys(inferrer, evidence, has_maps);
    array_each (key, &suggested)
        add_key(arena, *key, &keys);
    shape->kind = SHAPE_RECORD;
    Values *columns = NEW_ARRAY(arena, Values, keys.count);
    for (size_t i = 0; i < keys.count; i++) {
        ShapeEvidence member = {str_terminated(arena, keys.items[i])};
        bool is_fixed = false;
        array_each (symbol, &symbols)
            member.type = str_equal((*symbol)->name, keys.items[i]) ? (*symbol)->type : member.type;
        array_each (sample, &own) {
            const Value *item = value_member(sample, keys.items[i]);
            is_fixed |= item && is_bookkeeping(item->key, sample);
            array_push(arena, &member.samples, item ? *item : value_left_out());
        }
        columns[i] = member.samples;
        if (has_maps && inferrer->clues)
            suggest_absence(inferrer, evidence, &member);
        Inferrer inner = {arena, inferrer->clues, inferrer->suggested + (i >= known)};
        array_push(arena, &shape->members,
                   (Field){member.name, is_fixed ? fixed_shape(arena) : infer(&inner, member)});
    }
    if (inferrer->clues && shape->is_copied)
        shape_tie_lengths(arena, shape->members, symbols, NULL, columns);
}

// Values for what no sample shows the kind of, by what the code does with it.
static Values guess_values(const Inferrer *inferrer, const ShapeEvidence *evidence) {
    const NameClues *uses = input_clues_of(inferrer->clues, evidence->name);
    Value guesses = {VALUE_LIST};
    const char *json = suggested_keys(inferrer, evidence, true).count ? "[{}]"
                       : uses->is_number                              ? "[1, 0, 2, 10]"
                       : uses->is_truth                               ? "[true, false]"
                                                                      : "[true, 1, 'a']";
    if (!uses->is_called)
        value_parse(inferrer->arena, str_of(json), &guesses);
    return guesses.items;
}

// The samples, then the defaults and what the code suggests. `*family` is chosen by the first of
// those that say anything.
static Values gather(const Inferrer *inferrer, const ShapeEvidence *evidence, ShapeKind *family) {
    Arena *arena = inferrer->arena;
    const InputClues *clues = inferrer->clues;
    const NameClues *uses = input_clues_of(clues, evidence->name);
    Values all = {0};
    bool has_nothing = evidence->samples.count + evidence->defaults.count == 0;
    bool is_opaque = false;
    array_append(arena, &all, evidence->samples);
    array_each (sample, &all)
        is_opaque |= sample->kind == VALUE_OPAQUE || sample->kind == VALUE_REFERENCE;
    *family = choose_family(evidence->implied, all);
    array_append(arena, &all, evidence->defaults);
    *family = *family ? *family : choose_family(evidence->implied, all);
    if (!clues || (has_nothing && !*family && !suggested_keys(inferrer, evidence, true).count))
        return all;
    bool is_open = !*family && !is_opaque && !clues->has_static_types;
    bool is_near = uses->interest >= INTEREST_FUNCTION && !clues->has_static_types;
    array_each (value, &uses->values)
        if (is_open || is_near || (*family && family_of(value) == *family && !evidence->type))
            array_push(arena, &all, *value);
    // An object is always true, so code that tests one expects it to be missing at times.
    bool is_object = clues->has_static_types
                         ? evidence->type && evidence->type->kind == TYPE_POINTER
                         : *family == SHAPE_RECORD || is_opaque;
    bool tests_null = uses->is_truth;
    array_each (value, &uses->values)
        tests_null |= value->kind == VALUE_NULL;
    if (is_object && tests_null && uses->interest >= INTEREST_FUNCTION)
        array_push(arena, &all, (Value){VALUE_NULL});
    if (is_open && !choose_family(evidence->implied, all))
        array_append(arena, &all, guess_values(inferrer, evidence));
    *family = is_open ? choose_family(evidence->implied, all) : *family;
    return all;
}

static Shape *infer(const Inferrer *inferrer, ShapeEvidence evidence) {
    Arena *arena = inferrer->arena;
    const Type *type = evidence.type;
    evidence.implied = evidence.implied ? evidence.implied : &unknown_shape;
    ShapeKind family;
    Values all = gather(inferrer, &evidence, &family);
    Values own = {0};
    array_each (value, &all)
        if (family && family_of(value) == family)
            array_push(arena, &own, *value);
    Shape *shape = NEW(arena, Shape);
    if (family == family_of_shape(evidence.implied))
        *shape = *evidence.implied;
    if (family == SHAPE_FLOAT)
        infer_number(inferrer, type, own, shape);
    else if (family == SHAPE_STRING)
        infer_text(inferrer, type, own, shape);
    else if (family == SHAPE_LIST)
        infer_list(inferrer, &evidence, own, shape);
    else if (family == SHAPE_RECORD)
        infer_record(inferrer, &evidence, own, shape);
    else
        shape->kind = family;
    if (type && (family == SHAPE_LIST || shape->is_bytes))
        fix_room(own, shape);
    shape->is_nullable = evidence.implied->is_nullable;
    bool keeps_values = inferrer->clues || shape->is_copied;
    array_each (value, &all) {
        shape->is_nullable |= value->kind == VALUE_NULL;
        shape->is_optional |= value_is_left_out(value);
        shape->is_fixed |= !family && value->kind != VALUE_NULL && !value_is_left_out(value);
        if (value->kind != VALUE_NULL && !value_is_left_out(value) &&
            (!family || family_of(value) != family))
            shape->other_kinds |= 1U << value->kind;
        if (keeps_values)
            add_seen(arena, shape, value);
    }
    // What only its call can supply may still give way to a value that the code suggests.
    if (shape->is_fixed && shape->seen.count) {
        shape->is_fixed = false;
        shape->is_copied = true;
    }
    shape->is_copied |= !family && all.count > 0 && inferrer->clues;
    return shape;
}

Shape *shape_infer(Arena *arena, const InputClues *clues, ShapeEvidence evidence) {
    return infer(&(Inferrer){arena, clues}, evidence);
}
