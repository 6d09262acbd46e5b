// Lines and columns, as editors count them. "\n", "\r\n" and "\r" each end a line.
#pragma once

#include "report/json.h"
#include "text/source.h"

// What a column counts. A byte that is not UTF-8 is one of each.
typedef enum { COLUMNS_UTF16, COLUMNS_UTF8, COLUMNS_UTF32, COLUMNS_COUNT } Columns;

// As in "utf-16".
extern const char *const columns_names[COLUMNS_COUNT];

// Both count from 0.
typedef struct {
    uint32_t line, character;
} Position;

typedef struct {
    Position start, end;
} Range;

// A column past the line's end is that end, a line past the text's end is that end, and a column
// within a character is its start.
uint32_t position_offset(Str text, Position position, Columns columns);
Position position_at(Str text, uint32_t offset, Columns columns);
// Negative, zero or positive.
int position_order(Position a, Position b);

// The smallest span around `span` that splits no character and no "\r\n", so that a Range can
// name it.
Span range_widen(Str text, Span span);
Range range_at(Str text, Span span, Columns columns);

Json *range_write(Range range);
// False when it is malformed.
bool position_read(Json *json, Position *position);
bool range_read(Json *json, Range *range);
