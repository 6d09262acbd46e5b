#include "oracle/oracle.h"

#include "run/site_record.h"

typedef Array(const Outcome *) Outcomes;

Oracle oracle_of_entry(Arena *arena, const TallyEntry *entry) {
    const Relation *relation = entry->group.relation;
    Oracle oracle = {ORACLE_GROUP,
                     relation->text->name,
                     entry->group.inputs,
                     .is_warm_only = true,
                     .relation = relation,
                     .was_violated = entry->reading.state == GROUP_VIOLATED,
                     .trust = 1};
    array_each (member, &entry->reading.members)
        array_push(arena, &oracle.responses,
                   behaviour_hash(relation->environment->reader, arena, &member->behaviour));
    return oracle;
}

static Outcome joined(Arena *arena, Outcomes runs, bool passes) {
    Outcome whole = {ENDING_EXIT, !passes};
    Buffer values = {.arena = arena};
    Array(uint32_t) covered = {0};
    Map seen = {0};
    array_each (each, &runs) {
        const Outcome *run = *each;
        if (!passes && run->ending != ENDING_EXIT) {
            whole.ending = run->ending;
            whole.code = run->code;
            whole.errors = run->errors;
        }
        whole.is_broken |= run->is_broken;
        whole.seconds = MAX(whole.seconds, run->seconds);
        whole.steps = MAX(whole.steps, run->steps);
        whole.printed = MAX(whole.printed, run->printed);
        site_record_append(&values, &whole.record, &run->record);
        for (size_t i = 0; i < run->covered_count; i++)
            if (map_add(arena, &seen, KEY_OF(run->covered[i])))
                array_push(arena, &covered, run->covered[i]);
    }
    whole.covered = covered.items;
    whole.covered_count = covered.count;
    return whole;
}

// One output of a violated group has to change. Both of a satisfied one may be wrong, but seldom
// are.
static float needless_change(const Oracle *oracle, const BehaviourReader *reader, Arena *arena,
                             const GroupReading *reading) {
    size_t count = MIN(reading->members.count, oracle->responses.count);
    size_t changed = 0;
    for (size_t i = 0; i < count; i++)
        changed += behaviour_hash(reader, arena, &reading->members.items[i].behaviour) !=
                   oracle->responses.items[i];
    return changed > oracle->was_violated
               ? oracle->trust * (float)(changed - oracle->was_violated) / (float)count
               : 0;
}

static Error *perform_group(const Oracle *oracle, const BehaviourReader *reader, Arena *arena,
                            OutcomeMemo *memo, bool explains, Outcome *outcome) {
    GroupReading reading;
    TRY(group_read(&(RelationGroup){oracle->relation, oracle->inputs}, arena, memo, true,
                   &reading));
    Outcomes runs = {0};
    array_each (member, &reading.members)
        array_push(arena, &runs, member->outcome);
    bool passes = reading.state == GROUP_HOLDS || reading.state == GROUP_UNMET;
    *outcome = joined(arena, runs, passes);
    // Leaving the precondition may be right, but meeting the relation is likelier.
    if (reading.state == GROUP_UNMET)
        outcome->distance = 1;
    else if (passes)
        outcome->distance = needless_change(oracle, reader, arena, &reading);
    else if (explains)
        outcome->output = str_of(reading_describe(arena, reader, &reading));
    return NULL;
}

// It runs only as many inputs as decide it.
static Error *perform_variety(const Oracle *oracle, const BehaviourReader *reader, Arena *arena,
                              OutcomeMemo *memo, Outcome *outcome) {
    Outcomes runs = {0};
    Map counts = {0};
    size_t commonest = 0;
    size_t reached = 0;
    while (reached < oracle->least &&
           reached + oracle->inputs.count - runs.count >= oracle->least) {
        const Outcome *run;
        TRY(memo_run(memo, oracle->inputs.items[runs.count], &run));
        array_push(arena, &runs, run);
        Behaviour behaviour = behaviour_of(reader, arena, run);
        // Ways to fail add no variety.
        if (behaviour.kind != BEHAVIOUR_RETURNS)
            behaviour = (Behaviour){BEHAVIOUR_RETURNS, STR("")};
        uint64_t hash =
            (oracle->rounds ? behaviour_rounded_hash : behaviour_hash)(reader, arena, &behaviour);
        size_t count = map_count(arena, &counts, KEY_OF(hash)) + 1;
        commonest = MAX(commonest, count);
        reached = oracle->kind == ORACLE_VARIETY ? counts.count : runs.count - commonest;
    }
    *outcome = joined(arena, runs, reached >= oracle->least);
    if (reached < oracle->least)
        outcome->output = str_of(
            oracle->kind == ORACLE_VARIETY
                ? format(arena, "%zu inputs whose outputs varied now give only %zu", runs.count,
                         counts.count)
                : format(arena, "%zu of %zu inputs give the same output", commonest, runs.count));
    return NULL;
}

bool oracle_is_exercised_by(const Oracle *oracle, const GroupReading *reading) {
    bool has_answer = false;
    array_each (member, &reading->members)
        has_answer |=
            behaviour_is_answer(oracle->relation->environment->reader, &member->behaviour);
    return has_answer && reading->state <= GROUP_VIOLATED &&
           (!oracle->needs_other_input || reading_has_other_input(reading));
}

static Error *perform_exercise(const Oracle *oracle, Arena *arena, OutcomeMemo *memo,
                               Outcome *outcome) {
    Outcomes runs = {0};
    size_t read = 0;
    size_t exercised = 0;
    while (exercised < oracle->least && exercised + oracle->groups.count - read >= oracle->least) {
        GroupReading reading;
        TRY(group_read(&oracle->groups.items[read++], arena, memo, true, &reading));
        array_each (member, &reading.members)
            array_push(arena, &runs, member->outcome);
        exercised += oracle_is_exercised_by(oracle, &reading);
    }
    *outcome = joined(arena, runs, exercised >= oracle->least);
    if (exercised < oracle->least)
        outcome->output = str_of(format(
            arena,
            "%zu of %zu groups of relation `%s` now miss its precondition, have no answer or "
            "compare an input with itself",
            read - exercised, read, oracle->relation->text->name));
    return NULL;
}

Error *oracle_run(const Oracle *oracle, const BehaviourReader *reader, Arena *arena,
                  OutcomeMemo *memo, bool explains, Outcome *outcome) {
    if (oracle->kind == ORACLE_GROUP)
        return perform_group(oracle, reader, arena, memo, explains, outcome);
    if (oracle->kind == ORACLE_VARIETY || oracle->kind == ORACLE_MINORITY)
        return perform_variety(oracle, reader, arena, memo, outcome);
    if (oracle->kind == ORACLE_EXERCISE)
        return perform_exercise(oracle, arena, memo, outcome);
    const Outcome *run;
    TRY(memo_run(memo, oracle->inputs.items[0], &run));
    *outcome = *run;
    if (oracle->kind == ORACLE_SURVIVAL) {
        Behaviour behaviour = behaviour_of(reader, arena, run);
        outcome->code = run->ending == ENDING_EXIT ? 0 : run->code;
        outcome->output = str_of(
            format(arena, "%s %.*s", behaviour_show_input(reader, arena, oracle->inputs.items[0]),
                   STR_ARG(behaviour.shown)));
    }
    return NULL;
}

const char *oracle_explain(const Oracle *oracle, const BehaviourReader *reader, Arena *arena,
                           const Outcome *outcome) {
    if (oracle->kind != ORACLE_CASE)
        return str_terminated(arena, outcome->output);
    Behaviour own = behaviour_of(reader, arena, outcome);
    Behaviour right = behaviour_of(reader, arena, &(Outcome){.output = oracle->item->expected});
    return format(arena, "%s %s%s, and the reference gives %s",
                  behaviour_show_input(reader, arena, oracle->inputs.items[0]),
                  own.kind == BEHAVIOUR_RETURNS ? "gives " : "", behaviour_show(arena, &own),
                  behaviour_show(arena, &right));
}
