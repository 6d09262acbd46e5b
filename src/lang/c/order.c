// Orders and values in the form of runtime/c/layout.h, so that the runtime reads no JSON.
#include "hook.h"
#include "lang/c/calls.h"
#include "layout.h"
#include "wire.h"

#include <errno.h>

typedef struct {
    Arena *arena;
    Array(Part) parts;
    Buffer bytes; // starts with an empty string
    Map shared;   // the index of a part, by its id
    bool is_unfit;
} Packer;

static uint32_t add_bytes(Packer *self, Str bytes) {
    uint32_t offset = bytes.size ? (uint32_t)self->bytes.size : 0;
    if (bytes.size) {
        buffer_add(&self->bytes, bytes);
        buffer_add_byte(&self->bytes, 0);
    }
    return offset;
}

static Part integer_part(Packer *self, const Value *value) {
    enum { MOST_DIGITS = 40 };
    __extension__ unsigned __int128 bits = 0;
    Str digits = value->digits;
    if (digits.size == 0)
        return (Part){PART_INTEGER, .low = (uint64_t)value->integer,
                      .high = value->integer < 0 ? UINT64_MAX : 0, .real = (double)value->integer};
    bool is_negative = str_skip(&digits, "-");
    self->is_unfit |= digits.size >= MOST_DIGITS;
    for (size_t i = 0; i < digits.size; i++)
        bits = bits * 10 + (unsigned)(digits.data[i] - '0');
    double real = is_negative ? -(double)bits : (double)bits;
    bits = is_negative ? -bits : bits;
    return (Part){PART_INTEGER, .low = (uint64_t)bits, .high = (uint64_t)(bits >> 64),
                  .real = real};
}

static Part part_of(Packer *self, const Value *value) {
    bool is_inside = value->class_name && str_is(str_of(value->class_name), INSIDE_CLASS);
    switch (value->kind) {
    case VALUE_NULL: return (Part){PART_NULL};
    case VALUE_BOOLEAN:
        return integer_part(self, &(Value){VALUE_INTEGER, .integer = value->integer});
    case VALUE_INTEGER: return integer_part(self, value);
    case VALUE_FLOAT: return (Part){PART_REAL, .real = value->real};
    case VALUE_TEXT:
    case VALUE_BYTES:
        return (Part){value->kind == VALUE_TEXT ? PART_TEXT : PART_BYTES,
                      .count = (uint32_t)value->text.size, .bytes = add_bytes(self, value->text)};
    case VALUE_LIST:
    case VALUE_TUPLE: return (Part){PART_LIST, .count = (uint32_t)value->items.count};
    case VALUE_MAP:
    case VALUE_OBJECT:
        self->is_unfit |=
            is_inside && (value->items.count != 2 || !str_is(value->items.items[0].key, "base"));
        return (Part){is_inside ? PART_INSIDE : PART_RECORD, .count = (uint32_t)value->items.count};
    case VALUE_OPAQUE:
        if (value->class_name && str_is(str_of(value->class_name), UNSET_CLASS))
            return (Part){PART_UNSET};
        return (Part){PART_OPAQUE, .bytes = add_bytes(self, value_encode(self->arena, value)),
                      .live = value->live};
    case VALUE_REFERENCE: return (Part){PART_REFERENCE, .count = value->id};
    case VALUE_UNDEFINED: break;
    }
    self->is_unfit = true;
    return (Part){PART_NULL};
}

static void add_value(Packer *self, const Value *value) {
    size_t index = self->parts.count;
    Part part = part_of(self, value);
    part.key = add_bytes(self, value->key);
    array_push(self->arena, &self->parts, part);
    if (value->id && value->kind != VALUE_REFERENCE)
        map_put(self->arena, &self->shared, KEY_OF(value->id),
                arena_copy(self->arena, &index, sizeof index));
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        add_value(self, &value->items.items[i]);
    self->parts.items[index].size = (uint32_t)(self->parts.count - index);
}

Str c_parts_of(Arena *arena, Values arguments, Values globals) {
    Packer self = {arena, .bytes = {arena}};
    Value halves[] = {value_list(arguments), {VALUE_MAP, .items = globals}};
    buffer_add_byte(&self.bytes, 0);
    add_value(&self, &(Value){VALUE_LIST, .items = {halves, COUNT_OF(halves)}});
    uint32_t start = (uint32_t)(self.parts.count * sizeof(Part));
    array_each (part, &self.parts) {
        part->key += start;
        part->bytes += start;
        if (part->kind != PART_REFERENCE)
            continue;
        const size_t *index = map_get(&self.shared, KEY_OF(part->count));
        self.is_unfit |= !index;
        part->count = index ? (uint32_t)*index : 0;
    }
    Buffer out = {.arena = arena};
    buffer_add_bytes(&out, self.parts.items, start);
    buffer_add(&out, buffer_str(&self.bytes));
    return self.is_unfit ? (Str){0} : buffer_str(&out);
}

static Values items_in(const Value *map, const char *key) {
    const Value *member = map ? value_member(map, str_of(key)) : NULL;
    return member && value_has_items(member) ? member->items : (Values){0};
}

static uint64_t number_in(const Value *order, const char *key) {
    const Value *member = value_member(order, str_of(key));
    return member ? (uint64_t)member->integer : 0;
}

Str c_order_encode(Arena *arena, const Site *site, uint32_t choice, const Value *order) {
    (void)site;
    const Value *call = value_member(order, STR("with"));
    Values numbers[] = {items_in(order, "calls"), items_in(order, "marks")};
    Str log = value_member(order, STR("log"))->text;
    Str parts = c_parts_of(arena, items_in(call, "arguments"), items_in(call, "globals"));
    size_t log_start = sizeof(DarnOrder) + (numbers[0].count + numbers[1].count) * sizeof(uint64_t);
    DarnOrder head = {ORDER_MAGIC,
                      number_in(order, "steps"),
                      number_in(order, "call"),
                      choice == HOOK_CALL,
                      (uint32_t)number_in(order, "anew"),
                      (uint32_t)number_in(order, "first"),
                      (uint32_t)numbers[0].count,
                      (uint32_t)numbers[1].count,
                      (uint32_t)log_start,
                      (uint32_t)WIRE_PADDED(log_start + log.size + 1)};
    Buffer out = {.arena = arena};
    buffer_add_bytes(&out, &head, sizeof head);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        array_each (number, &numbers[i])
            buffer_add_bytes(&out, &number->integer, sizeof number->integer);
    buffer_add(&out, log);
    while (out.size < head.parts)
        buffer_add_byte(&out, 0);
    buffer_add(&out, parts);
    return parts.data ? buffer_str(&out) : parts;
}

// Gives errno its name.
void c_line_decode(Arena *arena, const Site *site, Value *line) {
    (void)arena, (void)site;
#define NAMED(code) [code] = #code
    static const char *const names[] = {
        NAMED(E2BIG),   NAMED(EACCES), NAMED(EAGAIN),    NAMED(EBADF),        NAMED(EBUSY),
        NAMED(EDOM),    NAMED(EEXIST), NAMED(EFAULT),    NAMED(EILSEQ),       NAMED(EINVAL),
        NAMED(EIO),     NAMED(EISDIR), NAMED(EMSGSIZE),  NAMED(ENAMETOOLONG), NAMED(ENOBUFS),
        NAMED(ENOENT),  NAMED(ENOMEM), NAMED(ENOSPC),    NAMED(ENOSYS),       NAMED(ENOTDIR),
        NAMED(ENOTSUP), NAMED(ENOTTY), NAMED(EOVERFLOW), NAMED(EPERM),        NAMED(ERANGE)};
#undef NAMED
    const Value *reply = value_member(line, STR("reply"));
    Value *code = reply ? (Value *)value_member(reply, STR("errno")) : NULL;
    if (code && code->kind == VALUE_INTEGER && (uint64_t)code->integer < COUNT_OF(names) &&
        names[code->integer])
        *code = (Value){VALUE_TEXT, .text = str_of(names[code->integer]), .key = code->key};
}
