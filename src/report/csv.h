// The rows of a batch as CSV (RFC 4180), for a spreadsheet. Columns may be added at the end.
#pragma once

#include "report/json.h"

// Each is one record, with its CRLF.
Str csv_heading(void);
Str csv_row(Arena *arena, Json *row);
// Whether this is the first line of such a file, also of one with fewer or more columns.
bool csv_is_heading(Str line);
