// The output for the source of a violated group may be wrong, so a right patch may well give such
// inputs fewer different outputs. Only the other outputs must keep their variety; of these it is
// only asked that they do not nearly all become one.
#include "repair/validate/generated_tests.h"

#include "repair/tuning.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Input input;
    Behaviour behaviour;
    uint64_t path;
    bool is_doubtful; // see mark_doubtful
} OutputSample;

typedef Array(OutputSample) OutputSamples;

typedef struct {
    Arena *arena;
    const BehaviourReader *reader;
    OutputSamples samples;
    bool rounds; // as in Oracle
} Outputs;

static uint64_t class_of(const Outputs *outputs, const Behaviour *behaviour) {
    return (outputs->rounds ? behaviour_rounded_hash : behaviour_hash)(outputs->reader,
                                                                       outputs->arena, behaviour);
}

// How the outputs of some samples are spread. A crash is no output.
typedef struct {
    size_t different;
    size_t minority; // the samples that give another output than the commonest
} OutputSpread;

static OutputSpread spread_of(const Outputs *outputs, OutputSamples samples) {
    Map counts = {0};
    size_t returned = 0;
    size_t commonest = 0;
    array_each (sample, &samples) {
        if (sample->behaviour.kind != BEHAVIOUR_RETURNS)
            continue;
        uint64_t class = class_of(outputs, &sample->behaviour);
        size_t count = map_count(outputs->arena, &counts, KEY_OF(class)) + 1;
        commonest = MAX(commonest, count);
        returned++;
    }
    return (OutputSpread){counts.count, returned - commonest};
}

// The sources of violated groups, and where most groups are violated, also those that have none.
static void mark_doubtful(Arena *arena, const RelationTally *tally, OutputSamples samples) {
    Map entries = {0};
    array_each (entry, &tally->entries)
        map_put(arena, &entries, entry->group.inputs.items[0].text, entry);
    array_each (sample, &samples) {
        const TallyEntry *entry = map_get(&entries, sample->input.text);
        sample->is_doubtful |= entry ? entry->reading.state == GROUP_VIOLATED
                                     : 2 * tally->violated > tally->entries.count;
    }
}

static Error *sample_outputs(SubjectProfile *profile, Outputs *outputs) {
    Arena *arena = outputs->arena;
    Map taken = {0};
    array_each (tally, &profile->tallies) {
        array_each (entry, &tally->entries) {
            Input input = entry->group.inputs.items[0];
            const Outcome *outcome;
            if (!map_add(arena, &taken, input.text))
                continue;
            TRY(memo_run(&profile->unedited.memo, input, &outcome));
            array_push(arena, &outputs->samples,
                       (OutputSample){input, behaviour_of(outputs->reader, arena, outcome),
                                      outcome_path(outcome)});
        }
    }
    array_each (tally, &profile->tallies)
        mark_doubtful(arena, tally, outputs->samples);
    // Outputs that are all tiny differ only in what would be rounded away.
    outputs->rounds = true;
    outputs->rounds = spread_of(outputs, outputs->samples).different > 1;
    return NULL;
}

// Takes up to `size` samples from the different outputs in turns.
static OutputSamples in_turns(const Outputs *outputs, OutputSamples samples, size_t size) {
    size_t *repeats = NEW_ARRAY(outputs->arena, size_t, samples.count);
    Map counts = {0};
    for (size_t i = 0; i < samples.count; i++) {
        uint64_t class = class_of(outputs, &samples.items[i].behaviour);
        repeats[i] = map_count(outputs->arena, &counts, KEY_OF(class));
    }
    OutputSamples taken = {0};
    for (size_t repeat = 0; repeat < size; repeat++)
        for (size_t i = 0; i < samples.count && taken.count < size; i++)
            if (repeats[i] == repeat)
                array_push(outputs->arena, &taken, samples.items[i]);
    return taken;
}

static Oracle oracle_on(const Outputs *outputs, OracleKind kind, OutputSamples samples,
                        size_t least) {
    Oracle oracle = {kind, "variety of outputs", .is_warm_only = true, .least = least,
                     .rounds = outputs->rounds};
    array_each (sample, &samples)
        array_push(outputs->arena, &oracle.inputs, sample->input);
    return oracle;
}

static OutputSamples trusted_samples(const Outputs *outputs) {
    OutputSamples trusted = {0};
    array_each (sample, &outputs->samples)
        if (!sample->is_doubtful && sample->behaviour.kind == BEHAVIOUR_RETURNS)
            array_push(outputs->arena, &trusted, *sample);
    return trusted;
}

// Half of the variety must remain.
static Oracle variety_of(const Outputs *outputs, OutputSamples trusted, size_t size) {
    OutputSamples taken = in_turns(outputs, trusted, size);
    return oracle_on(outputs, ORACLE_VARIETY, taken,
                     MAX(2, (spread_of(outputs, taken).different + 1) / 2));
}

// On a path that gives many trusted outputs, the doubtful ones may rightly become one, as when a
// lower bound was missing. They are left out.
static OutputSamples samples_that_must_vary(const Outputs *outputs, OutputSamples trusted) {
    Arena *arena = outputs->arena;
    Map seen = {0};
    Map counts = {0};
    Map varied = {0};
    array_each (sample, &trusted) {
        uint64_t key[] = {sample->path, class_of(outputs, &sample->behaviour)};
        if (map_add(arena, &seen, KEY_OF(key)) &&
            map_count(arena, &counts, KEY_OF(sample->path)) + 1 >= MANY_OUTPUTS)
            map_add(arena, &varied, KEY_OF(sample->path));
    }
    OutputSamples samples = {0};
    array_each (sample, &outputs->samples)
        if (!sample->is_doubtful || !map_get(&varied, KEY_OF(sample->path)))
            array_push(arena, &samples, *sample);
    return samples;
}

static bool reads_follow_up(const Relation *relation) {
    for (const char *at = relation->holds.text; (at = strstr(at, "out")); at++)
        if (isdigit((unsigned char)at[strlen("out")]))
            return true;
    return false;
}

// As `out == true` does, for a subject that checks something itself.
static bool demands_one_output(const Outputs *outputs, const RelationTally *tally) {
    OutputSamples satisfied = {0};
    array_each (entry, &tally->entries)
        if (entry->reading.state == GROUP_HOLDS)
            array_push(outputs->arena, &satisfied,
                       (OutputSample){.behaviour = entry->reading.members.items[0].behaviour});
    return tally->violated && !reads_follow_up(tally->relation) &&
           spread_of(outputs, satisfied).different == 1;
}

static OutputSamples evenly(Arena *arena, OutputSamples samples, size_t size) {
    OutputSamples taken = {0};
    size = MIN(size, samples.count);
    for (size_t i = 0; i < size; i++)
        array_push(arena, &taken, samples.items[i * samples.count / size]);
    return taken;
}

// Of few outputs, a rare one must be in the sample. Of many, taking each in turn would favour the
// inputs whose outputs differ only through the fault. Where the unedited subject gives only one
// output itself, the oracle fails on it too.
static void add_minority(GeneratedTests *tests, const Outputs *outputs, OutputSamples trusted,
                         bool is_alone) {
    OutputSamples all = samples_that_must_vary(outputs, trusted);
    bool has_many = spread_of(outputs, all).different >= MANY_OUTPUTS;
    OutputSamples taken = has_many ? evenly(outputs->arena, all, MINORITY_INPUTS)
                                   : in_turns(outputs, all, WIDE_VARIETY_INPUTS);
    size_t minority = spread_of(outputs, taken).minority;
    size_t divisor = has_many ? MINORITY_DIVISOR : RARE_MINORITY_DIVISOR;
    if (minority == 0 && taken.count < LEAST_MINORITY_INPUTS)
        return;
    Oracles *oracles = is_alone && minority ? &tests->probes : &tests->reserve;
    array_push(
        outputs->arena, oracles,
        oracle_on(outputs, ORACLE_MINORITY, taken, MAX(1, (minority + divisor - 1) / divisor)));
}

static void add_exercise(GeneratedTests *tests, Arena *arena, const RelationTally *tally) {
    Oracle oracle = {ORACLE_EXERCISE, "use of the relations", .is_warm_only = true,
                     .relation = tally->relation};
    array_each (entry, &tally->entries)
        oracle.needs_other_input |= reading_has_other_input(&entry->reading);
    array_each (entry, &tally->entries) {
        if (oracle.groups.count < WIDE_VARIETY_INPUTS &&
            oracle_is_exercised_by(&oracle, &entry->reading)) {
            array_push(arena, &oracle.groups, entry->group);
            array_push(arena, &oracle.inputs, entry->group.inputs.items[0]);
        }
    }
    oracle.least = (oracle.groups.count + EXERCISE_DIVISOR - 1) / EXERCISE_DIVISOR;
    if (oracle.groups.count >= LEAST_VIOLATED)
        array_push(arena, &tests->reserve, oracle);
}

Error *generated_add_variety(GeneratedTests *tests, Arena *arena, SubjectProfile *profile) {
    Outputs outputs = {arena, profile->environment.reader};
    TRY(sample_outputs(profile, &outputs));
    OutputSamples trusted = trusted_samples(&outputs);
    bool is_varied = spread_of(&outputs, trusted).different > 1;
    if (is_varied) {
        array_push(arena, &tests->probes, variety_of(&outputs, trusted, VARIETY_INPUTS));
        array_push(arena, &tests->reserve, variety_of(&outputs, trusted, WIDE_VARIETY_INPUTS));
    }
    bool is_violated = false;
    bool may_be_constant = false;
    array_each (tally, &profile->tallies) {
        is_violated |= tally->violated > 0;
        may_be_constant |= demands_one_output(&outputs, tally);
        add_exercise(tests, arena, tally);
    }
    if (is_violated && !may_be_constant)
        add_minority(tests, &outputs, trusted, !is_varied);
    return NULL;
}
