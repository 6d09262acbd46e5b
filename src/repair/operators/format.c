// Another conversion in a printf or scanf format.
#include "repair/literal.h"
#include "repair/operator.h"

#include <ctype.h>

static void convert(Proposer *proposer, RankWeight rule, const Node *string, Span span,
                    const char *text) {
    Edit *edit = propose_replacement(proposer, FEATURES(rule), string,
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
    convert(proposer, RULE_NO_DECIMALS, string, span, "%.0f");
    convert(proposer, RULE_SHORTEST_DECIMALS, string, span, "%g");
    array_each (expected, &proposer->clues->expected) {
        for (size_t at = 1; at < expected->size; at++) {
            size_t digits = 0;
            while (at + digits + 1 < expected->size &&
                   isdigit((unsigned char)expected->data[at + digits + 1]))
                digits++;
            if (expected->data[at] == '.' && digits &&
                isdigit((unsigned char)expected->data[at - 1]))
                convert(proposer, RULE_EXPECTED_DECIMALS, string, span,
                        format(proposer->arena, "%%.%zuf", digits));
            at += digits;
        }
    }
}

static void propose_scanning(Proposer *proposer, const Node *string, const Conversion *conversion) {
    Str kind = span_text(string->text, conversion->kind);
    if (str_is(kind, "s"))
        convert(proposer, RULE_OTHER_SCAN, string, conversion->kind, "[^\\n]");
    if (str_is(kind, "c") && string->text.data[conversion->span.start - 1] != ' ')
        convert(proposer, RULE_OTHER_SCAN, string, conversion->span, " %c");
    if (str_is(kind, "i"))
        convert(proposer, RULE_OTHER_SCAN, string, conversion->kind, "d");
}

static void propose_printing(Proposer *proposer, const Node *string, const Conversion *conversion,
                             const Type *type) {
    Str kind = span_text(string->text, conversion->kind);
    if (type->kind == TYPE_REAL)
        match_decimals(proposer, string, conversion->span);
    if (type->kind == TYPE_INTEGER && str_is_one_of(kind, "c d i u x")) {
        convert(proposer, RULE_PRINT_NUMBER_OR_CHARACTER, string, conversion->span,
                str_is(kind, "d") ? "%c" : "%d");
        convert(proposer, RULE_PRINT_PADDED, string, conversion->span, "%02d");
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
            convert(proposer, RULE_CONVERSION_FOR_TYPE, node, conversion->kind, kind);
            all_suited = literal_with(proposer->maker, all_suited, conversion->kind, str_of(kind));
        }
        if (is_scanned)
            propose_scanning(proposer, node, conversion);
        else
            propose_printing(proposer, node, conversion, type);
    }
    propose_replacement(proposer, FEATURES(RULE_ALL_CONVERSIONS_FOR_TYPES), node, all_suited)
        ->likeness[0] = likeness_of(proposer, 0, 0);
    Span inside = literal_inside(node);
    if (is_scanned && conversions.count)
        convert(proposer, RULE_TRIM_SCAN, node,
                (Span){array_last(&conversions).span.end, inside.end}, "");
}
