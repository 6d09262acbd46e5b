// The values of secret variables, which darn keeps out of all that it shows or stores. Safe to use
// from any thread. Results may point into their argument.
#pragma once

#include "base/value.h"

// Looks for secrets among "NAME=value" words. darn's own environment needs no call.
void secret_learn(Strings assignments);

// Puts a mark such as "[secret API_TOKEN]" in place of each secret, of a distinctive part of one,
// and of their usual encodings. Different texts get different marks. A secret that could be any
// word, such as "postgres", stays, since it may as well be a part of a path or of code.
Str secret_mask(Arena *arena, Str text);
// Masks text that a running program made. Here a secret that could be any word is masked too.
Str secret_mask_output(Arena *arena, Str text);
// Applies secret_mask_output to every text, key and whole number. Says whether any changed.
bool secret_mask_value(Arena *arena, Value *value);
// Puts an asterisk for each byte that secret_mask would hide, so offsets into the text still hold.
Str secret_blank(Arena *arena, Str text);

// Whether secret_mask would change the text.
bool secret_occurs(Str text);
