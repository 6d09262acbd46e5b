// Lua expressions, with no access to files or the system, and with limits on steps and memory.
#pragma once

#include "base/value.h"

// Safe to share between threads.
typedef struct Script Script;

Script *script_open(void);
// Takes NULL.
void script_close(Script *script);

typedef struct {
    int reference;
    const char *text; // NULL for no expression
} Compiled;

// Returns Lua's message, or NULL when the text is an expression.
const char *script_compile(Script *script, Arena *arena, const char *text, Compiled *compiled);

typedef enum {
    EVALUATED,
    EVALUATION_FAILED,    // a Lua error, which other values might not cause
    EVALUATION_MISNAMED,  // `message` is a name that is not bound
    EVALUATION_EXHAUSTED, // out of steps or memory
} EvaluationStatus;

typedef struct {
    EvaluationStatus status;
    Value value;
    const char *message;
} Evaluation;

// `variables` have keys, and the first with a name counts. `seed` is that of math.random.
Evaluation script_evaluate(Script *script, Arena *arena, const Compiled *compiled, Values variables,
                           uint64_t seed);
