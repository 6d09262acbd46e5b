// A layer that lies between the project and an overlay's writes, and leaves out what is hidden.
#pragma once

#include "sandbox/hidden_paths.h"

#define LAYER_MASK "mask"

// Whether a mask can do for these hidden paths, which are all inside the project: it shows only
// files.
bool mask_can_hide(const HiddenPaths *hidden);
// Makes LAYER_MASK in the current folder. `opaque` is the attribute by which the overlay knows a
// folder that covers those below it. It does not allocate.
bool mask_make(const HiddenPaths *hidden, const char *root, const char *opaque);
