// Tracing: source in which some functions log their calls, whatever runs it. Text is only inserted.
// runtime/c/tracer.h describes the log.
#pragma once

#include "lang/unit.h"

typedef struct {
    const Node *function;
    // By parameter, the number from 1 of the one that holds its length, or 0. May be empty.
    Indexes lengths;
} TracedFunction;

// A function or a mark is logged by its index here. Those of other units are left alone.
typedef struct {
    Array(TracedFunction) functions;
    Nodes marks;         // statements that report being reached
    const char *runtime; // the folder of the embedded runtime
    const char *log;     // absolute
} Trace;

// What a language's tracer works with.
typedef struct {
    Arena *arena;
    const Unit *unit;
    const Trace *trace;
    Splices splices;
} Tracer;

// Called for each node before its kids, and with `is_closing` after them.
typedef void TraceHook(Tracer *tracer, const Node *node, bool is_closing);
// The unit's source with all that the hook has inserted.
Str trace_instrument(Tracer *tracer, TraceHook *hook);

// Texts for one offset stand in the order of the calls.
PRINTF_LIKE(3) void trace_insert(Tracer *tracer, uint32_t offset, const char *pattern, ...);
// Inserts `opening` before the node, or when `is_closing`, `closing` after it.
void trace_around(Tracer *tracer, const Node *node, bool is_closing, const char *opening,
                  const char *closing);
// Each gives the node's index in the trace, or a negative number. They take NULL.
int trace_function(const Tracer *tracer, const Node *node);
int trace_mark(const Tracer *tracer, const Node *node);
// Makes a marked node call `hit` first, in a language with braces.
void trace_braced_mark(Tracer *tracer, const Node *node, bool is_closing, const char *hit);

// As a string literal in any of the languages.
const char *trace_quote(Arena *arena, const char *text);
