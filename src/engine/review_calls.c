// What the tests' own calls say of a changed function.
#include "engine/inquiry.h"
#include "engine/review_parts.h"

#include <math.h>
#include <string.h>

enum { EXAMPLES = 3 };

static void take_differing_calls(Arena *arena, const CallTally *tally, Account *account) {
    size_t count = tally->differences.count;
    account->basis = BASIS_CALLS;
    account->obstacle = NULL;
    account->unreached = (Strings){0};
    account->explanation =
        (Explanation){EXPLAINED,
                      .english = format(arena, "in %zu of %zu call%s that the tests make", count,
                                        tally->compared, tally->compared == 1 ? "" : "s"),
                      .precision = NAN,
                      .recall = NAN,
                      .tried = tally->compared,
                      .reached = tally->reached,
                      .differing = count};
    for (size_t i = 0; i < MIN(count, EXAMPLES); i++)
        array_push(arena, &account->explanation.pairs, (MinimalPair){tally->differences.items[i]});
}

static Strings unreached_by_calls(const Review *review, size_t index, const Strings *generated) {
    Arena *arena = review->arena;
    Map reached = {0};
    array_each (call, &review->rehearsal.new.calls)
        array_each (mark, &call->reached)
            map_add(arena, &reached, KEY_OF(*mark));
    Nodes left = {0};
    array_each (statement, &review->changed.new)
        if (node_is_within(*statement, review->functions.items[index].nodes[1]) &&
            !map_get(&reached, KEY_OF(*statement)))
            array_push(arena, &left, *statement);
    Strings places = statement_places(arena, left);
    Strings both = {0};
    array_each (place, &places) {
        bool is_left = !generated;
        for (size_t i = 0; !is_left && i < generated->count; i++)
            is_left = strcmp(generated->items[i], *place) == 0;
        if (is_left)
            array_push(arena, &both, *place);
    }
    return both;
}

static const char *calls_excuse(const Review *review, size_t index) {
    if (!review->rehearsal.has_run)
        return review->has_tests ? "the tests did not run" : "no tests were found";
    if (review->rehearsal.tallies[index].compared)
        return "no test reaches its changed lines";
    array_each (call, &review->rehearsal.new.calls)
        if (call->function == index)
            return "the tests' calls begin differently in the two versions";
    return "no test calls it";
}

void review_weigh_calls(const Review *review, size_t index, Account *account) {
    const CallTally *tally = &review->rehearsal.tallies[index];
    Explanation *explanation = &account->explanation;
    account->calls = tally->compared;
    account->unpaired_calls = tally->unpaired;
    if (explanation->differing)
        return;
    if (tally->differences.count) {
        take_differing_calls(review->arena, tally, account);
        return;
    }
    account->unreached =
        unreached_by_calls(review, index, explanation->tried ? &account->unreached : NULL);
    if (explanation->status == NOT_EXERCISED && tally->reached) {
        account->basis = BASIS_CALLS;
        account->obstacle = NULL;
        *explanation = (Explanation){NO_DIFFERENCE, .precision = NAN, .recall = NAN,
                                     .tried = tally->compared, .reached = tally->reached};
    } else if (explanation->status == NOT_EXERCISED) {
        account->obstacle = format(
            review->arena, "%s, and %s",
            account->obstacle ? account->obstacle : "no generated input reaches its changed lines",
            calls_excuse(review, index));
    }
}
