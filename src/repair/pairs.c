#include "repair/pairs.h"

#include "lang/evaluate.h"
#include "repair/tuning.h"

enum { WORDS = PAIR_DEMANDS / 64 };

// A test that can be one side of a pair, and the demands that it meets by itself.
typedef struct {
    const Filling *test;
    uint64_t settles[WORDS];
} Part;

typedef Array(Part) Parts;

// In `a && b`, both must hold wherever the whole must, and each false one settles a demand for
// false. `||` is the same with true and false exchanged; `decisive` is the value that settles.
static bool make_part(const Site *site, Demands demands, bool decisive, Part *part) {
    bool settles_any = false;
    for (size_t i = 0; i < demands.count; i++) {
        WireValue value;
        bool is_known = formula_evaluate(site, part->test->code, demands.items[i].atoms, &value);
        bool is_decisive = is_known && wire_truth(value) == decisive;
        if (demands.items[i].truth != decisive && (is_decisive || !is_known))
            return false;
        if (is_decisive || demands.items[i].truth != decisive)
            part->settles[i / 64] |= (uint64_t)1 << (i % 64);
        settles_any |= is_decisive;
    }
    return settles_any;
}

static bool settle_all(const Part *a, const Part *b, size_t count) {
    size_t settled = 0;
    for (size_t word = 0; word < WORDS; word++)
        settled += (size_t)__builtin_popcountll(a->settles[word] | b->settles[word]);
    return settled == count;
}

static void solve(Maker maker, Parts parts, size_t demands, Op op, Fillings *solutions) {
    size_t found = 0;
    // Taking the later part in the outer loop finds the cheap pairs first.
    for (size_t second = 1; second < parts.count && found < PAIR_SOLUTIONS; second++) {
        const Part *b = &parts.items[second];
        for (const Part *a = parts.items; a < b && found < PAIR_SOLUTIONS; a++) {
            if (!settle_all(a, b, demands) || settle_all(a, a, demands) ||
                settle_all(b, b, demands))
                continue;
            RankPrice tests = rank_sum(maker.arena, a->test->price, b->test->price);
            fillings_add(maker.arena, solutions,
                         make_binary(maker, a->test->code, op, b->test->code),
                         rank_with(maker.arena, tests, RULE_TERM_TWO_TESTS, 1));
            found++;
        }
    }
}

Fillings pairs_solve(Maker maker, const Site *site, Fillings tests, Demands demands) {
    Fillings solutions = {0};
    demands.count = MIN(demands.count, PAIR_DEMANDS);
    for (int decisive = 0; decisive <= 1; decisive++) {
        Parts parts = {0};
        Map seen = {0};
        array_each (test, &tests) {
            Part part = {test};
            if (parts.count < PAIR_TESTS && make_part(site, demands, decisive, &part) &&
                map_add(maker.arena, &seen, KEY_OF(part.settles)))
                array_push(maker.arena, &parts, part);
        }
        solve(maker, parts, demands.count, decisive ? OP_OR : OP_AND, &solutions);
    }
    fillings_sort(&solutions);
    return solutions;
}
