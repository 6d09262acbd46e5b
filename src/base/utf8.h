// The characters of UTF-8 text, which may be malformed.
#pragma once

#include "base/str.h"

// The size of the character that starts `bytes`, and its `code`. 0 when there is none: the bytes
// are empty, cut short, overlong, a surrogate or out of range.
size_t utf8_decode(Str bytes, uint32_t *code);
// Appends a character; for a surrogate or a code out of range, U+FFFD.
void utf8_encode(Buffer *out, uint32_t code);
bool utf8_is_valid(Str bytes);
// Whether a character controls a terminal, or the order or the lines in which text is shown.
bool utf8_is_control(uint32_t code);

// The number of characters. Each malformed sequence counts as one.
size_t utf8_length(Str text);
// The column of `offset` in its line, in characters and counted from 1.
size_t utf8_column(Str text, size_t offset);
// The last place at or before `offset` that splits no character, and is at most the text's size.
size_t utf8_round_down(Str text, size_t offset);
// The first place at or after `offset` that splits no character, or else the text's size.
size_t utf8_round_up(Str text, size_t offset);
