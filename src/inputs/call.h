// A call of a function as an input. Its value is a list of arguments, or a map as runtime/c/hook.h
// describes it, which may begin with an "origin".
#pragma once

#include "hook.h"
#include "inputs/input.h"

// It shares the memory of `call`, which is such a list or map.
Input call_input(Arena *arena, Value call);
// Whether it is such a map.
bool call_is_map(Input input);
// The number from 1 of the captured call that it was made from, or 0.
size_t call_origin(Input input);
// The map without its origin. A list, or the text of a function with a grammar, becomes the
// arguments of one. It shares the input's memory.
Value call_of_input(Arena *arena, Input input);
// The positional arguments of a list or a map.
Values call_arguments(const Value *call);
