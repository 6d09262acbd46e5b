#include "repair/canvass.h"

#include "repair/tuning.h"

typedef struct {
    Specimen *specimen;
    uint64_t most_steps;
} Patience;

static Error *ask_specimen(void *context, Arena *arena, Str input, Outcome *outcome) {
    Patience *patience = context;
    Specimen *specimen = patience->specimen;
    const Runner *runner = session_runner(specimen->session);
    Observation observation;
    TRY(specimen_run(specimen, arena, input, &observation));
    *outcome = observation.outcome;
    if (outcome->ending == ENDING_EXIT)
        patience->most_steps = MAX(patience->most_steps, outcome->steps);
    Trial *trial = &specimen->trial;
    if (outcome->ending == ENDING_TIMEOUT) {
        uint64_t least = (runner->least_steps + patience->most_steps) * STEP_FACTOR;
        trial->step_limit = MIN(trial->step_limit, MAX(trial->step_limit / 4, least));
        trial->seconds = MIN(trial->seconds, MAX(trial->seconds / 2, 2 * runner->least_seconds));
    }
    return NULL;
}

Asker asker_of_specimen(Arena *arena, Specimen *specimen) {
    return (Asker){arena_copy(arena, &(Patience){specimen}, sizeof(Patience)), ask_specimen, arena};
}

static Error *compile_relations(Arena *arena, const Config *config, Canvass *canvass) {
    array_each (text, &config->relations) {
        Relation *relation = NEW(arena, Relation);
        TRY(relation_compile(arena, &canvass->theory, text, relation));
        if (!relation->given.count && !domain_can_generate(&canvass->domain))
            return error_new(
                arena, ERROR_INPUT,
                "describe them under `inputs:`, with `fields`, `examples` or a `grammar`",
                "%s: relation `%s` has no inputs to start from", text->origin, text->name);
        array_push(arena, &canvass->tallies, (Tally){relation});
        array_push(arena, &canvass->fresh_tallies, (Tally){relation});
    }
    return NULL;
}

Error *canvass_learn_statuses(Asker *asker, Strs inputs, Reader *reader) {
    reader->takes_any_status = false;
    bool has_printed = false;
    array_each (input, &inputs) {
        const Outcome *outcome;
        TRY(asker_ask(asker, *input, &outcome));
        if (outcome->ending == ENDING_EXIT && outcome->code == 0 && !outcome->is_broken)
            return NULL;
        has_printed |=
            outcome->ending == ENDING_EXIT && outcome->output.size && !outcome->is_broken;
    }
    reader->takes_any_status = has_printed;
    return NULL;
}

// A precondition that few inputs meet gets more of them.
static Error *take_tally(Arena *arena, Canvass *canvass, size_t index, Chooser *chooser) {
    const Config *config = canvass->theory.reader->config;
    Tally *tally = &canvass->tallies.items[index];
    Asker *asker = &canvass->asker;
    if (tally->relation->given.count) {
        TRY(tally_add_given(tally, arena, asker));
        return tally_close(tally, arena);
    }
    TRY(tally_add(tally, arena, asker, canvass->sources, canvass->domain.given));
    for (size_t i = 0;
         i < MOST_TOP_UPS && tally->unmet && tally->entries.count < config->generate / 10; i++) {
        Strs more = {0};
        TRY(chooser_add(chooser, config->generate, 0, &more));
        TRY(tally_add(tally, arena, asker, more, 0));
    }
    Tally *fresh = &canvass->fresh_tallies.items[index];
    TRY(tally_add(fresh, arena, asker, canvass->fresh, 0));
    // A fault that only they show must not be passed over.
    if (fresh->violated && !tally->violated) {
        TRY(tally_add(tally, arena, asker, canvass->fresh, 0));
        *fresh = (Tally){tally->relation};
    }
    return tally_close(tally, arena);
}

static Error *take_tallies(Arena *arena, Canvass *canvass, Chooser *chooser) {
    for (size_t i = 0; i < canvass->tallies.count; i++) {
        canvass->tallies.items[i] = canvass->fresh_tallies.items[i] =
            (Tally){canvass->tallies.items[i].relation};
        TRY(take_tally(arena, canvass, i, chooser));
    }
    return NULL;
}

// Whether all groups hold, though no run gave an answer.
static bool holds_without_answers(const Canvass *canvass) {
    size_t groups = 0;
    array_each (tally, &canvass->tallies) {
        if (tally->violated)
            return false;
        groups += tally->entries.count;
        array_each (entry, &tally->entries)
            array_each (member, &entry->reading.members)
                if (response_is_answer(canvass->theory.reader, &member->response))
                    return false;
    }
    return groups > 0;
}

static Error *take_canvass(Arena *arena, Session *session, Units units, size_t count,
                           Canvass *canvass) {
    TRY(specimen_open(arena, session, session_spare_lane(session), (Sources){0}, units,
                      &canvass->specimen));
    canvass->asker = asker_of_specimen(arena, &canvass->specimen);
    // Relations and a reference can judge any input, however large.
    const Config *config = session_config(session);
    bool minds_size = !config->relations.count && !config->reference;
    canvass->habits = habits_learn(arena, &canvass->domain, minds_size);
    Chooser chooser = {
        arena, &canvass->domain, canvass->habits, &canvass->asker, {session_target(session)->seed}};
    canvass->sources = canvass->fresh = (Strs){0};
    array_each (example, &canvass->domain.examples) {
        map_add(arena, &chooser.seen, *example);
        array_push(arena, &canvass->sources, *example);
    }
    TRY(chooser_add(&chooser, count, canvass->specimen.is_plain ? 0 : count, &canvass->sources));
    TRY(chooser_add(&chooser, count / 2, 0, &canvass->fresh));
    const Relation *first = canvass->tallies.count ? canvass->tallies.items[0].relation : NULL;
    if (session_suite(session)->cases.count == 0) {
        Reader reader = session_suite(session)->reader;
        TRY(canvass_learn_statuses(
            &canvass->asker, first && first->given.count ? first->given.items[0] : canvass->sources,
            &reader));
        session_take_any_status(session, reader.takes_any_status);
    }
    canvass->theory.never_answers = false;
    TRY(take_tallies(arena, canvass, &chooser));
    // Cases show for themselves whether there should be an answer.
    canvass->theory.never_answers =
        !session_suite(session)->cases.count && holds_without_answers(canvass);
    return canvass->theory.never_answers ? take_tallies(arena, canvass, &chooser) : NULL;
}

// Whether a fault that the specimen shows is one in a fresh process too.
static Error *is_reproducible(Arena *arena, Session *session, Canvass *canvass, bool *is_real) {
    const Suite *suite = session_suite(session);
    Examination plain = *session_baseline(session);
    *is_real = true;
    for (size_t probe = 0; probe < suite->probes.count && !canvass->domain.grammar; probe++) {
        const Case *item = suite_case(suite, probe);
        const Outcome *outcome;
        if (!item || session_verdict(session, probe) != VERDICT_PASS)
            continue;
        TRY(asker_ask(&canvass->asker, text_without_newline(item->input), &outcome));
        *is_real &= suite_judge(suite, arena, probe, outcome).verdict == VERDICT_PASS;
    }
    size_t tries = 0;
    array_each (tally, &canvass->tallies) {
        for (size_t i = 0; i < tally->entries.count && tries < PLAIN_GROUPS; i++) {
            if (tally->entries.items[i].reading.state != GROUP_VIOLATED)
                continue;
            Duty duty = duty_of_entry(arena, &tally->entries.items[i]);
            Outcome outcome;
            TRY(session_perform(session, session_lane(session, 0), arena, &plain, &duty, &outcome));
            *is_real &= outcome.ending != ENDING_EXIT || outcome.code != 0;
            tries++;
        }
    }
    return NULL;
}

Error *canvass_parse(Arena *arena, const Session *session, Program *program) {
    Error *unparsed =
        program_load(arena, session_target(session), session_lane_count(session), program);
    return unparsed && unparsed->kind == ERROR_STOPPED ? unparsed : NULL;
}

Error *canvass_open(Arena *arena, Session *session, const Program *program, size_t count,
                    Canvass *canvass) {
    const Config *config = session_config(session);
    *canvass =
        (Canvass){.theory = {script_open(), &canvass->domain, &session_suite(session)->reader,
                             session_target(session)->seed}};
    Strs seen = {0};
    array_each (item, &session_suite(session)->cases)
        array_push(arena, &seen, item->input);
    TRY(domain_open(arena, config, program->units, seen, &canvass->domain));
    TRY(compile_relations(arena, config, canvass));
    Units units =
        session_spare_lane(session) == session_lane(session, 0) ? (Units){0} : program->units;
    TRY(take_canvass(arena, session, units, count, canvass));
    // A program may read what it never set, and hold by luck where one flavour shows the fault.
    bool is_real = true;
    if (session_flavour(session) + 1 < session_runner(session)->flavours &&
        session_baseline(session)->build.succeeded && !canvass->specimen.is_plain)
        TRY(is_reproducible(arena, session, canvass, &is_real));
    if (is_real)
        return NULL;
    session_next_flavour(session);
    return take_canvass(arena, session, units, count, canvass);
}

void canvass_close(Canvass *canvass) {
    if (canvass->specimen.session)
        lane_rest(session_lane(canvass->specimen.session, 0));
    script_close(canvass->theory.script);
    canvass->theory.script = NULL;
}
