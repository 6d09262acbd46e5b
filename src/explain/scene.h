// Evaluating phrases on one input.
#pragma once

#include "explain/phrase.h"

typedef struct {
    const View *view;
    const Contrast *subject; // may be NULL unless a phrase needs it
    const Part *it;
    Error *error; // the subject's first; all that needs it is absent from then on
} Scene;

bool scene_holds(Scene *scene, const Phrase *truth);
// What is absent is NULL, NAN, or a text whose `data` is NULL.
const Part *scene_part(Scene *scene, const Phrase *place);
double scene_number(Scene *scene, const Phrase *term);
Str scene_text(Scene *scene, const Phrase *term);

// SAY_CONTAINS, SAY_STARTS, SAY_ENDS or SAY_CONSISTS, for any byte of a class.
bool text_has_class(Say say, Str text, ByteClass class);
