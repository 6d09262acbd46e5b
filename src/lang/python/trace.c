// Traced Python. Each function gets the tracer as its innermost decorator.
#include "lang/python/python.h"

// The indentation of a node that starts its line; otherwise NULL data.
static Str indent_of(const Node *node) {
    return node_starts_line(node) ? text_indent_at(node->unit->source.bytes, node->span.start)
                                  : (Str){0};
}

static void add_mark(Tracer *tracer, const Node *node, bool is_closing) {
    bool is_elif = node->role == ROLE_CONDITION && node_is_else_if(node->parent);
    int mark = node_is_else_if(node) ? -1 : trace_mark(tracer, is_elif ? node->parent : node);
    if (mark < 0)
        return;
    if (node_is_expression(node))
        trace_around(tracer, node, is_closing,
                     format(tracer->arena, "(_darn_tracer.hit(%d)or(", mark), "))");
    else if (!is_closing)
        trace_insert(tracer, node->span.start, "_darn_tracer.hit(%d)%s%.*s", mark,
                     indent_of(node).data ? "\n" : ";", STR_ARG(indent_of(node)));
}

static void add_decorator(Tracer *tracer, const Node *node, bool is_closing) {
    int index = trace_function(tracer, node);
    if (index < 0)
        return;
    if (python_starts_with_word(node, "lambda"))
        trace_around(tracer, node, is_closing,
                     format(tracer->arena, "_darn_tracer.trace(%d)((", index), "))");
    else if (!is_closing)
        trace_insert(tracer, node->span.start, "@_darn_tracer.trace(%d)\n%.*s", index,
                     STR_ARG(indent_of(node)));
}

// It must follow a docstring and imports from __future__.
static bool takes_import(const Node *node) {
    const Node *root = node->unit->root;
    size_t first = 0;
    while (first < root->count && python_must_lead(root->kids[first]))
        first++;
    return first < root->count && root->kids[first] == node;
}

static void hook(Tracer *tracer, const Node *node, bool is_closing) {
    Arena *arena = tracer->arena;
    if (!node->parent)
        return;
    if (!is_closing && !node->parent->parent && takes_import(node))
        trace_insert(
            tracer, node->span.start,
            "_darn_tracer=__import__('runpy').run_path(%s)['Tracer'](%s)\n",
            trace_quote(arena, format(arena, "%s/python/darn_tracer.py", tracer->trace->runtime)),
            trace_quote(arena, tracer->trace->log));
    add_mark(tracer, node, is_closing);
    add_decorator(tracer, node, is_closing);
}

Str python_trace(Arena *arena, const Unit *unit, const Trace *trace) {
    return trace_instrument(&(Tracer){arena, unit, trace}, hook);
}
