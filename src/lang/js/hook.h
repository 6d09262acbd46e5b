// The hooks of functions in switched JavaScript; see runtime/node/hook.cjs.
#pragma once

#include "lang/emit.h"

// Why a function can have no hook, or NULL.
const char *js_hook_obstacle(Arena *arena, const Node *function);
// Prints an original function with its hook, or a class's body so that hooks can see its private
// fields. False, with nothing printed, for a node that needs neither.
bool js_hook_print(Emitter *emitter, const Node *node);
// Prints what must come first in the body of a class's constructor that has a hook.
void js_hook_enter(Emitter *emitter, const Node *function);
// Prints what the hooks of a unit need at the end of its file.
void js_hook_finish(Emitter *emitter, const Unit *unit);
