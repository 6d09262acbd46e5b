// What the languages spell alike.
#pragma once

#include "base/str.h"

#include <ctype.h>

static inline bool lexical_is_name_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (unsigned char)byte > 127;
}

// The name or the number that the text starts with, which may be empty.
static inline Str lexical_first_word(Str text) {
    size_t size = 0;
    while (size < text.size && lexical_is_name_byte(text.data[size]))
        size++;
    return str_slice(text, 0, size);
}

static inline Str lexical_without_bom(Str text) {
    return str_from(text, str_starts_with(text, STR("\xef\xbb\xbf")) ? 3 : 0);
}
