// The functions within others, and those without a name, in which two versions differ.
#pragma once

#include "engine/change/functions.h"

// The innermost functions around the changed statements of `outer` that both versions have. They
// are named as in "outer.inner". With no name, `outer` stands for the code of a file.
ChangedFunctions nested_functions_find(Arena *arena, const ChangedFunction *outer,
                                       const ChangeVersions *versions,
                                       const ChangedStatements *changed);

// The changed statements of one version of `outer`, by side.
Nodes nested_statements(Arena *arena, const ChangedFunction *outer, size_t side,
                        const ChangeVersions *versions, const ChangedStatements *changed);
