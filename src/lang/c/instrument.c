// Switched C. Each alternative stands under a #line that names its site and choice, so that a
// compiler's error can be laid at its door; all other code keeps its own file and line.
#include "lang/c/c.h"
#include "lang/print.h"

#include <string.h>

// The declarations are as runtime/c/runtime.h has them. The file may be compiled as C++ too, where
// neither a `void *` nor a number converts to another pointer or to an enumeration. There the
// original keeps its own type, and new code converts to that.
static const char prelude[] =
    "#ifndef __ASSEMBLER__\n"
    "#ifdef __cplusplus\n"
    "extern \"C\" {\n"
    "#endif\n"
    "extern unsigned short *darn_choice;\n"
    "int (darn_pick)(int);\n"
    "void (darn_step)(void);\n"
    "void darn_exit(int) __attribute__((__noreturn__));\n"
    "int darn_truth(int, int, ...);\n"
    "long darn_integer(int, int, ...);\n"
    "double darn_real(int, int, ...);\n"
    "%s"
    "#ifdef __cplusplus\n"
    "}\n"
    "#endif\n"
    "#ifndef darn_chosen\n"
    "#define darn_chosen(site) darn_choice[site]\n"
    "#ifdef __cplusplus\n"
    "extern \"C++\" { struct darn_any {\n"
    "unsigned long darn_bits;\n"
    "template <class darn_t> explicit darn_any(darn_t darn_v) : darn_bits((unsigned long)darn_v) "
    "{}\n"
    "template <class darn_t> operator darn_t() const { return (darn_t)darn_bits; }\n"
    "}; }\n"
    "#define darn_new(type) (darn_any)\n"
    "#define darn_old(type)\n"
    "#else\n"
    "#define darn_new(type) (type)\n"
    "#define darn_old(type) (type)\n"
    "#endif\n"
    "#endif\n"
    "%s"
    "#endif\n";

// What C++ evaluates while it compiles runs unedited.
static const char constexpr_prelude[] =
    "#if defined __cplusplus && !defined darn_step\n"
    "#undef darn_chosen\n"
    "#define darn_chosen(site) (__builtin_is_constant_evaluated() ? 0 : darn_choice[site])\n"
    "#define darn_pick(site) (__builtin_is_constant_evaluated() ? 0 : darn_pick(site))\n"
    "#define darn_step() (__builtin_is_constant_evaluated() ? (void)0 : darn_step())\n"
    "#endif\n";

typedef struct {
    const Unit *unit;
    const Switchboard *board;
    const char *quoted_path;
    bool in_alternative;
    uint32_t offset, line; // a known place from which to count lines
    Map declared;
    Buffer prototypes; // of the library functions that alternatives call
} Weaver;

static void blame(Printer *printer, const Site *site, size_t choice) {
    buffer_format(&printer->out, "\n#line 1 \"" BLAME_PREFIX "%u:%zu\"\n", site->id, choice);
}

static void resume(Printer *printer, uint32_t offset) {
    Weaver *weaver = printer->context;
    Str bytes = weaver->unit->source.bytes;
    for (; weaver->offset < offset; weaver->offset++)
        weaver->line += bytes.data[weaver->offset] == '\n';
    while (weaver->offset > offset)
        weaver->line -= bytes.data[--weaver->offset] == '\n';
    buffer_format(&printer->out, "\n#line %u \"%s\"\n", weaver->line, weaver->quoted_path);
}

static void add_formula_call(Printer *printer, const Site *site) {
    const char *function = site->type == &type_boolean     ? "darn_truth"
                           : site->type->kind == TYPE_REAL ? "darn_real"
                                                           : "darn_integer";
    buffer_format(&printer->out, "%s(%u,%zu", function, site->id, site->variables.count);
    array_each (variable, &site->variables) {
        if (site_can_read(site, *variable))
            buffer_format(&printer->out, ",&%.*s", STR_ARG((*variable)->name));
        else
            buffer_add_string(&printer->out, ",(void *)0");
    }
    buffer_add_byte(&printer->out, ')');
}

static void add_alternative(Printer *printer, const Node *alternative) {
    Weaver *weaver = printer->context;
    weaver->in_alternative = true;
    print_node(printer, alternative);
    weaver->in_alternative = false;
}

static bool is_enumeration(const Type *type) {
    const char *space = strrchr(type->name, ' ');
    return type->kind == TYPE_INTEGER &&
           !str_is_one_of(str_of(space ? space + 1 : type->name), "char short int long");
}

static void add_cast(Buffer *out, const Type *type, bool is_new) {
    static const char *const names[] = {
        [SCALAR_NONE] = "void",
        [SCALAR_INT8] = "signed char",
        [SCALAR_UINT8] = "unsigned char",
        [SCALAR_INT16] = "short",
        [SCALAR_UINT16] = "unsigned short",
        [SCALAR_INT32] = "int",
        [SCALAR_UINT32] = "unsigned",
        [SCALAR_INT64] = "long",
        [SCALAR_UINT64] = "unsigned long",
        [SCALAR_FLOAT] = "float",
        [SCALAR_DOUBLE] = "double",
    };
    const char *name = type_is_address(type) ? "void *" : names[c_scalar(type)];
    if (c_scalar(type) == SCALAR_BOOL)
        buffer_add_string(out, "!!");
    else if (type_is_address(type) || is_enumeration(type))
        buffer_format(out, "darn_%s(%s)", is_new ? "new" : "old", name);
    else
        buffer_format(out, "(%s)", name);
}

static void add_value_site(Printer *printer, const Site *site) {
    Buffer *out = &printer->out;
    blame(printer, site, WIRE_FORMULA);
    buffer_add_byte(out, '(');
    if (site->has_formula) {
        buffer_format(out, "darn_chosen(%u)==%d?", site->id, WIRE_FORMULA);
        add_cast(out, site->type, true);
        add_formula_call(printer, site);
        buffer_add_byte(out, ':');
    }
    for (size_t i = 0; i < site->alternatives.count; i++) {
        if (!site->alternatives.items[i])
            continue;
        blame(printer, site, WIRE_FIRST_ALTERNATIVE + i);
        buffer_format(out, "darn_chosen(%u)==%zu?", site->id, WIRE_FIRST_ALTERNATIVE + i);
        add_cast(out, site->type, true);
        buffer_add_byte(out, '(');
        add_alternative(printer, site->alternatives.items[i]);
        buffer_add_string(out, "):");
    }
    // In C++ a null pointer may be a number, and a conditional would keep it one.
    const Node *bare = node_bare(site->node);
    add_cast(out, site->type,
             type_is_address(site->type) &&
                 (bare->kind == NODE_NULL || bare->value.kind != WIRE_UNKNOWN));
    buffer_add_byte(out, '(');
    resume(printer, site->node->span.start);
    print_inside(printer, site->node);
    buffer_add_string(out, "))");
}

static const Site *site_at(const Printer *printer, const Node *node, SiteKind kind) {
    const Weaver *weaver = printer->context;
    const Site *site = switchboard_find(weaver->board, node, kind);
    return site && site_is_live(site) ? site : NULL;
}

static void add_clause(Printer *printer, const Site *site) {
    if (!site)
        return;
    blame(printer, site, WIRE_FORMULA);
    buffer_format(&printer->out,
                  site->kind == SITE_AND ? "&&(!darn_chosen(%u)||" : "||(darn_chosen(%u)&&",
                  site->id);
    add_formula_call(printer, site);
    buffer_add_byte(&printer->out, ')');
    resume(printer, site->node->span.end);
}

static void add_expression(Printer *printer, const Node *node) {
    const Site *value = site_at(printer, node, SITE_VALUE);
    const Site *and = site_at(printer, node, SITE_AND);
    const Site * or = site_at(printer, node, SITE_OR);
    buffer_add_string(&printer->out, and || or ? "((" : "");
    if (value)
        add_value_site(printer, value);
    else
        print_inside(printer, node);
    buffer_add_string(&printer->out, and || or ? ")" : "");
    add_clause(printer, and);
    add_clause(printer, or);
    buffer_add_string(&printer->out, and || or ? ")" : "");
}

// `if (choice == n) { alternative } else` for each alternative, and so open at its end.
static void add_statement_alternatives(Printer *printer, const Site *site) {
    for (size_t i = 0; i < site->alternatives.count; i++) {
        if (!site->alternatives.items[i])
            continue;
        blame(printer, site, WIRE_FIRST_ALTERNATIVE + i);
        buffer_format(&printer->out, "if(darn_chosen(%u)==%zu){", site->id,
                      WIRE_FIRST_ALTERNATIVE + i);
        add_alternative(printer, site->alternatives.items[i]);
        buffer_add_string(&printer->out, "}else ");
    }
}

static void add_gap(Printer *printer, const Site *site, uint32_t offset) {
    if (!site)
        return;
    blame(printer, site, WIRE_FORMULA);
    buffer_format(&printer->out, "%sif(darn_chosen(%u)", site->kind == SITE_ELSE ? "else " : "",
                  site->id);
    if (site->has_formula) {
        buffer_add_string(&printer->out, "&&");
        add_formula_call(printer, site);
    }
    buffer_add_string(&printer->out, "){");
    add_statement_alternatives(printer, site);
    buffer_add_string(&printer->out, ";}");
    resume(printer, offset);
}

static void add_statement(Printer *printer, const Site *mark) {
    Buffer *out = &printer->out;
    const Node *node = mark->node;
    bool braced = !node_has(node, NODE_IS_SCOPING);
    bool is_live = site_is_live(mark);
    buffer_format(out, "%sdarn_pick(%u);", braced ? "{" : "", mark->id);
    add_gap(printer, site_at(printer, node, SITE_BEFORE), node->span.start);
    if (is_live) {
        add_statement_alternatives(printer, mark);
        blame(printer, mark, WIRE_FORMULA);
        if (mark->has_formula) {
            buffer_format(out, "if(!darn_chosen(%u)||", mark->id);
            add_formula_call(printer, mark);
            buffer_add_byte(out, ')');
        }
        buffer_add_byte(out, '{');
        resume(printer, node->span.start);
    }
    if (node->kind == NODE_STATEMENT && node_has(node, NODE_HAS_JUMP))
        buffer_add_string(out, "darn_step();"); // a goto may loop
    print_inside(printer, node);
    add_gap(printer, site_at(printer, node, SITE_ELSE), node->span.end);
    buffer_add_string(out, is_live ? "}" : "");
    add_gap(printer, site_at(printer, node, SITE_AFTER), node->span.end);
    buffer_add_string(out, braced ? "}" : "");
}

// Under a name of darn's, so that no declaration or macro of the project's can clash with it.
static bool add_library_function(Printer *printer, const Node *name) {
    Weaver *weaver = printer->context;
    const LibraryFunction *function = name->kind == NODE_NAME ? c_library_function(name) : NULL;
    if (!function)
        return false;
    buffer_format(&printer->out, "darn_library_%s", function->name);
    const char *parameter =
        function->parameter == &c_string ? "const char *" : function->parameter->name;
    if (map_add(printer->out.arena, &weaver->declared, name->text))
        buffer_format(&weaver->prototypes, "%s darn_library_%s(%s%s%s) __asm__(\"%s\");\n",
                      function->result->name, function->name, parameter,
                      function->arity > 1 ? "," : "", function->arity > 1 ? parameter : "",
                      function->name);
    return true;
}

static bool is_omitted(const Weaver *weaver, const Node *node) {
    const Site *mark = switchboard_find(weaver->board, node, SITE_STATEMENT);
    for (size_t i = 0; !mark && i < node->count; i++)
        if (is_omitted(weaver, node->kids[i]))
            return true;
    return mark && mark->is_omitted;
}

// A function that is only `inline` has no code of its own, and at -O0 each call needs that.
static void add_function(Printer *printer, const Node *function) {
    Str head = str_slice(function->text, 0, function->kids[0]->span.start - function->span.start);
    Str name = function->symbol->name;
    if (is_omitted(printer->context, function))
        buffer_add(&printer->out, function->text);
    else
        print_inside(printer, function);
    if (!str_starts_with(head, STR("inline ")) || str_contains(head, STR("static")) ||
        str_contains(head, STR("extern")))
        return;
    buffer_format(&printer->out,
                  "\n#ifndef __cplusplus\nextern __typeof__(%.*s) %.*s;\n#pragma weak %.*s\n#endif",
                  STR_ARG(name), STR_ARG(name), STR_ARG(name));
    resume(printer, function->span.end);
}

// A file with a main of its own may well end the program.
static bool is_library_exit(const Node *node) {
    const Symbol *symbol = node->kind == NODE_NAME && str_is_one_of(node->text, "exit _exit _Exit")
                               ? node->symbol
                               : NULL;
    return symbol && symbol->kind == SYMBOL_FUNCTION && symbol->declaration.end == 0 &&
           !unit_lookup(node->unit, STR("main"), (uint32_t)node->unit->source.bytes.size - 1);
}

static bool weave(Printer *printer, const Node *node) {
    Weaver *weaver = printer->context;
    if (is_library_exit(node)) {
        buffer_add_string(&printer->out, "darn_exit");
        return true;
    }
    if (!node->origin && node->kind == NODE_WHILE) {
        buffer_add_string(&printer->out, "while(darn_step(),");
        print_node(printer, node->kids[0]);
        buffer_add_byte(&printer->out, ')');
        print_node(printer, node->kids[1]);
        return true;
    }
    if (node->origin != node)
        return add_library_function(printer, node);
    // Code without sites may have been misread, and printing it piece by piece could split a token.
    if (node_has(node, NODE_IS_FIXED | NODE_IS_FROZEN)) {
        buffer_add(&printer->out, node->text);
        return true;
    }
    if (node->kind == NODE_FUNCTION) {
        add_function(printer, node);
        return true;
    }
    bool counts = !node_has(node, C_CROSSES_DIRECTIVE) && node->role == ROLE_BODY &&
                  (node_is_loop(node->parent) || node->parent->kind == NODE_FUNCTION);
    buffer_add_string(&printer->out, counts ? "{darn_step();" : "");
    const Site *mark = switchboard_find(weaver->board, node, SITE_STATEMENT);
    if (!weaver->in_alternative && mark)
        add_statement(printer, mark);
    else if (!weaver->in_alternative && node_is_expression(node))
        add_expression(printer, node);
    else
        print_inside(printer, node);
    buffer_add_string(&printer->out, counts ? "}" : "");
    return true;
}

static const char *quote(Arena *arena, const char *path) {
    Buffer quoted = {.arena = arena};
    for (; *path; path++) {
        if (strchr("\"\\\n?", *path))
            buffer_format(&quoted, "\\%03o", (unsigned)*path);
        else
            buffer_add_byte(&quoted, *path);
    }
    return buffer_str(&quoted).data;
}

Str c_instrument(Arena *arena, const Unit *unit, const Switchboard *board) {
    Weaver weaver = {unit, board, quote(arena, unit->source.path), .line = 1,
                     .prototypes = {arena}};
    Printer printer = {.out = {arena}, .hook = weave, .context = &weaver};
    print_node(&printer, unit->root);
    Str code = buffer_str(&printer.out);
    Buffer file = {arena};
    bool has_constexpr = str_contains(unit->source.bytes, STR("constexpr")) ||
                         str_contains(unit->source.bytes, STR("CONSTEXPR"));
    buffer_format(&file, prelude, buffer_str(&weaver.prototypes).data,
                  has_constexpr ? constexpr_prelude : "");
    buffer_format(&file, "#line 1 \"%s\"\n", weaver.quoted_path);
    buffer_add(&file, str_from(code, str_starts_with(code, STR("\xef\xbb\xbf")) ? 3 : 0));
    return buffer_str(&file);
}
