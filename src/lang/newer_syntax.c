#include "lang/newer_syntax.h"

#include <assert.h>
#include <string.h>

Draft draft_of(Arena *arena, Str text) {
    return (Draft){arena, (char *)str_copy(arena, text).data, (uint32_t)text.size};
}

Str draft_text(const Draft *draft) {
    return (Str){draft->text, draft->size};
}

bool draft_accepts(const Draft *draft, const char *text) {
    TSTree *tree = ts_parser_parse_string(draft->parser, NULL, text, (uint32_t)strlen(text));
    bool accepts = !ts_node_has_error(ts_tree_root_node(tree));
    ts_tree_delete(tree);
    return accepts;
}

void draft_overwrite(Draft *draft, Span span, const char *start) {
    Str lead = str_of(start);
    assert(lead.size <= span.end - span.start);
    memset(draft->text + span.start, ' ', span.end - span.start);
    memcpy(draft->text + span.start, lead.data, lead.size);
}
