#include "oracle/duty.h"

typedef Array(const Outcome *) Outcomes;

Duty duty_of_entry(Arena *arena, const Entry *entry) {
    const Relation *relation = entry->group.relation;
    Duty duty = {DUTY_GROUP,
                 relation->text->name,
                 entry->group.inputs,
                 .is_warm_only = true,
                 .relation = relation,
                 .was_violated = entry->reading.state == GROUP_VIOLATED,
                 .trust = 1};
    array_each (member, &entry->reading.members)
        array_push(arena, &duty.responses,
                   behaviour_hash(relation->theory->reader, arena, &member->behaviour));
    return duty;
}

static void append_record(Buffer *values, const Record *record, Record *whole) {
    whole->truncated |= record->truncated;
    whole->rows += record->rows;
    whole->width = MAX(whole->width, record->width);
    buffer_add_bytes(values, record->values, record->rows * record->width * sizeof(WireValue));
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
        append_record(&values, &run->record, &whole.record);
        for (size_t i = 0; i < run->covered_count; i++)
            if (map_add(arena, &seen, KEY_OF(run->covered[i])))
                array_push(arena, &covered, run->covered[i]);
    }
    whole.record.values = (const void *)values.data;
    whole.covered = covered.items;
    whole.covered_count = covered.count;
    return whole;
}

// One output of a violated group has to change. Both of a satisfied one may be wrong, but seldom
// are.
static float needless_change(const Duty *duty, const BehaviourReader *reader, Arena *arena,
                             const Reading *reading) {
    size_t count = MIN(reading->members.count, duty->responses.count);
    size_t changed = 0;
    for (size_t i = 0; i < count; i++)
        changed += behaviour_hash(reader, arena, &reading->members.items[i].behaviour) !=
                   duty->responses.items[i];
    return changed > duty->was_violated
               ? duty->trust * (float)(changed - duty->was_violated) / (float)count
               : 0;
}

static Error *perform_group(const Duty *duty, const BehaviourReader *reader, Arena *arena,
                            Asker *asker, bool explains, Outcome *outcome) {
    Reading reading;
    TRY(group_read(&(Group){duty->relation, duty->inputs}, arena, asker, true, &reading));
    Outcomes runs = {0};
    array_each (member, &reading.members)
        array_push(arena, &runs, member->outcome);
    bool passes = reading.state == GROUP_HOLDS || reading.state == GROUP_UNMET;
    *outcome = joined(arena, runs, passes);
    // Leaving the precondition may be right, but meeting the relation is likelier.
    if (reading.state == GROUP_UNMET)
        outcome->distance = 1;
    else if (passes)
        outcome->distance = needless_change(duty, reader, arena, &reading);
    else if (explains)
        outcome->output = str_of(reading_describe(arena, reader, &reading));
    return NULL;
}

// It runs only as many inputs as decide it.
static Error *perform_variety(const Duty *duty, const BehaviourReader *reader, Arena *arena,
                              Asker *asker, Outcome *outcome) {
    Outcomes runs = {0};
    Map counts = {0};
    size_t commonest = 0;
    size_t reached = 0;
    while (reached < duty->least && reached + duty->inputs.count - runs.count >= duty->least) {
        const Outcome *run;
        TRY(asker_ask(asker, duty->inputs.items[runs.count], &run));
        array_push(arena, &runs, run);
        Behaviour behaviour = behaviour_of(reader, arena, run);
        // Ways to fail add no variety.
        if (behaviour.kind != BEHAVIOUR_RETURNS)
            behaviour = (Behaviour){BEHAVIOUR_RETURNS, STR("")};
        uint64_t hash =
            (duty->rounds ? behaviour_rounded_hash : behaviour_hash)(reader, arena, &behaviour);
        size_t count = map_count(arena, &counts, KEY_OF(hash)) + 1;
        commonest = MAX(commonest, count);
        reached = duty->kind == DUTY_VARIETY ? counts.count : runs.count - commonest;
    }
    *outcome = joined(arena, runs, reached >= duty->least);
    if (reached < duty->least)
        outcome->output = str_of(
            duty->kind == DUTY_VARIETY
                ? format(arena, "%zu inputs whose outputs varied now give only %zu", runs.count,
                         counts.count)
                : format(arena, "%zu of %zu inputs give the same output", commonest, runs.count));
    return NULL;
}

bool duty_is_exercised_by(const Duty *duty, const Reading *reading) {
    bool has_answer = false;
    array_each (member, &reading->members)
        has_answer |= behaviour_is_answer(duty->relation->theory->reader, &member->behaviour);
    return has_answer && reading->state <= GROUP_VIOLATED &&
           (!duty->needs_other_input || reading_has_other_input(reading));
}

static Error *perform_exercise(const Duty *duty, Arena *arena, Asker *asker, Outcome *outcome) {
    Outcomes runs = {0};
    size_t read = 0;
    size_t exercised = 0;
    while (exercised < duty->least && exercised + duty->groups.count - read >= duty->least) {
        Reading reading;
        TRY(group_read(&duty->groups.items[read++], arena, asker, true, &reading));
        array_each (member, &reading.members)
            array_push(arena, &runs, member->outcome);
        exercised += duty_is_exercised_by(duty, &reading);
    }
    *outcome = joined(arena, runs, exercised >= duty->least);
    if (exercised < duty->least)
        outcome->output = str_of(format(
            arena,
            "%zu of %zu groups of relation `%s` now miss its precondition, have no answer or "
            "compare an input with itself",
            read - exercised, read, duty->relation->text->name));
    return NULL;
}

Error *duty_perform(const Duty *duty, const BehaviourReader *reader, Arena *arena, Asker *asker,
                    bool explains, Outcome *outcome) {
    if (duty->kind == DUTY_GROUP)
        return perform_group(duty, reader, arena, asker, explains, outcome);
    if (duty->kind == DUTY_VARIETY || duty->kind == DUTY_MINORITY)
        return perform_variety(duty, reader, arena, asker, outcome);
    if (duty->kind == DUTY_EXERCISE)
        return perform_exercise(duty, arena, asker, outcome);
    const Outcome *run;
    TRY(asker_ask(asker, duty->inputs.items[0], &run));
    *outcome = *run;
    if (duty->kind == DUTY_SURVIVAL) {
        Behaviour behaviour = behaviour_of(reader, arena, run);
        outcome->code = run->ending == ENDING_EXIT ? 0 : run->code;
        outcome->output = str_of(format(arena, "%s %.*s",
                                        behaviour_show_input(reader, arena, duty->inputs.items[0]),
                                        STR_ARG(behaviour.shown)));
    }
    return NULL;
}

const char *duty_explain(const Duty *duty, const BehaviourReader *reader, Arena *arena,
                         const Outcome *outcome) {
    if (duty->kind != DUTY_CASE)
        return str_terminated(arena, outcome->output);
    Behaviour own = behaviour_of(reader, arena, outcome);
    Behaviour right = behaviour_of(reader, arena, &(Outcome){.output = duty->item->expected});
    return format(arena, "%s %s%s, and the reference gives %s",
                  behaviour_show_input(reader, arena, duty->inputs.items[0]),
                  own.kind == BEHAVIOUR_RETURNS ? "gives " : "", behaviour_show(arena, &own),
                  behaviour_show(arena, &right));
}
