#include "explain/isla/constraint.h"

#include "explain/isla/evaluate.h"
#include "text/encoding.h"

enum { MOST_REMEMBERED = 32 << 20, LARGEST_TEXT = 4 << 20 };

struct Constraint {
    const Grammar *grammar;
    const Stop *stop;
    const IslaClause *clause;
    size_t slots;
    IslaCache cache;
};

Error *constraint_open(Arena *arena, const char *name, Str bytes, const Grammar *grammar,
                       const Stop *stop, Constraint **constraint) {
    if (bytes.size > LARGEST_TEXT)
        return error_new(arena, ERROR_INPUT, "write a shorter constraint",
                         "%s is larger than the limit of 4 MiB", name);
    Constraint read = {grammar, stop};
    Str text = str_copy(arena, encoding_as_text(arena, bytes));
    TRY(isla_parse(arena, name, text, grammar, &read.clause, &read.slots));
    read.cache = (IslaCache){{arena_new()}, .atom = arena_new()};
    *constraint = arena_copy(arena, &read, sizeof read);
    return NULL;
}

void constraint_close(Constraint *constraint) {
    if (!constraint)
        return;
    arena_free(constraint->cache.regulars.arena);
    arena_free(constraint->cache.atom);
}

static IslaEvaluator start_evaluation(Constraint *constraint, Arena *arena, const GrammarTree *tree,
                                      bool is_graded) {
    IslaCache *cache = &constraint->cache;
    if (arena_size(cache->regulars.arena) > MOST_REMEMBERED) {
        arena_reset(cache->regulars.arena);
        *cache = (IslaCache){{cache->regulars.arena}, .atom = cache->atom};
    }
    IslaEvaluator eval = {constraint->grammar,
                          arena,
                          cache,
                          constraint->stop,
                          is_graded,
                          .places = tree_places(arena, tree),
                          .by_rule = NEW_ARRAY(arena, Indexes, constraint->grammar->rules.count),
                          .slots = NEW_ARRAY(arena, size_t, constraint->slots)};
    for (size_t i = 0; i < eval.places.count; i++)
        array_push(arena, &eval.by_rule[eval.places.items[i].tree->rule->index], i);
    return eval;
}

static Error *stop_error_of(const IslaEvaluator *eval) {
    return eval->is_stopped ? stop_error(eval->stop, eval->arena) : NULL;
}

Error *constraint_holds(Constraint *constraint, Arena *arena, const GrammarTree *tree,
                        bool *holds) {
    IslaEvaluator eval = start_evaluation(constraint, arena, tree, false);
    *holds = isla_distance(&eval, constraint->clause, true) == 0;
    return stop_error_of(&eval);
}

typedef struct {
    Constraint *constraint;
    bool wanted;
} ConstraintTarget;

static Error *measure(void *context, Arena *arena, const GrammarTree *tree, double *distance) {
    const ConstraintTarget *target = context;
    IslaEvaluator eval = start_evaluation(target->constraint, arena, tree, true);
    eval.wants_false = !target->wanted;
    *distance = isla_distance(&eval, target->constraint->clause, target->wanted);
    return stop_error_of(&eval);
}

static Error *improve(void *context, Arena *arena, Random *random, const GrammarTree *tree,
                      Str *text) {
    const ConstraintTarget *target = context;
    IslaEvaluator eval = start_evaluation(target->constraint, arena, tree, true);
    eval.wants_false = !target->wanted;
    *text = isla_mutate(&eval, random, target->constraint->clause, target->wanted);
    return stop_error_of(&eval);
}

SolveGoal constraint_goal(Constraint *constraint, Arena *arena, bool wanted) {
    return (SolveGoal){
        arena_copy(arena, &(ConstraintTarget){constraint, wanted}, sizeof(ConstraintTarget)),
        measure, improve};
}
