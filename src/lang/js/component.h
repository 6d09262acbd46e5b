// The single-file components of Vue and Svelte. Only their script blocks are code to darn.
#pragma once

#include "lang/js/js.h"

#define COMPONENT_EXTENSIONS ".vue .svelte"

bool component_is_file(const char *path);
// That of its scripts.
JsDialect component_dialect(Arena *arena, Str text);
// The text with all but its scripts blanked out.
Str component_scripts(Arena *arena, Str text);
// A hash of all but its scripts.
uint64_t component_markup_hash(Arena *arena, Str text);
// The text with `code` at the end of the script whose declarations the other can use.
Str component_append(Arena *arena, Str text, Str code);
