// SMT-LIB's integers and strings. Lengths and positions count characters.
#pragma once

#include "explain/isla/syntax.h"

// A decimal number with an optional sign. As in ISLa, a fraction is cut off. False for other text.
bool integer_read(Str text, IslaInteger *number);
Str integer_write(Arena *arena, IslaInteger number);
// Whether it stands for any number of its sign that has more than 37 digits.
bool integer_is_huge(IslaInteger number);
// For IS_ADD to IS_MOD. A remainder is never negative. False on division by 0, and where a huge
// operand leaves the result unknown.
bool integer_apply(IslaOperation operation, IslaInteger a, IslaInteger b, IslaInteger *result);

size_t string_length(Str text);
// Empty when `start` is outside the text.
Str string_part(Str text, IslaInteger start, IslaInteger length);
// -1 when it is not found.
IslaInteger string_index(Str text, Str part, IslaInteger from);
Str string_replace(Arena *arena, Str text, Str old, Str new, bool is_everywhere);
// The code of its one character; -1 when it has not exactly one.
IslaInteger string_code(Str text);
// The reverse; empty when there is no such character.
Str string_of_code(Arena *arena, IslaInteger code);
int string_order(Str a, Str b);
