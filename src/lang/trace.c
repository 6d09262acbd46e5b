#include "lang/trace.h"

#include "base/value.h"

#include <assert.h>

static void walk(Tracer *tracer, const Node *node, TraceHook *hook) {
    hook(tracer, node, false);
    for (size_t i = 0; i < node->count; i++)
        walk(tracer, node->kids[i], hook);
    hook(tracer, node, true);
}

Str trace_instrument(Tracer *tracer, TraceHook *hook) {
    Str text;
    walk(tracer, tracer->unit->root, hook);
    bool is_applied =
        splices_apply(tracer->arena, tracer->unit->source.bytes, tracer->splices, &text);
    assert(is_applied); // insertions never overlap
    (void)is_applied;
    return text;
}

void trace_insert(Tracer *tracer, uint32_t offset, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    Str text = str_of(format_list(tracer->arena, pattern, arguments));
    va_end(arguments);
    array_push(tracer->arena, &tracer->splices, (Splice){{offset, offset}, text});
}

void trace_around(Tracer *tracer, const Node *node, bool is_closing, const char *opening,
                  const char *closing) {
    trace_insert(tracer, is_closing ? node->span.end : node->span.start, "%s",
                 is_closing ? closing : opening);
}

int trace_function(const Tracer *tracer, const Node *node) {
    for (size_t i = 0; node && node->kind == NODE_FUNCTION && i < tracer->trace->functions.count;
         i++)
        if (tracer->trace->functions.items[i].function == node)
            return (int)i;
    return -1;
}

int trace_mark(const Tracer *tracer, const Node *node) {
    for (size_t i = 0; node && i < tracer->trace->marks.count; i++)
        if (tracer->trace->marks.items[i] == node)
            return (int)i;
    return -1;
}

void trace_braced_mark(Tracer *tracer, const Node *node, bool is_closing, const char *hit) {
    int mark = trace_mark(tracer, node);
    if (mark < 0)
        return;
    const char *call = format(tracer->arena, "%s(%d)", hit, mark);
    if (node_is_expression(node))
        trace_around(tracer, node, is_closing, format(tracer->arena, "(%s,", call), ")");
    else if (node->parent->kind == NODE_BLOCK || node_has(node, NODE_IS_SCOPING))
        trace_around(tracer, node, is_closing, format(tracer->arena, "%s;", call), "");
    else
        trace_around(tracer, node, is_closing, format(tracer->arena, "{%s;", call), "}");
}

const char *trace_quote(Arena *arena, const char *text) {
    return value_print(arena, &(Value){VALUE_TEXT, .text = str_of(text)}).data;
}
