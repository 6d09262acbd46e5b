// A condition on inputs: and, or and not over atoms. It is what an explanation says.
#pragma once

#include "difftest/comparison.h"

typedef struct Formula Formula;

// Whether it asks for the subject's result on a part of the input, or for a value at the changed
// line. Every `subject` below may be NULL unless it does.
bool formula_needs_subject(const Formula *formula);

// Its fields, or NULL for a formula over a grammar's trees.
const Domain *formula_domain(const Formula *formula);

// `tree` is what grammar_parse gave for the input. Fails only when the subject does.
MUST_CHECK Error *formula_holds(const Formula *formula, Arena *arena, const GrammarTree *tree,
                                const Comparator *subject, bool *holds);

// Edits `*input` a few times, directed by the atoms, until formula_holds would give `wanted`.
// `*is_found` says whether it got there; if not, try again from another input. An input that is
// right already stays as it is.
MUST_CHECK Error *formula_mutate_until(const Formula *formula, Arena *arena, Random *random,
                                       const Comparator *subject, bool wanted, Str *input,
                                       bool *is_found);

// As in "y < x < z". It holds text from inputs, escaped as in a C string.
const char *formula_english(Arena *arena, const Formula *formula);
// As an ISLa constraint over the grammar's rules. NULL where ISLa cannot say it.
const char *formula_isla(Arena *arena, const Formula *formula);

// As JSON, for a saved explanation. It is whole but for the grammar.
Value formula_write(Arena *arena, const Formula *formula);
// `name` is the file, for messages. `grammar` must outlive the formula.
MUST_CHECK Error *formula_read(Arena *arena, const char *name, const Value *json,
                               const Grammar *grammar, const Formula **formula);
