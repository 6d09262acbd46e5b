// The encodings and line ends that users' files come in. Results may point into their argument.
#pragma once

#include "base/str.h"

// The size of the UTF-8 character that starts `bytes`, and its `code`. 0 when there is none: the
// bytes are empty, cut short, overlong, a surrogate or out of range.
size_t utf8_decode(Str bytes, uint32_t *code);
void utf8_encode(Buffer *out, uint32_t code);
bool utf8_is_valid(Str bytes);

// Without a leading UTF-8 byte order mark.
Str encoding_without_mark(Str bytes);
// UTF-16 that starts with a byte order mark becomes UTF-8 without one. All else stays as it is.
Str encoding_from_utf16(Arena *arena, Str bytes);
// Latin-1 becomes UTF-8. Valid UTF-8 stays as it is.
Str encoding_from_latin1(Arena *arena, Str bytes);
// Every "\r\n" becomes "\n".
Str encoding_with_lf(Arena *arena, Str bytes);
// All of the above: UTF-8 with no mark, and with "\n" alone.
Str encoding_as_text(Arena *arena, Str bytes);

const char *encoding_base64(Arena *arena, Str bytes);
