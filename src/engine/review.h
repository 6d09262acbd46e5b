// A change with no subject given, taken function by function.
#pragma once

#include "engine/explain.h"
#include "project/changeset.h"

// Adds an account for each changed function, and one for each file's other changed code.
MUST_CHECK Error *review_change(Arena *arena, const Request *request, const ExplainOptions *options,
                                const Changeset *changeset, ExplainResult *result);
