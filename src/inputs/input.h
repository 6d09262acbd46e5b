// One input of a subject.
#pragma once

#include "base/value.h"

typedef struct {
    // A function's arguments as a list. Otherwise a text: a program's stdin without its last
    // newline, or the one string of a function that has a grammar.
    Value value;
    // That text, or the arguments as value_encode writes them. It is what a grammar describes, and
    // inputs with equal texts are equal.
    Str text;
} Input;

typedef Array(Input) Inputs;

// These two share the memory of what they are given.
Input input_of_text(Str text);
Input input_of_arguments(Arena *arena, Values arguments);
// A copy that lies wholly in `arena`.
Input input_copy(Arena *arena, Input input);
Strs inputs_texts(Arena *arena, Inputs inputs);
