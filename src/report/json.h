// Building JSON with json-c. A NULL Json is null. A container owns what is put into it.
#pragma once

#include "base/datum.h"

typedef struct json_object Json;

// Takes any bytes. One that is not UTF-8 is written as \udcXX, and nothing that a terminal would
// act on is written raw.
Json *json_verbatim(Str bytes);
// Likewise, with secrets masked. Only source that must apply as it is needs the one above.
Json *json_bytes(Str bytes);
// NULL gives null.
Json *json_text(const char *text);
Json *json_texts(Strings texts);
Json *json_count(uint64_t count);
// Written with `decimals` digits after the point. Null unless it is finite.
Json *json_decimal(double value, int decimals);
Json *json_flag(bool value);
Json *json_datum(Arena *arena, const Datum *datum);

Json *json_map(void);
void json_put(Json *map, const char *key, Json *value);
Json *json_list(void);
void json_append(Json *list, Json *value);

// Has the strings of a value that json-c parsed be written as those of json_bytes are.
void json_adopt(Json *json);

// Writes `json` as one line with its "\n", and frees it.
Str json_finish(Arena *arena, Json *json);
