#include "oracle/relation/pattern.h"

#include "inputs/values.h"

#include <string.h>

typedef Array(Value *) ValuePointers;

static bool is_chosen(const PatternInput *remake, size_t field) {
    return remake->field == SIZE_MAX ? remake->fields.items[field].shape->kind != SHAPE_LENGTH
                                     : field == remake->field;
}

static void find_numbers(Arena *arena, Value *value, ValuePointers *slots) {
    if (value->kind == VALUE_INTEGER || value->kind == VALUE_FLOAT)
        array_push(arena, slots, value);
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        find_numbers(arena, &value->items.items[i], slots);
}

static ValuePointers numbers_of(PatternInput *remake) {
    ValuePointers slots = {0};
    for (size_t i = 0; i < remake->values.count; i++)
        if (is_chosen(remake, i))
            find_numbers(remake->arena, &remake->values.items[i], &slots);
    return slots;
}

// The first chosen field of a kind, or NULL.
static Value *first_of(const PatternInput *remake, ValueKind kind) {
    for (size_t i = 0; i < remake->values.count; i++)
        if (is_chosen(remake, i) && remake->values.items[i].kind == kind)
            return &remake->values.items[i];
    return NULL;
}

static bool is_ascii(Str text) {
    for (size_t at = 0; at < text.size; at++)
        if ((unsigned char)text.data[at] > '~')
            return false;
    return true;
}

// What has an order: the items of the first list, or else the fields that are of one kind.
static ValuePointers ordered_slots(PatternInput *remake) {
    ValuePointers slots = {0};
    Value *list = first_of(remake, VALUE_LIST);
    if (list)
        array_each (item, &list->items)
            array_push(remake->arena, &slots, item);
    for (ShapeKind kind = SHAPE_UNKNOWN; !list && kind < SHAPE_LIST && slots.count < 2; kind++) {
        slots.count = 0;
        for (size_t i = 0; i < remake->values.count; i++)
            if (is_chosen(remake, i) && remake->fields.items[i].shape->kind == kind)
                array_push(remake->arena, &slots, &remake->values.items[i]);
    }
    return slots;
}

// `order[i]` is where the ith comes from. A shuffle is never the order as it was.
static size_t *new_order(PatternInput *remake, size_t count, bool is_shuffle) {
    size_t *order = NEW_ARRAY(remake->arena, size_t, count);
    bool has_moved = false;
    while (!has_moved) {
        for (size_t i = 0; i < count; i++) {
            size_t other = is_shuffle ? random_below(&remake->random, i + 1) : i;
            order[i] = order[other];
            order[other] = is_shuffle ? i : count - 1 - i;
            has_moved |= order[i] != i;
        }
    }
    return order;
}

static bool reorder(PatternInput *remake, bool is_shuffle) {
    ValuePointers slots = ordered_slots(remake);
    if (slots.count >= 2) {
        const size_t *order = new_order(remake, slots.count, is_shuffle);
        Value *moved = NEW_ARRAY(remake->arena, Value, slots.count);
        for (size_t i = 0; i < slots.count; i++)
            moved[i] = *slots.items[order[i]];
        for (size_t i = 0; i < slots.count; i++)
            *slots.items[i] = moved[i];
        return true;
    }
    Value *text = first_of(remake, VALUE_LIST) ? NULL : first_of(remake, VALUE_TEXT);
    if (!text || text->text.size < 2 || !is_ascii(text->text))
        return false;
    const size_t *order = new_order(remake, text->text.size, is_shuffle);
    Buffer moved = {.arena = remake->arena};
    for (size_t i = 0; i < text->text.size; i++)
        buffer_add_byte(&moved, text->text.data[order[i]]);
    text->text = buffer_str(&moved);
    return true;
}

static bool permute(PatternInput *remake) {
    return reorder(remake, true);
}

static bool reverse(PatternInput *remake) {
    return reorder(remake, false);
}

static void choose_by(PatternInput *remake, int64_t low, int64_t high) {
    if (remake->by.kind == VALUE_NULL)
        remake->by = (Value){
            VALUE_INTEGER,
            .integer = low + (int64_t)random_below(&remake->random, (size_t)(high - low + 1))};
}

// False when a whole number would overflow.
static bool combine(Value *number, const Value *by, bool multiplies) {
    if (number->kind == VALUE_INTEGER && number->digits.size == 0 && by->kind == VALUE_INTEGER)
        return !(multiplies
                     ? __builtin_mul_overflow(number->integer, by->integer, &number->integer)
                     : __builtin_add_overflow(number->integer, by->integer, &number->integer));
    double left;
    double right;
    value_number(number, &left);
    value_number(by, &right);
    number->kind = VALUE_FLOAT;
    number->real = multiplies ? left * right : left + right;
    return true;
}

static bool combine_all(PatternInput *remake, const Value *by, bool multiplies) {
    ValuePointers slots = numbers_of(remake);
    array_each (slot, &slots)
        if (!combine(*slot, by, multiplies))
            return false;
    return slots.count > 0;
}

static bool negate(PatternInput *remake) {
    return combine_all(remake, &(Value){VALUE_INTEGER, .integer = -1}, true);
}

static bool shift(PatternInput *remake) {
    choose_by(remake, 1, 9);
    return combine_all(remake, &remake->by, false);
}

static bool scale(PatternInput *remake) {
    choose_by(remake, 2, 3);
    return combine_all(remake, &remake->by, true);
}

static bool raise_one(PatternInput *remake) {
    ValuePointers slots = numbers_of(remake);
    choose_by(remake, 1, 5);
    return slots.count &&
           combine(slots.items[random_below(&remake->random, slots.count)], &remake->by, false);
}

// `by` is what the output takes the place of.
static bool feed_back(PatternInput *remake) {
    size_t field = 0;
    while (field < remake->values.count && !is_chosen(remake, field))
        field++;
    if (field == remake->values.count)
        return false;
    Value *value = &remake->values.items[field];
    remake->by = *value;
    if (!remake->domain->is_arguments && remake->field == SIZE_MAX &&
        remake->fields.items[remake->values.count - 1].shape->kind != SHAPE_LIST) {
        remake->by =
            remake->values.count == 1
                ? *value
                : (Value){VALUE_LIST, .items = {remake->values.items, remake->values.count}};
        remake->values = (Values){0};
        array_push(remake->arena, &remake->values, remake->out);
        return true;
    }
    if (remake->domain->is_arguments || value->kind != VALUE_LIST) {
        *value = remake->out;
        return true;
    }
    Str printed = remake->out.kind == VALUE_TEXT ? remake->out.text
                                                 : value_print(remake->arena, &remake->out);
    Strs words = str_words(remake->arena, printed);
    value->items = (Values){0};
    array_each (word, &words)
        array_push(remake->arena, &value->items, (Value){VALUE_TEXT, .text = *word});
    return true;
}

static bool add_element(PatternInput *remake) {
    Value *list = first_of(remake, VALUE_LIST);
    const Shape *shape = list ? remake->fields.items[list - remake->values.items].shape : NULL;
    if (!shape || shape->kind != SHAPE_LIST)
        return false;
    if (remake->by.kind == VALUE_NULL)
        remake->by =
            value_make(&(ValueGenerator){remake->arena, &remake->random, remake->domain->constants},
                       shape->item);
    array_push(remake->arena, &list->items, remake->by);
    return true;
}

// With no field named, only the white space at the end of a text is irrelevant.
static bool change_irrelevant(PatternInput *remake) {
    if (remake->field != SIZE_MAX) {
        remake->values.items[remake->field] =
            value_make(&(ValueGenerator){remake->arena, &remake->random, remake->domain->constants},
                       remake->fields.items[remake->field].shape);
        return true;
    }
    if (remake->domain->is_arguments) {
        Value *text = first_of(remake, VALUE_TEXT);
        if (text)
            text->text = str_of(format(remake->arena, "%.*s ", STR_ARG(text->text)));
        return text != NULL;
    }
    array_push(remake->arena, &remake->values, (Value){VALUE_TEXT, .text = STR("")});
    return true;
}

#define SAME "agree(out2, out)"
#define EACH(change) "agree(out2, map(out, function(v) return " change " end))"
#define SIZE(out) "(tonumber(" out ") or #" out ")"

static const char in_order[] = "a list, a string, or several fields of one type";

const RelationPattern pattern_table[] = {
    {"permute", "permutation shuffle", permute, {SAME, EACH("-v")}, in_order},
    {"reverse", "", reverse, {SAME, "agree(out2, reversed(out))"}, in_order},
    {"negate",
     "negation",
     negate,
     {EACH("-v"), SAME, "agree(out2, reversed(map(out, function(v) return -v end)))"},
     "a number"},
    {"shift", "translate", shift, {EACH("v + by"), SAME}, "a number"},
    {"scale", "", scale, {EACH("v * by"), SAME, EACH("v * by * by")}, "a number"},
    {"idempotent", "idempotence", feed_back, {SAME}, "a field", .reads_output = true},
    {"round_trip", "roundtrip", feed_back, {"agree(out2, by)"}, "a field", .reads_output = true},
    {"monotone", "monotonic", raise_one, {"out2 >= out", "out2 <= out"}, "a number"},
    {"add_element",
     "add_an_element add",
     add_element,
     {SIZE("out2") " >= " SIZE("out"), "agree(out2, out + by)", "out2 == out + 1",
      "agree(out2, max(out, by))", "agree(out2, min(out, by))", "#out2 == #out + 1"},
     "a list"},
    {"irrelevant",
     "irrelevant_change",
     change_irrelevant,
     {SAME},
     "a string, unless `field` names the one that does not matter",
     .is_by_field = true},
    {NULL},
};

const RelationPattern *pattern_find(Arena *arena, const char *name) {
    char *spelt = (char *)str_terminated(arena, str_of(name));
    for (char *at = spelt; (at = strpbrk(at, " -"));)
        *at = '_';
    for (const RelationPattern *pattern = pattern_table; pattern->name; pattern++)
        if (strcmp(pattern->name, spelt) == 0 || str_is_one_of(str_of(spelt), pattern->aliases))
            return pattern;
    return NULL;
}
