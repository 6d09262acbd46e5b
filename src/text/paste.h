// What a terminal, Markdown or a mail's quotation adds to a diff: colour codes, padding and a
// margin.
#pragma once

#include "base/str.h"

// Takes a terminal's codes out of the lines, if the diff's own marks are coloured. Returns the
// index of an added line that seems to hold such codes as its own text, or else the number of
// lines.
size_t paste_remove_colours(Arena *arena, Strs lines);

// Takes the spaces from the ends of all lines, if a terminal has padded the diff's own marks too.
void paste_remove_padding(Arena *arena, Strs lines);

// The indentation and quotation marks that start a line.
Str paste_margin_of_line(Str line);
// The margin that the diff stands behind: the shortest before any of a diff's own marks.
Str paste_margin(Strs lines);
// Removes as much of `margin` as the line starts with. False if that is not all of it, unless the
// line is blank.
bool paste_remove_margin(Str *line, Str margin);
