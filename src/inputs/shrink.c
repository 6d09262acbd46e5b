#include "inputs/shrink.h"

Error *shrink_input(const Shrinker *shrinker, Arena *arena, Input *input) {
    Arena *scratch = arena_new();
    Error *error = NULL;
    size_t tests = 0;
    size_t start = 0;
    for (ShrinkVerdict verdict = SHRINK_ACCEPT; verdict == SHRINK_ACCEPT && !error;) {
        arena_reset(scratch);
        Inputs simpler = domain_simplify(shrinker->domain, scratch, *input);
        verdict = SHRINK_REJECT;
        for (size_t i = 0; i < simpler.count && verdict == SHRINK_REJECT && !error &&
                           tests++ < shrinker->most_tests;
             i++) {
            size_t index = (start + i) % simpler.count;
            error = shrinker->test(shrinker->context, simpler.items[index], &verdict);
            if (verdict == SHRINK_ACCEPT) {
                *input = input_copy(arena, simpler.items[index]);
                start = shrinker->resumes ? index : 0;
            }
        }
    }
    arena_free(scratch);
    return error;
}
