// Lines and columns, as editors count them. "\n", "\r\n" and "\r" each end a line.
#pragma once

#include "report/json.h"
#include "text/source.h"

// What a column counts. A byte that is not UTF-8 is one of each.
typedef enum { COLUMNS_UTF16, COLUMNS_UTF8, COLUMNS_UTF32, COLUMNS_COUNT } LspColumns;

// As in "utf-16".
extern const char *const columns_names[COLUMNS_COUNT];

// Both count from 0.
typedef struct {
    uint32_t line, character;
} LspPosition;

typedef struct {
    LspPosition start, end;
} LspRange;

// A column past the line's end is that end, a line past the text's end is that end, and a column
// within a character is its start.
uint32_t position_offset(Str text, LspPosition position, LspColumns columns);
LspPosition position_at(Str text, uint32_t offset, LspColumns columns);
// Negative, zero or positive.
int position_order(LspPosition a, LspPosition b);

// The smallest span around `span` that splits no character and no "\r\n", so that a range can
// name it.
Span range_widen(Str text, Span span);
LspRange range_at(Str text, Span span, LspColumns columns);

Json *range_write(LspRange range);
// False when it is malformed.
bool position_read(Json *json, LspPosition *position);
bool range_read(Json *json, LspRange *range);
