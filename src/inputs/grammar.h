// Context-free grammars over bytes, and their derivation trees. A grammar is safe to share between
// threads.
#pragma once

#include "base/error.h"
#include "base/random.h"

enum {
    GRAMMAR_MOST_RULES = 5000,
    GRAMMAR_MOST_PARTS = 1000 * 1000, // uses of rules, and bytes of text
    GRAMMAR_LONGEST_TEXT = 1 << 20,
};

// The names that grammar_load takes in place of a file.
#define BUILTIN_GRAMMARS "numbers json csv argv text"

typedef struct GrammarRule GrammarRule;
typedef struct GrammarTree GrammarTree;

// A nonterminal, or else literal text, which is never empty.
typedef struct {
    const GrammarRule *rule;
    Str text;
    const GrammarTree *leaf; // the text as a tree
} GrammarTerm;

typedef Array(GrammarTerm) GrammarAlternative; // empty for ""

struct GrammarRule {
    const char *name; // with its brackets, as in "<digit>"
    size_t index;     // in Grammar.rules
    Array(GrammarAlternative) alternatives;
    size_t line;       // of its definition
    bool is_implied;   // it stands for a repetition, an option, a range or a group
    bool is_recursive; // it can occur below itself
    bool is_number;    // all that it derives is decimal numbers, such as "-1", "007" or "2.5e3"
    bool is_integer;   // and none has a point or an exponent
    const GrammarTree *shortest; // its simplest tree, in the order of text_is_simpler
    const bool *reaches;         // by index: whether that rule can occur below this one
};

typedef struct {
    Array(const GrammarRule *) rules;
    const GrammarRule *start; // always named "<start>"
    const char *note; // a guess that was made in reading it, which the user should hear; or NULL
    const struct GrammarSlots *slots; // for the parser
} Grammar;

// Trees never change, so they share subtrees, and a pointer does not identify a position: a
// GrammarPlace does. A tree can be as deep as its text is long, so walk it with tree_places, not by
// recursion.
struct GrammarTree {
    const GrammarRule *rule; // NULL for literal text
    size_t alternative;
    const GrammarTree **kids; // one for each term of the alternative
    size_t count;
    Str text;     // all that it derives
    size_t nodes; // the nonterminals in it, itself included
};

typedef Array(const GrammarTree *) GrammarTrees;

// Reads ISLa BNF or Fuzzing Book JSON, whichever `bytes` hold. `name` is the file, for messages.
MUST_CHECK Error *grammar_read(Arena *arena, const char *name, Str bytes, const Grammar **grammar);
// Reads the grammar in a file; or the built-in grammar of that name, where no such file exists.
MUST_CHECK Error *grammar_load(Arena *arena, const char *path, const Grammar **grammar);
// As plain ISLa BNF, which grammar_read takes.
Str grammar_write(Arena *arena, const Grammar *grammar);
// Appends text in double quotes, as BNF and ISLa spell it.
void grammar_quote(Buffer *out, Str text);

// The rule of a name such as "<digit>", or NULL.
const GrammarRule *grammar_rule(const Grammar *grammar, Str name);

static inline bool rule_reaches(const GrammarRule *from, const GrammarRule *to) {
    return from->reaches[to->index];
}

typedef struct {
    const GrammarTree *tree; // always the same one of an ambiguous text; NULL when there is none
    size_t failed_at; // without a tree: the offset of the first byte that no derivation takes
    // Without a tree: why the parser gave up, as in "is longer than 1 MiB". NULL when the text is
    // not in the grammar.
    const char *refusal;
} GrammarParse;

// Parses text as a rule. The tree points into `text`.
GrammarParse grammar_parse_as(const Grammar *grammar, Arena *arena, const GrammarRule *rule,
                              Str text);
// The tree of grammar_parse_as for the start rule. `failed_at` may be NULL.
const GrammarTree *grammar_parse(const Grammar *grammar, Arena *arena, Str text, size_t *failed_at);
// Parses text as the start rule. A text with no tree is an error that starts with `what` and shows
// the position.
MUST_CHECK Error *grammar_require(const Grammar *grammar, Arena *arena, const char *what, Str text,
                                  const GrammarTree **tree);

// A nonterminal at one position in a tree.
typedef struct {
    const GrammarTree *tree;
    size_t parent; // its index among the places; that of the root is 0
    size_t kid;    // the index in the parent's kids
    size_t depth;
    size_t offset; // of its text in the root's
    size_t end;    // the places after this one and before `end` are those below it
} GrammarPlace;

typedef Array(GrammarPlace) GrammarPlaces;

// Every nonterminal of a tree: the root first, and each before those below it and to its right.
GrammarPlaces tree_places(Arena *arena, const GrammarTree *tree);
// The tree of `places` with `with`, which is of the same rule, at the place `at`.
const GrammarTree *tree_replace(Arena *arena, GrammarPlaces places, size_t at,
                                const GrammarTree *with);
// `kids` has one tree for each term and is kept. A NULL among them becomes the term's simplest.
const GrammarTree *tree_make(Arena *arena, const GrammarRule *rule, size_t alternative,
                             const GrammarTree **kids);
// The kids for another alternative of a tree's rule: the tree's own where one fits, else NULL.
const GrammarTree **tree_reuse_kids(Arena *arena, const GrammarTree *tree, size_t alternative);
// A tree of a rule that derives numbers with this value, or NULL when no usual spelling is one.
const GrammarTree *tree_of_number(const Grammar *grammar, Arena *arena, const GrammarRule *rule,
                                  double value);
// The value of a tree whose rule derives numbers.
double tree_number(Arena *arena, const GrammarTree *tree);

// In an ambiguous grammar, a tree from the functions below need not be the one that its text parses
// to. Parse the text where that matters.

// A random tree of a rule, of modest and varied size.
const GrammarTree *grammar_generate(const Grammar *grammar, Arena *arena, Random *random,
                                    const GrammarRule *rule);
// A random tree of `rule` that holds `inner`, whose rule it must be or reach.
const GrammarTree *grammar_generate_around(const Grammar *grammar, Arena *arena, Random *random,
                                           const GrammarRule *rule, const GrammarTree *inner);
// Up to `most` distinct trees that together hold every k-path: each chain of k alternatives in
// which one expands a term of the one before. With k = 1, that is every alternative.
GrammarTrees grammar_cover(const Grammar *grammar, Arena *arena, Random *random, size_t k,
                           size_t most);

// A tree that differs from `tree` in one place, unless the grammar seems to have no other.
const GrammarTree *tree_mutate(const Grammar *grammar, Arena *arena, Random *random,
                               const GrammarTree *tree);
// The tree of `places`, mutated at the place `at`. Its text may turn out the same.
const GrammarTree *tree_mutate_at(const Grammar *grammar, Arena *arena, Random *random,
                                  GrammarPlaces places, size_t at);
// The tree of `places` with `inner` somewhere at or below the place `within`, as one more item of a
// list where that can be. NULL when no such place can hold it.
const GrammarTree *tree_insert(const Grammar *grammar, Arena *arena, Random *random,
                               GrammarPlaces places, size_t within, const GrammarTree *inner);
// A random place. Each rule is as likely as any other, so that characters do not crowd out the
// rest.
size_t places_pick(GrammarPlaces places, Random *random);

// Trees that are simpler by one step, the largest step first. Of a huge tree, only the largest.
GrammarTrees tree_simplify(const Grammar *grammar, Arena *arena, const GrammarTree *tree);
// Shorter, or else earlier in an alphabet that runs from letters through digits to the rest.
bool text_is_simpler(Str a, Str b);
