// The inputs that a subject takes. An input is text: a program's stdin without its last newline,
// or a function's arguments as a JSON array. With a grammar, a function's input is its one string.
#pragma once

#include "base/datum.h"
#include "base/random.h"
#include "inputs/grammar.h"
#include "lang/unit.h"
#include "project/config.h"

typedef struct {
    // Declared; else a function's parameters; else what all examples of a program have in common.
    // Empty with a grammar, and where the inputs have no such form.
    Fields fields;
    bool are_declared;      // inputs that do not fit the fields are invalid
    const Grammar *grammar; // the configured one, or NULL
    bool is_arguments;      // inputs are JSON arrays
    Strs examples;          // the configured ones, then the inputs of the cases; no repeats
    size_t given;           // how many of them were configured
    Data constants;         // from the subject's source and the examples; generation favours them
} Domain;

// `units` hold the subject's source, and may be empty. `seen` are more examples, such as the inputs
// of cases; one that is invalid is left out, whereas a configured one is an ERROR_INPUT.
MUST_CHECK Error *domain_open(Arena *arena, const Config *config, Units units, Strs seen,
                              Domain *domain);

// The numbers and strings that these nodes spell or name, each once.
Data domain_constants(Arena *arena, Nodes nodes);

// The input that an example stands for.
Str domain_input_of(const Domain *domain, Arena *arena, const Datum *example);
// An ERROR_INPUT when that input is not among the declared ones.
MUST_CHECK Error *domain_check(const Domain *domain, Arena *arena, const Example *example,
                               Str input);

// The parts of an input between its white space.
Strs domain_words(Arena *arena, Str input);
// The values of an input's fields. False when it does not fit them.
bool domain_split(const Domain *domain, Arena *arena, Str input, Data *values);
// The input with these values; each SHAPE_LENGTH is set from its field.
Str domain_join(const Domain *domain, Arena *arena, Data values);
// Whether the input is among the declared ones. With nothing declared, any is.
bool domain_admits(const Domain *domain, Arena *arena, Str input);

// Whether there are fields, a grammar or examples to make inputs from.
bool domain_can_generate(const Domain *domain);
// One input, favouring small values, ties and boundaries. It may repeat an earlier one.
Str domain_generate(const Domain *domain, Arena *arena, Random *random);
// An input that differs a little from `input`.
Str domain_mutate(const Domain *domain, Arena *arena, Random *random, Str input);
// Valid inputs that are simpler by one step, the boldest step first. Taking the first that keeps
// some property, again and again, ends at a smallest input with it.
Strs domain_simplify(const Domain *domain, Arena *arena, Str input);
