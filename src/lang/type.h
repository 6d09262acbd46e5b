// Types and symbols in the neutral form. A dynamic language knows few types, and guesses are fine
// there: they only order and prune edits.
#pragma once

#include "text/source.h"
#include "wire.h"

typedef struct Node Node;
typedef struct Type Type;

typedef enum { SYMBOL_VARIABLE, SYMBOL_CONSTANT, SYMBOL_FUNCTION, SYMBOL_FIELD } SymbolKind;

typedef struct {
    SymbolKind kind;
    Str name;
    const Type *type;
    Span scope;       // where it may be used
    Span declaration; // from the start of its declaration to its name; empty in another file
    bool is_local;    // declared in a function, or a parameter of one
    bool is_parameter;
    bool is_read_only;
    bool is_hidden;                // a formula cannot read it
    bool varies;                   // its type, place or value depends on how the file is compiled
    WireValue value;               // of a constant
    uint64_t offset;               // of a field, in bytes
    uint8_t bit_offset, bit_width; // of a bit-field, from `offset`; any other has no width
    const void *family; // symbols of one family, such as an enumeration, stand in for each other
} Symbol;

typedef Array(const Symbol *) Symbols;

typedef enum {
    TYPE_UNKNOWN,
    TYPE_VOID,
    TYPE_BOOLEAN,
    TYPE_INTEGER,
    TYPE_REAL,
    TYPE_STRING,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_FUNCTION,
    TYPE_OTHER,
} TypeKind;

struct Type {
    TypeKind kind;
    const char *name; // equal types have equal names
    uint64_t size;    // in bytes; 0 when that is unknown
    bool is_unsigned;
    bool is_variadic;
    bool is_nullable;   // as an annotation says
    bool varies;        // its size depends on how the file is compiled
    bool is_constant;   // no part of such a value can be assigned; it counts for no comparison of
                        // types
    const Type *target; // what it points to, holds or returns
    Symbols members;    // fields or parameters
};

extern const Type type_unknown, type_boolean;

bool type_is_number(const Type *type);
bool type_is_character(const Type *type);
// A pointer, or an array, which stands for one.
bool type_is_address(const Type *type);
bool type_equal(const Type *a, const Type *b);

typedef enum {
    MISMATCH_TOTAL = -1, // it does not fit at all; no other is negative
    MISMATCH_NONE,
    MISMATCH_RESIZED,   // numbers of one kind that differ in size or sign
    MISMATCH_UNKNOWN,   // either type is unknown
    MISMATCH_CONVERTED, // numbers of two kinds, or a pointer to void and another
    MISMATCH_AS_TRUTH,  // a boolean and an integer
} TypeMismatch;

// What is odd about using a `found` where a `wanted` is.
TypeMismatch type_mismatch(const Type *wanted, const Type *found);
