// How the runtime is told of a function's types, of the values to pass to it, and of what its hook
// is to do. lang/c/layouts.c writes the first, and lang/c/order.c the others.
#pragma once

#include <stdint.h>

typedef enum {
    LAYOUT_SIGNED,
    LAYOUT_UNSIGNED,
    LAYOUT_BOOLEAN,
    LAYOUT_REAL,
    LAYOUT_POINTER, // to an `inner`
    LAYOUT_ARRAY,   // of `count` times an `inner`; with 0, a flexible member
    LAYOUT_RECORD,  // its `count` members start at `inner`
    LAYOUT_UNION,   // or anything else of which only the bytes are known
    LAYOUT_VOID,
    LAYOUT_INCOMPLETE,
    LAYOUT_FOREIGN, // the C library's own, such as a FILE
    LAYOUT_CODE,
    LAYOUT_MEMBER, // an `inner` at the offset `size`; also a parameter or a global
} LayoutKind;

enum {
    LAYOUT_IS_CHARACTER = 1, // plain `char`
    LAYOUT_IS_CONSTANT = 2,  // a pointer to const
    LAYOUT_IS_SINGLE = 4,    // a record, or a parameter's target, that is not one of an array
};

typedef struct Layout {
    int kind, flags, count;
    long size;
    const struct Layout *inner;
    const char *name;
    // Of a member. The first two are numbers from 1 among its siblings, or 0. A length may be a
    // pointer to the end.
    int length, capacity, bit_offset, bit_width;
} Layout;

// Its `members` are the parameters, then the globals, and last the result.
typedef struct {
    int site, parameter_count, global_count;
    int fixed; // the number from 1 of a parameter that says what further arguments are, or 0
    // It keeps no state and changes only its arguments, so that one process can make many calls.
    int is_repeatable;
    const Layout *members;
} FunctionLayout;

typedef enum {
    PART_NULL,
    PART_INTEGER,
    PART_REAL,
    PART_TEXT,
    PART_BYTES,
    PART_LIST,
    PART_RECORD,
    PART_INSIDE,    // a pointer into its first item, at the place that its second names
    PART_OPAQUE,    // its bytes are its JSON
    PART_UNSET,     // an opaque value of the class UNSET_CLASS
    PART_REFERENCE, // to the part `count`
} PartKind;

// The class of an object that stands for a PART_INSIDE, whose fields are "base" and "at". The
// place is an index, a path such as "[2].next", or INSIDE_AT_END.
#define INSIDE_CLASS "&"
#define INSIDE_AT_END "end"

// The class, and the digest, of a number or a pointer that has not been initialised.
#define UNSET_CLASS "uninitialised"

// A value is its parts in prefix order, and then their keys and bytes, each followed by a NUL.
typedef struct {
    uint32_t kind;
    uint32_t size;       // this part and all its items
    uint32_t count;      // of its items or bytes
    uint32_t key, bytes; // offsets from the first part
    uint32_t live;       // see Value.live
    uint64_t low, high;  // of an integer, in two's complement
    double real;
} Part;

#define ORDER_MAGIC UINT64_C(0x726564726f6e7264)

// The formula of a hook. The numbers of `calls` and of `marks` follow as uint64, and then at the
// offset `parts` a list of two values: the arguments, and a record of globals.
typedef struct {
    uint64_t magic; // which starts no other formula
    uint64_t steps, call;
    uint32_t is_call, is_anew;
    uint32_t first, call_count, mark_count;
    uint32_t log, parts; // offsets from the order
} DarnOrder;
