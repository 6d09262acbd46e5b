// Another conversion in a printf or scanf format.
#include "lang/c/operators.h"
#include "lang/literal.h"

#include <ctype.h>
#include <string.h>

static uint32_t skip_any(Str text, uint32_t at, const char *bytes) {
    while (at < text.size && strchr(bytes, text.data[at]))
        at++;
    return at;
}

CConversions c_conversions(Arena *arena, const Node *string) {
    CConversions conversions = {0};
    Str text = str_slice(string->text, 0, literal_inside(string).end);
    size_t argument = node_index(string) + 1;
    for (uint32_t at = 0; at + 1 < text.size; at++) {
        if (text.data[at] != '%' || text.data[++at] == '%')
            continue;
        uint32_t kind = skip_any(text, at, "-+ #0123456789.*");
        uint32_t last = skip_any(text, kind, "hlLzjt");
        if (last == text.size)
            break;
        size_t set = text.data[last] == '[' ? str_find(str_from(text, last), STR("]")) : 0;
        uint32_t end = last + 1 + (set == STR_NOT_FOUND ? 0 : (uint32_t)set);
        bool has_star = str_contains(str_slice(text, at, kind), STR("*"));
        if (!has_star || !literal_is_scanned(string)) {
            argument += has_star;
            array_push(arena, &conversions, (CConversion){{at - 1, end}, {kind, end}, argument++});
        }
        at = end - 1;
    }
    return conversions;
}

static void convert(LanguageProposer *proposer, const char *rule, const Node *string, Span span,
                    const char *text) {
    Arena *arena = proposer->maker.arena;
    Str old = span_text(string->text, span);
    LanguageEdit edit = {rule, .target = string,
                         .code = literal_with(proposer->maker, string, span, str_of(text)),
                         .likeness = {str_hash(old, 0), str_hash(str_of(text), 0)}};
    if (old.size && *text)
        edit.summary = format(arena, "use %s in place of %.*s", text, STR_ARG(old));
    array_push(arena, &proposer->edits, edit);
}

// The conversion that suits a type, or NULL.
static const char *suited(const Type *type, bool is_scanned) {
    if (type->kind == TYPE_REAL)
        return type->size > 8 ? "Lf" : is_scanned && type->size == 8 ? "lf" : "f";
    if (type->kind != TYPE_INTEGER)
        return NULL;
    if (type->size == 8)
        return str_contains(str_of(type->name), STR("long long"))
                   ? (type->is_unsigned ? "llu" : "lld")
                   : (type->is_unsigned ? "lu" : "ld");
    return type->size == 1                 ? "c"
           : type->size == 2 && is_scanned ? "hd"
           : type->is_unsigned             ? "u"
                                           : "d";
}

// As many decimals as the expected outputs have.
static void match_decimals(LanguageProposer *proposer, const Node *string, Span span) {
    convert(proposer, "c.no-decimals", string, span, "%.0f");
    convert(proposer, "c.shortest-decimals", string, span, "%g");
    array_each (expected, &proposer->expected) {
        for (size_t at = 1; at < expected->size; at++) {
            size_t digits = 0;
            while (at + digits + 1 < expected->size &&
                   isdigit((unsigned char)expected->data[at + digits + 1]))
                digits++;
            if (expected->data[at] == '.' && digits &&
                isdigit((unsigned char)expected->data[at - 1]))
                convert(proposer, "c.expected-decimals", string, span,
                        format(proposer->maker.arena, "%%.%zuf", digits));
            at += digits;
        }
    }
}

static void propose_scanning(LanguageProposer *proposer, const Node *string,
                             const CConversion *conversion) {
    Str kind = span_text(string->text, conversion->kind);
    if (str_is(kind, "s"))
        convert(proposer, "c.other-scan", string, conversion->kind, "[^\\n]");
    if (str_is(kind, "c") && string->text.data[conversion->span.start - 1] != ' ')
        convert(proposer, "c.other-scan", string, conversion->span, " %c");
    if (str_is(kind, "i"))
        convert(proposer, "c.other-scan", string, conversion->kind, "d");
}

static void propose_printing(LanguageProposer *proposer, const Node *string,
                             const CConversion *conversion, const Type *type) {
    Str kind = span_text(string->text, conversion->kind);
    if (type->kind == TYPE_REAL)
        match_decimals(proposer, string, conversion->span);
    if (type->kind == TYPE_INTEGER && str_is_one_of(kind, "c d i u x")) {
        convert(proposer, "c.print-number-or-character", string, conversion->span,
                str_is(kind, "d") ? "%c" : "%d");
        convert(proposer, "c.print-padded", string, conversion->span, "%02d");
    }
}

void c_propose_formats(LanguageProposer *proposer, const Node *node) {
    if (!literal_is_format(node))
        return;
    bool is_scanned = literal_is_scanned(node);
    CConversions conversions = c_conversions(proposer->maker.arena, node);
    const Node *all_suited = node;
    for (size_t i = conversions.count; i-- > 0;) {
        const CConversion *conversion = &conversions.items[i];
        if (conversion->argument >= node->parent->count)
            continue;
        const Type *type = node->parent->kids[conversion->argument]->type;
        if (is_scanned && type->kind == TYPE_POINTER &&
            !str_is(span_text(node->text, conversion->kind), "s"))
            type = type->target;
        const char *kind = suited(type, is_scanned);
        if (kind && all_suited) {
            convert(proposer, "c.conversion-for-type", node, conversion->kind, kind);
            all_suited = literal_with(proposer->maker, all_suited, conversion->kind, str_of(kind));
        }
        if (is_scanned)
            propose_scanning(proposer, node, conversion);
        else
            propose_printing(proposer, node, conversion, type);
    }
    array_push(proposer->maker.arena, &proposer->edits,
               (LanguageEdit){"c.all-conversions-for-types", .target = node, .code = all_suited});
    Span inside = literal_inside(node);
    if (is_scanned && conversions.count)
        convert(proposer, "c.trim-scan", node,
                (Span){array_last(&conversions).span.end, inside.end}, "");
}
