#include "lang/syntax_tree.h"

TSTree *syntax_parse(const TSLanguage *grammar, const TSTree *old, Str text) {
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, grammar);
    TSTree *tree = ts_parser_parse_string(parser, old, text.data, (uint32_t)text.size);
    ts_parser_delete(parser);
    return tree;
}

TSNode syntax_part(TSNode node, size_t index) {
    for (uint32_t i = 0; !ts_node_is_null(node) && i < ts_node_named_child_count(node); i++)
        if (!ts_node_is_extra(ts_node_named_child(node, i)) && index-- == 0)
            return ts_node_named_child(node, i);
    return (TSNode){0};
}

bool syntax_holds(TSNode node, const char *types, const char *skipped) {
    if (ts_node_is_null(node))
        return false;
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    bool holds = false;
    for (bool has_next = true; has_next && !holds;) {
        TSNode current = ts_tree_cursor_current_node(&cursor);
        holds = syntax_is(current, types);
        if (!syntax_is(current, skipped) && ts_tree_cursor_goto_first_child(&cursor))
            continue;
        while (has_next && !ts_tree_cursor_goto_next_sibling(&cursor))
            has_next = ts_tree_cursor_goto_parent(&cursor);
    }
    ts_tree_cursor_delete(&cursor);
    return holds;
}
