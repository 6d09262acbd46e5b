#include "lang/trace.h"

#include "base/datum.h"

#include <assert.h>

static void walk(Tracer *tracer, const Node *node, TraceHook *hook) {
    hook(tracer, node, false);
    for (size_t i = 0; i < node->count; i++)
        walk(tracer, node->kids[i], hook);
    hook(tracer, node, true);
}

Str trace_weave(Tracer *tracer, TraceHook *hook) {
    Str text;
    walk(tracer, tracer->unit->root, hook);
    bool is_woven =
        splices_apply(tracer->arena, tracer->unit->source.bytes, tracer->splices, &text);
    assert(is_woven); // insertions never overlap
    (void)is_woven;
    return text;
}

void trace_insert(Tracer *tracer, uint32_t offset, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    Str text = str_of(format_list(tracer->arena, pattern, arguments));
    va_end(arguments);
    array_push(tracer->arena, &tracer->splices, (Splice){{offset, offset}, text});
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
    bool is_value = node_is_expression(node);
    bool is_bare = node->parent->kind == NODE_BLOCK || node_has(node, NODE_IS_SCOPING);
    if (is_closing)
        trace_insert(tracer, node->span.end, "%s", is_value ? ")" : is_bare ? "" : "}");
    else
        trace_insert(tracer, node->span.start, "%s%s(%d)%s",
                     is_value  ? "("
                     : is_bare ? ""
                               : "{",
                     hit, mark, is_value ? "," : ";");
}

const char *trace_quote(Arena *arena, const char *text) {
    return datum_json(arena, &(Datum){DATUM_TEXT, .text = str_of(text)}).data;
}
