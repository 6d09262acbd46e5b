// What parts, numbers and texts are called in English.
#pragma once

#include "explain/phrase.h"

typedef struct {
    Arena *arena;
    const char *it; // its next mention
    const char *it_again;
    const char *index;   // of it, in a list
    const char *subject; // of the atom before, if the next may go on without it
} Speaker;

const char *place_name(Speaker *speaker, const Phrase *place);
const char *term_name(Speaker *speaker, const Phrase *term);
// As in "digits".
const char *class_plural(ByteClass class);
// Whether it is the one part of its kind that can lie where it does.
bool place_is_only(const Phrase *place);
