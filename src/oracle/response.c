#include "oracle/response.h"

#include "oracle/canonical.h"
#include "text/secret.h"

#include <math.h>
#include <string.h>

enum { SHOWN = 120, ROUNDING = 10000 };

Response response_of(const Reader *reader, Arena *arena, const Outcome *outcome) {
    if (outcome->ending == ENDING_SIGNAL)
        return (Response){RESPONSE_CRASHES,
                          str_of(format(arena, "crashes (%s)", strsignal(outcome->code)))};
    if (outcome->ending != ENDING_EXIT)
        return (Response){RESPONSE_HANGS, STR("hangs")};
    if (outcome->code && !reader->takes_any_status)
        return (Response){RESPONSE_RAISES,
                          str_of(format(arena, "exits with status %d", outcome->code))};
    if (reader->config->function_name && str_starts_with(outcome->output, STR("raises ")))
        return (Response){RESPONSE_RAISES, str_trim(outcome->output)};
    return (Response){RESPONSE_RETURNS,
                      str_trim(comparer_essence(reader->comparer, arena, outcome->output))};
}

static bool is_json(const Reader *reader) {
    return reader->config->function_name && !reader->config->extract;
}

Datum response_value(const Reader *reader, Arena *arena, const Response *response) {
    Datum value = {DATUM_TEXT, .text = response->text};
    if (is_json(reader))
        datum_parse(arena, response->text, &value);
    else
        datum_parse_number(response->text, &value);
    return value;
}

uint64_t response_hash(const Reader *reader, Arena *arena, const Response *response) {
    Str text = response->text;
    if (is_json(reader) && response->kind == RESPONSE_RETURNS)
        canonical_json(arena, text, &text);
    return str_hash(text, response->kind);
}

static uint64_t hash_rounded(const Datum *value, uint64_t hash) {
    hash = str_hash(value->key, hash);
    if (value->kind == DATUM_LIST || value->kind == DATUM_MAP) {
        array_each (item, &value->items)
            hash = hash_rounded(item, hash);
        return str_hash(KEY_OF(value->items.count), hash);
    }
    if (value->kind == DATUM_TEXT || value->kind == DATUM_NULL)
        return str_hash(value->kind == DATUM_TEXT ? value->text : STR(""), hash + value->kind);
    // Adding zero makes -0 into 0.
    double number = value->kind == DATUM_REAL ? round(value->real * ROUNDING) + 0.0
                                              : (double)value->integer * ROUNDING;
    return str_hash(KEY_OF(number), hash);
}

uint64_t response_rounded_hash(const Reader *reader, Arena *arena, const Response *response) {
    if (is_json(reader)) {
        Datum value = response_value(reader, arena, response);
        return hash_rounded(&value, response->kind);
    }
    uint64_t hash = response->kind;
    for (Str rest = response->text, word; str_next_word(&rest, &word);) {
        Datum value = {DATUM_TEXT, .text = word};
        datum_parse_number(word, &value);
        hash = hash_rounded(&value, hash);
    }
    return hash;
}

bool response_is_answer(const Reader *reader, const Response *response) {
    return response->kind == RESPONSE_RETURNS && response->text.size &&
           !(is_json(reader) && str_is(response->text, "null"));
}

static const char *shortened(Arena *arena, Str text) {
    text = secret_mask_output(arena, text);
    bool is_bare = text.size && str_trim(text).size == text.size && !str_contains(text, STR("\n"));
    size_t size = MIN(text.size, SHOWN);
    while (size < text.size && (text.data[size] & 0xC0) == 0x80)
        size++;
    Str start = str_slice(text, 0, size);
    return format(arena, "%.*s%s",
                  STR_ARG(is_bare ? start : datum_json(arena, &(Datum){DATUM_TEXT, .text = start})),
                  size < text.size ? "..." : "");
}

const char *response_show(Arena *arena, const Response *response) {
    return shortened(arena, response->text);
}

const char *input_show(const Reader *reader, Arena *arena, Str input) {
    const Config *config = reader->config;
    if (!config->function_name)
        return shortened(arena, input);
    Str arguments = config->grammar ? datum_json(arena, &(Datum){DATUM_TEXT, .text = input})
                                    : str_slice(input, MIN(input.size, 1), MAX(input.size, 1) - 1);
    return format(arena, "%s(%s)", config->function_name,
                  arguments.size ? shortened(arena, arguments) : "");
}
