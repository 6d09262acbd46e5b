// The inside of a formula: a tree of phrases, each of which stands for a truth, a part of the
// input, a number or a text. A part, number or text may be absent, and an atom over it is false.
#pragma once

#include "difftest/comparison.h"
#include "explain/automaton.h"
#include "explain/view.h"

#include <assert.h>

typedef enum {
    // Truths. An "and" of nothing is true, and an "or" of nothing is false.
    SAY_AND,
    SAY_OR,
    SAY_NOT,
    SAY_SOME, // a part of `kind` makes the operand true as SAY_IT
    SAY_LESS,
    SAY_AT_MOST,
    SAY_EQUAL,
    SAY_UNEQUAL,
    SAY_AT_LEAST,
    SAY_GREATER,
    SAY_SAME, // two texts
    SAY_CONTAINS,
    SAY_STARTS,
    SAY_ENDS,
    SAY_CONSISTS, // each byte of a text is in a SAY_CLASS
    SAY_MATCHES,  // `automaton` accepts a text
    SAY_PRESENT,
    SAY_NULL,
    SAY_INSIDE,  // a part lies in one of `kind`
    SAY_REPEATS, // a part equals an earlier one of its kind
    // Parts. Each has the `kind` of what it stands for.
    SAY_INPUT,
    SAY_IT,
    SAY_NTH,  // part `number`, from 0, of `kind` in another
    SAY_LAST, // of `kind` in another
    SAY_NEXT, // as view_next
    // Numbers.
    SAY_CONSTANT,
    SAY_VALUE,
    SAY_LENGTH,
    SAY_COUNT, // of the parts of `kind` in another
    SAY_SUM,   // of their values
    SAY_POSITION,
    SAY_OCCURRENCES, // of the byte `text` in a text
    SAY_PLUS,
    SAY_MINUS,
    SAY_TIMES,
    SAY_MODULO, // never negative
    SAY_ABSOLUTE,
    SAY_RESULT,  // of the subject, when a part is its input
    SAY_SIGHTED, // the variable named `text` at the changed line; `number` is a Pick
    // Texts.
    SAY_LITERAL,
    SAY_TEXT,
    SAY_LEAD,         // the literal text just before a part in its alternative
    SAY_OUTCOME,      // as SAY_RESULT
    SAY_SIGHTED_TEXT, // its first value, where that is text
    SAY_CLASS,        // any one byte of the ByteClass `number`; only as what a text is searched for
} Say;

// Which of the values that a variable had, when the changed line ran more than once.
typedef enum { PICK_FIRST, PICK_LOWEST, PICK_HIGHEST, PICK_SMALLEST } Pick;

typedef struct Phrase Phrase;
typedef Array(const Phrase *) Phrases;

struct Phrase {
    Say say;
    Phrases operands;
    const Kind *kind;
    double number;
    Str text;
    const Automaton *automaton;

    // These follow from the above.
    double cost;   // about the bits that it takes to say; the learner prefers few
    size_t atoms;  // 0 for what is no truth
    uint64_t hash; // equal for equal phrases
    bool needs_subject;
};

// What is known of each Say. In `operands`, t is a truth, p a part, n a number, s a text, c a text
// or a class, and * any number of truths. In `keeps`, k is a kind, n a number, s a text and a an
// automaton.
typedef struct {
    const char *name; // in saved files
    char sort;
    const char *operands, *keeps;
    double cost;
} SayFacts;

const SayFacts *say_facts(Say say);
bool say_is_comparison(Say say);
// For comparisons: the one that holds when this does not, and the same with its sides exchanged.
Say say_opposite(Say say);
Say say_mirrored(Say say);
bool say_compares(Say say, double a, double b);

// Completes a copy of `draft`, with up to two operands if it has none yet.
const Phrase *phrase_make(Arena *arena, Phrase draft, const Phrase *first, const Phrase *second);
const Phrase *phrase_of(Arena *arena, Say say, const Phrase *first, const Phrase *second);
const Phrase *phrase_of_kind(Arena *arena, Say say, const Kind *kind, const Phrase *operand);
const Phrase *phrase_constant(Arena *arena, double number);
const Phrase *phrase_literal(Arena *arena, Str text);
// `term` against a constant of this cost. A difference against 0 becomes a comparison of its two
// sides.
const Phrase *phrase_compare(Arena *arena, const Phrase *term, Say say, double constant,
                             double cost);
const Phrase *phrase_not(Arena *arena, const Phrase *truth);
// SAY_AND or SAY_OR, flattened, without repeats, and in a fixed order.
const Phrase *phrase_join(Arena *arena, Say say, Phrases truths);
const Phrase *phrase_join_two(Arena *arena, Say say, const Phrase *a, const Phrase *b);
// A deep copy.
const Phrase *phrase_copy(Arena *arena, const Phrase *phrase);

static inline const Phrase *phrase_operand(const Phrase *phrase, size_t index) {
    assert(index < phrase->operands.count && phrase->operands.items);
    return phrase->operands.items[index];
}

static inline bool phrase_is_junction(const Phrase *phrase) {
    return phrase->say == SAY_AND || phrase->say == SAY_OR;
}

// The operands of a junction of this kind; for anything else, the phrase alone.
Phrases phrase_members(Arena *arena, Say say, const Phrase *phrase);
bool phrase_mentions(const Phrase *phrase, Say say);
// Whether a number can have a fraction.
bool term_is_real(const Phrase *term);

// What a constant adds to the cost: little for 0, and more for each digit.
double constant_cost(double number);
// With the fewest digits that read back as it, and no exponent unless it is huge or tiny.
const char *constant_text(Arena *arena, double number);
// The cheapest constant strictly between two numbers, nearest to their middle. NAN when none is.
double constant_between(double low, double high, bool is_real);
