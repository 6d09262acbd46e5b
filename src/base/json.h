// JSON documents, read and written with json-c, which no other file calls. A NULL Json is null.
//
// Strings are bytes. One that is not UTF-8 is written as \udcXX, as Python does, and is read back
// from that. Nothing here masks secrets: what users see is built with report/json.h.
#pragma once

#include "base/value.h"

typedef struct json_object Json;
typedef Array(Json *) Jsons;

typedef struct {
    const char *key;
    Json *value;
} JsonMember;

typedef Array(JsonMember) JsonMembers;

// Parses exactly one value of strict JSON. Returns what is wrong, or NULL. The caller releases
// `*json`.
const char *json_parse(Str text, Json **json);
// The value that starts a file of another tool, which may have a byte order mark, comments and last
// commas. NULL when there is none. The arena owns it.
Json *json_read(Arena *arena, Str text);
// Parses the value that starts `text`, and sets `*size` to the bytes that were read. Returns what
// is wrong, or NULL. The arena owns `*json`.
const char *json_read_first(Arena *arena, Str text, Json **json, size_t *size);

// Rewrites what only value_parse takes for JSON, such as ['a', True,], so that every runtime reads
// it. Other text stays as it is.
Str json_make_strict(Arena *arena, Str text);

// Takes NULL.
void json_release(Json *json);
// The value with one more owner.
Json *json_share(Json *json);

// Reading a document in which any member may be missing or of another type. A `path` is keys with
// dots between them, as in "textDocument.uri"; "" is the value itself. Every value and string that
// these return belongs to `json`.

// NULL when it is missing or null.
Json *json_get(Json *json, const char *path);
// Whether the object has this key, even with the value null.
bool json_has(Json *json, const char *key);
bool json_is_map(Json *json, const char *path);
bool json_is_list(Json *json, const char *path);
bool json_is_flag(Json *json, const char *path);
// Whether it is this string.
bool json_is(Json *json, const char *path, const char *text);

// NULL unless it is a string that holds no NUL.
const char *json_get_text(Json *json, const char *path);
// As json_get_text, with "" in place of NULL.
const char *json_get_text_or_empty(Json *json, const char *path);
// Its `data` is NULL unless it is a string.
Str json_get_bytes(Json *json, const char *path);
// Whether it is true.
bool json_get_flag(Json *json, const char *path);
// `otherwise` unless it is a finite number.
double json_get_number(Json *json, const char *path, double otherwise);
// `otherwise` unless it is a whole number, which may be written as 2.0.
int64_t json_get_integer(Json *json, const char *path, int64_t otherwise);
// The strings of a list.
Strings json_get_texts(Arena *arena, Json *json, const char *path);
// None unless it is a list.
Jsons json_get_items(Json *json, const char *path);
// The first item of a list, or NULL.
Json *json_get_first(Json *json, const char *path);
// In the document's order. None unless it is an object.
JsonMembers json_get_members(Arena *arena, Json *json, const char *path);

// Building a document. The caller owns each new value, until a list or a map takes it over.

Json *json_verbatim(Str bytes);
Json *json_flag(bool value);
Json *json_integer(int64_t value);
Json *json_count(uint64_t count);
// Written with `decimals` digits after the point. Null unless it is finite.
Json *json_decimal(double value, int decimals);
// A number that is written exactly as `digits`.
Json *json_number(const char *digits);
Json *json_list(void);
void json_append(Json *list, Json *value);
Json *json_map(void);
void json_put(Json *map, const char *key, Json *value);
// A map with one member.
Json *json_with(const char *key, Json *value);

// The document as one line of valid UTF-8, in which nothing that a terminal would act on is raw.
Str json_print(Arena *arena, Json *json);
// As json_print, with a final "\n". Releases `json`.
Str json_finish(Arena *arena, Json *json);

// Appends a string in quotes, with only the escapes that JSON demands.
void json_write_string(Buffer *out, Str text);
// JSON text with the further escapes that json_print makes.
Str json_escape(Arena *arena, Str text);
