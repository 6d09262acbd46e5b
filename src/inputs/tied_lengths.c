// A number that says how long a buffer is must follow that buffer, or no call would be valid.
#include "inputs/infer_shape.h"
#include "inputs/values.h"
#include "lang/lengths.h"

#include <string.h>

typedef enum { TIE_NONE, TIE_AT_MOST, TIE_EQUAL } Tie;

static bool size_or_null(const Value *buffer, size_t *size) {
    return value_size(buffer, size) || buffer->kind == VALUE_NULL;
}

static Tie tie_of(Values lengths, Values buffers) {
    Tie tie = TIE_EQUAL;
    for (size_t i = 0; i < lengths.count; i++) {
        const Value *length = &lengths.items[i];
        size_t size;
        if (length->kind != VALUE_INTEGER || !size_or_null(&buffers.items[i], &size))
            continue;
        if (length->integer < 0 || (size_t)length->integer > size)
            return TIE_NONE;
        tie = (size_t)length->integer < size ? TIE_AT_MOST : tie;
    }
    return tie;
}

static bool is_buffer(const Shape *shape) {
    return shape->kind == SHAPE_LIST || shape->kind == SHAPE_STRING;
}

static size_t index_of(Fields fields, Str name) {
    size_t index = 0;
    while (index < fields.count && !str_is(name, fields.items[index].name))
        index++;
    return index;
}

static Shape *editable(Arena *arena, Field *field) {
    Shape *shape = arena_copy(arena, field->shape, sizeof *shape);
    field->shape = shape;
    return shape;
}

static void tie(Arena *arena, Field *length, Field *buffer, Tie how, bool can_grow) {
    if (how == TIE_NONE || !is_buffer(buffer->shape) ||
        (length->shape->kind != SHAPE_INT && length->shape->kind != SHAPE_LENGTH))
        return;
    const char *first = length->shape->of;
    Shape *room = editable(arena, buffer);
    if (can_grow && (how == TIE_EQUAL || !first))
        room->shortest = room->longest = 0;
    // A second buffer of that length follows the first.
    if (first) {
        room->of = how == TIE_EQUAL ? first : NULL;
        return;
    }
    Shape *shape = editable(arena, length);
    shape->of = buffer->name;
    if (how == TIE_EQUAL)
        *shape = (Shape){SHAPE_LENGTH, .of = buffer->name, .is_optional = shape->is_optional,
                         .is_nullable = shape->is_nullable, .other_kinds = shape->other_kinds};
}

// A capacity is at least the length, and one more if a text always had room for its end.
static void tie_capacity(Arena *arena, Field *capacity, const Field *buffer, Values rooms,
                         Values buffers) {
    size_t spare = buffer->shape->kind == SHAPE_STRING && !buffer->shape->is_bytes;
    for (size_t i = 0; i < rooms.count; i++) {
        size_t size;
        if (rooms.items[i].kind != VALUE_INTEGER || !value_size(&buffers.items[i], &size))
            continue;
        if (rooms.items[i].integer < (int64_t)size)
            return;
        spare = MIN(spare, (size_t)rooms.items[i].integer - size);
    }
    if (capacity->shape->kind != SHAPE_INT || capacity->shape->of || !is_buffer(buffer->shape))
        return;
    Shape *shape = editable(arena, capacity);
    shape->of = buffer->name;
    shape->shortest = spare + 1;
}

// Without declarations, only the samples can show it, and they must have several lengths.
static void tie_by_samples(Arena *arena, Fields fields, size_t length, const Values *columns) {
    bool varies = false;
    array_each (value, &columns[length])
        varies |= !value_equal(value, columns[length].items);
    if (!varies || !str_contains_any(str_of(fields.items[length].name), "len|size|count"))
        return;
    for (size_t i = 0; i < fields.count && !fields.items[length].shape->of; i++)
        if (tie_of(columns[length], columns[i]) == TIE_EQUAL)
            tie(arena, &fields.items[length], &fields.items[i], TIE_EQUAL, false);
}

void shape_tie_lengths(Arena *arena, Fields fields, Symbols symbols, const Node *function,
                       const Values *columns) {
    for (size_t i = 0; symbols.count == 0 && i < fields.count; i++)
        tie_by_samples(arena, fields, i, columns);
    for (size_t i = 0; i < symbols.count; i++) {
        BufferBounds bounds =
            function ? parameter_bounds(arena, function, i) : buffer_bounds(arena, symbols, i);
        const Symbol *bound = bounds.length;
        size_t buffer = index_of(fields, symbols.items[i]->name);
        if (function && !bound && buffer < fields.count && columns[buffer].count == 0 &&
            fields.items[buffer].shape->kind == SHAPE_LIST &&
            parameter_is_single(function, symbols.items[i])) {
            Shape *single = editable(arena, &fields.items[buffer]);
            single->shortest = single->longest = 1;
        }
        size_t length = bound ? index_of(fields, bound->name) : fields.count;
        if (buffer < fields.count && length < fields.count)
            tie(arena, &fields.items[length], &fields.items[buffer],
                tie_of(columns[length], columns[buffer]),
                symbols.items[i]->type->kind == TYPE_POINTER);
        size_t room = bounds.capacity ? index_of(fields, bounds.capacity->name) : fields.count;
        if (buffer < fields.count && room < fields.count)
            tie_capacity(arena, &fields.items[room], &fields.items[buffer], columns[room],
                         columns[buffer]);
    }
}

// Cuts it short, or repeats what it holds.
static void resize(Arena *arena, Value *buffer, size_t size) {
    Buffer text = {.arena = arena};
    Values items = {0};
    Value old = *buffer;
    for (size_t i = 0; i < size; i++) {
        Value item = value_integer(0);
        if (!value_has_items(&old))
            buffer_add_byte(&text, (char)(old.text.size ? old.text.data[i % old.text.size] : 'a'));
        else if (i < old.items.count)
            item = old.items.items[i];
        else if (old.items.count)
            value_detach(arena, &old.items.items[i % old.items.count], &item);
        array_push(arena, &items, item);
    }
    if (value_has_items(buffer))
        buffer->items = items;
    else
        buffer->text = buffer_str(&text);
}

// Of a capacity, `shortest` is one more than the room that it has to spare.
static void follow(Arena *arena, const Shape *shape, Value *value, const Value *buffer) {
    size_t size;
    size_t own;
    if (!buffer || !size_or_null(buffer, &size))
        return;
    if (value->kind == VALUE_INTEGER && shape->shortest)
        value->integer = buffer->kind == VALUE_NULL
                             ? value->integer
                             : MAX(value->integer, (int64_t)(size + shape->shortest - 1));
    else if (value->kind == VALUE_INTEGER)
        value->integer = shape->kind == SHAPE_LENGTH ? (int64_t)size
                                                     : MAX(MIN(value->integer, (int64_t)size), 0);
    else if (value_size(value, &own) && own != size)
        resize(arena, value, size);
}

static void set_within(Arena *arena, const Shape *shape, Value *whole) {
    for (size_t i = 0; value_has_items(whole) && shape->kind && i < whole->items.count; i++) {
        const Shape *own = shape_of_item(shape, whole, i);
        set_within(arena, own, &whole->items.items[i]);
        if (own->of)
            follow(arena, own, &whole->items.items[i], value_member(whole, str_of(own->of)));
    }
}

void shape_set_lengths(Arena *arena, Fields fields, Values values) {
    fields.count = MIN(fields.count, values.count);
    for (size_t i = 0; i < fields.count; i++) {
        const Shape *shape = fields.items[i].shape;
        size_t buffer = shape->of ? index_of(fields, str_of(shape->of)) : fields.count;
        set_within(arena, shape, &values.items[i]);
        follow(arena, shape, &values.items[i],
               buffer < fields.count ? &values.items[buffer] : NULL);
    }
}
