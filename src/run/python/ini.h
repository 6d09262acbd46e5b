// Looks things up in the INI and TOML files of Python's tools. It reads a line at a time, so it
// knows neither TOML's inline tables nor its values of several lines.
#pragma once

#include "base/str.h"

// The lines of the sections whose names start with `prefix`, with their headers.
Str ini_sections(Arena *arena, Str text, const char *prefix);
// The value of a dotted name such as "virtualenvs.path", without quotes, or NULL.
const char *ini_value(Arena *arena, Str text, const char *name);
