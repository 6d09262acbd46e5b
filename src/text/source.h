// Source is immutable bytes, a span is two offsets, and a patch is a list of splices.
#pragma once

#include "base/str.h"

typedef struct {
    uint32_t start, end;
} Span;

typedef struct {
    const char *path; // relative to the project's root
    Str bytes;
} Source;

typedef Array(Source) Sources;

typedef struct {
    Span span;
    Str text;
} Splice;

typedef Array(Splice) Splices;

static inline Str span_text(Str bytes, Span span) {
    return str_slice(bytes, span.start, span.end);
}

static inline bool span_contains(Span outer, Span inner) {
    return outer.start <= inner.start && inner.end <= outer.end;
}

// Applies splices in the order of their spans; insertions at one offset keep the order given.
// False when two of them overlap.
bool splices_apply(Arena *arena, Str bytes, Splices splices, Str *result);

// Every line, with its line end if it has one.
Strs text_lines(Arena *arena, Str bytes);
// Without a final "\n" or "\r\n".
Str text_without_newline(Str line);

// The line of an offset, counted from 1. Its time grows with the offset.
uint32_t text_line_number(Str bytes, uint32_t offset);
// The line that holds an offset, without its line end.
Span text_line_at(Str bytes, uint32_t offset);
// The spaces and tabs that start the line of an offset.
Str text_indent_at(Str bytes, uint32_t offset);
// What ends the line of an offset, "\n" or "\r\n"; for a last line that has no end, what ends the
// line before.
Str text_newline_at(Str bytes, uint32_t offset);
