// The inputs that a subject takes.
#pragma once

#include "base/random.h"
#include "inputs/grammar.h"
#include "inputs/input.h"
#include "lang/unit.h"
#include "project/config.h"

typedef struct {
    // Declared; else a function's parameters; else what all examples of a program have in common.
    // Empty with a grammar, and where the inputs have no such form.
    Fields fields;
    bool are_declared;      // inputs that do not fit the fields are invalid
    const Grammar *grammar; // the configured one, or NULL
    bool is_arguments;      // inputs are lists of arguments
    Inputs examples;        // the configured ones, then the inputs of the cases; no repeats
    size_t given;           // how many of them were configured
    Values constants;       // from the subject's source and the examples; generation favours them
} Domain;

// `units` hold the subject's source, and may be empty. `seen` are more examples, such as captured
// calls or the texts of cases; one that is invalid is left out, whereas a configured one is an
// ERROR_INPUT.
MUST_CHECK Error *domain_open(Arena *arena, const Config *config, Units units, Inputs seen,
                              Domain *domain);

// The numbers and strings that these nodes spell or name, each once.
Values domain_constants(Arena *arena, Nodes nodes);

// The input that an example stands for.
Input domain_input_of(const Domain *domain, Arena *arena, const Value *example);
// The input that has this text, as a grammar makes it. Text that is no list of arguments stays
// text, which then fits no fields.
Input domain_read(const Domain *domain, Arena *arena, Str text);
// An ERROR_INPUT when that input is not among the declared ones.
MUST_CHECK Error *domain_check(const Domain *domain, Arena *arena, const Example *example,
                               Input input);

// The values of an input's fields, as copies that the caller may change. False when it does not fit
// them.
bool domain_split(const Domain *domain, Arena *arena, Input input, Values *values);
// The input with these values; each SHAPE_LENGTH is set from its field.
Input domain_join(const Domain *domain, Arena *arena, Values values);
// Whether the input is among the declared ones. With nothing declared, any is.
bool domain_admits(const Domain *domain, Arena *arena, Input input);

// Whether there are fields, a grammar or examples to make inputs from.
bool domain_can_generate(const Domain *domain);
// One input, favouring small values, ties and boundaries. It may repeat an earlier one.
Input domain_generate(const Domain *domain, Arena *arena, Random *random);
// An input that differs a little from `input`.
Input domain_mutate(const Domain *domain, Arena *arena, Random *random, Input input);
// Valid inputs that are simpler by one step, the largest step first. Taking the first that keeps
// some property, again and again, ends at a smallest input with it.
Inputs domain_simplify(const Domain *domain, Arena *arena, Input input);
