#include "repair/validate/guess.h"

#include "repair/tuning.h"

typedef struct {
    const RelationEnvironment *environment;
    OutcomeMemo *memo;
    Arena *arena;
    Inputs sources;
} Guesser;

// A subject whose output the change never affects satisfies every inequality, which says nothing.
static bool is_informative(const Guesser *guesser, const RelationTally *tally) {
    const BehaviourReader *reader = guesser->environment->reader;
    Map outputs = {0};
    size_t changed = 0;
    array_each (entry, &tally->entries) {
        const GroupMember *members = entry->reading.members.items;
        if (entry->reading.state != GROUP_HOLDS)
            continue;
        uint64_t hash = behaviour_hash(reader, guesser->arena, &members[0].behaviour);
        map_add(guesser->arena, &outputs, KEY_OF(hash));
        changed += !str_equal(members[0].behaviour.shown, members[1].behaviour.shown);
    }
    bool expects_change = !str_is(str_of(tally->relation->holds.text), "agree(out2, out)");
    return outputs.count > 1 && tally->entries.count >= LEAST_GUESSED_GROUPS &&
           (!expects_change || changed * 10 >= tally->entries.count);
}

static Error *try_pattern(const Guesser *guesser, const RelationPattern *pattern, const char *field,
                          RelationTallies *guesses) {
    Arena *arena = guesser->arena;
    RelationTally best = {0};
    for (size_t i = 0; i < PATTERN_VARIANTS && pattern->holds[i]; i++) {
        RelationText *text = NEW(arena, RelationText);
        *text = (RelationText){field ? format(arena, "%s %s", pattern->name, field) : pattern->name,
                               "", .pattern = {pattern->name}, .field = {field},
                               .holds = {i ? pattern->holds[i] : NULL}};
        Relation *relation = NEW(arena, Relation);
        TRY(relation_compile(arena, guesser->environment, text, relation));
        relation->is_guess = true;
        RelationTally tally = {relation};
        TRY(tally_add(&tally, arena, guesser->memo, guesser->sources, 0));
        TRY(tally_close(&tally, arena));
        // An equation says more than an inequality, and those come first.
        if (tally_score(&tally) >= LEAST_GUESSED_SCORE && is_informative(guesser, &tally) &&
            (!best.relation || tally_score(&tally) >= tally_score(&best)))
            best = tally;
    }
    if (best.relation)
        array_push(arena, guesses, best);
    return NULL;
}

static int by_score(const void *a, const void *b) {
    const RelationTally *left = a;
    const RelationTally *right = b;
    if (tally_score(left) != tally_score(right))
        return ORDER(tally_score(right), tally_score(left));
    return left->relation->pattern != right->relation->pattern
               ? ORDER(left->relation->pattern, right->relation->pattern)
               : ORDER(left->relation->field, right->relation->field);
}

Error *guess_relations(Arena *arena, const RelationEnvironment *environment, OutcomeMemo *memo,
                       Inputs sources, RelationTallies *guesses) {
    Guesser guesser = {environment, memo, arena, sources};
    Fields fields = environment->domain->fields;
    for (const RelationPattern *pattern = pattern_table; pattern->name; pattern++) {
        if (!pattern->is_by_field)
            TRY(try_pattern(&guesser, pattern, NULL, guesses));
        for (size_t i = 0; pattern->is_by_field && i < fields.count; i++)
            if (fields.items[i].shape->kind != SHAPE_LENGTH)
                TRY(try_pattern(&guesser, pattern, fields.items[i].name, guesses));
    }
    array_sort(guesses, by_score);
    return NULL;
}
