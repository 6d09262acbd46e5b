// Traced JavaScript. A function's body stays in its own scope, inside a `try`. The tracer is loaded
// by a hoisted function at the end of the file, in whichever way the file's runner allows.
#include "lang/js/js.h"
#include "lang/lexical.h"

static const char epilogue[] =
    "\n;function $darn(){return "
    "globalThis.__darnTracer||(globalThis.__darnTracer=(%s)(%s).open(%s))}\n";
static const char any_require[] =
    "typeof "
    "require==\"function\"?require:process.getBuiltinModule(\"module\").createRequire(\"/\")";

// What the tracer cannot see from outside the class.
static const char *private_fields(Arena *arena, Str text) {
    Buffer fields = {.arena = arena};
    Map seen = {0};
    for (size_t at; (at = str_find(text, STR("this.#"))) != STR_NOT_FOUND;) {
        text = str_from(text, at + sizeof "this");
        Str name = str_slice(text, 0, 1 + lexical_first_word(str_from(text, 1)).size);
        if (name.size > 1 && map_add(arena, &seen, name))
            buffer_format(&fields, "\"%.*s\":this.%.*s,", STR_ARG(name), STR_ARG(name));
    }
    return buffer_str(&fields).data;
}

static const char *entry_for(Arena *arena, const Node *function, const Node *body, int index) {
    Str head = str_slice(function->unit->source.bytes, function->span.start, body->span.start);
    Symbols parameters = unit_parameters(arena, function);
    Buffer names = {.arena = arena};
    array_each (parameter, &parameters)
        buffer_format(&names, "%.*s,", STR_ARG((*parameter)->name));
    // An arrow has no `arguments`, so its names stand for them unless it takes them apart.
    bool is_arrow = js_is(function, JS_IS_ARROW);
    bool is_exact = !is_arrow || !str_contains_any(head, "{|...|([|, [");
    bool has_receiver = str_contains_any(body->text, "this|super");
    return format(arena, "const $darnCall=$darn().enter(%d,%d,%s,%s);try{", index, is_exact,
                  is_arrow ? format(arena, "[%s]", buffer_str(&names).data) : "arguments",
                  has_receiver ? format(arena, "()=>[this,{%s}]", private_fields(arena, body->text))
                               : "null");
}

// Directives must stay first, and a constructor has no `this` before it calls `super`.
static const Node *last_of_prologue(const Node *body) {
    const Node *last = NULL;
    for (size_t i = 0; i < body->count; i++)
        if (js_is(body->kids[i], JS_IS_DIRECTIVE) ||
            str_starts_with(body->kids[i]->text, STR("super(")))
            last = body->kids[i];
    return last;
}

static void wrap_body(Tracer *tracer, const Node *node, bool is_closing) {
    static const char ending[] =
        "\n}catch($darnError){throw $darnCall.raise($darnError)}finally{$darnCall.leave()}";
    const Node *function = node_enclosing(node->parent, NODE_FUNCTION);
    int index = trace_function(tracer, function);
    const Node *body = index < 0 ? NULL : node_kid(function, ROLE_BODY);
    if (!body || (node != body && node->parent != body))
        return;
    bool is_block = body->kind == NODE_BLOCK;
    const Node *prologue = is_block ? last_of_prologue(body) : NULL;
    if (node == body && is_closing)
        trace_insert(tracer, body->span.end - is_block, "%s%s%s", is_block ? "" : "))", ending,
                     is_block ? "" : "}");
    else if (node == prologue && is_closing)
        trace_insert(tracer, node->span.end, ";%s",
                     entry_for(tracer->arena, function, body, index));
    else if (node == body && !prologue)
        trace_insert(tracer, body->span.start + is_block, "%s%s%s", is_block ? "" : "{",
                     entry_for(tracer->arena, function, body, index),
                     is_block ? "" : "return $darnCall.give((");
}

static void wrap_result(Tracer *tracer, const Node *node, bool is_closing) {
    bool is_yielded = js_is(node->parent, JS_IS_YIELD);
    if ((node->parent->kind != NODE_RETURN && !is_yielded) ||
        trace_function(tracer, node_enclosing(node->parent, NODE_FUNCTION)) < 0)
        return;
    trace_around(tracer, node, is_closing, is_yielded ? " $darnCall.emit((" : " $darnCall.give((",
                 "))");
}

static void hook(Tracer *tracer, const Node *node, bool is_closing) {
    if (!node->parent)
        return;
    if (is_closing)
        trace_braced_mark(tracer, node, true, "");
    wrap_result(tracer, node, is_closing);
    wrap_body(tracer, node, is_closing);
    if (!is_closing)
        trace_braced_mark(tracer, node, false, "$darn().hit");
}

static bool is_module(const Unit *unit) {
    for (size_t i = 0; i < unit->root->count; i++)
        if (str_starts_with_any(unit->root->kids[i]->text, "import |export "))
            return true;
    return false;
}

Str js_trace(Arena *arena, const Unit *unit, const Trace *trace) {
    Str code = trace_instrument(&(Tracer){arena, unit, trace}, hook);
    Buffer ending = {arena};
    // Before version 20.16, Node gives an ES module no other way to `require`.
    bool imports = !js_is_typescript(unit) && is_module(unit);
    if (imports)
        buffer_add_string(&ending, "\n;import {createRequire as $darnRequire} from \"module\";");
    const char *tracer = trace_quote(arena, format(arena, "%s/node/tracer.cjs", trace->runtime));
    buffer_format(&ending, epilogue,
                  imports ? format(arena, "$darnRequire(%s)", tracer) : any_require, tracer,
                  trace_quote(arena, trace->log));
    Str file = js_finish(arena, unit, code, buffer_str(&ending));
    // Svelte keeps names that start with $ for itself.
    return js_is_svelte(unit) ? str_replace(arena, file, STR("$darn"), STR("_darn")) : file;
}
