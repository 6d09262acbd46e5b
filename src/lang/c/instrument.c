// Switched C. Each alternative stands under a #line that names its site and choice, so that a
// compiler's error can be traced to it; all other code keeps its own file and line.
#include "lang/c/c.h"
#include "lang/c/calls.h"
#include "lang/emit.h"
#include "lang/lexical.h"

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
    "extern volatile unsigned char *darn_reached;\n"
    "void (darn_step)(void);\n"
    "#ifdef __GNUC__\n"
    "__attribute__((__noreturn__))\n"
    "#endif\n"
    "void darn_exit(int);\n"
    "int darn_truth(int, int, ...);\n"
    "long darn_integer(int, int, ...);\n"
    "double darn_real(int, int, ...);\n"
    "%s"
    "#ifdef __cplusplus\n"
    "}\n"
    "#endif\n"
    "#ifndef darn_chosen\n"
    "#define darn_chosen(site) darn_choice[site]\n"
    "#define darn_pick(site) darn_reached[site] = 1\n"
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
    "#undef darn_pick\n"
    "#define darn_pick(site) if (!__builtin_is_constant_evaluated()) darn_reached[site] = 1\n"
    "#define darn_step() (__builtin_is_constant_evaluated() ? (void)0 : darn_step())\n"
    "#endif\n";

// Each ${start} and ${end} goes back to that place of the site's node, after a ${blame}.
static const char *const patterns[] = {
    [SITE_VALUE] =
        "${blame}($[@chosen(#)==1?${new}${formula}:$]${choices}${old}(${start}${inner}))",
    [SITE_AND] = "((${inner})${blame}&&(!@chosen(#)||${formula})${end})",
    [SITE_OR] = "((${inner})${blame}||(@chosen(#)&&${formula})${end})",
    [SITE_STATEMENT] = "${choices}${blame}$[if(!@chosen(#)||${formula})$]{${start}${statement}}",
    [SITE_BEFORE] = "${blame}if(@chosen(#)$[&&${formula}$]){${choices};}${start}",
    [SITE_AFTER] = "${blame}if(@chosen(#)$[&&${formula}$]){${choices};}${end}",
    [SITE_ELSE] = "${blame}else if(@chosen(#)$[&&${formula}$]){${choices};}${end}",
};

typedef struct {
    Emitter emitter;
    const Unit *unit;
    const char *quoted_path;
    uint32_t offset, line; // a known place from which to count lines
    Map declared;
    Buffer prototypes; // of the library functions that alternatives call
    Nodes hooked;
} CEmitter;

static void blame(Buffer *out, const Site *site, size_t choice) {
    buffer_format(out, "\n#line 1 \"" BLAME_PREFIX "%u:%zu\"\n", site->id, choice);
}

static void resume(Emitter *emitter, uint32_t offset) {
    CEmitter *self = (CEmitter *)emitter;
    Str bytes = self->unit->source.bytes;
    for (; self->offset < offset; self->offset++)
        self->line += bytes.data[self->offset] == '\n';
    while (self->offset > offset)
        self->line -= bytes.data[--self->offset] == '\n';
    buffer_format(&emitter->printer.out, "\n#line %u \"%s\"\n", self->line, self->quoted_path);
}

static void add_formula_call(Buffer *out, const Site *site) {
    const char *function = site->type == &type_boolean     ? "darn_truth"
                           : site->type->kind == TYPE_REAL ? "darn_real"
                                                           : "darn_integer";
    buffer_format(out, "%s(%u,%zu", function, site->id, site->variables.count);
    array_each (variable, &site->variables) {
        if (site_can_read(site, *variable))
            buffer_format(out, ",&%.*s", STR_ARG((*variable)->name));
        else
            buffer_add_string(out, ",(void *)0");
    }
    buffer_add_byte(out, ')');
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

// The choice among the alternatives, which is open at its end for what happens otherwise.
static void add_choices(Emitter *emitter, const Site *site) {
    Buffer *out = &emitter->printer.out;
    bool is_value = site->kind == SITE_VALUE;
    for (size_t i = 0; i < site->alternatives.count; i++) {
        if (!site->alternatives.items[i])
            continue;
        blame(out, site, WIRE_FIRST_ALTERNATIVE + i);
        emit_pattern(emitter, site, is_value ? "@chosen(#)==" : "if(@chosen(#)==");
        buffer_format(out, "%zu", WIRE_FIRST_ALTERNATIVE + i);
        emit_pattern(emitter, site, is_value ? "?${new}(" : "){");
        emit_alternative(emitter, site->alternatives.items[i]);
        buffer_add_string(out, is_value ? "):" : "}else ");
    }
}

static void add_original(Emitter *emitter, const Node *statement) {
    if (statement->kind == NODE_STATEMENT && node_has(statement, NODE_HAS_JUMP))
        emit_pattern(emitter, NULL, "@step();"); // a goto may loop
    print_inside(&emitter->printer, statement);
    emit_site(emitter, statement, SITE_ELSE);
}

// In C++ a null pointer may be a number, and a conditional would keep it one.
static bool may_be_null_number(const Site *site) {
    const Node *bare = node_bare(site->node);
    return type_is_address(site->type) &&
           (bare->kind == NODE_NULL || bare->value.kind != WIRE_UNKNOWN);
}

static const char *pattern_of(Site *site) {
    return patterns[site->kind];
}

static void expand(Emitter *emitter, const Site *site, Str name) {
    Buffer *out = &emitter->printer.out;
    if (str_is(name, "blame"))
        blame(out, site, WIRE_FORMULA);
    else if (str_is_one_of(name, "start end"))
        resume(emitter, str_is(name, "start") ? site->node->span.start : site->node->span.end);
    else if (str_is_one_of(name, "new old"))
        add_cast(out, site->type, str_is(name, "new") || may_be_null_number(site));
    else if (str_is(name, "formula"))
        add_formula_call(out, site);
    else if (str_is(name, "choices"))
        add_choices(emitter, site);
    else
        add_original(emitter, site->node);
}

// Under a name of darn's, so that no declaration or macro of the project's can clash with it.
static bool add_library_function(Printer *printer, const Node *name) {
    CEmitter *self = (CEmitter *)printer;
    const CLibraryFunction *function = name->kind == NODE_NAME ? c_library_function(name) : NULL;
    if (!function)
        return false;
    buffer_format(&printer->out, "darn_library_%s", function->name);
    const char *parameter =
        function->parameter == &c_string ? "const char *" : function->parameter->name;
    if (map_add(printer->out.arena, &self->declared, name->text))
        buffer_format(&self->prototypes, "%s darn_library_%s(%s%s%s) __asm__(\"%s\");\n",
                      function->result->name, function->name, parameter,
                      function->arity > 1 ? "," : "", function->arity > 1 ? parameter : "",
                      function->name);
    return true;
}

static bool is_omitted(const Emitter *emitter, const Node *node) {
    const Site *mark = mutant_schema_find(emitter->schema, node, SITE_STATEMENT);
    for (size_t i = 0; !mark && i < node->count; i++)
        if (is_omitted(emitter, node->kids[i]))
            return true;
    return mark && mark->is_omitted;
}

static const Site *hook_of(const Emitter *emitter, const Node *function) {
    const Site *site = mutant_schema_find(emitter->schema, function, SITE_CALL);
    return site && !site->is_omitted && !is_omitted(emitter, function) ? site : NULL;
}

// A function that is only `inline` has no code of its own, and at -O0 each call needs that.
static void add_function(Printer *printer, const Node *function) {
    Str head = str_slice(function->text, 0, function->kids[0]->span.start - function->span.start);
    Str name = function->symbol->name;
    if (is_omitted((Emitter *)printer, function))
        buffer_add(&printer->out, function->text);
    else
        print_inside(printer, function);
    const Site *hook = hook_of((Emitter *)printer, function);
    if (hook)
        array_push(printer->out.arena, &((CEmitter *)printer)->hooked, function);
    if (hook && c_hook_offer(&printer->out, hook))
        resume((Emitter *)printer, function->span.end);
    if (!str_starts_with(head, STR("inline ")) || str_contains_any(head, "static|extern"))
        return;
    buffer_format(&printer->out,
                  "\n#ifndef __cplusplus\nextern __typeof__(%.*s) %.*s;\n#pragma weak %.*s\n#endif",
                  STR_ARG(name), STR_ARG(name), STR_ARG(name));
    resume((Emitter *)printer, function->span.end);
}

// A file with a main of its own may well end the program.
static bool is_library_exit(const Node *node) {
    const Symbol *symbol = node->kind == NODE_NAME && str_is_one_of(node->text, "exit _exit _Exit")
                               ? node->symbol
                               : NULL;
    return symbol && symbol->kind == SYMBOL_FUNCTION && symbol->declaration.end == 0 &&
           !unit_lookup(node->unit, STR("main"), (uint32_t)node->unit->source.bytes.size - 1);
}

static bool hook(Printer *printer, const Node *node) {
    Emitter *emitter = (Emitter *)printer;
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
    const Site *call = counts ? hook_of(emitter, node->parent) : NULL;
    buffer_add_string(&printer->out, counts ? "{" : "");
    if (call && c_hook_enter(&printer->out, call))
        resume(emitter, node->span.start);
    buffer_add_string(&printer->out, counts ? "darn_step();" : "");
    const Site *mark = emit_find_mark(emitter, node);
    if (mark)
        emit_pattern(emitter, mark,
                     node_has(node, NODE_IS_SCOPING) ? "@pick(#);${sites}" : "{@pick(#);${sites}}");
    else if (node_is_expression(node))
        emit_expression(emitter, node);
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

Str c_instrument(Arena *arena, const Unit *unit, const MutantSchema *schema) {
    CEmitter self = {{{.out = {arena}, .hook = hook}, schema, "darn_", pattern_of, expand},
                     unit,
                     quote(arena, unit->source.path),
                     .line = 1,
                     .prototypes = {arena}};
    print_node(&self.emitter.printer, unit->root);
    Buffer file = {arena};
    bool has_constexpr = str_contains_any(unit->source.bytes, "constexpr|CONSTEXPR");
    c_hook_declare(&self.prototypes, self.hooked);
    buffer_format(&file, prelude, buffer_str(&self.prototypes).data,
                  has_constexpr ? constexpr_prelude : "");
    buffer_format(&file, "#line 1 \"%s\"\n", self.quoted_path);
    buffer_add(&file, lexical_without_bom(buffer_str(&self.emitter.printer.out)));
    return buffer_str(&file);
}
