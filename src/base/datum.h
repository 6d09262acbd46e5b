// A JSON-like value in an arena: a field of an input, an argument, or a function's result.
#pragma once

#include "base/str.h"

typedef enum {
    DATUM_NULL,
    DATUM_BOOLEAN, // in `integer`
    DATUM_INTEGER,
    DATUM_REAL,
    DATUM_TEXT,
    DATUM_LIST,
    DATUM_MAP,
} DatumKind;

typedef struct Datum Datum;
typedef Array(Datum) Data;

struct Datum {
    DatumKind kind;
    union {
        int64_t integer;
        double real;
        Str text;
        Data items; // of a list or a map
    };
    Str key; // of an item of a map
};

// False when the text is not one JSON value. As in darn's own JSON, a lone \udcXX is the byte XX.
bool datum_parse(Arena *arena, Str json, Datum *datum);
// As JSON on one line, with a space after each comma and colon. A real has the fewest digits that
// read back as it, and always a point or an exponent.
void datum_write(Buffer *buffer, const Datum *datum);
Str datum_json(Arena *arena, const Datum *datum);

// A decimal number and nothing else, as a program prints or reads one.
bool datum_parse_number(Str text, Datum *datum);
bool datum_number(const Datum *datum, double *number);
