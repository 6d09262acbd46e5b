// What follows from a grammar's rules: what each reaches, its simplest tree, and whether it is a
// number. Each fact is a least fixed point. A pass takes the rules in their order of use, so that
// few passes are needed.
#include "inputs/grammar/builder.h"

#include <ctype.h>

// Its depth is bounded by GRAMMAR_MOST_RULES.
static void add_after_used(BuilderRules rules, size_t index, bool *is_seen, BuilderRules *ordered) {
    if (is_seen[index])
        return;
    is_seen[index] = true;
    array_each (alternative, &rules.items[index]->alternatives)
        array_each (term, alternative)
            if (term->rule)
                add_after_used(rules, term->rule->index, is_seen, ordered);
    ordered->items[ordered->count++] = rules.items[index];
}

BuilderRules rules_in_order_of_use(Arena *arena, BuilderRules rules) {
    BuilderRules ordered = {NEW_ARRAY(arena, GrammarRule *, rules.count), 0, rules.count};
    bool *is_seen = NEW_ARRAY(arena, bool, rules.count);
    for (size_t i = 0; i < rules.count; i++)
        add_after_used(rules, i, is_seen, &ordered);
    return ordered;
}

// What a rule is known to reach is taken over, and not searched again.
static void find_reach(Arena *arena, BuilderRules rules) {
    const GrammarRule **pending = NEW_ARRAY(arena, const GrammarRule *, rules.count + 1);
    array_each (from, &rules) {
        bool *reaches = NEW_ARRAY(arena, bool, rules.count);
        size_t count = 0;
        pending[count++] = *from;
        while (count) {
            const GrammarRule *rule = pending[--count];
            for (size_t i = 0; rule->reaches && i < rules.count; i++)
                reaches[i] |= rule->reaches[i];
            if (rule->reaches)
                continue;
            array_each (alternative, &rule->alternatives)
                array_each (term, alternative)
                    if (term->rule && !reaches[term->rule->index]) {
                        reaches[term->rule->index] = true;
                        pending[count++] = term->rule;
                    }
        }
        (*from)->reaches = reaches;
        (*from)->is_recursive = reaches[(*from)->index];
    }
}

// Whether each term has a simplest tree so far, and the whole could rival the rule's own.
static bool may_improve(const GrammarRule *rule, const GrammarAlternative *alternative) {
    size_t size = 0;
    size_t nodes = 0;
    array_each (term, alternative) {
        const GrammarTree *tree = term->rule ? term->rule->shortest : term->leaf;
        if (!tree)
            return false;
        size += tree->text.size;
        nodes += tree->nodes;
    }
    return nodes <= GRAMMAR_LONGEST_TEXT &&
           size <= (rule->shortest ? rule->shortest->text.size : GRAMMAR_LONGEST_TEXT);
}

static bool improve_shortest(Arena *arena, Arena *scratch, GrammarRule *rule) {
    bool improved = false;
    for (size_t i = 0; i < rule->alternatives.count; i++) {
        if (!may_improve(rule, &rule->alternatives.items[i]))
            continue;
        arena_reset(scratch);
        if (rule->shortest &&
            !text_is_simpler(tree_make(scratch, rule, i, NULL)->text, rule->shortest->text))
            continue;
        rule->shortest = tree_make(arena, rule, i, NULL);
        improved = true;
    }
    return improved;
}

static void find_shortest(Arena *arena, BuilderRules rules) {
    Arena *scratch = arena_new();
    for (bool changed = true; changed;) {
        changed = false;
        array_each (rule, &rules)
            changed |= improve_shortest(arena, scratch, *rule);
    }
    arena_free(scratch);
}

// Of the rules with no tree, one that is the cause and does not merely use another.
static const GrammarRule *find_culprit(BuilderRules rules) {
    const GrammarRule *culprit = NULL;
    array_each (each, &rules) {
        const GrammarRule *rule = *each;
        if (!rule->shortest &&
            (!culprit || (rule_reaches(culprit, rule) && !rule_reaches(rule, culprit))))
            culprit = rule;
    }
    return culprit;
}

// The states of a recogniser of decimal numbers.
enum { BEGUN, SIGNED, WHOLE, POINT, FRACTION, MARK, MARK_SIGNED, EXPONENT, NO_NUMBER, STATES };

static unsigned number_step(unsigned state, char byte) {
    static const uint8_t on_digit[STATES] = {WHOLE,    WHOLE,    WHOLE,    FRACTION, FRACTION,
                                             EXPONENT, EXPONENT, EXPONENT, NO_NUMBER};
    if (isdigit((uint8_t)byte))
        return on_digit[state];
    if (byte == '-' || byte == '+')
        return state == BEGUN ? SIGNED : state == MARK ? MARK_SIGNED : NO_NUMBER;
    if (byte == 'e' || byte == 'E')
        return state == WHOLE || state == FRACTION ? MARK : NO_NUMBER;
    return byte == '.' && state == WHOLE ? POINT : NO_NUMBER;
}

// For each state, the set of states in which some text of a rule leaves the recogniser.
typedef struct {
    unsigned from[STATES];
} Moves;

static unsigned states_after(const GrammarTerm *term, const Moves *moves, unsigned before) {
    unsigned after = 0;
    for (unsigned state = 0; state < STATES; state++) {
        if (!(before >> state & 1))
            continue;
        unsigned end = state;
        for (size_t i = 0; i < term->text.size && end != NO_NUMBER; i++)
            end = number_step(end, term->text.data[i]);
        after |= term->rule ? moves[term->rule->index].from[state] : 1U << end;
    }
    return after;
}

static bool extend_moves(const GrammarRule *rule, Moves *moves) {
    bool changed = false;
    for (unsigned state = 0; state < STATES; state++)
        array_each (alternative, &rule->alternatives) {
            unsigned states = 1U << state;
            array_each (term, alternative)
                states = states_after(term, moves, states);
            changed |= (states & ~moves[rule->index].from[state]) != 0;
            moves[rule->index].from[state] |= states;
        }
    return changed;
}

static void find_numbers(Arena *arena, BuilderRules rules) {
    Moves *moves = NEW_ARRAY(arena, Moves, rules.count);
    for (bool changed = true; changed;) {
        changed = false;
        array_each (rule, &rules)
            changed |= extend_moves(*rule, moves);
    }
    array_each (rule, &rules) {
        unsigned ends = moves[(*rule)->index].from[BEGUN];
        (*rule)->is_integer = ends == 1U << WHOLE;
        (*rule)->is_number = !(ends & ~(1U << WHOLE | 1U << FRACTION | 1U << EXPONENT));
    }
}

Error *rules_analyse(const GrammarBuilder *builder, BuilderRules rules, BuilderRules ordered) {
    find_reach(builder->arena, ordered);
    find_shortest(builder->arena, ordered);
    const GrammarRule *culprit = find_culprit(rules);
    if (culprit && culprit->is_recursive)
        return builder_error(builder, culprit->line,
                             "give it an alternative that does not lead back to it",
                             "%s never terminates: it derives no finite text", culprit->name);
    if (culprit)
        return builder_error(builder, culprit->line, "give it a shorter alternative",
                             "even the shortest derivation of %s has over a million parts",
                             culprit->name);
    find_numbers(builder->arena, ordered);
    return NULL;
}
