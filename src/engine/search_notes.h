// What the user should know of the code that a search left out, or could try only slowly.
#pragma once

#include "engine/study.h"

// Adds a sentence for each such thing. `spectrum` is that of the unedited project.
Rebuilding search_notes_add(const Study *study, const Spectrum *spectrum, Strings *notes);
