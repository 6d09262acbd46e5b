// SMT-LIB's integers and strings. Lengths and positions count characters.
#pragma once

#include "explain/isla/syntax.h"

// A decimal number with an optional sign. As in ISLa, a fraction is cut off. False for other text.
bool integer_read(Str text, Integer *number);
Str integer_write(Arena *arena, Integer number);
// Whether it stands for any number of its sign that has more than 37 digits.
bool integer_is_huge(Integer number);
// For IS_ADD to IS_MOD. A remainder is never negative. False on division by 0, and where a huge
// operand leaves the result unknown.
bool integer_apply(Operation operation, Integer a, Integer b, Integer *result);

size_t string_length(Str text);
// Empty when `start` is outside the text.
Str string_part(Str text, Integer start, Integer length);
// -1 when it is not found.
Integer string_index(Str text, Str part, Integer from);
Str string_replace(Arena *arena, Str text, Str old, Str new, bool is_everywhere);
// The code of its one character; -1 when it has not exactly one.
Integer string_code(Str text);
// The reverse; empty when there is no such character.
Str string_of_code(Arena *arena, Integer code);
int string_order(Str a, Str b);
