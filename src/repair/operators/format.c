// Another conversion in a printf or scanf format.
#include "repair/literal.h"
#include "repair/operator.h"

#include <ctype.h>

static void convert(Proposer *proposer, double cost, const Node *string, Span span,
                    const char *text) {
    Edit *edit = propose_replacement(proposer, cost, string,
                                     literal_with(proposer->maker, string, span, str_of(text)));
    Str old = span_text(string->text, span);
    edit->likeness[0] = likeness_of(proposer, str_hash(old, 0), str_hash(str_of(text), 0));
    if (old.size && *text)
        edit->summary = format(proposer->arena, "use %s in place of %.*s", text, STR_ARG(old));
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
static void match_decimals(Proposer *proposer, const Node *string, Span span) {
    convert(proposer, 2.0, string, span, "%.0f");
    convert(proposer, 2.4, string, span, "%g");
    array_each (expected, &proposer->clues->expected) {
        for (size_t at = 1; at < expected->size; at++) {
            size_t digits = 0;
            while (at + digits + 1 < expected->size &&
                   isdigit((unsigned char)expected->data[at + digits + 1]))
                digits++;
            if (expected->data[at] == '.' && digits &&
                isdigit((unsigned char)expected->data[at - 1]))
                convert(proposer, 1.4, string, span, format(proposer->arena, "%%.%zuf", digits));
            at += digits;
        }
    }
}

static void propose_scanning(Proposer *proposer, const Node *string, const Conversion *conversion) {
    Str kind = span_text(string->text, conversion->kind);
    if (str_is(kind, "s"))
        convert(proposer, 1.8, string, conversion->kind, "[^\\n]");
    if (str_is(kind, "c") && string->text.data[conversion->span.start - 1] != ' ')
        convert(proposer, 1.8, string, conversion->span, " %c");
    if (str_is(kind, "i"))
        convert(proposer, 1.8, string, conversion->kind, "d");
}

static void propose_printing(Proposer *proposer, const Node *string, const Conversion *conversion,
                             const Type *type) {
    Str kind = span_text(string->text, conversion->kind);
    if (type->kind == TYPE_REAL)
        match_decimals(proposer, string, conversion->span);
    if (type->kind == TYPE_INTEGER && str_is_one_of(kind, "c d i u x")) {
        convert(proposer, 2.0, string, conversion->span, str_is(kind, "d") ? "%c" : "%d");
        convert(proposer, 2.6, string, conversion->span, "%02d");
    }
}

void operator_format(Proposer *proposer, const Node *node) {
    if (!literal_is_format(node))
        return;
    bool is_scanned = literal_is_scanned(node);
    Conversions conversions = literal_conversions(proposer->arena, node);
    const Node *all_suited = node;
    for (size_t i = conversions.count; i-- > 0;) {
        const Conversion *conversion = &conversions.items[i];
        if (conversion->argument >= node->parent->count)
            continue;
        const Type *type = node->parent->kids[conversion->argument]->type;
        if (is_scanned && type->kind == TYPE_POINTER &&
            !str_is(span_text(node->text, conversion->kind), "s"))
            type = type->target;
        const char *kind = suited(type, is_scanned);
        if (kind && all_suited) {
            convert(proposer, 1.3, node, conversion->kind, kind);
            all_suited = literal_with(proposer->maker, all_suited, conversion->kind, str_of(kind));
        }
        if (is_scanned)
            propose_scanning(proposer, node, conversion);
        else
            propose_printing(proposer, node, conversion, type);
    }
    propose_replacement(proposer, 1.4, node, all_suited)->likeness[0] = likeness_of(proposer, 0, 0);
    Span inside = literal_inside(node);
    if (is_scanned && conversions.count)
        convert(proposer, 2.2, node, (Span){array_last(&conversions).span.end, inside.end}, "");
}
