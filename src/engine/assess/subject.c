#include "engine/assess/subject.h"

#include "os/thread.h"
#include "repair/tuning.h"
#include "repair/validate/guess.h"
#include "repair/validate/subject_profile.h"

enum { GUESSING_SOURCES = 24 };

typedef struct {
    const Program *program;
    DifftestVariant *variants; // by patch
    Arena **arenas;            // by patch
} Parsing;

// A patch that cannot be parsed is left without units, and runs plainly.
static void parse_task(void *context, size_t task, size_t thread) {
    (void)thread;
    const Parsing *parsing = context;
    VariantRequest *variant = &parsing->variants[task].variant;
    Version version = {.files = variant->files};
    if (!variant->units.count &&
        program_units(parsing->program, parsing->arenas[task], &version, &variant->units))
        variant->units = (Units){0};
}

static Error *open_variants(AssessSubject *subject, const Program *program, size_t jobs) {
    Arena *arena = subject->arena;
    const Session *session = subject->session;
    size_t count = subject->patches.count;
    DifftestRequest request = {.jobs = jobs};
    Parsing parsing = {program, .arenas = NEW_ARRAY(arena, Arena *, count)};
    array_push(arena, &request.variants,
               (DifftestVariant){{session, session_spare_lane(session), .units = program->units}});
    for (size_t i = 0; i < count; i++) {
        AssessVariant *patch = subject->patches.items[i];
        patch->index = request.variants.count;
        parsing.arenas[i] = arena_child(arena);
        array_push(arena, &request.variants,
                   (DifftestVariant){{session, session_lane(session, i), patch->candidate->files,
                                      program == &subject->own_program
                                          ? (Units){0}
                                          : patch->candidate->screening.units}});
    }
    parsing.variants = &request.variants.items[1];
    if (program->units.count)
        thread_run_tasks(MIN(jobs, count), count, parse_task, &parsing);
    subject->difftest = difftest_open(arena, &request);
    return difftest_error(subject->difftest, ASSESS_UNEDITED);
}

static size_t count_unreached(const AssessSubject *subject, size_t variant, Arena *arena) {
    return difftest_variant(subject->difftest, variant)->schema.marks -
           difftest_reached(subject->difftest, variant, arena).count;
}

static Error *run_unedited(AssessSubject *subject) {
    Arena *arena = subject->arena;
    Corpus *corpus = &subject->corpus;
    Variant *unedited = difftest_variant(subject->difftest, ASSESS_UNEDITED);
    const Suite *suite = session_suite(subject->session);
    TRY(corpus_domain(arena, &subject->config, unedited->request.units, (Inputs){0}, suite->cases,
                      &corpus->domain));
    TRY(corpus_fill(corpus, arena, unedited, MIN(subject->config.generate, VALIDATION_INPUTS)));
    if (suite->cases.count == 0) {
        bool takes_any;
        TRY(corpus_takes_any_status(unedited, corpus->inputs, &takes_any));
        session_take_any_status(subject->session, takes_any);
    }
    subject->environment = (RelationEnvironment){script_open(), &corpus->domain, &suite->reader,
                                                 session_target(subject->session)->seed};
    Inputs sources = {corpus->inputs.items, MIN(corpus->inputs.count, GUESSING_SOURCES)};
    if (!unedited->is_plain)
        TRY(guess_relations(arena, &subject->environment, &unedited->memo, sources,
                            &subject->guesses));
    Inputs all = corpus_all(corpus);
    array_each (input, &all) {
        const Behaviour *behaviour;
        TRY(difftest_run(subject->difftest, ASSESS_UNEDITED, *input, &behaviour));
        if (behaviour)
            array_push(arena, &subject->inputs, *input);
    }
    subject->unreached = count_unreached(subject, ASSESS_UNEDITED, arena);
    return subject->inputs.count
               ? NULL
               : error_new(arena, ERROR_PROJECT, "", "nothing is known of its inputs");
}

static Error *run_patch(const AssessSubject *subject, AssessVariant *patch) {
    TRY(difftest_error(subject->difftest, patch->index));
    OutcomeMemo *memo = &difftest_variant(subject->difftest, patch->index)->memo;
    patch->violations = NEW_ARRAY(memo->arena, size_t, subject->guesses.count);
    for (size_t guess = 0; guess < subject->guesses.count; guess++) {
        array_each (entry, &subject->guesses.items[guess].entries) {
            GroupReading reading;
            TRY(group_read(&entry->group, memo->arena, memo, true, &reading));
            patch->violations[guess] += reading.state == GROUP_VIOLATED;
        }
    }
    array_each (input, &subject->inputs)
        TRY(difftest_run(subject->difftest, patch->index, *input, &(const Behaviour *){0}));
    patch->unreached = count_unreached(subject, patch->index, memo->arena);
    return NULL;
}

static void run_task(void *context, size_t task, size_t thread) {
    (void)thread;
    const AssessSubject *subject = context;
    AssessVariant *patch = subject->patches.items[task];
    patch->error = run_patch(subject, patch);
}

static Error *compare_patch(const AssessSubject *subject, AssessVariant *patch) {
    Arena *arena = subject->arena;
    patch->comparisons = NEW_ARRAY(arena, const Comparison *, subject->inputs.count);
    TRY(difftest_compare_all(subject->difftest, ASSESS_UNEDITED, patch->index, subject->inputs,
                             patch->comparisons));
    bool has_evidence = false;
    bool has_returned = false;
    for (size_t i = 0; i < subject->inputs.count; i++) {
        const Comparison *comparison = patch->comparisons[i];
        has_evidence |= comparison->is_valid;
        has_returned |= comparison->is_valid && (comparison->old.kind == BEHAVIOUR_RETURNS ||
                                                 comparison->new.kind == BEHAVIOUR_RETURNS);
    }
    if (!has_evidence)
        return error_new(arena, ERROR_PROJECT, "", "the results vary from run to run");
    // A method that is called without its object, for one, fails alike in every version.
    return has_returned || !patch->place
               ? NULL
               : error_new(arena, ERROR_PROJECT, "",
                           "%s returns on no input when it is called by itself",
                           subject->config.function_name);
}

// A patch joins the group of the first earlier one that no input tells apart from it.
static Error *find_group(const AssessSubject *subject, AssessVariant *patch) {
    patch->group = str_hash(KEY_OF(patch->index), (uintptr_t)subject);
    for (AssessVariant **other = subject->patches.items; *other != patch; other++) {
        bool differs = !(*other)->subject;
        for (size_t i = 0; !differs && i < subject->inputs.count; i++) {
            const Comparison *comparison;
            TRY(difftest_compare(subject->difftest, (*other)->index, patch->index,
                                 subject->inputs.items[i], &comparison));
            differs = comparison->differs;
        }
        if (!differs) {
            patch->group = (*other)->group;
            break;
        }
    }
    return NULL;
}

Error *assess_open(const AssessRequest *request, const Program *program, AssessSubject *subject) {
    Arena *arena = subject->arena = arena_new();
    const EngineRequest *asked = request->request;
    size_t count = subject->patches.count;
    SessionOptions options = {&subject->config, .lanes = count, .flavour = request->flavour,
                              .parent = request->session};
    TRY(engine_session_open(arena, asked, options, &subject->session));
    const Session *session = subject->session;
    if (session_spare_lane(session) == session_lane(session, 0))
        return error_new(arena, ERROR_PROJECT, "", "its versions cannot be built side by side");
    if (session_runner(session)->builds_in_tree)
        TRY(lane_build(session_lane(session, 0), arena, NEW(arena, Build)));
    if (!program)
        TRY(subject_parse(arena, session, &subject->own_program));
    TRY(open_variants(subject, program ? program : &subject->own_program, asked->jobs));
    TRY(run_unedited(subject));
    thread_run_tasks(MIN(asked->jobs, count), count, run_task, subject);
    array_each (each, &subject->patches) {
        AssessVariant *patch = *each;
        patch->error = patch->error ? patch->error : compare_patch(subject, patch);
        patch->error = patch->error ? patch->error : find_group(subject, patch);
        patch->subject = patch->error ? NULL : subject;
    }
    return NULL;
}

void assess_close(AssessSubject *subject, EngineStats *stats) {
    difftest_close(subject->difftest);
    script_close(subject->environment.script);
    engine_session_close(subject->session, stats);
    program_close(&subject->own_program);
    arena_free(subject->arena);
}

Error *assess_distinguish(const AssessSubject *subject, size_t first, size_t second, Input *input) {
    return corpus_distinguish(&subject->corpus,
                              difftest_comparator(subject->difftest, first, second),
                              subject->inputs, input);
}
