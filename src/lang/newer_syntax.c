#include "lang/newer_syntax.h"

#include <assert.h>
#include <string.h>

SyntaxDraft syntax_draft_of(Arena *arena, const TSLanguage *grammar, Str text) {
    return (SyntaxDraft){arena, (char *)str_copy(arena, text).data, (uint32_t)text.size, grammar};
}

Str syntax_draft_text(const SyntaxDraft *draft) {
    return (Str){draft->text, draft->size};
}

bool syntax_draft_accepts(const SyntaxDraft *draft, const char *text) {
    TSTree *tree = syntax_parse(draft->grammar, NULL, str_of(text));
    bool accepts = !syntax_has_error(tree);
    ts_tree_delete(tree);
    return accepts;
}

void syntax_draft_overwrite(SyntaxDraft *draft, Span span, const char *start) {
    Str lead = str_of(start);
    assert(lead.size <= span.end - span.start);
    memset(draft->text + span.start, ' ', span.end - span.start);
    memcpy(draft->text + span.start, lead.data, lead.size);
}
