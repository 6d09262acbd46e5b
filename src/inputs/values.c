// Faults hide at boundaries and ties, so each input first draws how far its numbers reach, and most
// reach only a little.
#include "inputs/values.h"

#include "base/utf8.h"
#include "inputs/grammar.h"

#include <math.h>
#include <string.h>

enum { SHORT_LIST = 7, LONG_LIST = 24, SHORT_TEXT = 9, SIMPLIFIED_ITEMS = 32 };

static const Shape unknown_shape, int_shape = {SHAPE_INT};

static const Shape *shape_of_item(const Shape *shape, size_t index) {
    if (shape->kind == SHAPE_LIST)
        return shape->item;
    return index < shape->members.count ? shape->members.items[index].shape : &unknown_shape;
}

static bool is_word(Str text) {
    for (size_t at = 0; at < text.size; at++)
        if ((unsigned char)text.data[at] <= ' ')
            return false;
    return text.size > 0;
}

bool value_fits(const Shape *shape, const Value *value) {
    double number;
    if (value->kind == VALUE_NULL && shape->is_nullable)
        return true;
    switch (shape->kind) {
    case SHAPE_UNKNOWN: return true;
    case SHAPE_LENGTH: return value->kind == VALUE_INTEGER;
    case SHAPE_INT:
    case SHAPE_FLOAT:
        return value_number(value, &number) && isfinite(number) &&
               (shape->kind == SHAPE_FLOAT || value->kind == VALUE_INTEGER) &&
               (!shape->is_bounded || (number >= shape->low && number <= shape->high));
    case SHAPE_BOOL: return value->kind == VALUE_BOOLEAN;
    case SHAPE_WORD: return value->kind == VALUE_TEXT && is_word(value->text);
    case SHAPE_STRING: return value->kind == VALUE_TEXT;
    case SHAPE_LIST:
    case SHAPE_TUPLE:
    case SHAPE_RECORD: break;
    }
    bool fits = value_has_items(value) && value_has_keys(value) == (shape->kind == SHAPE_RECORD) &&
                (shape->kind == SHAPE_LIST || value->items.count == shape->members.count);
    for (size_t i = 0; fits && i < value->items.count; i++)
        fits = value_fits(shape_of_item(shape, i), &value->items.items[i]);
    return fits;
}

static bool has_mixed_items(const Value *list) {
    double number;
    array_each (item, &list->items)
        if (item->kind != list->items.items[0].kind && item->kind != VALUE_NULL &&
            !(value_number(item, &number) && value_number(list->items.items, &number)))
            return list->items.items[0].kind != VALUE_NULL;
    return false;
}

static Shape first_shape(Arena *arena, const Value *value) {
    static const ShapeKind kinds[VALUE_REFERENCE + 1] = {
        [VALUE_BOOLEAN] = SHAPE_BOOL, [VALUE_INTEGER] = SHAPE_INT,  [VALUE_FLOAT] = SHAPE_FLOAT,
        [VALUE_TEXT] = SHAPE_WORD,    [VALUE_LIST] = SHAPE_LIST,    [VALUE_MAP] = SHAPE_RECORD,
        [VALUE_TUPLE] = SHAPE_TUPLE,  [VALUE_OBJECT] = SHAPE_RECORD};
    Shape shape = {kinds[value->kind], .item = &unknown_shape};
    if (value->kind == VALUE_LIST && has_mixed_items(value))
        shape.kind = SHAPE_TUPLE;
    for (size_t i = 0; shape.kind > SHAPE_LIST && i < value->items.count; i++)
        array_push(arena, &shape.members, (Field){value->items.items[i].key.data, &unknown_shape});
    return shape;
}

const Shape *shape_widen(Arena *arena, const Shape *shape, const Value *value) {
    Shape wider = shape->kind == SHAPE_UNKNOWN ? first_shape(arena, value) : *shape;
    wider.is_nullable = shape->is_nullable || value->kind == VALUE_NULL;
    if (wider.kind == SHAPE_INT && value->kind == VALUE_FLOAT)
        wider.kind = SHAPE_FLOAT;
    if (wider.kind == SHAPE_WORD && value->kind == VALUE_TEXT && !is_word(value->text))
        wider.kind = SHAPE_STRING;
    wider.is_bounded &= value_fits(&wider, value);
    Fields members = wider.members;
    wider.members = (Fields){0};
    array_append(arena, &wider.members, members);
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++) {
        const Shape **item = wider.kind == SHAPE_LIST ? &wider.item
                             : i < members.count      ? &wider.members.items[i].shape
                                                      : NULL;
        if (item && !((*item)->kind && value_fits(*item, &value->items.items[i])))
            *item = shape_widen(arena, *item, &value->items.items[i]);
    }
    return arena_copy(arena, &wider, sizeof wider);
}

void value_scalars(Arena *arena, const Value *value, Values *scalars) {
    if (value->kind >= VALUE_INTEGER && value->kind <= VALUE_TEXT)
        array_push(arena, scalars, *value);
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        value_scalars(arena, &value->items.items[i], scalars);
}

static bool one_in(ValueGenerator *generator, size_t odds) {
    return random_below(generator->random, odds) == 0;
}

static int64_t between(ValueGenerator *generator, int64_t low, int64_t high) {
    return low + (int64_t)random_below(generator->random, (size_t)(high - low) + 1);
}

// One of `data` that fits, or NULL when a few tries find none.
static const Value *pick(ValueGenerator *generator, Values data, const Shape *shape) {
    enum { TRIES = 6 };
    for (size_t i = 0; data.count && i < TRIES; i++) {
        const Value *datum = &data.items[random_below(generator->random, data.count)];
        if (value_fits(shape, datum))
            return datum;
    }
    return NULL;
}

static double fresh_number(ValueGenerator *generator, const Shape *shape) {
    static const int64_t reaches[] = {2, 4, 4, 9, 9, 9, 20, 100, 100, 1000};
    if (generator->reach == 0) {
        generator->reach = reaches[random_below(generator->random, COUNT_OF(reaches))];
        generator->is_positive = one_in(generator, 2);
    }
    static const double steps[] = {1, 2, 4, 10, 100, 1000};
    double step =
        shape->kind == SHAPE_FLOAT ? steps[random_below(generator->random, COUNT_OF(steps))] : 1;
    int64_t reach = generator->reach * (int64_t)step;
    double number = (double)between(generator, generator->is_positive ? 0 : -reach, reach) / step;
    if (!shape->is_bounded)
        return number;
    if (one_in(generator, 8))
        return one_in(generator, 2) ? shape->low : shape->high;
    if (number >= shape->low && number <= shape->high && !one_in(generator, 4))
        return number;
    // A range as wide as a machine word says little, so it is mostly drawn near its start.
    double width = MIN(shape->high - shape->low, one_in(generator, 16) ? 0x1p53 : 1e4);
    step = shape->kind == SHAPE_FLOAT && width < 100 ? 1000 : step;
    return MIN(shape->low + (double)between(generator, 0, (int64_t)(width * step)) / step,
               shape->high);
}

static Value number_of(const Shape *shape, double number) {
    return shape->kind == SHAPE_FLOAT ? value_float(round(number * 1e9) / 1e9)
                                      : value_integer((int64_t)number);
}

// `number` or one of its neighbours, if that fits.
static Value number_near(ValueGenerator *generator, const Shape *shape, const Value *number) {
    double value;
    value_number(number, &value);
    Value near =
        number_of(shape, fabs(value) < 0x1p53 ? value + (double)between(generator, -1, 1) : 0);
    return value_fits(shape, &near) ? near : *number;
}

static char make_character(ValueGenerator *generator, const Shape *shape) {
    static const Shape any_text = {SHAPE_STRING};
    static const char *const alphabets[] = {"abc", "abcdefghijklmnopqrstuvwxyz", "aeiouy",
                                            "ABCZ0129", "  ,.-_(!"};
    const Value *model =
        one_in(generator, 4) ? NULL : pick(generator, generator->favoured, &any_text);
    Str alphabet = model && model->text.size
                       ? model->text
                       : str_of(alphabets[random_below(generator->random, COUNT_OF(alphabets))]);
    char character = alphabet.data[random_below(generator->random, alphabet.size)];
    bool is_plain = character > ' ' || (character == ' ' && shape->kind == SHAPE_STRING);
    return (char)(is_plain && character <= '~' ? character : 'a');
}

static Value make_scalar(ValueGenerator *generator, const Shape *shape) {
    bool is_text = shape->kind == SHAPE_WORD || shape->kind == SHAPE_STRING;
    const Value *known = one_in(generator, 6) ? pick(generator, generator->made, shape) : NULL;
    if (known)
        return *known;
    known = one_in(generator, 5) ? pick(generator, generator->favoured, shape) : NULL;
    if (known)
        return is_text ? *known : number_near(generator, shape, known);
    if (!is_text)
        return number_of(shape, fresh_number(generator, shape));
    Buffer text = {.arena = generator->arena};
    for (int64_t size = between(generator, shape->kind == SHAPE_WORD, SHORT_TEXT); size > 0; size--)
        buffer_add_byte(&text, make_character(generator, shape));
    return value_text(buffer_str(&text));
}

Value value_make(ValueGenerator *generator, const Shape *shape) {
    if (shape->is_nullable && (shape->kind == SHAPE_UNKNOWN || one_in(generator, 10)))
        return (Value){VALUE_NULL};
    if (shape->kind == SHAPE_BOOL)
        return (Value){VALUE_BOOLEAN, .integer = one_in(generator, 2)};
    if (shape->kind < SHAPE_LIST || shape->kind == SHAPE_LENGTH) {
        bool is_vague = shape->kind == SHAPE_UNKNOWN || shape->kind == SHAPE_LENGTH;
        Value scalar = make_scalar(generator, is_vague ? &int_shape : shape);
        array_push(generator->arena, &generator->made, scalar);
        return scalar;
    }
    Value whole = {shape->kind == SHAPE_RECORD ? VALUE_MAP : VALUE_LIST, .items = {0}};
    bool is_long =
        shape->kind == SHAPE_LIST && shape->item->kind < SHAPE_LIST && one_in(generator, 12);
    size_t count = shape->kind == SHAPE_LIST
                       ? random_below(generator->random, is_long ? LONG_LIST : SHORT_LIST)
                       : shape->members.count;
    for (size_t i = 0; i < count; i++) {
        array_push(generator->arena, &whole.items, value_make(generator, shape_of_item(shape, i)));
        if (shape->kind == SHAPE_RECORD)
            whole.items.items[i].key = str_of(shape->members.items[i].name);
    }
    return whole;
}

// A copy of a value with `removed` items at `at` replaced by `added`, unless that is NULL.
static Value spliced(Arena *arena, const Value *whole, size_t at, size_t removed,
                     const Value *added) {
    Value copy = *whole;
    copy.items = (Values){0};
    for (size_t i = 0; i <= whole->items.count; i++) {
        if (i == at && added) {
            array_push(arena, &copy.items, *added);
            array_last(&copy.items).key = removed ? whole->items.items[at].key : (Str){0};
        }
        if (i < whole->items.count && (i < at || i >= at + removed))
            array_push(arena, &copy.items, whole->items.items[i]);
    }
    return copy;
}

static Value spliced_text(Arena *arena, Str text, size_t at, size_t removed, Str added) {
    // A character of several bytes stays whole.
    size_t end = utf8_round_up(text, at + removed);
    at = utf8_round_down(text, at);
    return value_text(str_splice(arena, text, at, end, added));
}

Value value_vary(ValueGenerator *generator, const Shape *shape, const Value *value) {
    if (value->kind == VALUE_TEXT) {
        char character = make_character(generator, shape);
        size_t way = random_below(generator->random, 3);
        return spliced_text(generator->arena, value->text,
                            random_below(generator->random, value->text.size + 1), way > 0,
                            (Str){&character, way < 2});
    }
    if (value->kind == VALUE_INTEGER || value->kind == VALUE_FLOAT)
        return one_in(generator, 2) && shape->kind ? number_near(generator, shape, value)
                                                   : value_make(generator, shape);
    if (!value_has_items(value) || value->items.count == 0)
        return shape->kind ? value_make(generator, shape) : *value;
    size_t at = random_below(generator->random, value->items.count);
    Value item = value_vary(generator, shape_of_item(shape, at), &value->items.items[at]);
    size_t way = shape->kind == SHAPE_LIST ? random_below(generator->random, 4) : 2;
    return spliced(generator->arena, value, at, way > 0, way == 1 ? NULL : &item);
}

static void simplify_number(Arena *arena, const Shape *shape, double number, Values *simpler) {
    double goal = shape->is_bounded ? MAX(shape->low, MIN(shape->high, 0)) : 0;
    double steps[] = {goal,
                      fabs(number),
                      trunc(number),
                      trunc(goal + (number - goal) / 2),
                      trunc(number * 10) / 10,
                      number - copysign(1, number - goal)};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (fabs(steps[i] - goal) < fabs(number - goal) - 1e-9 || (i == 1 && number < 0))
            array_push(arena, simpler, number_of(shape, steps[i]));
}

static void simplify_text(Arena *arena, Str text, Values *simpler) {
    for (size_t size = text.size; size > 0; size /= 2)
        for (size_t at = 0; at < text.size && at / size < SIMPLIFIED_ITEMS; at += size)
            array_push(arena, simpler, spliced_text(arena, text, at, size, STR("")));
    for (size_t at = 0; at < MIN(text.size, SIMPLIFIED_ITEMS); at++)
        if (text.data[at] != 'a' && text.data[at] != '\n')
            array_push(arena, simpler, spliced_text(arena, text, at, 1, STR("a")));
}

Values value_simplify(Arena *arena, const Shape *shape, const Value *value) {
    Values simpler = {0};
    double number;
    if (value_number(value, &number) && fabs(number) < 0x1p62 && shape->kind != SHAPE_LENGTH)
        simplify_number(arena, shape->kind == SHAPE_FLOAT || shape->is_bounded ? shape : &int_shape,
                        number, &simpler);
    if (value->kind == VALUE_BOOLEAN && value->integer)
        array_push(arena, &simpler, (Value){VALUE_BOOLEAN});
    if (value->kind == VALUE_TEXT)
        simplify_text(arena, value->text, &simpler);
    size_t count = value_has_items(value) ? value->items.count : 0;
    for (size_t size = shape->kind == SHAPE_LIST ? count : 0; size > 0; size /= 2)
        for (size_t at = 0; at < count && at / size < SIMPLIFIED_ITEMS; at += size)
            array_push(arena, &simpler, spliced(arena, value, at, size, NULL));
    for (size_t at = 0; at < MIN(count, SIMPLIFIED_ITEMS); at++) {
        Values items = value_simplify(arena, shape_of_item(shape, at), &value->items.items[at]);
        array_each (item, &items)
            array_push(arena, &simpler, spliced(arena, value, at, 1, item));
    }
    return simpler;
}
