// A grammar that is being read. Both readers fill one, and draft_finish checks and analyses it.
#pragma once

#include "base/map.h"
#include "inputs/grammar.h"

typedef Array(Rule *) Rules;

typedef struct {
    Arena *arena;
    const char *file;
    Str source;
    Map named;
    Rules mentioned; // until one is defined, its line is that of its first use
    Rules defined;
    Rules implied;
    size_t parts;
    const char *note;
} Draft;

PRINTF_LIKE(4)
Error *draft_error(const Draft *draft, size_t line, const char *hint, const char *pattern, ...);

// A use of the rule of this name, which may be defined later.
Term draft_mention(Draft *draft, Str name, size_t line);
// Starts the definition of a rule, which must get an alternative before the next one starts.
MUST_CHECK Error *draft_define(Draft *draft, Str name, size_t line, Rule **rule);
// A rule for a part of the one that is being defined.
Rule *draft_imply(Draft *draft);
// What `term` followed by `mark`, one of "+*?", stands for.
Term draft_repeat(Draft *draft, Term term, char mark);
// Appends a term, unless it is empty text.
void draft_append(Draft *draft, Alternative *alternative, Term term);
// A reader asks as it goes, since a short file can stand for a huge grammar.
bool draft_is_too_large(const Draft *draft);
MUST_CHECK Error *draft_check_size(const Draft *draft, size_t line);

MUST_CHECK Error *draft_read_bnf(Draft *draft);
MUST_CHECK Error *draft_read_json(Draft *draft);

// Each rule after those that it uses, as far as recursion allows.
Rules rules_in_order_of_use(Arena *arena, Rules rules);
// Fills in what each rule reaches, its simplest tree, and whether it is a number. Fails when a rule
// derives no finite text, or only huge ones.
MUST_CHECK Error *rules_analyse(const Draft *draft, Rules rules, Rules ordered);
