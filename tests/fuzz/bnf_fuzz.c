// The parts: a grammar in BNF or JSON, and a text to parse with it.
#include "fuzz/fuzz.h"
#include "inputs/grammar.h"

// Ambiguity makes longer texts slow to parse, and shows nothing new.
enum { LONGEST_TEXT = 100 };

static void check_parse(const Grammar *grammar, Arena *arena, Str text, bool is_derived) {
    if (text.size > LONGEST_TEXT)
        return;
    GrammarParse parse = grammar_parse_as(grammar, arena, grammar->start, text);
    assert(parse.tree || parse.refusal || !is_derived);
    assert(parse.tree ? str_equal(parse.tree->text, text) : parse.failed_at <= text.size);
}

void fuzz_one(Arena *arena, Str input) {
    const Grammar *grammar;
    if (grammar_read(arena, "g.bnf", fuzz_part(arena, &input), &grammar))
        return;

    Str written = grammar_write(arena, grammar);
    const Grammar *again;
    const Error *error = grammar_read(arena, "written.bnf", written, &again);
    assert(!error && str_equal(grammar_write(arena, again), written));

    Random random = {1};
    const GrammarTree *tree = grammar_generate(grammar, arena, &random, grammar->start);
    check_parse(grammar, arena, tree->text, true);
    check_parse(grammar, arena, tree_mutate(grammar, arena, &random, tree)->text, true);
    check_parse(grammar, arena, fuzz_part(arena, &input), false);
}
