// The choices that all kinds of variation share.
#include "inputs/vary/vary.h"

#include <math.h>

enum { LENGTH_TABLE = 3 };

bool vary_one_in(Varier *varier, size_t odds) {
    return random_below(varier->random, odds) == 0;
}

VaryHistory *vary_history(Varier *varier, const char *name) {
    VaryHistory *history = varier->histories ? map_get(varier->histories, str_of(name)) : NULL;
    if (!history && varier->histories)
        map_put(varier->history_arena, varier->histories, str_of(name),
                history = NEW(varier->history_arena, VaryHistory));
    return history;
}

size_t vary_turn(Varier *varier, const char *name, size_t table, size_t count) {
    VaryHistory *history = vary_history(varier, name);
    return history ? history->turns[table]++ % count : random_below(varier->random, count);
}

double vary_ceiling(Varier *varier, const char *name) {
    const VaryHistory *history = vary_history(varier, name);
    return history && history->ceiling > 0 ? history->ceiling : (double)INFINITY;
}

// Each long input costs time and memory, so the longest are tried only once.
size_t vary_long_length(Varier *varier, const char *name, bool is_text) {
    enum { REPEATED = 5, OF_LISTS = 6 };
    static const size_t lengths[] = {257, 17, 65, 129, 33, 1025, 4097, 65537};
    const InputClues *clues = varier->domain->clues;
    size_t once = !is_text                           ? OF_LISTS
                  : clues && clues->has_static_types ? COUNT_OF(lengths)
                                                     : COUNT_OF(lengths) - 1;
    size_t turn = vary_turn(varier, name, LENGTH_TABLE, SIZE_MAX);
    size_t length =
        turn < once ? lengths[turn] : lengths[turn % REPEATED] - random_below(varier->random, 3);
    return (double)length <= vary_ceiling(varier, name) ? length : 0;
}

// NULL when there are no clues.
static const LiteralClues *pick_literals(Varier *varier) {
    static const DomainInterest odds[] = {INTEREST_CHANGE,   INTEREST_CHANGE,   INTEREST_CHANGE,
                                          INTEREST_CHANGE,   INTEREST_FUNCTION, INTEREST_FUNCTION,
                                          INTEREST_FUNCTION, INTEREST_CALLEE,   INTEREST_NONE};
    const InputClues *clues = varier->domain->clues;
    return clues ? &clues->literals[odds[random_below(varier->random, COUNT_OF(odds))]] : NULL;
}

enum { TRIES = 6 };

static const Value *pick_constant(Varier *varier) {
    Values constants = varier->domain->constants;
    return constants.count ? &constants.items[random_below(varier->random, constants.count)] : NULL;
}

bool vary_code_number(Varier *varier, double *number) {
    for (size_t i = 0; i < TRIES; i++) {
        const LiteralClues *literals = pick_literals(varier);
        const Value *value =
            literals && literals->numbers.count
                ? &literals->numbers.items[random_below(varier->random, literals->numbers.count)]
            : i > TRIES / 2 ? pick_constant(varier)
                            : NULL;
        if (value && value_number(value, number) && isfinite(*number))
            return true;
    }
    return false;
}

Str vary_code_text(Varier *varier) {
    for (size_t i = 0; i < TRIES; i++) {
        const LiteralClues *literals = pick_literals(varier);
        Strs patterns = literals ? literals->patterns : (Strs){0};
        Strs texts = literals ? literals->texts : (Strs){0};
        if (patterns.count && (texts.count == 0 || vary_one_in(varier, 2)))
            return pattern_sample(varier->arena, varier->random,
                                  patterns.items[random_below(varier->random, patterns.count)],
                                  vary_one_in(varier, 3));
        if (texts.count)
            return texts.items[random_below(varier->random, texts.count)];
        const Value *constant = i > TRIES / 2 ? pick_constant(varier) : NULL;
        if (constant && constant->kind == VALUE_TEXT)
            return constant->text;
    }
    return STR("");
}
