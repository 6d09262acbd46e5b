#include "explain/isla.h"

#include "explain/isla/trial.h"
#include "text/encoding.h"

enum { MOST_REMEMBERED = 32 << 20, LARGEST_TEXT = 4 << 20 };

struct Constraint {
    const Grammar *grammar;
    const Stop *stop;
    const Clause *clause;
    size_t slots;
    Memory memory;
};

Error *constraint_open(Arena *arena, const char *name, Str bytes, const Grammar *grammar,
                       const Stop *stop, Constraint **constraint) {
    if (bytes.size > LARGEST_TEXT)
        return error_new(arena, ERROR_INPUT, "write a shorter constraint",
                         "%s is larger than the limit of 4 MiB", name);
    Constraint read = {grammar, stop};
    Str text = str_copy(arena, encoding_as_text(arena, bytes));
    TRY(isla_parse(arena, name, text, grammar, &read.clause, &read.slots));
    read.memory = (Memory){{arena_new()}, .atom = arena_new()};
    *constraint = arena_copy(arena, &read, sizeof read);
    return NULL;
}

void constraint_close(Constraint *constraint) {
    if (!constraint)
        return;
    arena_free(constraint->memory.regulars.arena);
    arena_free(constraint->memory.atom);
}

static Trial start_trial(Constraint *constraint, Arena *arena, const Tree *tree, bool is_graded) {
    Memory *memory = &constraint->memory;
    if (arena_size(memory->regulars.arena) > MOST_REMEMBERED) {
        arena_reset(memory->regulars.arena);
        *memory = (Memory){{memory->regulars.arena}, .atom = memory->atom};
    }
    Trial trial = {constraint->grammar,
                   arena,
                   memory,
                   constraint->stop,
                   is_graded,
                   .places = tree_places(arena, tree),
                   .by_rule = NEW_ARRAY(arena, Indexes, constraint->grammar->rules.count),
                   .slots = NEW_ARRAY(arena, size_t, constraint->slots)};
    for (size_t i = 0; i < trial.places.count; i++)
        array_push(arena, &trial.by_rule[trial.places.items[i].tree->rule->index], i);
    return trial;
}

static Error *end_trial(const Trial *trial) {
    return trial->is_stopped ? stop_error(trial->stop, trial->arena) : NULL;
}

Error *constraint_holds(Constraint *constraint, Arena *arena, const Tree *tree, bool *holds) {
    Trial trial = start_trial(constraint, arena, tree, false);
    *holds = trial_distance(&trial, constraint->clause, true) == 0;
    return end_trial(&trial);
}

typedef struct {
    Constraint *constraint;
    bool wanted;
} Wish;

static Error *measure(void *context, Arena *arena, const Tree *tree, double *distance) {
    const Wish *wish = context;
    Trial trial = start_trial(wish->constraint, arena, tree, true);
    trial.is_against = !wish->wanted;
    *distance = trial_distance(&trial, wish->constraint->clause, wish->wanted);
    return end_trial(&trial);
}

static Error *improve(void *context, Arena *arena, Random *random, const Tree *tree, Str *text) {
    const Wish *wish = context;
    Trial trial = start_trial(wish->constraint, arena, tree, true);
    trial.is_against = !wish->wanted;
    *text = trial_advise(&trial, random, wish->constraint->clause, wish->wanted);
    return end_trial(&trial);
}

Goal constraint_goal(Constraint *constraint, Arena *arena, bool wanted) {
    return (Goal){arena_copy(arena, &(Wish){constraint, wanted}, sizeof(Wish)), measure, improve};
}
