#include "repair/chooser.h"

// For each input that is wanted, so many may be made in vain.
enum { ATTEMPTS = 8, ATTEMPTS_WITH_HABITS = 100 };

typedef struct {
    Str input;
    size_t rank; // how many earlier inputs took its path
    size_t serial;
} Entrant;

static int by_rank(const void *a, const void *b) {
    const Entrant *left = a;
    const Entrant *right = b;
    return left->rank != right->rank ? ORDER(left->rank, right->rank)
                                     : ORDER(left->serial, right->serial);
}

// False when it made one that will not do.
static bool make_input(Chooser *chooser, Arena *scratch, Str *input) {
    arena_reset(scratch);
    Str made = domain_generate(chooser->domain, scratch, &chooser->random);
    bool is_new = habits_kept(chooser->habits, scratch, made) &&
                  map_add(chooser->arena, &chooser->seen, made);
    *input = is_new ? str_copy(chooser->arena, made) : STR("");
    return is_new;
}

Error *chooser_add(Chooser *chooser, size_t count, size_t spare, Strs *sources) {
    Arena *arena = chooser->arena;
    Arena *scratch = arena_new();
    Array(Entrant) made = {0};
    size_t attempts = (chooser->habits ? ATTEMPTS_WITH_HABITS : ATTEMPTS) * (count + spare);
    for (; domain_can_generate(chooser->domain) && attempts && made.count < count + spare;
         attempts--) {
        Entrant entrant = {.serial = made.count};
        if (make_input(chooser, scratch, &entrant.input))
            array_push(arena, &made, entrant);
    }
    arena_free(scratch);
    Map paths = {0};
    for (size_t i = 0; made.count > count && i < made.count; i++) {
        const Outcome *outcome;
        TRY(asker_ask(chooser->asker, made.items[i].input, &outcome));
        uint64_t path = outcome_path(outcome);
        made.items[i].rank = map_count(arena, &paths, KEY_OF(path));
    }
    array_sort(&made, by_rank);
    for (size_t i = 0; i < MIN(made.count, count); i++)
        array_push(arena, sources, made.items[i].input);
    return NULL;
}
