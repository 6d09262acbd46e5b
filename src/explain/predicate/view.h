// One input as a list of its parts, each of which is followed by those that lie in it.
#pragma once

#include "explain/predicate/input_model.h"

typedef struct {
    const PartKind *kind;
    Str text;             // `data` is NULL when it is not text
    double number;        // NAN when it is not a number
    const Value *value;   // NULL with a grammar
    uint32_t parent, end; // indexes of parts; `end` is the first that lies outside it
    uint32_t rank;        // among the parts of its kind
} ViewPart;

typedef struct {
    const ViewPart *const *items;
    size_t count;
} ViewParts;

typedef struct {
    const InputModel *model;
    Input input;
    Array(ViewPart) parts;    // the first is the whole
    GrammarPlaces places;     // one for each part; only with a grammar
    const ViewPart **by_kind; // the parts again, sorted by kind
    uint32_t *kind_starts;    // where each kind starts in `by_kind`, and where the last ends
} View;

// NULL when the input is not in the grammar, or does not fit the fields. `input` must outlive it.
const View *view_of_input(const InputModel *model, Arena *arena, Input input);
const View *view_of_text(const InputModel *model, Arena *arena, Str text);
const View *view_of_tree(const InputModel *model, Arena *arena, const GrammarTree *tree);

// The parts of a kind that lie in `within`, in order.
ViewParts view_parts(const View *view, const PartKind *kind, const ViewPart *within);
// The next item of the same list; with a grammar, the shortest part of that kind to start first
// after `part`. NULL when there is none.
const ViewPart *view_next(const View *view, const PartKind *kind, const ViewPart *part);
// Of an item in its list; with a grammar, among all parts of its kind. It counts from 0.
size_t view_position(const View *view, const ViewPart *part);
// The literal text just before a part in its alternative. Its `data` is NULL when there is none.
Str view_lead(const View *view, const ViewPart *part);
// Of a field: its class, the code that names it, or its kind, as in "Path", "Color.RED" or "a
// list". Its `data` is NULL for a reference.
Str part_type(const ViewPart *part);
// Of a list, in items; of text, in characters. NAN for anything else.
double part_length(const ViewPart *part);

// The number that a value or a text stands for, or NAN. A boolean value is 0 or 1.
double view_number_of(const Value *value);
double view_number_in(Str text);
