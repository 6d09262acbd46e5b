// Vetting the patches of the live loop, in the way that `darn fix` vets its own.
#pragma once

#include "engine/engine.h"

// Sets the assessments of patches to the project with `unsaved` laid over it, and leaves them in
// their order. One that `darn fix` would drop gets the rank 0. It opens boxes of its own, runs the
// tests once, and sets a deadline on the request's Stop.
MUST_CHECK Error *engine_vet(Arena *arena, const EngineRequest *request, Sources unsaved,
                             Patches patches);
