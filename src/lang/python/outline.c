#include "lang/outline/rules.h"
#include "lang/python/python.h"

static bool is_in_class(TSNode node) {
    return syntax_is(ts_node_parent(ts_node_parent(node)), "class_definition");
}

// Decorators, defaults and annotations run while the file loads.
static bool opens_definition(TSNode node, bool is_top, OutlineOpening *opening) {
    TSNode own = syntax_is(node, "decorated_definition") ? syntax_field(node, "definition") : node;
    if (!syntax_is(own, "function_definition class_definition"))
        return false;
    *opening = (OutlineOpening){DEFINITION_VALUE, syntax_field(own, "name"),
                                .is_member = !is_top && is_in_class(node)};
    if (syntax_is(own, "function_definition")) {
        opening->kind = DEFINITION_FUNCTION;
        opening->body = syntax_field(own, "body");
        opening->is_inward =
            own.id == node.id &&
            !syntax_holds(own, "default_parameter typed_default_parameter type", "block");
    }
    return !ts_node_is_null(opening->name);
}

static bool opens(const Outliner *outliner, TSNode node, bool is_top, OutlineOpening *opening) {
    (void)outliner;
    if (opens_definition(node, is_top, opening))
        return true;
    if (is_top && syntax_is(node, "import_statement import_from_statement")) {
        *opening = (OutlineOpening){DEFINITION_IMPORT};
        return true;
    }
    TSNode assignment =
        is_top && syntax_is(node, "expression_statement") ? syntax_part(node, 0) : (TSNode){0};
    TSNode value = syntax_field(assignment, "right");
    if (!syntax_is(assignment, "assignment") || syntax_is(value, "assignment") ||
        !syntax_is(syntax_field(assignment, "left"), "identifier"))
        return false;
    *opening =
        (OutlineOpening){DEFINITION_VALUE, syntax_field(assignment, "left"),
                         .is_plain = !syntax_holds(value, "call subscript / // %", "lambda")};
    if (syntax_is(value, "lambda")) {
        opening->kind = DEFINITION_FUNCTION;
        opening->body = syntax_field(value, "body");
    }
    return true;
}

// `from a import b` names the module a, and perhaps the module a.b.
static void note_import(const Outliner *outliner, TSNode node) {
    Str module = outliner_text(outliner, syntax_field(node, "module_name"));
    if (module.size)
        outliner_add_import(outliner, module);
    const char *dot = module.size == 0 || str_ends_with(module, STR(".")) ? "" : ".";
    for (size_t i = module.size > 0; !ts_node_is_null(syntax_part(node, i)); i++) {
        TSNode part = syntax_part(node, i);
        TSNode name = syntax_is(part, "aliased_import") ? syntax_field(part, "name") : part;
        outliner_add_renaming(outliner, name, syntax_field(part, "alias"));
        outliner_add_import(outliner, str_of(format(outliner->arena, "%.*s%s%.*s", STR_ARG(module),
                                                    dot, STR_ARG(outliner_text(outliner, name)))));
    }
}

static bool is_docstring(TSNode node) {
    return syntax_is(node, "expression_statement") && ts_node_named_child_count(node) == 1 &&
           syntax_is(syntax_part(node, 0), "string") && !syntax_holds(node, "interpolation", "");
}

const OutlineRules python_outline = {
    .grammar = tree_sitter_python,
    .opens = opens,
    .note_import = note_import,
    .is_docstring = is_docstring,
    .import_types = "import_statement import_from_statement",
    .transparent_types = "",
    .reads_docstrings = "__doc__",
};
