#include "explain/phrase.h"

#include "base/map.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

static const SayFacts facts[] = {
    [SAY_AND] = {"and", 't', "*", "", 0.5},
    [SAY_OR] = {"or", 't', "*", "", 1},
    [SAY_NOT] = {"not", 't', "t", "", 1},
    [SAY_SOME] = {"some", 't', "t", "k", 3},
    [SAY_LESS] = {"<", 't', "nn", "", 6},
    [SAY_AT_MOST] = {"<=", 't', "nn", "", 6.1},
    [SAY_EQUAL] = {"==", 't', "nn", "", 5.9},
    [SAY_UNEQUAL] = {"!=", 't', "nn", "", 6.2},
    [SAY_AT_LEAST] = {">=", 't', "nn", "", 6.1},
    [SAY_GREATER] = {">", 't', "nn", "", 6},
    [SAY_SAME] = {"is", 't', "ss", "", 6},
    [SAY_CONTAINS] = {"contains", 't', "sc", "", 7.5},
    [SAY_STARTS] = {"starts", 't', "sc", "", 8},
    [SAY_ENDS] = {"ends", 't', "sc", "", 8},
    [SAY_CONSISTS] = {"consists", 't', "sc", "", 9},
    [SAY_MATCHES] = {"matches", 't', "s", "a", 40},
    [SAY_PRESENT] = {"present", 't', "p", "", 6},
    [SAY_NULL] = {"null", 't', "p", "", 6},
    [SAY_INSIDE] = {"inside", 't', "p", "k", 8},
    [SAY_REPEATS] = {"repeats", 't', "p", "", 10},
    [SAY_INPUT] = {"input", 'p', "", "k", 0},
    [SAY_IT] = {"it", 'p', "", "k", 0},
    [SAY_NTH] = {"nth", 'p', "p", "kn", 1},
    [SAY_LAST] = {"last", 'p', "p", "k", 4.5},
    [SAY_NEXT] = {"next", 'p', "p", "k", 4},
    [SAY_CONSTANT] = {"number", 'n', "", "n", 0},
    [SAY_VALUE] = {"value", 'n', "p", "", 0},
    [SAY_LENGTH] = {"length", 'n', "p", "", 1.5},
    [SAY_COUNT] = {"count", 'n', "p", "k", 2},
    [SAY_SUM] = {"sum", 'n', "p", "k", 6},
    [SAY_POSITION] = {"position", 'n', "p", "", 2},
    [SAY_OCCURRENCES] = {"occurrences", 'n', "s", "s", 4},
    [SAY_PLUS] = {"+", 'n', "nn", "", 5},
    [SAY_MINUS] = {"-", 'n', "nn", "", 5},
    [SAY_TIMES] = {"*", 'n', "nn", "", 7},
    [SAY_MODULO] = {"mod", 'n', "nn", "", 3},
    [SAY_ABSOLUTE] = {"abs", 'n', "n", "", 5},
    [SAY_RESULT] = {"result", 'n', "p", "", 24},
    [SAY_SIGHTED] = {"sighted", 'n', "", "sn", 50},
    [SAY_LITERAL] = {"literal", 's', "", "s", 0},
    [SAY_TEXT] = {"text", 's', "p", "", 0},
    [SAY_LEAD] = {"lead", 's', "p", "", 1},
    [SAY_OUTCOME] = {"outcome", 's', "p", "", 26},
    [SAY_SIGHTED_TEXT] = {"sighted-text", 's', "", "s", 50},
    [SAY_CLASS] = {"class", 'c', "", "n", 4},
};

const SayFacts *say_facts(Say say) {
    return &facts[say];
}

bool say_is_comparison(Say say) {
    return say >= SAY_LESS && say <= SAY_GREATER;
}

Say say_opposite(Say say) {
    static const Say opposites[] = {SAY_AT_LEAST, SAY_GREATER, SAY_UNEQUAL,
                                    SAY_EQUAL,    SAY_LESS,    SAY_AT_MOST};
    return opposites[say - SAY_LESS];
}

Say say_mirrored(Say say) {
    return say == SAY_EQUAL || say == SAY_UNEQUAL ? say : (Say)(SAY_LESS + SAY_GREATER - say);
}

bool say_compares(Say say, double a, double b) {
    switch (say) {
    case SAY_LESS: return a < b;
    case SAY_AT_MOST: return a <= b;
    case SAY_EQUAL: return a == b;
    case SAY_AT_LEAST: return a >= b;
    case SAY_GREATER: return a > b;
    default: return a < b || a > b;
    }
}

static int significant_digits(double number) {
    double size = fabs(number);
    if (size < 1e15 && size == floor(size)) {
        int64_t whole = (int64_t)size;
        while (whole > 0 && whole % 10 == 0)
            whole /= 10;
        int digits = 1;
        for (; whole >= 10; whole /= 10)
            digits++;
        return digits;
    }
    for (int digits = 1; digits < 17; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*e", digits - 1, number);
        if (strtod(text, NULL) == number)
            return digits;
    }
    return 17;
}

double constant_cost(double number) {
    if (number == 0)
        return 0.5;
    double size = fabs(number);
    double cost = 0.5 + 2.0 * MIN(significant_digits(number), 8) + (number < 0 ? 0.5 : 0);
    cost -= fmod(size, 5) == 0 ? 0.3 : 0;
    return cost + (size == floor(size) ? 0 : 1) + MIN(fabs(log10(size)), 4) / 4;
}

const char *constant_text(Arena *arena, double number) {
    if (number == 0)
        return "0";
    int digits = significant_digits(number);
    int exponent = (int)floor(log10(fabs(number)));
    if (exponent < -6 || exponent > 18)
        return format(arena, "%.*g", digits, number);
    return format(arena, "%.*f", MAX(digits - 1 - exponent, 0), number);
}

double constant_between(double low, double high, bool is_real) {
    if (low < 0 && high > 0)
        return 0;
    double middle = low / 2 + high / 2;
    if (!isfinite(middle) || low >= high)
        return NAN;
    int exponent = (int)ceil(log10(MAX(fabs(low), fabs(high))));
    for (int last = is_real ? exponent - 15 : 0; exponent >= last; exponent--) {
        // Dividing by an exact power of ten gives the double nearest to the decimal.
        double power = pow(10, abs(exponent));
        double rounded =
            exponent < 0 ? round(middle * power) / power : round(middle / power) * power;
        if (rounded > low && rounded < high)
            return rounded;
    }
    return NAN;
}

static bool is_alternative(const Rule *rule, Str text) {
    array_each (alternative, &rule->alternatives)
        if (alternative->count == 1 && !alternative->items[0].rule &&
            str_equal(alternative->items[0].text, text))
            return true;
    return false;
}

// People name a grammar's alternative sooner than a piece of text that happens to give it away.
static double text_test_cost(Say say, const Phrase *text, const Phrase *needle) {
    const Kind *kind = text->say == SAY_TEXT ? phrase_operand(text, 0)->kind : NULL;
    if (!kind || kind->shape || needle->say == SAY_TEXT)
        return 0;
    if (say == SAY_SAME)
        return is_alternative(kind->rule, needle->text) ? 2 - needle->cost : 0;
    bool is_plain =
        needle->text.size > 0 && !byte_class_has(CLASS_PUNCTUATION, needle->text.data[0]);
    return is_plain && needle->text.size < 3 ? 4 : 1.5;
}

static double own_cost(const Phrase *phrase) {
    double cost = facts[phrase->say].cost;
    if (phrase->say == SAY_CONSTANT)
        cost += constant_cost(phrase->number);
    if (phrase->say == SAY_LITERAL || phrase->say == SAY_OCCURRENCES)
        cost += 1 + 2 * (double)phrase->text.size;
    if (phrase->say >= SAY_SAME && phrase->say <= SAY_CONSISTS)
        cost += text_test_cost(phrase->say, phrase_operand(phrase, 0), phrase_operand(phrase, 1));
    if (phrase->say == SAY_NTH) {
        const Kind *outer = phrase_operand(phrase, 0)->kind;
        assert(phrase->kind);
        cost += outer->holds[phrase->kind->index] == HOLDS_MANY ? 3 + 2 * phrase->number : 0;
    }
    if (phrase->say == SAY_SIGHTED)
        cost += phrase->number;
    if (phrase->automaton)
        cost += automaton_cost(phrase->automaton);
    // Of two rules that say the same, the one that the grammar's author put first is the plainer.
    bool names_kind = phrase->kind && phrase->say != SAY_INPUT && phrase->say != SAY_IT;
    return cost + (names_kind ? (double)MIN(phrase->kind->index, 200) / 1000 : 0);
}

const Phrase *phrase_make(Arena *arena, Phrase draft, const Phrase *first, const Phrase *second) {
    if (first) {
        const Phrase *both[] = {first, second};
        size_t count = second ? 2 : 1;
        draft.operands = (Phrases){arena_copy(arena, both, count * sizeof *both), count, count};
    }
    draft.number += 0.0; // -0 becomes 0
    struct {
        uint64_t say, kind, automaton;
        double number;
    } own = {draft.say, draft.kind ? draft.kind->index + 1 : 0,
             draft.automaton ? str_hash(KEY_OF(*draft.automaton), 0) : 0, draft.number};
    draft.hash = str_hash(draft.text, str_hash(KEY_OF(own), 0));
    draft.cost = own_cost(&draft);
    draft.atoms = facts[draft.say].sort == 't' && draft.say > SAY_SOME;
    draft.needs_subject = draft.say == SAY_RESULT || draft.say == SAY_OUTCOME ||
                          draft.say == SAY_SIGHTED || draft.say == SAY_SIGHTED_TEXT;
    array_each (operand, &draft.operands) {
        draft.hash = str_hash(KEY_OF((*operand)->hash), draft.hash);
        draft.cost += (*operand)->cost;
        draft.atoms += (*operand)->atoms;
        draft.needs_subject |= (*operand)->needs_subject;
    }
    return arena_copy(arena, &draft, sizeof draft);
}

const Phrase *phrase_of(Arena *arena, Say say, const Phrase *first, const Phrase *second) {
    return phrase_make(arena, (Phrase){say}, first, second);
}

const Phrase *phrase_of_kind(Arena *arena, Say say, const Kind *kind, const Phrase *operand) {
    return phrase_make(arena, (Phrase){say, .kind = kind}, operand, NULL);
}

const Phrase *phrase_constant(Arena *arena, double number) {
    return phrase_make(arena, (Phrase){SAY_CONSTANT, .number = number}, NULL, NULL);
}

const Phrase *phrase_literal(Arena *arena, Str text) {
    return phrase_make(arena, (Phrase){SAY_LITERAL, .text = str_copy(arena, text)}, NULL, NULL);
}

const Phrase *phrase_compare(Arena *arena, const Phrase *term, Say say, double constant,
                             double cost) {
    if (term->say == SAY_MINUS && constant == 0)
        return phrase_of(arena, say, phrase_operand(term, 0), phrase_operand(term, 1));
    if (term->say == SAY_MINUS && constant < 0) {
        term = phrase_of(arena, SAY_MINUS, phrase_operand(term, 1), phrase_operand(term, 0));
        return phrase_compare(arena, term, say_mirrored(say), -constant, cost);
    }
    Phrase bound = *phrase_constant(arena, constant);
    bound.cost = cost;
    return phrase_of(arena, say, term, arena_copy(arena, &bound, sizeof bound));
}

const Phrase *phrase_not(Arena *arena, const Phrase *truth) {
    return truth->say == SAY_NOT ? phrase_operand(truth, 0)
                                 : phrase_of(arena, SAY_NOT, truth, NULL);
}

Phrases phrase_members(Arena *arena, Say say, const Phrase *phrase) {
    Phrases members = {0};
    if (phrase->say != say)
        array_push(arena, &members, phrase);
    else
        array_append(arena, &members, phrase->operands);
    return members;
}

// The first kind that it names, so that a formula reads in the order of the fields.
static size_t first_kind(const Phrase *phrase) {
    if (phrase->say == SAY_INPUT || phrase->say == SAY_IT)
        return 0;
    size_t first = phrase->operands.count > 0 ? first_kind(phrase_operand(phrase, 0)) : 0;
    return first == 0 && phrase->kind ? phrase->kind->index : first;
}

static int compare_truths(const void *left, const void *right) {
    const Phrase *a = *(const Phrase *const *)left;
    const Phrase *b = *(const Phrase *const *)right;
    if (phrase_is_junction(a) != phrase_is_junction(b))
        return ORDER(phrase_is_junction(a), phrase_is_junction(b));
    if (first_kind(a) != first_kind(b))
        return ORDER(first_kind(a), first_kind(b));
    return a->cost != b->cost ? ORDER(a->cost, b->cost) : ORDER(a->hash, b->hash);
}

const Phrase *phrase_join(Arena *arena, Say say, Phrases truths) {
    Phrases all = {0};
    array_each (truth, &truths) {
        if (phrase_is_junction(*truth) && (*truth)->say != say && (*truth)->operands.count == 0)
            return *truth;
        Phrases members = phrase_members(arena, say, *truth);
        array_each (member, &members) {
            bool is_new = true;
            array_each (known, &all)
                is_new &= (*known)->hash != (*member)->hash;
            if (is_new)
                array_push(arena, &all, *member);
        }
    }
    array_sort(&all, compare_truths);
    return all.count == 1 ? all.items[0] : phrase_make(arena, (Phrase){say, all}, NULL, NULL);
}

const Phrase *phrase_join_two(Arena *arena, Say say, const Phrase *a, const Phrase *b) {
    const Phrase *both[] = {a, b};
    return phrase_join(arena, say, (Phrases){both, 2, 2});
}

const Phrase *phrase_copy(Arena *arena, const Phrase *phrase) {
    Phrase *copy = arena_copy(arena, phrase, sizeof *phrase);
    copy->operands = (Phrases){0};
    array_each (operand, &phrase->operands)
        array_push(arena, &copy->operands, phrase_copy(arena, *operand));
    copy->text = str_copy(arena, phrase->text);
    if (phrase->automaton)
        copy->automaton = arena_copy(arena, phrase->automaton, sizeof(Automaton));
    return copy;
}

bool phrase_mentions(const Phrase *phrase, Say say) {
    array_each (operand, &phrase->operands)
        if (phrase_mentions(*operand, say))
            return true;
    return phrase->say == say;
}

bool term_is_real(const Phrase *term) {
    if (term->say == SAY_VALUE)
        return phrase_operand(term, 0)->kind->is_real;
    if (term->say == SAY_CONSTANT)
        return term->number != floor(term->number);
    bool is_real = term->needs_subject || (term->say == SAY_SUM && term->kind->is_real);
    array_each (operand, &term->operands)
        is_real |= term_is_real(*operand);
    return is_real;
}
