// Which statements an edit has touched.
#pragma once

#include "engine/live/texts.h"
#include "repair/localise/spectrum.h"

// For each marked node of the unit, whether its own text differs in `other`. Where code stands only
// in `other`, those beside it count.
bool *focus_touched(Arena *arena, const Unit *unit, Str other);

// Whether a document's code has changed since its `good` state.
bool focus_is_on(Arena *arena, const LiveDocument *document);

typedef Array(SpectrumFocus) FocusList;

// Appends, for each marked node of a document's unit, how close it is to what changed since the
// document's `good` state. False when nothing did.
bool focus_add(Arena *arena, const LiveDocument *document, const Unit *unit, FocusList *focus);
// As focus_add, for a file whose good text was `before`.
bool focus_add_since(Arena *arena, Str before, const Unit *unit, FocusList *focus);
