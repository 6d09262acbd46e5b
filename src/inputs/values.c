// Faults hide at boundaries and ties, so each input first draws how far its numbers reach, and most
// reach only a little.
#include "inputs/values.h"

#include "base/utf8.h"
#include "inputs/grammar.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { SHORT_LIST = 7, LONG_LIST = 24, SHORT_TEXT = 9, SIMPLIFIED_ITEMS = 32, FINEST_PIECES = 512 };

static const Shape unknown_shape, int_shape = {SHAPE_INT};

static const char left_out_class[] = "left out";

Value value_left_out(void) {
    return (Value){VALUE_UNDEFINED, .class_name = left_out_class};
}

bool value_is_left_out(const Value *value) {
    return value->kind == VALUE_UNDEFINED && value->class_name &&
           strcmp(value->class_name, left_out_class) == 0;
}

bool value_size(const Value *value, size_t *size) {
    bool is_text = value->kind == VALUE_TEXT || value->kind == VALUE_BYTES;
    bool is_list = value->kind == VALUE_LIST || value->kind == VALUE_TUPLE;
    *size = is_text ? value->text.size : is_list ? value->items.count : 0;
    return is_text || is_list;
}

const Field *shape_member(const Shape *shape, Str name) {
    array_each (member, &shape->members)
        if (member->name && str_is(name, member->name))
            return member;
    return NULL;
}

const Shape *shape_of_item(const Shape *shape, const Value *whole, size_t index) {
    if (value_has_keys(whole)) {
        Str key = whole->items.items[index].key;
        // Mostly the keys are in the members' order.
        const Field *member = index < shape->members.count ? &shape->members.items[index] : NULL;
        if (!member || !member->name || !str_is(key, member->name))
            member = shape_member(shape, key);
        return member ? member->shape : &unknown_shape;
    }
    if (shape->kind == SHAPE_LIST)
        return shape->item;
    return shape->kind == SHAPE_TUPLE && index < shape->members.count
               ? shape->members.items[index].shape
               : &unknown_shape;
}

void shape_limits(const Shape *shape, double *low, double *high) {
    *low = shape->is_bounded ? shape->low : -DBL_MAX;
    *high = shape->is_bounded ? shape->high : DBL_MAX;
    if (shape->bits && shape->kind == SHAPE_FLOAT) {
        *high = shape->bits <= 32 ? (double)FLT_MAX : DBL_MAX;
        *low = -*high;
    } else if (shape->bits) {
        *high = ldexp(1, shape->bits - !shape->is_unsigned) - 1;
        *low = shape->is_unsigned ? 0 : -ldexp(1, shape->bits - 1);
    }
}

bool text_is_word(Str text) {
    for (size_t at = 0; at < text.size; at++)
        if ((unsigned char)text.data[at] <= ' ')
            return false;
    return text.size > 0;
}

static bool number_fits(const Shape *shape, const Value *value) {
    double number;
    double low;
    double high;
    shape_limits(shape, &low, &high);
    return value_number(value, &number) && number >= low && number <= high &&
           (shape->kind == SHAPE_FLOAT || value->kind == VALUE_INTEGER);
}

static bool items_fit(const Shape *shape, const Value *value) {
    for (size_t i = 0; i < value->items.count; i++)
        if (!value_fits(shape_of_item(shape, value, i), &value->items.items[i]))
            return false;
    return true;
}

bool value_fits(const Shape *shape, const Value *value) {
    bool is_other = shape->other_kinds >> value->kind & 1;
    size_t size;
    if (value_is_left_out(value))
        return shape->is_optional;
    if (value->kind == VALUE_REFERENCE || (value->kind == VALUE_NULL && shape->is_nullable))
        return true;
    if (value_size(value, &size) && shape->longest &&
        (size < shape->shortest || size > shape->longest))
        return false;
    bool is_list = value->kind == VALUE_LIST || value->kind == VALUE_TUPLE;
    switch (shape->kind) {
    case SHAPE_UNKNOWN: return is_other || !(shape->is_fixed || shape->is_copied);
    case SHAPE_LENGTH: return is_other || value->kind == VALUE_INTEGER;
    case SHAPE_INT:
    case SHAPE_FLOAT: return is_other || number_fits(shape, value);
    case SHAPE_BOOL: return is_other || value->kind == VALUE_BOOLEAN;
    case SHAPE_WORD: return value->kind == VALUE_TEXT ? text_is_word(value->text) : is_other;
    case SHAPE_STRING:
        return is_other || value->kind == (shape->is_bytes ? VALUE_BYTES : VALUE_TEXT);
    case SHAPE_LIST: return is_list ? items_fit(shape, value) : is_other;
    case SHAPE_TUPLE:
        return is_list ? size == shape->members.count && items_fit(shape, value) : is_other;
    case SHAPE_RECORD: break;
    }
    return value_has_keys(value) ? items_fit(shape, value) : is_other;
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
    if (fabs(number) >= 0x1p63)
        return value_float(number);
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
        return is_text || known->kind == VALUE_TEXT ? *known : number_near(generator, shape, known);
    if (!is_text)
        return number_of(shape, fresh_number(generator, shape));
    Buffer text = {.arena = generator->arena};
    for (int64_t size = between(generator, shape->kind == SHAPE_WORD, SHORT_TEXT); size > 0; size--)
        buffer_add_byte(&text, make_character(generator, shape));
    return value_text(buffer_str(&text));
}

Value value_make(ValueGenerator *generator, const Shape *shape) {
    bool cannot_be_made = shape->is_fixed || shape->is_copied;
    if (shape->is_optional && one_in(generator, 3))
        return value_left_out();
    if (shape->seen.count && (cannot_be_made || one_in(generator, 3)))
        return shape->seen.items[random_below(generator->random, shape->seen.count)];
    if (cannot_be_made)
        return shape->is_nullable ? (Value){VALUE_NULL} : value_left_out();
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
    count = shape->longest ? MAX(shape->shortest, MIN(shape->longest, count)) : count;
    for (size_t i = 0; i < count; i++) {
        const Field *member = shape->kind == SHAPE_LIST ? NULL : &shape->members.items[i];
        Value item = value_make(generator, member ? member->shape : shape->item);
        item.key = member && shape->kind == SHAPE_RECORD ? str_of(member->name) : (Str){0};
        if (shape->kind == SHAPE_TUPLE || !value_is_left_out(&item))
            array_push(generator->arena, &whole.items, item);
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
    if (shape->is_fixed || value->kind == VALUE_OPAQUE || value->kind == VALUE_REFERENCE)
        return *value;
    if (shape->is_copied && !value_has_items(value))
        return value_make(generator, shape);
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
        return shape->kind && !value->live && !value->id ? value_make(generator, shape) : *value;
    size_t at = random_below(generator->random, value->items.count);
    Value item = value_vary(generator, shape_of_item(shape, value, at), &value->items.items[at]);
    size_t way = shape->kind == SHAPE_LIST ? random_below(generator->random, 4) : 2;
    way = value_has_keys(value) && value_is_left_out(&item) ? 1 : way;
    return spliced(generator->arena, value, at, way > 0, way == 1 ? NULL : &item);
}

static void simplify_number(Arena *arena, const Shape *shape, double number, Values *simpler) {
    double goal = shape->is_bounded ? MAX(shape->low, MIN(shape->high, 0)) : 0;
    // A huge number first loses half of its digits, or one, or all but the first.
    double power = fabs(number) >= 1e5 ? floor(log10(fabs(number))) : 0;
    double steps[] = {goal,
                      fabs(number),
                      power ? copysign(pow(10, floor(power / 2)), number) : number,
                      power ? copysign(pow(10, power - 1), number) : number,
                      power ? trunc(number / pow(10, power)) * pow(10, power) : number,
                      trunc(number),
                      trunc(goal + (number - goal) / 2),
                      trunc(number * 10) / 10,
                      number - copysign(1, number - goal)};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (fabs(steps[i] - goal) < fabs(number - goal) - 1e-9 || (i == 1 && number < 0))
            array_push(arena, simpler, number_of(shape, steps[i]));
}

static void simplify_text(Arena *arena, const Value *value, Values *simpler) {
    Str text = value->text;
    size_t first = simpler->count;
    // Pieces of a long text that are far smaller than it would only be many large copies.
    for (size_t size = text.size; size > text.size / FINEST_PIECES; size /= 2)
        for (size_t at = 0; at < text.size && at / size < SIMPLIFIED_ITEMS; at += size)
            array_push(arena, simpler, spliced_text(arena, text, at, size, STR("")));
    for (size_t at = 0; at < MIN(text.size, SIMPLIFIED_ITEMS); at++)
        if (text.data[at] != 'a' && text.data[at] != '\n')
            array_push(arena, simpler, spliced_text(arena, text, at, 1, STR("a")));
    for (size_t i = first; i < simpler->count; i++) {
        simpler->items[i].kind = value->kind;
        simpler->items[i].class_name = value->class_name;
    }
}

Values value_simplify(Arena *arena, const Shape *shape, const Value *value) {
    Values simpler = {0};
    double number;
    if (shape->is_optional && !value_is_left_out(value))
        array_push(arena, &simpler, value_left_out());
    if (shape->is_fixed || (shape->is_copied && !shape->is_bytes && !value_has_items(value)))
        return simpler;
    bool keeps_shape = shape->kind == SHAPE_FLOAT || shape->is_bounded;
    if (value_number(value, &number) && isfinite(number) && shape->kind != SHAPE_LENGTH)
        simplify_number(arena, keeps_shape ? shape : &int_shape, number, &simpler);
    if (value->kind == VALUE_BOOLEAN && value->integer)
        array_push(arena, &simpler, (Value){VALUE_BOOLEAN});
    if (value->kind == VALUE_TEXT || value->kind == VALUE_BYTES)
        simplify_text(arena, value, &simpler);
    size_t count = value_has_items(value) ? value->items.count : 0;
    for (size_t size = shape->kind == SHAPE_LIST ? count : 0; size > 0; size /= 2)
        for (size_t at = 0; at < count && at / size < SIMPLIFIED_ITEMS; at += size)
            array_push(arena, &simpler, spliced(arena, value, at, size, NULL));
    for (size_t at = 0; at < MIN(count, SIMPLIFIED_ITEMS); at++) {
        Values items =
            value_simplify(arena, shape_of_item(shape, value, at), &value->items.items[at]);
        array_each (item, &items) {
            bool is_removed = value_has_keys(value) && value_is_left_out(item);
            array_push(arena, &simpler, spliced(arena, value, at, 1, is_removed ? NULL : item));
        }
    }
    return simpler;
}
