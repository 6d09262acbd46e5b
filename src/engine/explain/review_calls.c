// What the tests' own calls say of a changed function.
#include "engine/explain/review.h"

#include <math.h>

enum { EXAMPLES = 3 };

static void take_differing_calls(Arena *arena, const CallPairs *tally, ExplainAccount *account) {
    size_t count = tally->differences.count;
    account->basis = BASIS_CALLS;
    account->obstacle = NULL;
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
        array_push(arena, &account->explanation.pairs,
                   (ExplainMinimalPair){tally->differences.items[i]});
}

static const char *why_no_calls(const Review *review, size_t index) {
    if (!review->captured.has_run)
        return review->has_tests ? "the tests did not run" : "no tests were found";
    if (review->captured.tallies[index].compared)
        return "no test reaches its changed lines";
    array_each (call, &review->captured.new.calls)
        if (call->function == index)
            return "the tests' calls begin differently in the two versions";
    return "no test calls it";
}

void review_weigh_calls(const Review *review, size_t index, ExplainAccount *account) {
    const CallPairs *tally = &review->captured.tallies[index];
    Explanation *explanation = &account->explanation;
    account->calls = tally->compared;
    account->unpaired_calls = tally->unpaired;
    if (explanation->differing)
        return;
    if (tally->differences.count) {
        take_differing_calls(review->arena, tally, account);
        return;
    }
    if (explanation->status == NOT_EXERCISED && tally->reached) {
        account->basis = BASIS_CALLS;
        account->obstacle = NULL;
        *explanation = (Explanation){NO_DIFFERENCE, .precision = NAN, .recall = NAN,
                                     .tried = tally->compared, .reached = tally->reached};
    } else if (explanation->status == NOT_EXERCISED) {
        account->obstacle = format(
            review->arena, "%s, and %s",
            account->obstacle ? account->obstacle : "no generated input reaches its changed lines",
            why_no_calls(review, index));
    }
}
