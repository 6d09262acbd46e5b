// Switched JavaScript. It calls a few short functions that are declared at the end of the file.
// Being hoisted, they work before the module has run, as in a cycle of imports, and the head of the
// file with its directives and pragmas stays as it is. A site finds its alternative by halving, so
// that no compiler has to recurse deeply.
#include "lang/js/component.h"
#include "lang/js/js.h"
#include "lang/print.h"

// Each "@" is the file's prefix. Without the runtime, as in a child process, the code runs
// unedited.
static const char epilogue[] =
    "\n;var @H;function @h(){return @H||(@H=globalThis.__darn)||{c:[],m:Number,s:Number}}"
    "function @c(i){return @h().c[i]}function @m(i){@h().m(i)}function @s(){@h().s()}"
    "function @t(i,f){return @h().t(i,f)}function @v(i,f){return @h().v(i,f)}\n";

typedef struct {
    const Switchboard *board;
    const char *prefix; // of names that the file does not use
    bool in_alternative;
} Weaver;

// Adds `pattern` with the prefix for each "@" and the site's id for each "#".
static void add(Printer *printer, const char *pattern, const Site *site) {
    const Weaver *weaver = printer->context;
    for (; *pattern; pattern++) {
        if (*pattern == '@')
            buffer_add_string(&printer->out, weaver->prefix);
        else if (*pattern == '#' && site)
            buffer_format(&printer->out, "%u", site->id);
        else
            buffer_add_byte(&printer->out, *pattern);
    }
}

// The variables are read by a function, when the formula wants them: one may not be ready yet.
static void add_formula_call(Printer *printer, const Site *site) {
    add(printer, site->type == &type_boolean ? "@t(#,@=>" : "@v(#,@=>", site);
    for (size_t i = 0; i < site->variables.count; i++) {
        add(printer, "@==", site);
        Str name = site->variables.items[i]->name;
        name = js_may_read(site->node, name) ? name : STR("void 0");
        buffer_format(&printer->out, "%zu?%.*s:", i, STR_ARG(name));
    }
    add(printer, "0)", site);
}

static void add_choice(Printer *printer, const Site *site, size_t choice) {
    Weaver *weaver = printer->context;
    if (choice == WIRE_FORMULA) {
        add_formula_call(printer, site);
        return;
    }
    const Node *alternative = site->alternatives.items[choice - WIRE_FIRST_ALTERNATIVE];
    const char *brackets = site->kind != SITE_VALUE                            ? "{}"
                           : alternative->precedence <= PRECEDENCE_CONDITIONAL ? "()"
                                                                               : NULL;
    weaver->in_alternative = true;
    if (brackets)
        buffer_add_byte(&printer->out, brackets[0]);
    print_node(printer, alternative);
    if (brackets)
        buffer_add_byte(&printer->out, brackets[1]);
    weaver->in_alternative = false;
}

static void add_choices(Printer *printer, const Site *site, const size_t *choices, size_t count) {
    bool is_value = site->kind == SITE_VALUE;
    size_t half = count / 2;
    if (half == 0) {
        add_choice(printer, site, choices[0]);
        return;
    }
    // With `<`, TypeScript would look for type arguments.
    add(printer, is_value ? "@c(#)>" : "if(@c(#)>", site);
    buffer_format(&printer->out, "%zu%s", choices[half - 1], is_value ? "? " : ")");
    add_choices(printer, site, choices + half, count - half);
    add(printer, is_value ? ":" : "else ", site);
    add_choices(printer, site, choices, half);
}

// Adds the choice among the alternatives, and among a value's formula too.
static void add_alternatives(Printer *printer, const Site *site) {
    Indexes choices = {0};
    if (site->kind == SITE_VALUE && site->has_formula)
        array_push(printer->out.arena, &choices, WIRE_FORMULA);
    for (size_t i = 0; i < site->alternatives.count; i++)
        if (site->alternatives.items[i])
            array_push(printer->out.arena, &choices, WIRE_FIRST_ALTERNATIVE + i);
    if (choices.count)
        add_choices(printer, site, choices.items, choices.count);
}

static const Site *site_at(const Printer *printer, const Node *node, SiteKind kind) {
    const Weaver *weaver = printer->context;
    Site *site = switchboard_find(weaver->board, node, kind);
    if (!site)
        return NULL;
    array_each (alternative, &site->alternatives)
        if (*alternative && !js_is_legal(node, *alternative))
            *alternative = NULL;
    return site_is_live(site) ? site : NULL;
}

static void add_value(Printer *printer, const Node *node) {
    const Site *site = site_at(printer, node, SITE_VALUE);
    if (!site) {
        print_inside(printer, node);
        return;
    }
    bool is_loose = node->precedence < PRECEDENCE_ASSIGN;
    add(printer, "(@c(#)? ", site);
    add_alternatives(printer, site);
    add(printer, is_loose ? ":(" : ":", site);
    print_inside(printer, node);
    add(printer, is_loose ? "))" : ")", site);
}

static void add_clause(Printer *printer, const Site *site) {
    add(printer, site->kind == SITE_AND ? ")&&(!@c(#)||" : ")||!!@c(#)&&(", site);
    add_formula_call(printer, site);
    add(printer, "))", site);
}

static void add_expression(Printer *printer, const Node *node) {
    // A clause turns the value into its truth, so it stands only where that changes nothing.
    bool is_test = js_site_type(node, node) == &type_boolean;
    const Site *clauses[] = {site_at(printer, node, SITE_AND), site_at(printer, node, SITE_OR)};
    for (size_t i = 0; i < COUNT_OF(clauses); i++) {
        if (clauses[i] && !is_test) {
            ((Site *)clauses[i])->has_formula = false;
            clauses[i] = NULL;
        }
        add(printer, clauses[i] ? "((" : "", NULL);
    }
    add_value(printer, node);
    for (size_t i = 0; i < COUNT_OF(clauses); i++)
        if (clauses[i])
            add_clause(printer, clauses[i]);
}

static void add_gap(Printer *printer, const char *lead, const Site *site) {
    if (!site)
        return;
    add(printer, lead, site);
    add(printer, site->has_formula ? "if(@c(#)&&" : "if(@c(#)", site);
    if (site->has_formula)
        add_formula_call(printer, site);
    add(printer, "){", site);
    add_alternatives(printer, site);
    add(printer, "}", site);
}

static void add_statement(Printer *printer, const Site *mark) {
    const Node *node = mark->node;
    bool is_braced = node->parent->kind != NODE_BLOCK;
    bool is_live = site_at(printer, node, SITE_STATEMENT) != NULL;
    add(printer, is_braced ? "{@m(#);" : "@m(#);", mark);
    add_gap(printer, "", site_at(printer, node, SITE_BEFORE));
    if (is_live) {
        add(printer, "if(@c(#)>1){", mark);
        add_alternatives(printer, mark);
        add(printer, mark->has_formula ? "}else if(!@c(#)||" : "}else", mark);
        if (mark->has_formula)
            add_formula_call(printer, mark);
        add(printer, mark->has_formula ? "){" : "{", mark);
    }
    print_inside(printer, node);
    const Node *then = node_kid(node, ROLE_THEN);
    // A branch with no mark has no braces, and may lack its semicolon too.
    add_gap(printer,
            then && node_is_statement(then) && !node_is_marked(then) ? "\nelse " : " else ",
            site_at(printer, node, SITE_ELSE));
    add(printer, is_live ? "}" : "", mark);
    add_gap(printer, ";", site_at(printer, node, SITE_AFTER));
    add(printer, is_braced ? "}" : "", mark);
}

static void add_switched(Printer *printer, const Node *node) {
    const Weaver *weaver = printer->context;
    const Site *mark = switchboard_find(weaver->board, node, SITE_STATEMENT);
    if (weaver->in_alternative || !(mark || node_is_expression(node))) {
        print_inside(printer, node);
    } else if (node_is_statement(node)) {
        add_statement(printer, mark);
    } else {
        add(printer, mark ? "@m(#)," : "", mark);
        add_expression(printer, node);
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
    add(printer, "{@s();", NULL);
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
    const Node *origin = node->origin;
    if (!origin && node->kind == NODE_WHILE) {
        add(printer, "while(@s(),", NULL);
        print_node(printer, node->kids[0]);
        add(printer, ")", NULL);
        print_node(printer, node->kids[1]);
        return true;
    }
    if (!origin)
        return false;
    const Weaver *weaver = printer->context;
    // In an alternative, an arrow's expression may have been moved out of its function.
    bool counts = is_counted_body(origin) && !(weaver->in_alternative && node_is_expression(node));
    bool is_loop_body = counts && node_is_loop(origin->parent);
    if (counts && !is_loop_body && node->kind == NODE_BLOCK) {
        add_function_body(printer, node);
        return true;
    }
    add(printer, !counts ? "" : is_loop_body ? "{@s();" : "(@s(),", NULL);
    add_switched(printer, node);
    add(printer, !counts ? "" : is_loop_body ? "}" : ")", NULL);
    add(printer, ends_prologue(origin) ? ";@s();" : "", NULL);
    return true;
}

// The size of what must come first: a byte order mark, a shebang, and comments, which hold pragmas.
static size_t head_size(Str text) {
    Str rest = str_from(text, str_starts_with(text, STR("\xef\xbb\xbf")) ? 3 : 0);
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
    Weaver weaver = {board, is_component ? "darn_" : "$_"};
    while (str_contains(unit->source.bytes, str_of(weaver.prefix)))
        weaver.prefix = format(arena, "%sd", weaver.prefix);
    Printer printer = {.out = {arena}, .hook = weave, .context = &weaver};
    print_node(&printer, unit->root);
    Printer ending = {.out = {arena}, .context = &weaver};
    add(&ending, epilogue, NULL);
    return js_finish(arena, unit, buffer_str(&printer.out), buffer_str(&ending.out));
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
