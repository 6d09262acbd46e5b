// The single-file components of Vue and Svelte. Only their script blocks are code to darn.
#pragma once

#include "lang/language.h"

// It only parses. The unit gets the language of the scripts.
extern const Language language_component;

bool component_is_file(const char *path);
// JavaScript, TypeScript or TSX.
const Language *component_language(Arena *arena, Str text);
// The text with all but its scripts blanked out.
Str component_scripts(Arena *arena, Str text);
// A hash of all but its scripts.
uint64_t component_markup_hash(Arena *arena, Str text);
// The text with `code` at the end of the script whose declarations the other can use.
Str component_append(Arena *arena, Str text, Str code);
