// Lua expressions, with no access to files or the system, and with limits on steps and memory.
#pragma once

#include "base/value.h"

// Safe to share between threads.
typedef struct ScriptState ScriptState;

ScriptState *script_open(void);
// Takes NULL.
void script_close(ScriptState *script);

typedef struct {
    int reference;
    const char *text; // NULL for no expression
} ScriptExpression;

// Returns Lua's message, or NULL when the text is an expression.
const char *script_compile(ScriptState *script, Arena *arena, const char *text,
                           ScriptExpression *compiled);

typedef enum {
    EVALUATED,
    EVALUATION_FAILED,    // a Lua error, which other values might not cause
    EVALUATION_MISNAMED,  // `message` is a name that is not bound
    EVALUATION_EXHAUSTED, // out of steps or memory
} ScriptStatus;

typedef struct {
    ScriptStatus status;
    Value value;
    const char *message;
} ScriptResult;

// `variables` have keys, and the first with a name counts. `seed` is that of math.random.
ScriptResult script_evaluate(ScriptState *script, Arena *arena, const ScriptExpression *compiled,
                             Values variables, uint64_t seed);
