#include "lang/weave.h"

#include <string.h>

// SITE_OR lies around SITE_AND, and that around SITE_VALUE.
static void weave_within(Weaver *weaver, const Node *node, SiteKind outer) {
    for (SiteKind kind = outer; kind-- > SITE_VALUE;)
        if (weave_site(weaver, node, kind))
            return;
    print_inside(&weaver->printer, node);
}

void weave_pattern(Weaver *weaver, const Site *site, const char *pattern) {
    Buffer *out = &weaver->printer.out;
    for (const char *at = pattern; *at; at++) {
        if (*at == '@') {
            buffer_add_string(out, weaver->prefix);
        } else if (*at == '#' && site) {
            buffer_format(out, "%u", site->id);
        } else if (*at != '$' || !site) {
            buffer_add_byte(out, *at);
        } else if (*++at == '{') {
            Str name = {at + 1, strcspn(at + 1, "}")};
            at += name.size + 1;
            if (str_is(name, "inner"))
                weave_within(weaver, site->node, site->kind);
            else
                weaver->expand(weaver, site, name);
        } else if (*at == '[' && !site->has_formula) {
            at += str_find(str_of(at), STR("$]")) + 1;
        }
    }
}

const Site *weave_mark(const Weaver *weaver, const Node *node) {
    return weaver->in_alternative ? NULL : switchboard_find(weaver->board, node, SITE_STATEMENT);
}

bool weave_site(Weaver *weaver, const Node *node, SiteKind kind) {
    Site *site = weaver->in_alternative ? NULL : switchboard_find(weaver->board, node, kind);
    const char *pattern = site ? weaver->pattern_of(site) : NULL;
    if (!site || !site_is_live(site))
        return false;
    weave_pattern(weaver, site, pattern);
    return true;
}

void weave_expression(Weaver *weaver, const Node *node) {
    weave_within(weaver, node, SITE_OR + 1);
}

void weave_alternative(Weaver *weaver, const Node *alternative) {
    weaver->in_alternative = true;
    print_node(&weaver->printer, alternative);
    weaver->in_alternative = false;
}
