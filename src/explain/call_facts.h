// What a call did, as a list of facts such as "this.count = 4": the leaves of its result, and those
// of its arguments and its receiver that it changed. So a field that one version adds, and that the
// call leaves alone, makes no difference.
#pragma once

#include "difftest/comparison.h"
#include "oracle/calls.h"

// `function` names the arguments.
Strs call_facts(Arena *arena, const Node *function, const Call *call);
// The facts about a call's arguments and receiver when it began.
Strs call_initial_facts(Arena *arena, const Call *call);
// What a fact is about, as in "this.count".
Str fact_subject(Str fact);

// Its output holds all the facts. It shows a short result whole, and otherwise only facts that
// `others` lack.
Behaviour call_behaviour(Arena *arena, const Call *call, Strs facts, Strs others);
// The arguments, and as in "with this.count = 3" the receiver or NULL; of their objects, only the
// fields that the function names.
Input call_arguments_shown(Arena *arena, const Node *function, const Call *call);
const char *call_receiver_shown(Arena *arena, const Node *function, const Call *call);
