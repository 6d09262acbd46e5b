#include "repair/validate/generated_tests.h"

#include "repair/tuning.h"

static uint64_t paths_of(const TallyEntry *entry) {
    uint64_t paths = 0;
    array_each (member, &entry->reading.members)
        paths = paths * 31 + outcome_path(member->outcome);
    return paths;
}

// Of oracles that the unedited subject all passes, or all fails: those with new paths are chosen,
// then others until there are enough.
typedef struct {
    Oracles chosen, others;
    Map paths;
} OracleSelection;

static void consider(OracleSelection *list, Arena *arena, bool fails, uint64_t paths,
                     Oracle oracle) {
    bool is_chosen = list->chosen.count < (fails ? MOST_VIOLATED : MOST_SATISFIED) &&
                     map_add(arena, &list->paths, KEY_OF(paths));
    Oracles *oracles = is_chosen ? &list->chosen : &list->others;
    array_push(arena, oracles, oracle);
}

static Oracles finish_selection(GeneratedTests *tests, Arena *arena, bool fails,
                                OracleSelection *list) {
    array_each (oracle, &list->others) {
        bool is_chosen = list->chosen.count < (fails ? LEAST_VIOLATED : LEAST_SATISFIED);
        Oracles *oracles = is_chosen ? &list->chosen : &tests->reserve;
        array_push(arena, oracles, *oracle);
    }
    return list->chosen;
}

static Oracles choose(GeneratedTests *tests, Arena *arena, const RelationTally *tally, bool fails) {
    OracleSelection list = {0};
    array_each (entry, &tally->entries)
        if ((entry->reading.state == GROUP_VIOLATED) == fails)
            consider(&list, arena, fails, paths_of(entry), oracle_of_entry(arena, entry));
    return finish_selection(tests, arena, fails, &list);
}

static void confirm_first(Oracles *oracles, size_t first) {
    for (size_t i = first; i < MIN(oracles->count, first + PLAIN_GROUPS); i++)
        oracles->items[i].is_warm_only = false;
}

// The adaptive order takes the relations in turns, since one that has let a candidate through is
// the least likely to stop it.
static void add_probes(GeneratedTests *tests, Arena *arena, const Oracles *lists, size_t count,
                       bool in_turns) {
    size_t longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = MAX(longest, lists[i].count);
    for (size_t at = 0; at < count * longest; at++) {
        const Oracles *list = &lists[in_turns ? at % count : at / longest];
        size_t index = in_turns ? at / count : at % longest;
        if (index < list->count)
            array_push(arena, &tests->probes, list->items[index]);
    }
}

void generated_add_relations(GeneratedTests *tests, Arena *arena, SubjectProfile *profile) {
    RelationOrder order = profile->environment.reader->config->relation_order;
    Indexes ranked = tallies_order(arena, profile->tallies, order);
    Oracles *violated = NEW_ARRAY(arena, Oracles, ranked.count);
    Oracles *satisfied = NEW_ARRAY(arena, Oracles, ranked.count);
    for (size_t i = 0; i < ranked.count; i++) {
        const RelationTally *tally = &profile->tallies.items[ranked.items[i]];
        violated[i] = choose(tests, arena, tally, true);
        satisfied[i] = choose(tests, arena, tally, false);
    }
    size_t first = tests->probes.count;
    add_probes(tests, arena, violated, ranked.count, order == ORDER_ADAPTIVE);
    confirm_first(&tests->probes, first);
    add_probes(tests, arena, satisfied, ranked.count, order == ORDER_ADAPTIVE);
    array_each (tally, &profile->held_out_tallies)
        array_each (entry, &tally->entries)
            array_push(arena, &tests->reserve, oracle_of_entry(arena, entry));

    // Where nearly every group of some relation is violated, few outputs can be right.
    float trust = 1;
    array_each (tally, &profile->tallies)
        trust = tally->entries.count ? MIN(trust, (float)tally_score(tally)) : trust;
    array_each (oracle, &tests->probes)
        oracle->trust = trust * trust;
    array_each (oracle, &tests->reserve)
        oracle->trust = trust * trust;
}

// An input on which the reference gives no answer is none that the subject has to take.
Error *generated_add_reference(GeneratedTests *tests, Arena *arena, SubjectProfile *profile,
                               const Suite *suite, Variant *reference) {
    Inputs inputs = corpus_all(&profile->corpus);
    OracleSelection lists[2] = {0}; // of those that pass, and those that fail
    BehaviourReader reader = suite->reader;
    TRY(corpus_takes_any_status(reference, inputs, &reader.takes_any_status));
    array_each (input, &inputs) {
        const Outcome *right;
        const Outcome *own;
        TRY(memo_run(&reference->memo, *input, &right));
        Behaviour behaviour = behaviour_of(&reader, arena, right);
        if (right->is_broken || behaviour.kind != BEHAVIOUR_RETURNS ||
            (reader.config->extract && behaviour.shown.size == 0))
            continue;
        Case *item = NEW(arena, Case);
        *item = (Case){REFERENCE_NAME, input->text, right->output};
        Oracle oracle = {ORACLE_CASE,  REFERENCE_NAME,
                         {input, 1},   .is_warm_only = true,
                         .item = item, .normalised = suite_normalise(suite, arena, right->output)};
        TRY(memo_run(&profile->unedited.memo, *input, &own));
        Verdict verdict = suite_judge_oracle(suite, arena, &oracle, own).verdict;
        bool fails = verdict != VERDICT_PASS;
        if (verdict != VERDICT_BROKEN)
            consider(&lists[fails], arena, fails, outcome_path(own) * 31 + outcome_path(right),
                     oracle);
    }
    size_t first = tests->probes.count;
    Oracles failing = finish_selection(tests, arena, true, &lists[true]);
    Oracles passing = finish_selection(tests, arena, false, &lists[false]);
    array_append(arena, &tests->probes, failing);
    if (suite->cases.count == 0)
        confirm_first(&tests->probes, first);
    array_append(arena, &tests->probes, passing);
    return NULL;
}

Error *generated_add_survival(GeneratedTests *tests, Arena *arena, SubjectProfile *profile) {
    Inputs inputs = corpus_all(&profile->corpus);
    array_each (input, &inputs) {
        const Outcome *outcome;
        TRY(memo_run(&profile->unedited.memo, *input, &outcome));
        if (!outcome->is_broken &&
            behaviour_of(profile->environment.reader, arena, outcome).kind == BEHAVIOUR_RETURNS)
            array_push(
                arena, &tests->reserve,
                (Oracle){ORACLE_SURVIVAL, "generated inputs", {input, 1}, .is_warm_only = true});
    }
    return NULL;
}
