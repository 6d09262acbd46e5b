// The strings and values of JSON that users see, in which secrets are masked. Only source that must
// apply as it is needs json_verbatim.
#pragma once

#include "base/error.h"
#include "base/json.h"

Json *json_bytes(Str bytes);
// NULL gives null.
Json *json_text(const char *text);
Json *json_texts(Strings texts);
// {"message", "hint"}; NULL gives null.
Json *json_error(const Error *error);
// `value` must be plain.
Json *json_value(Arena *arena, const Value *value);

// An object with these members, each written as {"key", value}. It takes the values over.
#define JSON_MAP(...) json_of_members((JsonMember[]){__VA_ARGS__, {NULL}})
Json *json_of_members(const JsonMember *members);
// A list with one item, which it takes over.
Json *json_list_of(Json *item);
