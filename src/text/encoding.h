// The encodings and line ends that users' files come in. Results may point into their argument.
#pragma once

#include "base/utf8.h"

// Converts UTF-8, Latin-1, or UTF-16 that starts with a byte order mark, which is dropped.
// Malformed UTF-16 stays as it is.
Str encoding_to_utf8(Arena *arena, Str bytes);
// Converts only UTF-16, for a file whose bytes must otherwise stay, such as a diff or an input.
Str encoding_from_utf16(Arena *arena, Str bytes);
// Without a leading UTF-8 byte order mark.
Str encoding_without_mark(Str bytes);
// Every "\r\n" becomes "\n".
Str encoding_with_lf(Arena *arena, Str bytes);
// A file as UTF-8 with no byte order mark, and with "\n" alone.
Str encoding_as_text(Arena *arena, Str bytes);

const char *encoding_base64(Arena *arena, Str bytes);
