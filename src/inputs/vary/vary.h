// Varying an input where it stands, by what the examples and the code suggest. Only inputs/ uses
// this.
#pragma once

#include "inputs/clues.h"

typedef enum {
    VARY_NEAR, // ties, neighbours and what the code or another call has
    VARY_EDGE, // also limits, and odd or foreign forms
    VARY_FAR,  // only other magnitudes, lengths and scripts
} VaryReach;

// What has been tried at the places of one name.
typedef struct {
    size_t turns[4]; // see vary_turn
    double ceiling;  // of numbers and lengths; 0 while there is none
} VaryHistory;

// One value in an input.
typedef struct {
    Value *value;
    const Shape *shape;
    const char *name; // of the nearest field or member
    bool is_state;    // see value_is_state
    bool is_item;     // it lies within what has that name
} VaryPlace;

typedef Array(VaryPlace) VaryPlaces;

typedef struct {
    const Domain *domain;
    Arena *arena;
    Random *random;
    VaryReach reach;
    bool varies_state;
    Arena *history_arena;
    Map *histories; // of VaryHistory, by name; may be NULL

    // Of the input at hand, for ties:
    Values numbers;
    Strs texts;
} Varier;

// vary.c
// It is `input` itself when no way was found.
Input vary_input(Varier *varier, Input input);
// The places of an input that can be varied, in `*values`, which vary_join takes. An input that is
// just text is one place.
VaryPlaces vary_places(const Domain *domain, Arena *arena, Input input, Values *values);
// The input with these values, or `original` when that would be invalid.
Input vary_join(const Domain *domain, Arena *arena, Values values, Input original);
// Cuts a list short, or adds items like its own.
void vary_resize(Varier *varier, const VaryPlace *place, size_t count);

// choices.c
bool vary_one_in(Varier *varier, size_t odds);
// The index of an entry in one of a place's tables, each in its turn where there is a history.
size_t vary_turn(Varier *varier, const char *name, size_t table, size_t count);
VaryHistory *vary_history(Varier *varier, const char *name);
// The largest number or length to try.
double vary_ceiling(Varier *varier, const char *name);
// A long length. It is 0 when none should be tried.
size_t vary_long_length(Varier *varier, const char *name, bool is_text);
// A number of the code, the nearer to the change the likelier. False when it has none.
bool vary_code_number(Varier *varier, double *number);
// A string of the code or of its tests, or a text that nearly matches one of its patterns. It is
// empty when there is none.
Str vary_code_text(Varier *varier);

// numbers.c
void vary_number(Varier *varier, const VaryPlace *place);
// Sets a number, or the nearest that fits its shape.
void vary_set_number(const VaryPlace *place, Arena *arena, double number);

// texts.c
void vary_text(Varier *varier, const VaryPlace *place);
// The first run of digits that starts at or after `from`. It is empty when there is none.
Span text_digits(Str text, size_t from);
// Cuts a text short, or repeats a part of it.
Str text_resized(Varier *varier, Str text, size_t size);

// pattern.c
// A text that matches a regular expression, or with `slips`, that nearly does.
Str pattern_sample(Arena *arena, Random *random, Str pattern, bool slips);
