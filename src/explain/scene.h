// Evaluating phrases on one input.
#pragma once

#include "explain/phrase.h"
#include "explain/rewrite.h"

typedef struct {
    const View *view;
    // Runs the subject and keeps its first error, after which all that needs the subject is absent.
    // It may be NULL unless an expression needs the subject.
    Writer *writer;
    const Part *it; // the part that SAY_IT stands for
} Scene;

bool scene_holds(Scene *scene, const Phrase *truth);
// As scene_holds, for a condition on the whole input.
bool steer_holds(Writer *writer, const View *view, const Phrase *truth);
// What is absent is NULL, NAN, or a text whose `data` is NULL.
const Part *scene_part(Scene *scene, const Phrase *place);
double scene_number(Scene *scene, const Phrase *term);
Str scene_text(Scene *scene, const Phrase *term);

// SAY_CONTAINS, SAY_STARTS, SAY_ENDS or SAY_CONSISTS, for any byte of a class.
bool text_has_class(Say say, Str text, ByteClass class);
