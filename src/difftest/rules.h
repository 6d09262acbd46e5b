// What the code of the versions says about comparing their calls.
#pragma once

#include "difftest/comparison.h"
#include "oracle/reply.h"

typedef struct {
    Units units;
    Nodes changed; // marked statements of the units
} RulesVersion;

typedef Array(RulesVersion) RulesVersions;

// The names that are in the changed files of one version, and nowhere in the units of another.
Map rules_lone_names(Arena *arena, RulesVersions versions);
// Hides the lone names that are private, and counts the messages that changed statements spell.
ReplyRules rules_for_replies(Arena *arena, RulesVersions versions);

// Whether a call ends in a way that its function's file does not speak of: by a crash, a hang, or
// an exception that the file does not name.
bool rules_is_accident(const Node *function, const Behaviour *behaviour);
