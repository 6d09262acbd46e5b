// tree-sitter's trees. Each function that takes a node also takes a null one. Types of nodes are
// given by tree-sitter's names, with spaces between.
#pragma once

#include "text/source.h"

#include <tree_sitter/api.h>

// The caller deletes the tree. `old`, which may be NULL, is the edited tree of an earlier text.
TSTree *syntax_parse(const TSLanguage *grammar, const TSTree *old, Str text);

static inline bool syntax_has_error(const TSTree *tree) {
    return ts_node_has_error(ts_tree_root_node(tree));
}

static inline bool syntax_is(TSNode node, const char *types) {
    return !ts_node_is_null(node) && str_is_one_of(str_of(ts_node_type(node)), types);
}

static inline TSNode syntax_field(TSNode node, const char *name) {
    return ts_node_is_null(node)
               ? node
               : ts_node_child_by_field_name(node, name, (uint32_t)str_of(name).size);
}

static inline Span syntax_span(TSNode node) {
    return ts_node_is_null(node) ? (Span){0}
                                 : (Span){ts_node_start_byte(node), ts_node_end_byte(node)};
}

// A named child that is no comment, counted from 0, or a null node.
TSNode syntax_part(TSNode node, size_t index);
// Whether the tree holds a node of one of the types, outside those of the types `skipped`.
bool syntax_holds(TSNode node, const char *types, const char *skipped);
