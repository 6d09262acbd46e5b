// What the code around a change says of its inputs. All of it goes by names and is a guess, which
// only decides what is tried.
#pragma once

#include "inputs/domain.h"

enum { INTEREST_COUNT = INTEREST_CHANGE + 1 };

// What the code does with the variables, fields and keys of one name.
typedef struct {
    DomainInterest interest;
    Values values;  // that it is compared with, defaults to, or is tested to be of the type of
    Strs keys;      // that are looked up in it
    Strs fields;    // that are read from it
    bool is_truth;  // its truth is tested
    bool is_number; // it is ordered or computed with
    bool is_called;
    bool has_default; // the code has a value for when it is missing
} NameClues;

// The literals of one part of the code.
typedef struct {
    Values numbers;
    Strs texts;
    Strs patterns; // regular expressions
} LiteralClues;

typedef struct InputClues {
    const Node *functions[2]; // old and new; either may be NULL
    bool has_static_types, has_keywords;
    bool has_fractions;  // whole numbers may well have been meant to take fractions too
    bool has_non_finite; // the code speaks of NaN or infinity
    Map names;           // of NameClues
    Strs near_keys;      // that the change reads from anything
    // By how near they are. The tests' own, and the rest of the file's, are at INTEREST_NONE.
    LiteralClues literals[INTEREST_COUNT];
} InputClues;

// `code` may be NULL. The result lives in `arena`, and points into the units.
const InputClues *input_clues_read(Arena *arena, const Node *old, const Node *new,
                                   const DomainCode *code);
// An item of `xs` has the name `xs[]`. Never NULL. Takes NULL for either. Marks of privacy before a
// name make no difference.
const NameClues *input_clues_of(const InputClues *clues, const char *name);
