// Switched JavaScript. It calls a few short functions that are declared at the end of the file.
// Being hoisted, they work before the module has run, as in a cycle of imports, and the head of the
// file with its directives and pragmas stays as it is. A site finds its alternative by halving, so
// that no compiler has to recurse deeply.
#include "lang/js/component.h"
#include "lang/js/js.h"
#include "lang/lexical.h"
#include "lang/weave.h"

// Each "@" is the file's prefix. Without the runtime, as in a child process, the code runs
// unedited.
static const char epilogue[] =
    "\n;var @H;function @h(){return @H||(@H=globalThis.__darn)||{c:[],m:Number,s:Number}}"
    "function @c(i){return @h().c[i]}function @m(i){@h().m(i)}function @s(){@h().s()}"
    "function @t(i,f){return @h().t(i,f)}function @v(i,f){return @h().v(i,f)}\n";

#define GAP "if(@c(#)$[&&${formula}$]){${choices}}"

static const char *const patterns[] = {
    [SITE_VALUE] = "(@c(#)? ${choices}:${inner})",
    [SITE_AND] = "((${inner})&&(!@c(#)||${formula}))",
    [SITE_OR] = "((${inner})||!!@c(#)&&(${formula}))",
    [SITE_STATEMENT] = "if(@c(#)>1){${choices}}else$[ if(!@c(#)||${formula})$]{${statement}}",
    [SITE_BEFORE] = (GAP),
    [SITE_AFTER] = (";" GAP),
    [SITE_ELSE] = (" else " GAP),
};

static const char *pattern_of(Site *site) {
    const Node *node = site->node;
    array_each (alternative, &site->alternatives)
        if (*alternative && !js_is_legal(node, *alternative))
            *alternative = NULL;
    // A clause turns the value into its truth, so it stands only where that changes nothing.
    if (site->kind == SITE_AND || site->kind == SITE_OR)
        site->has_formula &= js_site_type(node, node) == &type_boolean;
    if (site->kind == SITE_VALUE && node->precedence < PRECEDENCE_ASSIGN)
        return "(@c(#)? ${choices}:(${inner}))";
    // A branch with no mark has no braces, and may lack its semicolon too.
    const Node *then = site->kind == SITE_ELSE ? node_kid(node, ROLE_THEN) : NULL;
    return then && node_is_statement(then) && !node_is_marked(then) ? "\nelse " GAP
                                                                    : patterns[site->kind];
}

// The variables are read by a function, when the formula wants them: one may not be ready yet.
static void add_formula_call(Weaver *weaver, const Site *site) {
    weave_pattern(weaver, site, site->type == &type_boolean ? "@t(#,@=>" : "@v(#,@=>");
    for (size_t i = 0; i < site->variables.count; i++) {
        Str name = site->variables.items[i]->name;
        name = js_may_read(site->node, name) ? name : STR("void 0");
        buffer_format(&weaver->printer.out, "%s==%zu?%.*s:", weaver->prefix, i, STR_ARG(name));
    }
    weave_pattern(weaver, site, "0)");
}

static void add_choice(Weaver *weaver, const Site *site, size_t choice) {
    if (choice == WIRE_FORMULA) {
        add_formula_call(weaver, site);
        return;
    }
    const Node *alternative = site->alternatives.items[choice - WIRE_FIRST_ALTERNATIVE];
    bool is_value = site->kind == SITE_VALUE;
    bool is_loose = alternative->precedence <= PRECEDENCE_CONDITIONAL;
    weave_pattern(weaver, site, !is_value ? "{" : is_loose ? "(" : "");
    weave_alternative(weaver, alternative);
    weave_pattern(weaver, site, !is_value ? "}" : is_loose ? ")" : "");
}

static void add_halves(Weaver *weaver, const Site *site, const size_t *choices, size_t count) {
    bool is_value = site->kind == SITE_VALUE;
    size_t half = count / 2;
    if (half == 0) {
        add_choice(weaver, site, choices[0]);
        return;
    }
    // With `<`, TypeScript would look for type arguments.
    weave_pattern(weaver, site, is_value ? "@c(#)>" : "if(@c(#)>");
    buffer_format(&weaver->printer.out, "%zu%s", choices[half - 1], is_value ? "? " : ")");
    add_halves(weaver, site, choices + half, count - half);
    weave_pattern(weaver, site, is_value ? ":" : "else ");
    add_halves(weaver, site, choices, half);
}

// Adds the choice among the alternatives, and among a value's formula too.
static void add_choices(Weaver *weaver, const Site *site) {
    Indexes choices = {0};
    if (site->kind == SITE_VALUE && site->has_formula)
        array_push(weaver->printer.out.arena, &choices, WIRE_FORMULA);
    for (size_t i = 0; i < site->alternatives.count; i++)
        if (site->alternatives.items[i])
            array_push(weaver->printer.out.arena, &choices, WIRE_FIRST_ALTERNATIVE + i);
    if (choices.count)
        add_halves(weaver, site, choices.items, choices.count);
}

static void add_original(Weaver *weaver, const Node *statement) {
    print_inside(&weaver->printer, statement);
    weave_site(weaver, statement, SITE_ELSE);
}

static void expand(Weaver *weaver, const Site *site, Str name) {
    if (str_is(name, "formula"))
        add_formula_call(weaver, site);
    else if (str_is(name, "choices"))
        add_choices(weaver, site);
    else
        add_original(weaver, site->node);
}

static void add_statement(Weaver *weaver, const Site *mark) {
    const Node *node = mark->node;
    bool is_braced = node->parent->kind != NODE_BLOCK;
    weave_pattern(weaver, mark, is_braced ? "{@m(#);" : "@m(#);");
    weave_site(weaver, node, SITE_BEFORE);
    if (!weave_site(weaver, node, SITE_STATEMENT))
        add_original(weaver, node);
    weave_site(weaver, node, SITE_AFTER);
    weave_pattern(weaver, mark, is_braced ? "}" : "");
}

static void add_switched(Weaver *weaver, const Node *node) {
    const Site *mark = weave_mark(weaver, node);
    if (mark && node_is_statement(node)) {
        add_statement(weaver, mark);
    } else if (node_is_expression(node)) {
        weave_pattern(weaver, mark, mark ? "@m(#)," : "");
        weave_expression(weaver, node);
    } else {
        print_inside(&weaver->printer, node);
    }
}

static bool is_counted_body(const Node *node) {
    return node && node->role == ROLE_BODY && !node_has(node, NODE_IS_FROZEN) &&
           (node_is_loop(node->parent) || node->parent->kind == NODE_FUNCTION);
}

// A function's step comes after its directives, and not in a block of its own: that would change
// the scope of what the body declares.
static void add_function_body(Printer *printer, const Node *body) {
    if (body->count && js_is(body->kids[0], JS_IS_DIRECTIVE)) {
        print_inside(printer, body);
        return;
    }
    weave_pattern((Weaver *)printer, NULL, "{@s();");
    size_t brace = printer->out.size;
    print_inside(printer, body);
    printer->out.data[brace] = ' ';
}

static bool ends_prologue(const Node *node) {
    const Node *next = node_has(node, JS_IS_DIRECTIVE) ? node_next(node) : NULL;
    return node_has(node, JS_IS_DIRECTIVE) && is_counted_body(node->parent) &&
           !(next && node_has(next, JS_IS_DIRECTIVE));
}

static bool weave(Printer *printer, const Node *node) {
    Weaver *weaver = (Weaver *)printer;
    const Node *origin = node->origin;
    if (!origin && node->kind == NODE_WHILE) {
        weave_pattern(weaver, NULL, "while(@s(),");
        print_node(printer, node->kids[0]);
        weave_pattern(weaver, NULL, ")");
        print_node(printer, node->kids[1]);
        return true;
    }
    if (!origin)
        return false;
    // In an alternative, an arrow's expression may have been moved out of its function.
    bool counts = is_counted_body(origin) && !(weaver->in_alternative && node_is_expression(node));
    bool is_loop_body = counts && node_is_loop(origin->parent);
    if (counts && !is_loop_body && node->kind == NODE_BLOCK) {
        add_function_body(printer, node);
        return true;
    }
    weave_pattern(weaver, NULL, !counts ? "" : is_loop_body ? "{@s();" : "(@s(),");
    add_switched(weaver, node);
    weave_pattern(weaver, NULL, !counts ? "" : is_loop_body ? "}" : ")");
    weave_pattern(weaver, NULL, ends_prologue(origin) ? ";@s();" : "");
    return true;
}

// The size of what must come first: a byte order mark, a shebang, and comments, which hold pragmas.
static size_t head_size(Str text) {
    Str rest = lexical_without_bom(text);
    for (;;) {
        Str next = str_trim(rest);
        bool is_line = str_starts_with(next, STR("//")) || str_starts_with(next, STR("#!"));
        Str closer = is_line ? STR("\n") : STR("*/");
        size_t end = str_find(next, closer);
        if (end == STR_NOT_FOUND || !(is_line || str_starts_with(next, STR("/*"))))
            return (size_t)(rest.data - text.data);
        rest = str_from(next, end + closer.size);
    }
}

Str js_instrument(Arena *arena, const Unit *unit, const Switchboard *board) {
    // Svelte and Vue keep names that start with $ for themselves.
    bool is_component = js_is_svelte(unit) || component_is_file(unit->source.path);
    Weaver weaver = {
        {.out = {arena}, .hook = weave}, board, is_component ? "darn_" : "$_", pattern_of, expand};
    while (str_contains(unit->source.bytes, str_of(weaver.prefix)))
        weaver.prefix = format(arena, "%sd", weaver.prefix);
    Weaver ending = weaver;
    print_node(&weaver.printer, unit->root);
    weave_pattern(&ending, NULL, epilogue);
    return js_finish(arena, unit, buffer_str(&weaver.printer.out), buffer_str(&ending.printer.out));
}

Str js_finish(Arena *arena, const Unit *unit, Str code, Str ending) {
    if (component_is_file(unit->source.path))
        return component_append(arena, code, ending);
    bool is_typed = js_is_typescript(unit);
    size_t head = is_typed ? head_size(code) : 0;
    Buffer file = {arena};
    buffer_add(&file, str_slice(code, 0, head));
    buffer_add_string(&file, is_typed ? "// @ts-nocheck\n" : "");
    buffer_add(&file, str_from(code, head));
    buffer_add(&file, ending);
    return buffer_str(&file);
}
