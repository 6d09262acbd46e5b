#include "oracle/relation/tally.h"

#include "inputs/shrink.h"

#include <assert.h>
#include <math.h>

enum { SHRINKING_TRIES = 600 };

static Error *read_entry(RelationTally *tally, Arena *arena, OutcomeMemo *memo, Inputs inputs,
                         TallyEntries *entries) {
    TallyEntry entry = {{tally->relation, inputs}};
    TRY(group_read(&entry.group, arena, memo, false, &entry.reading));
    if (entry.reading.is_mistake && !tally->relation->is_guess)
        return entry.reading.fault;
    GroupState state = entry.reading.state;
    tally->violated += state == GROUP_VIOLATED;
    tally->unmet += state == GROUP_UNMET;
    tally->outside += state == GROUP_OUTSIDE || state == GROUP_BROKEN;
    tally->rejected += state == GROUP_REJECTED;
    if (state <= GROUP_VIOLATED)
        array_push(arena, entries, entry);
    return NULL;
}

Error *tally_add(RelationTally *tally, Arena *arena, OutcomeMemo *memo, Inputs sources,
                 size_t given) {
    TallyEntries generated = {0};
    for (size_t i = 0; i < sources.count; i++)
        TRY(read_entry(tally, arena, memo, (Inputs){&sources.items[i], 1},
                       i < given ? &tally->entries : &generated));
    // Where all are like that, the relation is a property of one output, and they are its groups.
    bool is_property = !tally->relation->pattern;
    array_each (entry, &generated)
        is_property &= !reading_has_other_input(&entry->reading);
    array_each (entry, &generated)
        if (is_property || entry->reading.state != GROUP_HOLDS ||
            reading_has_other_input(&entry->reading))
            array_push(arena, &tally->entries, *entry);
    return NULL;
}

Error *tally_add_given(RelationTally *tally, Arena *arena, OutcomeMemo *memo) {
    array_each (inputs, &tally->relation->given)
        TRY(read_entry(tally, arena, memo, *inputs, &tally->entries));
    return NULL;
}

static void count_paths(RelationTally *tally, Arena *arena) {
    Map sides[2] = {{0}}; // of sources, and of follow-ups
    array_each (entry, &tally->entries) {
        for (size_t i = 0; i < entry->reading.members.count; i++) {
            uint64_t path = outcome_path(entry->reading.members.items[i].outcome);
            if (map_add(arena, &sides[i > 0], KEY_OF(path)))
                ++*(map_get(&sides[i == 0], KEY_OF(path)) ? &tally->paths_shared
                                                          : &tally->paths_union);
        }
    }
}

Error *tally_close(RelationTally *tally, Arena *arena) {
    const RelationText *text = tally->relation->text;
    count_paths(tally, arena);
    const GroupReading *faulty = NULL;
    bool has_run = false;
    array_each (entry, &tally->entries) {
        const GroupReading *reading = &entry->reading;
        faulty = faulty || !reading->fault || reading->lacks_answer ? faulty : reading;
        has_run |= !reading->fault &&
                   array_last(&reading->members).behaviour.kind == BEHAVIOUR_RETURNS &&
                   reading->members.items[0].behaviour.kind == BEHAVIOUR_RETURNS;
    }
    if (tally->relation->is_guess)
        return NULL;
    if (faulty && !has_run)
        return error_new(arena, ERROR_INPUT, faulty->fault->hint, "%s%s%s", faulty->fault->message,
                         faulty->members.count ? ", where " : "",
                         reading_describe(arena, tally->relation->environment->reader, faulty));
    if (tally->unmet && tally->entries.count + tally->outside + tally->rejected == 0)
        return error_new(arena, ERROR_INPUT,
                         "loosen it, narrow `fields`, or add an example that meets it",
                         "%s: relation `%s`: none of %zu inputs meets the precondition `%s`",
                         text->when.origin, text->name, tally->unmet, text->when.text);
    return NULL;
}

double tally_score(const RelationTally *tally) {
    return tally->entries.count ? 1 - (double)tally->violated / (double)tally->entries.count
                                : (double)NAN;
}

const char *tally_why_empty(Arena *arena, const RelationTally *tally) {
    const Relation *relation = tally->relation;
    const char *why =
        tally->rejected > tally->outside ? "the subject rejects both inputs of each"
        : tally->outside == 0 ? "there is no input that it would change; add `inputs.examples`"
        : relation->pattern
            ? format(arena, "the pattern needs %s, and a follow-up among the declared inputs",
                     relation->pattern->needs)
            : "no follow-up is among the declared inputs";
    return format(arena, "%s: no group exercises relation `%s`: %s.", relation->text->origin,
                  relation->text->name, why);
}

static bool goes_before(const RelationTally *a, const RelationTally *b, RelationOrder order) {
    if (order == ORDER_LISTED)
        return false;
    if (order == ORDER_PATHS)
        return a->paths_union != b->paths_union ? a->paths_union > b->paths_union
                                                : a->paths_shared < b->paths_shared;
    if (b->entries.count == 0)
        return a->entries.count > 0;
    return a->violated * b->entries.count > b->violated * a->entries.count;
}

Indexes tallies_order(Arena *arena, RelationTallies tallies, RelationOrder order) {
    Indexes ranked = {0};
    for (size_t i = 0; i < tallies.count; i++) {
        array_push(arena, &ranked, i);
        size_t at = i;
        for (;
             at > 0 && goes_before(&tallies.items[i], &tallies.items[ranked.items[at - 1]], order);
             at--)
            ranked.items[at] = ranked.items[at - 1];
        ranked.items[at] = i;
    }
    return ranked;
}

typedef struct {
    const Relation *relation;
    Arena *arena;
    OutcomeMemo *memo;
    GroupReading *smallest;
} Violation;

static Error *fails_alike(void *context, Input input, ShrinkVerdict *verdict) {
    const Violation *violation = context;
    const GroupReading *model = violation->smallest;
    Input source = input_copy(violation->arena, input);
    GroupReading reading;
    TRY(group_read(&(RelationGroup){violation->relation, {&source, 1}}, violation->arena,
                   violation->memo, false, &reading));
    bool is_alike = reading.state == model->state && !reading.fault == !model->fault &&
                    reading.members.count == model->members.count;
    for (size_t i = 0; is_alike && i < reading.members.count; i++)
        is_alike =
            reading.members.items[i].behaviour.kind == model->members.items[i].behaviour.kind;
    if (is_alike) {
        *violation->smallest = reading;
        *verdict = SHRINK_ACCEPT;
    }
    return NULL;
}

Error *tally_smallest(const RelationTally *tally, Arena *arena, OutcomeMemo *memo,
                      GroupReading *smallest) {
    const TallyEntry *shortest = NULL;
    array_each (entry, &tally->entries)
        if (entry->reading.state == GROUP_VIOLATED &&
            (!shortest ||
             entry->group.inputs.items[0].text.size < shortest->group.inputs.items[0].text.size))
            shortest = entry;
    assert(shortest);
    *smallest = shortest->reading;
    Input source = shortest->group.inputs.items[0];
    Violation violation = {tally->relation, arena, memo, smallest};
    Shrinker shrinker = {tally->relation->environment->domain, &violation, fails_alike,
                         SHRINKING_TRIES};
    return shortest->group.inputs.count == 1 ? shrink_input(&shrinker, arena, &source) : NULL;
}
