#include "base/value.h"

#include "base/map.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 400 };

Value value_boolean(bool truth) {
    return (Value){VALUE_BOOLEAN, .integer = truth};
}

Value value_integer(int64_t integer) {
    return (Value){VALUE_INTEGER, .integer = integer};
}

Value value_of_digits(Arena *arena, Str digits) {
    digits = str_copy(arena, digits);
    errno = 0;
    Value value = value_integer(strtoll(digits.data, NULL, 10));
    value.digits = errno == ERANGE ? digits : (Str){0};
    return value;
}

Value value_float(double real) {
    return (Value){VALUE_FLOAT, .real = real};
}

Value value_text(Str text) {
    return (Value){VALUE_TEXT, .text = text};
}

Value value_list(Values items) {
    return (Value){VALUE_LIST, .items = items};
}

bool value_has_keys(const Value *value) {
    return value->kind == VALUE_MAP || value->kind == VALUE_OBJECT;
}

bool value_is_plain(const Value *value) {
    bool is = value->kind <= VALUE_MAP && !value->id && !value->class_name;
    for (size_t i = 0; is && value_has_items(value) && i < value->items.count; i++)
        is = value_is_plain(&value->items.items[i]);
    return is;
}

bool value_has_items(const Value *value) {
    return value->kind == VALUE_LIST || value->kind == VALUE_TUPLE || value_has_keys(value);
}

static bool is_keyed(const Value *value) {
    return value_has_keys(value) || value->kind == VALUE_OPAQUE;
}

static size_t item_count(const Value *value) {
    return value_has_items(value) || value->kind == VALUE_OPAQUE ? value->items.count : 0;
}

const Value *value_member(const Value *value, Str key) {
    for (size_t i = 0; is_keyed(value) && i < value->items.count; i++)
        if (str_equal(value->items.items[i].key, key))
            return &value->items.items[i];
    return NULL;
}

void value_put(Arena *arena, Value *map, const char *key, Value item) {
    item.key = str_of(key);
    array_push(arena, &map->items, item);
}

bool value_number(const Value *value, double *number) {
    *number = value->kind == VALUE_FLOAT     ? value->real
              : value->kind != VALUE_INTEGER ? 0
              : value->digits.size           ? strtod(value->digits.data, NULL)
                                             : (double)value->integer;
    return value->kind == VALUE_INTEGER || value->kind == VALUE_FLOAT;
}

bool value_parse_number(Str text, Value *value) {
    char digits[LONGEST_NUMBER];
    if (text.size == 0 || text.size >= sizeof digits)
        return false;
    memcpy(digits, text.data, text.size);
    digits[text.size] = '\0';
    if (strspn(digits, "+-.0123456789eE") < text.size)
        return false;
    char *end;
    errno = 0;
    Value number = value_integer(strtoll(digits, &end, 10));
    if (*end || errno)
        number = value_float(strtod(digits, &end));
    if (!*end)
        *value = number;
    return !*end;
}

// One shared value, while a tree is copied.
typedef struct {
    const Value *value;
    Value *copy; // NULL until it is first reached
} Shared;

typedef struct {
    Value *place, *target; // both in the copy
} Reference;

typedef struct {
    Arena *arena;
    Map shared;            // by the old id
    Array(Value *) firsts; // the copies of the shared values, in their order
    Array(Reference) references;
} Copier;

static void find_shared(Copier *copier, const Value *value) {
    if (value->id && value->kind != VALUE_REFERENCE && !map_get(&copier->shared, KEY_OF(value->id)))
        map_put(copier->arena, &copier->shared, KEY_OF(value->id),
                arena_copy(copier->arena, &(Shared){value}, sizeof(Shared)));
    for (size_t i = 0; i < item_count(value); i++)
        find_shared(copier, &value->items.items[i]);
}

static void copy_into(Copier *copier, const Value *value, Value *copy) {
    Arena *arena = copier->arena;
    Str key = value->key.data ? str_copy(arena, value->key) : value->key;
    Shared *shared = value->id ? map_get(&copier->shared, KEY_OF(value->id)) : NULL;
    if (shared ? shared->copy != NULL : value->kind == VALUE_REFERENCE) {
        *copy = (Value){shared ? VALUE_REFERENCE : VALUE_UNDEFINED, .key = key};
        if (shared)
            array_push(arena, &copier->references, (Reference){copy, shared->copy});
        return;
    }
    if (shared) {
        value = shared->value;
        shared->copy = copy;
        array_push(arena, &copier->firsts, copy);
    }
    *copy = *value;
    copy->id = 0;
    copy->key = key;
    copy->class_name = value->class_name ? str_terminated(arena, str_of(value->class_name)) : NULL;
    if (value->kind == VALUE_TEXT || value->kind == VALUE_BYTES)
        copy->text = str_copy(arena, value->text);
    if (value->kind == VALUE_INTEGER && value->digits.size)
        copy->digits = str_copy(arena, value->digits);
    size_t count = item_count(value);
    if (value_has_items(value) || is_keyed(value))
        copy->items = (Values){NEW_ARRAY(arena, Value, count), count, count};
    for (size_t i = 0; i < count; i++)
        copy_into(copier, &value->items.items[i], &copy->items.items[i]);
}

// A reference that `value` cannot resolve is looked up in `spare`.
static Value copy_with(Arena *arena, const Value *value, const Value *spare) {
    Copier copier = {arena};
    Value copy;
    find_shared(&copier, value);
    find_shared(&copier, spare);
    copy_into(&copier, value, &copy);
    // The values that are referred to are marked first, and then numbered in their order.
    array_each (reference, &copier.references)
        reference->target->id = 1;
    uint32_t count = 0;
    array_each (first, &copier.firsts)
        (*first)->id = (*first)->id ? ++count : 0;
    array_each (reference, &copier.references)
        reference->place->id = reference->target->id;
    return copy;
}

Value value_copy(Arena *arena, const Value *value) {
    return copy_with(arena, value, &(Value){VALUE_NULL});
}

static bool has_ids(const Value *value) {
    for (size_t i = 0; i < item_count(value); i++)
        if (has_ids(&value->items.items[i]))
            return true;
    return value->id || value->kind == VALUE_REFERENCE;
}

Value value_relink(Arena *arena, const Value *edited, const Value *original) {
    return has_ids(edited) ? copy_with(arena, edited, original) : *edited;
}

// The bytes that tell a value without items from others of its kind. They may point into it.
static Str content_of(const Value *value) {
    switch (value->kind) {
    case VALUE_BOOLEAN: return value->integer ? STR("1") : STR("0");
    case VALUE_INTEGER: return value->digits.size ? value->digits : KEY_OF(value->integer);
    case VALUE_FLOAT: return isnan(value->real) ? STR("NaN") : KEY_OF(value->real);
    case VALUE_TEXT:
    case VALUE_BYTES: return value->text;
    default: return STR("");
    }
}

static Str class_of(const Value *value) {
    return value->class_name ? str_of(value->class_name) : STR("");
}

static bool trees_equal(const Value *a, const Value *b) {
    bool is_equal = a->kind == b->kind && a->id == b->id && a->live == b->live &&
                    item_count(a) == item_count(b) && str_equal(class_of(a), class_of(b)) &&
                    str_equal(content_of(a), content_of(b));
    for (size_t i = 0; is_equal && i < item_count(a); i++)
        is_equal = (!is_keyed(a) || str_equal(a->items.items[i].key, b->items.items[i].key)) &&
                   trees_equal(&a->items.items[i], &b->items.items[i]);
    return is_equal;
}

// Copies number what is shared in one way, so equal values have equal trees.
bool value_equal(const Value *a, const Value *b) {
    if (!has_ids(a) && !has_ids(b))
        return trees_equal(a, b);
    Arena *scratch = arena_new();
    Value copies[] = {value_copy(scratch, a), value_copy(scratch, b)};
    bool is_equal = trees_equal(&copies[0], &copies[1]);
    arena_free(scratch);
    return is_equal;
}

static uint64_t hash_tree(const Value *value, uint64_t hash) {
    uint64_t head[] = {value->kind | (uint64_t)value->live << 32, value->id, item_count(value)};
    hash = str_hash(content_of(value), str_hash(class_of(value), str_hash(KEY_OF(head), hash)));
    for (size_t i = 0; i < item_count(value); i++) {
        const Value *item = &value->items.items[i];
        hash = hash_tree(item, is_keyed(value) ? str_hash(item->key, hash) : hash);
    }
    return hash;
}

uint64_t value_hash(const Value *value, uint64_t seed) {
    if (!has_ids(value))
        return hash_tree(value, seed);
    Arena *scratch = arena_new();
    Value copy = value_copy(scratch, value);
    uint64_t hash = hash_tree(&copy, seed);
    arena_free(scratch);
    return hash;
}
