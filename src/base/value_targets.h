// Following the references within a value.
#pragma once

#include "base/map.h"
#include "base/value.h"

// The shared parts of a value, by id. It points into the value.
typedef struct {
    Map by_id;
} ValueTargets;

ValueTargets value_targets(Arena *arena, const Value *whole);
// What a reference stands for. Any other value, and a reference to nothing, is itself. Takes NULL.
const Value *value_target(const ValueTargets *targets, const Value *value);
