// The strings and values of JSON that users see, in which secrets are masked. Only source that must
// apply as it is needs json_verbatim.
#pragma once

#include "base/json.h"

Json *json_bytes(Str bytes);
// NULL gives null.
Json *json_text(const char *text);
Json *json_texts(Strings texts);
// `value` must be plain.
Json *json_value(Arena *arena, const Value *value);
