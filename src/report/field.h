// Reading JSON that another program wrote, where any field may be missing or of another type.
// A `path` is keys with dots between them, as in "textDocument.uri"; "" is the value itself.
#pragma once

#include "report/json.h"

// Parses exactly one value, and reads \udcXX as the byte that json_bytes wrote it for. Returns
// what is wrong, or NULL. The caller releases `*json`.
const char *field_parse(Str text, Json **json);
// Takes NULL.
void field_release(Json *json);
// The value with one more owner.
Json *field_share(Json *json);

// NULL when it is missing or null. It lasts as long as `json`, and so do the strings below.
Json *field(Json *json, const char *path);
// Whether the object has this key, even with the value null.
bool field_exists(Json *json, const char *key);
bool field_is_map(Json *json, const char *path);
bool field_is_list(Json *json, const char *path);
bool field_is_flag(Json *json, const char *path);

// NULL, or a NULL `data`, unless it is a string. A text holds no NUL.
const char *field_text(Json *json, const char *path);
Str field_bytes(Json *json, const char *path);
// Whether it is this string.
bool field_is(Json *json, const char *path, const char *text);
// Whether it is true.
bool field_flag(Json *json, const char *path);
// `otherwise` unless it is a number. A whole one may be written as 2.0.
double field_number(Json *json, const char *path, double otherwise);
int64_t field_whole(Json *json, const char *path, int64_t otherwise);
// The strings of a list.
Strings field_texts(Arena *arena, Json *json, const char *path);

typedef Array(Json *) Jsons;

// None unless it is a list.
Jsons field_items(Json *json, const char *path);
// The first item of a list, or NULL.
Json *field_first(Json *json, const char *path);

// An object with one field.
Json *json_with(const char *key, Json *value);
Json *json_whole(int64_t value);
