#include "lang/encode.h"

#include "lang/language.h"

#include <string.h>

static void add_pattern(FormulaEncoder *encoder, const Node *node, Str pattern, size_t argument) {
    for (size_t at = 0; at < pattern.size; at++) {
        char byte = pattern.data[at];
        if (byte == '<') {
            Str repeated = {pattern.data + at + 1, strcspn(pattern.data + at + 1, ">")};
            for (size_t i = 1; i < node->count; i++)
                add_pattern(encoder, node, repeated, i);
            at += repeated.size + 1;
        } else if (byte == '*' || (byte >= '0' && byte <= '2')) {
            encode_formula(encoder, node->kids[byte == '*' ? argument : (size_t)(byte - '0')]);
        } else if (byte == 'O' || byte == 'N') {
            encode_formula(encoder, node->kids[0]->kids[byte == 'N']);
        } else if (byte == '~') {
            buffer_add_string(&encoder->out,
                              node->unit->language->syntax->operators[node->op].text);
        } else {
            buffer_add_byte(&encoder->out, byte);
        }
    }
}

void encode_formula(FormulaEncoder *encoder, const Node *formula) {
    if (formula->count == 0)
        encoder->add_leaf(encoder, formula);
    else
        add_pattern(encoder, formula, str_of(encoder->pattern_of(formula, encoder->is_wary)), 0);
}
