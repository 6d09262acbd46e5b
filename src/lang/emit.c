#include "lang/emit.h"

#include <string.h>

// SITE_OR lies around SITE_AND, and that around SITE_VALUE.
static void emit_within(Emitter *emitter, const Node *node, SiteKind outer) {
    for (SiteKind kind = outer; kind-- > SITE_VALUE;)
        if (emit_site(emitter, node, kind))
            return;
    print_inside(&emitter->printer, node);
}

static void emit_statement(Emitter *emitter, const Site *mark) {
    emit_site(emitter, mark->node, SITE_BEFORE);
    if (!emit_site(emitter, mark->node, SITE_STATEMENT))
        emitter->expand(emitter, mark, STR("statement"));
    emit_site(emitter, mark->node, SITE_AFTER);
}

void emit_pattern(Emitter *emitter, const Site *site, const char *pattern) {
    Buffer *out = &emitter->printer.out;
    for (const char *at = pattern; *at; at++) {
        if (*at == '@') {
            buffer_add_string(out, emitter->prefix);
        } else if (*at == '#' && site) {
            buffer_format(out, "%u", site->id);
        } else if (*at != '$' || !site) {
            buffer_add_byte(out, *at);
        } else if (*++at == '{') {
            Str name = {at + 1, strcspn(at + 1, "}")};
            at += name.size + 1;
            if (str_is(name, "inner"))
                emit_within(emitter, site->node, site->kind);
            else if (str_is(name, "sites"))
                emit_statement(emitter, site);
            else
                emitter->expand(emitter, site, name);
        } else if (*at == '[' && !site->has_formula) {
            at += str_find(str_of(at), STR("$]")) + 1;
        }
    }
}

const Site *emit_find_mark(const Emitter *emitter, const Node *node) {
    return emitter->in_alternative ? NULL
                                   : mutant_schema_find(emitter->schema, node, SITE_STATEMENT);
}

bool emit_site(Emitter *emitter, const Node *node, SiteKind kind) {
    Site *site = emitter->in_alternative ? NULL : mutant_schema_find(emitter->schema, node, kind);
    const char *pattern = site ? emitter->pattern_of(site) : NULL;
    if (!site || !site_is_live(site))
        return false;
    emit_pattern(emitter, site, pattern);
    return true;
}

void emit_expression(Emitter *emitter, const Node *node) {
    emit_within(emitter, node, SITE_OR + 1);
}

void emit_alternative(Emitter *emitter, const Node *alternative) {
    emitter->in_alternative = true;
    print_node(&emitter->printer, alternative);
    emitter->in_alternative = false;
}
