// What a subject did on an input, as relations see it and as two runs are compared.
#pragma once

#include "base/datum.h"
#include "oracle/compare.h"
#include "run/runner.h"

// How to read a subject's outcomes.
typedef struct {
    const Config *config;
    const Comparer *comparer;
    bool takes_any_status; // the unedited program never returns 0
} Reader;

typedef enum {
    RESPONSE_RETURNS,
    RESPONSE_RAISES, // an exception, or an exit status other than 0
    RESPONSE_CRASHES,
    RESPONSE_HANGS,
} ResponseKind;

typedef struct {
    ResponseKind kind;
    Str text; // the output that counts; otherwise as in "raises KeyError" or "hangs"
} Response;

Response response_of(const Reader *reader, Arena *arena, const Outcome *outcome);
// A function's result, or a program's output as a number where it is one.
Datum response_value(const Reader *reader, Arena *arena, const Response *response);
// Equal for responses that count as the same.
uint64_t response_hash(const Reader *reader, Arena *arena, const Response *response);
// Likewise, and for those whose numbers differ only after the fourth decimal, as rounding errors
// do.
uint64_t response_rounded_hash(const Reader *reader, Arena *arena, const Response *response);
// False unless it returns, and for a program that prints nothing that counts or a function's null.
bool response_is_answer(const Reader *reader, const Response *response);

// On one line and cut short, for a message.
const char *response_show(Arena *arena, const Response *response);
// Likewise, an input: as in "2 1 3", or for a function "mid(2, 1, 3)".
const char *input_show(const Reader *reader, Arena *arena, Str input);
