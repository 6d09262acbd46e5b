// Calls pair up when they begin alike. Some never do, because they are given memory that was not
// initialised, a time, or an object with a new field. Those pair up loosely, with the most similar
// call, and only what both of them set is then compared.
#include "explain/call_pairs.h"

#include "difftest/noise.h"
#include "explain/call_facts.h"

#include <string.h>

enum { MOST_LOOSE = 300, MOST_ARGUMENTS = 64 };
static const double least_likeness = 0.5;

typedef Array(const Call *) CallList;

typedef struct {
    Arena *arena;
    const Node *const *nodes;
    bool is_written[MOST_ARGUMENTS]; // some call writes to that argument, so it may hold garbage
    CallPairs tally;
} Matcher;

// The counterparts in another run of a list of calls.
typedef struct {
    const Call **calls; // NULL for none
    bool *is_loose;
} Pairing;

// The arguments that can be trusted.
static Str loose_key(const Matcher *matcher, const Call *call) {
    Value arguments = call->arguments;
    Buffer key = {.arena = matcher->arena};
    for (size_t i = 0;
         arguments.kind == VALUE_LIST && i < MIN(arguments.items.count, MOST_ARGUMENTS); i++) {
        const Value *argument = &arguments.items.items[i];
        if (!matcher->is_written[i] && (call->is_exact || argument->kind < VALUE_LIST))
            value_write(&key, argument);
        buffer_add_byte(&key, '\t');
    }
    return buffer_str(&key);
}

static void note_writes(Matcher *matcher, const Call *call) {
    if (call->arguments.kind != VALUE_LIST || call->arguments_after.kind != VALUE_LIST)
        return;
    Values before = call->arguments.items;
    Values after = call->arguments_after.items;
    for (size_t i = 0; i < MIN(MIN(before.count, after.count), MOST_ARGUMENTS); i++)
        matcher->is_written[i] |= !value_equal(&before.items[i], &after.items[i]);
}

// Of those that begin alike, the first.
static CallList calls_of(Matcher *matcher, Calls calls, size_t function) {
    CallList list = {0};
    Map seen = {0};
    array_each (call, &calls) {
        if (call->function != function || !map_add(matcher->arena, &seen, KEY_OF(call->start)))
            continue;
        note_writes(matcher, call);
        array_push(matcher->arena, &list, call);
    }
    return list;
}

typedef struct {
    const Call *call; // NULL once it is taken
    Str key;
    Strs facts;
} Leftover;

typedef Array(Leftover) Leftovers;

static const Call *take_likest(const Matcher *matcher, const Call *call, Leftovers leftovers) {
    Str key = loose_key(matcher, call);
    Strs facts = call_initial_facts(matcher->arena, call);
    Map known = {0};
    array_each (fact, &facts)
        map_add(matcher->arena, &known, *fact);
    Leftover *best = NULL;
    // Where the arguments say nothing, the rest has to.
    double most = str_trim(key).size ? -1 : least_likeness;
    array_each (other, &leftovers) {
        size_t shared = 0;
        if (!other->call || !str_equal(other->key, key))
            continue;
        array_each (fact, &other->facts)
            shared += map_get(&known, *fact) != NULL;
        double likeness = (double)shared / (double)MAX(MAX(facts.count, other->facts.count), 1);
        best = likeness > most ? other : best;
        most = MAX(likeness, most);
    }
    const Call *taken = best ? best->call : NULL;
    if (best)
        best->call = NULL;
    return taken;
}

static Pairing pair_up(const Matcher *matcher, CallList calls, CallList others) {
    Arena *arena = matcher->arena;
    Pairing pairing = {NEW_ARRAY(arena, const Call *, calls.count),
                       NEW_ARRAY(arena, bool, calls.count)};
    Map own = {0};
    Map theirs = {0};
    array_each (call, &calls)
        map_add(arena, &own, KEY_OF((*call)->start));
    Leftovers leftovers = {0};
    array_each (other, &others) {
        Str key = KEY_OF((*other)->start);
        if (map_get(&own, key))
            map_put(arena, &theirs, key, *other);
        else if (leftovers.count < MOST_LOOSE)
            array_push(
                arena, &leftovers,
                (Leftover){*other, loose_key(matcher, *other), call_initial_facts(arena, *other)});
    }
    for (size_t i = 0, tries = 0; i < calls.count; i++) {
        const Call *call = calls.items[i];
        pairing.calls[i] = map_get(&theirs, KEY_OF(call->start));
        // Where some receivers are equal, others differ because of what happened before the call.
        pairing.is_loose[i] =
            !pairing.calls[i] && (theirs.count == 0 || call->receiver.kind == VALUE_NULL);
        if (pairing.is_loose[i] && tries++ < MOST_LOOSE)
            pairing.calls[i] = take_likest(matcher, call, leftovers);
    }
    return pairing;
}

// Without the facts about parts of the result, and without what `others` say nothing of.
static Strs trusted(Arena *arena, Strs facts, Strs others) {
    Map subjects = {0};
    Strs kept = {0};
    array_each (fact, &others)
        map_add(arena, &subjects, fact_subject(*fact));
    array_each (fact, &facts) {
        Str subject = fact_subject(*fact);
        if (str_starts_with(subject, STR("result")) ? str_is(subject, "result")
                                                    : map_get(&subjects, subject) != NULL)
            array_push(arena, &kept, *fact);
    }
    return kept;
}

// The old version's names serve both, so that renaming a parameter is no change.
static Comparison compare_calls(const Matcher *matcher, const Call *old, const Call *new,
                                bool is_loose) {
    Arena *arena = matcher->arena;
    Strs before = call_facts(arena, matcher->nodes[0], old);
    Strs after = call_facts(arena, matcher->nodes[0], new);
    if (is_loose) {
        Strs all = before;
        before = trusted(arena, before, after);
        after = trusted(arena, after, all);
    }
    Comparison comparison = {.is_valid = true,
                             .old = call_behaviour(arena, old, before, after),
                             .new = call_behaviour(arena, new, after, before)};
    comparison.differs = !behaviour_equal(&comparison.old, &comparison.new);
    return comparison;
}

static bool reaches(const Call *call, const Node *function) {
    array_each (mark, &call->reached)
        if (node_is_within(*mark, function))
            return true;
    return false;
}

static void count_pair(Matcher *matcher, const Call *old, const Call *new, Comparison comparison) {
    Arena *arena = matcher->arena;
    comparison.reaches_change =
        comparison.differs || reaches(old, matcher->nodes[0]) || reaches(new, matcher->nodes[1]);
    matcher->tally.compared++;
    matcher->tally.reached += comparison.reaches_change;
    if (!comparison.differs)
        return;
    if (new->is_exact)
        array_push(arena, &matcher->tally.differing_inputs,
                   call_arguments_shown(arena, matcher->nodes[1], new));
    comparison.remark = call_receiver_shown(arena, matcher->nodes[1], new);
    array_push(arena, &matcher->tally.differences,
               (ExplainWitness){call_arguments_shown(arena, matcher->nodes[1], new),
                                arena_copy(arena, &comparison, sizeof comparison)});
}

static size_t count_unpaired(const Matcher *matcher, CallList calls, const Call **paired,
                             size_t count) {
    size_t unpaired = 0;
    array_each (call, &calls)
        unpaired += reaches(*call, matcher->nodes[1]);
    for (size_t i = 0; i < count; i++)
        unpaired -= paired[i] && reaches(paired[i], matcher->nodes[1]);
    return unpaired;
}

static int shortest_first(const void *a, const void *b) {
    const ExplainWitness *left = a;
    const ExplainWitness *right = b;
    if (left->input.text.size != right->input.text.size)
        return ORDER(left->input.text.size, right->input.text.size);
    int order = memcmp(left->input.text.data, right->input.text.data, left->input.text.size);
    return order ? order
                 : strcmp(left->comparison->new.shown.data, right->comparison->new.shown.data);
}

CallPairs calls_compare(Arena *arena, size_t function, const Node *const nodes[2], Calls old,
                        Calls again, Calls new) {
    Matcher matcher = {arena, nodes};
    CallList firsts = calls_of(&matcher, old, function);
    CallList seconds = calls_of(&matcher, again, function);
    CallList lasts = calls_of(&matcher, new, function);
    Pairing news = pair_up(&matcher, firsts, lasts);
    matcher.tally.unpaired = count_unpaired(&matcher, lasts, news.calls, firsts.count);
    Pairing repeats = pair_up(&matcher, firsts, seconds);
    for (size_t i = 0; i < firsts.count; i++) {
        const Call *call = firsts.items[i];
        if (!news.calls[i] || (!call->has_ended && !news.calls[i]->has_ended))
            continue;
        Comparison comparison = compare_calls(&matcher, call, news.calls[i], news.is_loose[i]);
        // One that does not even begin alike in two runs of one version says nothing.
        if (comparison.differs && call->has_ended && again.count && !repeats.calls[i])
            continue;
        if (comparison.differs && repeats.calls[i]) {
            Comparison repeat = compare_calls(&matcher, call, repeats.calls[i], news.is_loose[i]);
            NoiseVerdict verdict =
                noise_judge(arena, &comparison.old, repeat.differs ? &repeat.new : &comparison.old,
                            &comparison.new);
            if (verdict == NOISE_UNSTEADY)
                continue;
            comparison.differs = verdict == NOISE_DIFFERS;
        }
        count_pair(&matcher, call, news.calls[i], comparison);
    }
    array_sort(&matcher.tally.differences, shortest_first);
    return matcher.tally;
}
