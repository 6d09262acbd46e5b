// C runs nothing while it loads, so only a type matters to code that does not name it.
#include "lang/c/c.h"
#include "lang/outline/rules.h"

static TSNode declared_name(TSNode declarator) {
    while (!ts_node_is_null(declarator) &&
           !syntax_is(declarator, "identifier type_identifier primitive_type")) {
        TSNode inner = syntax_field(declarator, "declarator");
        declarator = ts_node_is_null(inner) ? syntax_part(declarator, 0) : inner;
    }
    return declarator;
}

static void add_name(const Outliner *outliner, TSNode name, OutlineOpening *opening) {
    if (ts_node_is_null(opening->name))
        opening->name = name;
    else if (!ts_node_is_null(name))
        array_push(outliner->arena, &opening->also_defines, outliner_text(outliner, name));
}

static bool opens_declaration(const Outliner *outliner, TSNode node, OutlineOpening *opening) {
    TSNode type =
        syntax_is(node, "declaration type_definition") ? syntax_field(node, "type") : node;
    TSNode members = syntax_field(type, "body");
    *opening = (OutlineOpening){DEFINITION_VALUE, .is_inward = syntax_is(type, "enum_specifier") ||
                                                               (syntax_is(node, "declaration") &&
                                                                ts_node_is_null(members))};
    for (uint32_t i = 0; i < ts_node_child_count(node); i++) {
        const char *field = ts_node_field_name_for_child(node, i);
        if (field && str_is(STR("declarator"), field))
            add_name(outliner, declared_name(ts_node_child(node, i)), opening);
    }
    if (!ts_node_is_null(members))
        add_name(outliner, syntax_field(type, "name"), opening);
    for (uint32_t i = 0; syntax_is(members, "enumerator_list") && i < ts_node_child_count(members);
         i++)
        add_name(outliner, syntax_field(ts_node_child(members, i), "name"), opening);
    return !ts_node_is_null(opening->name);
}

// A macro may define it, as in TEST(suite, name) { ... } or START_TEST(name) { ... }.
static TSNode function_name(const Outliner *outliner, TSNode function) {
    TSNode declarator = syntax_field(function, "declarator");
    TSNode name = declared_name(declarator);
    TSNode parameters = syntax_field(declarator, "parameters");
    if (!str_is_one_of(outliner_text(outliner, name), "TEST TEST_F Test CTEST UTEST") ||
        ts_node_is_null(syntax_part(parameters, 0)))
        return name;
    return syntax_part(parameters, ts_node_is_null(syntax_part(parameters, 1)) ? 0 : 1);
}

static bool opens(const Outliner *outliner, TSNode node, bool is_top, OutlineOpening *opening) {
    if (!is_top)
        return false;
    if (syntax_is(node, "function_definition"))
        *opening =
            (OutlineOpening){DEFINITION_FUNCTION, function_name(outliner, node), .is_inward = true};
    else if (syntax_is(node, "preproc_def preproc_function_def"))
        *opening =
            (OutlineOpening){DEFINITION_VALUE, syntax_field(node, "name"), .is_inward = true};
    else if (syntax_is(node, "preproc_include"))
        // A header of the system declares, and does nothing.
        *opening =
            (OutlineOpening){DEFINITION_IMPORT, .is_plain = syntax_is(syntax_field(node, "path"),
                                                                      "system_lib_string")};
    else
        return syntax_is(node, "declaration type_definition struct_specifier union_specifier "
                               "enum_specifier") &&
               opens_declaration(outliner, node, opening);
    return opening->kind == DEFINITION_IMPORT || !ts_node_is_null(opening->name);
}

static void note_import(const Outliner *outliner, TSNode node) {
    outliner_add_import(outliner, outliner_unquoted(outliner, syntax_field(node, "path")));
}

const OutlineRules c_outline = {
    .grammar = tree_sitter_c,
    .opens = opens,
    .note_import = note_import,
    .import_types = "preproc_include",
    .transparent_types = "preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef "
                         "linkage_specification declaration_list",
    .private_word = "static",
    .is_flat = true,
};
