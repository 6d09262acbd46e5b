// A value of a program, in any language: an input, an argument, a receiver or a result.
//
// A Value is a small struct that is passed around by copy. Its texts and items lie in an arena, and
// copies share them. It is always a finite tree: what a program reaches on several paths, or
// through a cycle, stands once with an `id`, and everywhere else as a VALUE_REFERENCE with that
// `id`.
#pragma once

#include "base/str.h"

// The most levels of JSON that are read.
enum { VALUE_MAX_DEPTH = 200 };

typedef enum {
    // A plain value, which JSON can hold, has only these kinds, and no class or id.
    VALUE_NULL,
    VALUE_BOOLEAN, // in `integer`
    VALUE_INTEGER,
    VALUE_FLOAT, // in `real`
    VALUE_TEXT,
    VALUE_LIST,
    VALUE_MAP, // its keys are texts without a NUL; another map is a list of pairs with a class

    VALUE_UNDEFINED,
    VALUE_BYTES, // in `text`
    VALUE_TUPLE,
    VALUE_OBJECT, // its items are its fields, and it always has a class
    VALUE_REFERENCE,
    // What could not be copied out of a program. value_member gives the texts that it may have:
    // "why", for people; "code" that gives this very value; and a "digest" of its state.
    VALUE_OPAQUE,
} ValueKind;

typedef struct Value Value;
typedef Array(Value) Values;

struct Value {
    ValueKind kind;
    uint32_t id; // not 0 where it is shared
    union {
        struct {
            int64_t integer;
            Str digits; // empty unless the integer needs more than 64 bits; `integer` is then
                        // clamped
        };
        double real;
        Str text;
        Values items; // where value_has_items
    };
    Str key;                // of an item of a map or an object
    const char *class_name; // NULL unless the kind leaves the type open, as for a set or a bigint
    // Not 0 where a running program holds the value itself, under this number; see
    // runtime/c/hook.h.
    uint32_t live;
};

Value value_boolean(bool truth);
Value value_integer(int64_t integer);
// The integer, of any size, that an optional minus sign and decimal digits spell.
Value value_of_digits(Arena *arena, Str digits);
Value value_float(double real);
// It shares the text.
Value value_text(Str text);
// It shares the items.
Value value_list(Values items);

// Whether it and all within it are plain; see ValueKind.
bool value_is_plain(const Value *value);
// Whether it is a list, a tuple, a map or an object, even an empty one.
bool value_has_items(const Value *value);
// Whether it is a map or an object.
bool value_has_keys(const Value *value);
// The item of a map, an object or an opaque value under `key`, or NULL.
const Value *value_member(const Value *value, Str key);
// Appends an item to a map or an object, which shares `key`.
void value_put(Arena *arena, Value *map, const char *key, Value item);
// False unless it is an integer or a float.
bool value_number(const Value *value, double *number);

// Whether no program could tell them apart. Kinds, classes, the order of keys and what is shared
// all count, and so does the sign of a zero, while every NaN equals every other. Their own keys do
// not count, and neither do the numbers that serve as ids.
bool value_equal(const Value *a, const Value *b);
// Equal for equal values.
uint64_t value_hash(const Value *value, uint64_t seed);
// A copy that lies wholly in `arena`. In it, a shared value stands at the first of its places, ids
// count from 1 in that order, and no id is unused. A reference to nothing becomes undefined.
Value value_copy(Arena *arena, const Value *value);
// `edited` was made from `original` by removing or replacing parts. Brings back each shared value
// that went with them and is still referred to. The result may share memory with `edited`.
Value value_relink(Arena *arena, const Value *edited, const Value *original);

// A decimal number and nothing else, as a program prints or reads one. An integer of more than 64
// bits gives a float. Leaves `*value` alone when it returns false.
bool value_parse_number(Str text, Value *value);
// Reads one JSON value as a plain Value. It is lenient: it takes NaN, single quotes, True and last
// commas. A lone \udcXX is the byte XX. Leaves `*value` alone when it returns false.
bool value_parse(Arena *arena, Str text, Value *value);

// On one line. A plain value is written as JSON, with a space after each comma and colon, and a
// float with the fewest digits that read back as it and always a point or an exponent. Others look
// like undefined, b"ab", (1, 2), Point(x=1), set([1]), <socket> and, for a list that holds itself,
// #1=[#1].
void value_write(Buffer *out, const Value *value);
Str value_print(Arena *arena, const Value *value);
// One spelling for values that count as the same result: as value_print, but without spaces, with
// keys in order, and with floats rounded to 12 digits, so that 2.0 is 2.
Str value_canonical(Arena *arena, const Value *value);

// JSON that holds any value exactly. A plain value is itself; value_encode.c describes the others.
Str value_encode(Arena *arena, const Value *value);
// Reads that JSON. What only resembles one of its forms is a plain map. False when it is no JSON.
bool value_decode(Arena *arena, Str text, Value *value);
