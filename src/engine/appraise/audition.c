#include "engine/appraise/audition.h"

#include "os/thread.h"
#include "repair/tuning.h"

enum { GUESSING_SOURCES = 24, STEADINESS_INPUTS = 3, SHRINKING_TRIES = 150 };

Error *audition_ask(Audition *audition, Performer *performer, Str input, Response *response) {
    Asker *asker = performer ? &performer->asker : &audition->canvass.asker;
    const Outcome *outcome;
    TRY(asker_ask(asker, input, &outcome));
    *response = response_of(&session_suite(audition->session)->reader, asker->arena, outcome);
    return NULL;
}

bool audition_agree(Audition *audition, const Response *a, const Response *b) {
    const Reader *reader = &session_suite(audition->session)->reader;
    return response_hash(reader, audition->arena, a) == response_hash(reader, audition->arena, b);
}

static Error *respond_to_all(Audition *audition, Performer *performer, Response **responses,
                             size_t *unreached) {
    Asker *asker = performer ? &performer->asker : &audition->canvass.asker;
    const Specimen *specimen = performer ? &performer->specimen : &audition->canvass.specimen;
    *responses = NEW_ARRAY(asker->arena, Response, audition->inputs.count);
    Map *reached = performer ? &performer->reached : NEW(asker->arena, Map);
    for (size_t i = 0; i < audition->inputs.count; i++) {
        const Outcome *outcome;
        TRY(asker_ask(asker, audition->inputs.items[i], &outcome));
        TRY(audition_ask(audition, performer, audition->inputs.items[i], &(*responses)[i]));
        for (size_t at = 0; at < outcome->covered_count; at++)
            if (outcome->covered[at] < specimen->board.marks)
                map_add(asker->arena, reached, KEY_OF(outcome->covered[at]));
    }
    *unreached = specimen->is_plain ? 0 : specimen->board.marks - reached->count;
    return NULL;
}

static Error *check_steadiness(Audition *audition) {
    Arena *arena = audition->arena;
    Asker again = asker_of_specimen(arena, &audition->canvass.specimen);
    for (size_t i = 0, tried = 0; i < audition->inputs.count && tried < STEADINESS_INPUTS; i++) {
        const Outcome *outcome;
        if (audition->unedited[i].kind != RESPONSE_RETURNS)
            continue;
        tried++;
        TRY(asker_ask(&again, audition->inputs.items[i], &outcome));
        Response response = response_of(&session_suite(audition->session)->reader, arena, outcome);
        if (!audition_agree(audition, &response, &audition->unedited[i]))
            return error_new(arena, ERROR_PROJECT, "", "the results vary from run to run");
    }
    return NULL;
}

static Error *hear_unedited(Audition *audition) {
    Canvass *canvass = &audition->canvass;
    Arena *arena = audition->arena;
    TRY(canvass_open(arena, audition->session, audition->program,
                     MIN(audition->config.generate, VETTED_INPUTS), canvass));
    const Strs *lists[] = {&canvass->sources, &canvass->fresh};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        array_each (input, lists[i]) {
            const Outcome *outcome;
            TRY(asker_ask(&canvass->asker, *input, &outcome));
            if (!outcome->is_broken)
                array_push(arena, &audition->inputs, *input);
        }
    }
    if (audition->inputs.count == 0)
        return error_new(arena, ERROR_PROJECT, "", "nothing is known of its inputs");
    TRY(respond_to_all(audition, NULL, &audition->unedited, &audition->unreached));
    TRY(check_steadiness(audition));
    return canvass->specimen.is_plain
               ? NULL
               : canvass_guess(canvass, arena, GUESSING_SOURCES, &audition->guesses);
}

static Error *build_performer(Audition *audition, Performer *performer, Lane *lane) {
    Sources files = performer->applicant->files;
    Units units = {0};
    if (audition->program->units.count)
        TRY(program_units(audition->program, performer->arena, &(Version){.files = files}, &units));
    performer->asker = asker_of_specimen(performer->arena, &performer->specimen);
    return specimen_open(performer->arena, audition->session, lane, files, units,
                         &performer->specimen);
}

// A method that is called without its object, for one, fails alike in every version.
static Error *check_callable(const Audition *audition, const Performer *performer) {
    for (size_t i = 0; i < audition->inputs.count; i++)
        if (audition->unedited[i].kind == RESPONSE_RETURNS ||
            performer->responses[i].kind == RESPONSE_RETURNS)
            return NULL;
    return error_new(performer->arena, ERROR_PROJECT, "",
                     "%s returns on no input when it is called by itself",
                     audition->config.function_name);
}

static Error *hear_performer(Audition *audition, Performer *performer) {
    Arena *arena = performer->arena;
    TRY(respond_to_all(audition, performer, &performer->responses, &performer->unreached));
    if (performer->place)
        TRY(check_callable(audition, performer));
    for (size_t i = 0; i < audition->inputs.count; i++)
        performer->behaviour =
            performer->behaviour * 31 + response_hash(&session_suite(audition->session)->reader,
                                                      arena, &performer->responses[i]);
    performer->violations = NEW_ARRAY(arena, size_t, audition->guesses.count);
    for (size_t guess = 0; guess < audition->guesses.count; guess++) {
        array_each (entry, &audition->guesses.items[guess].entries) {
            Reading reading;
            TRY(group_read(&entry->group, arena, &performer->asker, true, &reading));
            performer->violations[guess] += reading.state == GROUP_VIOLATED;
        }
    }
    return NULL;
}

typedef struct {
    Audition *audition;
    Error *error; // of the unedited version
} Opening;

// The first task hears the unedited version, while the others build the performers.
static void open_task(void *context, size_t task, size_t thread) {
    (void)thread;
    Opening *opening = context;
    Audition *audition = opening->audition;
    if (task == 0) {
        opening->error = hear_unedited(audition);
        return;
    }
    Performer *performer = audition->performers.items[task - 1];
    performer->error =
        build_performer(audition, performer, session_lane(audition->session, task - 1));
}

static void hear_task(void *context, size_t task, size_t thread) {
    (void)thread;
    Audition *audition = context;
    Performer *performer = audition->performers.items[task];
    if (!performer->error)
        performer->error = hear_performer(audition, performer);
}

static Error *open_session(const AppraisalRequest *request, const Program *program,
                           Audition *audition) {
    Arena *arena = audition->arena;
    SessionOptions options = {&audition->config,           request->request->seed,
                              request->request->stop,      audition->performers.count,
                              .flavour = request->flavour, .parent = request->session};
    TRY(session_open(arena, &options, &audition->session));
    const Session *session = audition->session;
    if (session_spare_lane(session) == session_lane(session, 0))
        return error_new(arena, ERROR_PROJECT, "", "its versions cannot be built side by side");
    audition->program = program ? program : &audition->own_program;
    if (session_runner(session)->builds_in_tree)
        TRY(lane_build(session_lane(session, 0), arena, NEW(arena, Build)));
    return program ? NULL : canvass_parse(arena, session, &audition->own_program);
}

Error *audition_open(const AppraisalRequest *request, const Program *program, Audition *audition) {
    size_t count = audition->performers.count;
    TRY(open_session(request, program, audition));
    array_each (performer, &audition->performers)
        (*performer)->arena = arena_new();
    Opening opening = {audition};
    thread_run_tasks(MIN(request->request->jobs, count + 1), count + 1, open_task, &opening);
    TRY(opening.error);
    thread_run_tasks(MIN(request->request->jobs, count), count, hear_task, audition);
    array_each (performer, &audition->performers)
        (*performer)->audition = (*performer)->error ? NULL : audition;
    return NULL;
}

void audition_close(Audition *audition, Stats *stats) {
    canvass_close(&audition->canvass);
    SessionWork work = session_work(audition->session);
    stats->executions += work.executions;
    stats->builds += work.builds;
    session_close(audition->session);
    program_close(&audition->own_program);
    array_each (performer, &audition->performers)
        arena_free((*performer)->arena);
    arena_free(audition->arena);
}

static Error *differ_on(Audition *audition, Performer *first, Performer *second, Str input,
                        const Response *models, bool *differs) {
    Response responses[2];
    TRY(audition_ask(audition, first, input, &responses[0]));
    TRY(audition_ask(audition, second, input, &responses[1]));
    *differs = responses[0].kind == models[0].kind && responses[1].kind == models[1].kind &&
               !audition_agree(audition, &responses[0], &responses[1]);
    return NULL;
}

Error *audition_tell_apart(Audition *audition, Performer *first, Performer *second, Str *input) {
    const Domain *domain = &audition->canvass.domain;
    const Response *left = first ? first->responses : audition->unedited;
    Response models[2] = {0};
    *input = (Str){0};
    for (size_t i = 0; i < audition->inputs.count; i++) {
        if ((!input->data || audition->inputs.items[i].size < input->size) &&
            !audition_agree(audition, &left[i], &second->responses[i])) {
            *input = audition->inputs.items[i];
            models[0] = left[i];
            models[1] = second->responses[i];
        }
    }
    // Without a form to keep to, a simpler text is seldom a valid one.
    bool has_form = domain->grammar || domain->fields.count;
    Strs simpler =
        input->data && has_form ? domain_simplify(domain, audition->arena, *input) : (Strs){0};
    for (size_t at = 0, tries = 0; at < simpler.count && tries < SHRINKING_TRIES; tries++) {
        bool differs = false;
        if (habits_kept(audition->canvass.habits, audition->arena, simpler.items[at]))
            TRY(differ_on(audition, first, second, simpler.items[at], models, &differs));
        if (differs) {
            *input = simpler.items[at];
            simpler = domain_simplify(domain, audition->arena, *input);
        }
        at = differs ? 0 : at + 1;
    }
    return NULL;
}
