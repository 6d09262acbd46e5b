// A grammar that is being read. The readers of BNF and of JSON fill one, and grammar_read then
// checks and analyses it.
#pragma once

#include "base/map.h"
#include "inputs/grammar.h"

typedef Array(GrammarRule *) BuilderRules;

typedef struct {
    Arena *arena;
    const char *file;
    Str source;
    Map named;
    BuilderRules mentioned; // until one is defined, its line is that of its first use
    BuilderRules defined;
    BuilderRules implied;
    size_t parts;
    const char *note;
} GrammarBuilder;

PRINTF_LIKE(4)
Error *builder_error(const GrammarBuilder *builder, size_t line, const char *hint,
                     const char *pattern, ...);

// A use of the rule of this name, which may be defined later.
GrammarTerm builder_mention(GrammarBuilder *builder, Str name, size_t line);
// Starts the definition of a rule, which must get an alternative before the next one starts.
MUST_CHECK Error *builder_define(GrammarBuilder *builder, Str name, size_t line,
                                 GrammarRule **rule);
// A rule for a part of the one that is being defined.
GrammarRule *builder_imply(GrammarBuilder *builder);
// What `term` followed by `mark`, one of "+*?", stands for.
GrammarTerm builder_repeat(GrammarBuilder *builder, GrammarTerm term, char mark);
// Appends a term, unless it is empty text.
void builder_append(GrammarBuilder *builder, GrammarAlternative *alternative, GrammarTerm term);
// A reader asks as it goes, since a short file can stand for a huge grammar.
bool builder_is_too_large(const GrammarBuilder *builder);
MUST_CHECK Error *builder_check_size(const GrammarBuilder *builder, size_t line);

MUST_CHECK Error *builder_read_bnf(GrammarBuilder *builder);
MUST_CHECK Error *builder_read_json(GrammarBuilder *builder);

// Each rule after those that it uses, as far as recursion allows.
BuilderRules rules_in_order_of_use(Arena *arena, BuilderRules rules);
// Fills in what each rule reaches, its simplest tree, and whether it is a number. Fails when a rule
// derives no finite text, or only huge ones.
MUST_CHECK Error *rules_analyse(const GrammarBuilder *builder, BuilderRules rules,
                                BuilderRules ordered);
