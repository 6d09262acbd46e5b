#include "engine/assess/subject.h"

#include "inputs/call.h"
#include "os/thread.h"
#include "repair/tuning.h"
#include "repair/validate/guess.h"

enum { GUESSING_SOURCES = 24, EDGE_INPUTS = 60, CARVED_INPUTS = 40, LARGE_CALL = 1000 };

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
                                      patch->candidate->screening.units}});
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

static const char *why_invalid(const AssessSubject *subject, const char *otherwise) {
    const char *why = difftest_summary(subject->difftest).why_invalid;
    return why ? format(subject->arena, "%s cannot be called: %s", subject->name, why) : otherwise;
}

static InputKind kind_of(const AssessSubject *subject, Arena *scratch, Input input, size_t at) {
    const Domain *domain = &subject->corpus.domain;
    if (at >= domain->examples.count)
        return domain_is_reachable(domain, scratch, input) ? INPUT_NEAR : INPUT_UNREACHABLE;
    array_each (call, &subject->opened.key_calls)
        if (str_equal(call->text, input.text))
            return INPUT_KEY;
    return INPUT_PASSING;
}

static Error *take_inputs(AssessSubject *subject) {
    Arena *arena = subject->arena;
    Inputs all = corpus_all(&subject->corpus);
    size_t tame = all.count;
    array_append(arena, &all, subject->corpus.edges);
    subject->kinds = NEW_ARRAY(arena, InputKind, all.count);
    for (size_t at = 0; at < all.count; at++) {
        const Behaviour *behaviour;
        TRY(difftest_run(subject->difftest, ASSESS_UNEDITED, all.items[at], &behaviour));
        if (!behaviour)
            continue;
        InputKind kind = kind_of(subject, arena, all.items[at], at);
        subject->kinds[subject->inputs.count] = at < tame ? kind : MAX(kind, INPUT_EDGE);
        array_push(arena, &subject->inputs, all.items[at]);
    }
    return subject->inputs.count
               ? NULL
               : error_new(arena, ERROR_PROJECT, "", "%s",
                           why_invalid(subject, "nothing is known of its inputs"));
}

bool assess_has_large_calls(const AssessSubject *subject) {
    const Domain *domain = &subject->corpus.domain;
    size_t bytes = 0;
    array_each (example, &domain->examples)
        bytes += example->text.size;
    return domain->is_carved && bytes > LARGE_CALL * domain->examples.count;
}

static Error *run_unedited(const AssessRequest *request, AssessSubject *subject) {
    Arena *arena = subject->arena;
    Corpus *corpus = &subject->corpus;
    Variant *unedited = difftest_variant(subject->difftest, ASSESS_UNEDITED);
    bool is_carved = corpus->domain.is_carved;
    size_t carved = assess_has_large_calls(subject) ? CARVED_INPUTS / 2 : CARVED_INPUTS;
    size_t count = is_carved ? carved : VALIDATION_INPUTS;
    TRY(corpus_fill(corpus, arena, unedited, MIN(request->request->config->generate, count)));
    if (subject->is_function) {
        TRY(corpus_add_edges(corpus, unedited, is_carved ? carved : EDGE_INPUTS));
    } else if (session_suite(subject->session)->cases.count == 0) {
        bool takes_any;
        TRY(corpus_takes_any_status(unedited, corpus->inputs, &takes_any));
        session_take_any_status(subject->session, takes_any);
        subject->reader = session_suite(subject->session)->reader;
    }
    subject->environment = (RelationEnvironment){script_open(), &corpus->domain, &subject->reader,
                                                 request->request->seed};
    Inputs sources = {corpus->inputs.items, MIN(corpus->inputs.count, GUESSING_SOURCES)};
    if (!unedited->is_plain && !is_carved)
        TRY(guess_relations(arena, &subject->environment, &unedited->memo, sources,
                            &subject->guesses));
    TRY(take_inputs(subject));
    subject->unreached = count_unreached(subject, ASSESS_UNEDITED, arena);
    return NULL;
}

// A function that refuses an input breaks no relation between its results. Whether it may refuse is
// for the tests to say.
static bool is_refused(const AssessSubject *subject, const GroupReading *reading) {
    array_each (member, &reading->members)
        if (subject->name && member->behaviour.kind == BEHAVIOUR_RAISES)
            return true;
    return false;
}

static Error *run_patch(const AssessSubject *subject, AssessVariant *patch) {
    TRY(difftest_error(subject->difftest, patch->index));
    OutcomeMemo *memo = &difftest_variant(subject->difftest, patch->index)->memo;
    patch->violations = NEW_ARRAY(memo->arena, size_t, subject->guesses.count);
    for (size_t guess = 0; guess < subject->guesses.count; guess++) {
        array_each (entry, &subject->guesses.items[guess].entries) {
            GroupReading reading;
            TRY(group_read(&entry->group, memo->arena, memo, true, &reading));
            patch->violations[guess] +=
                reading.state == GROUP_VIOLATED && !is_refused(subject, &reading);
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
        // On a huge input it may be only slow.
        if (subject->kinds[i] == INPUT_EDGE && patch->comparisons[i]->new.kind == BEHAVIOUR_HANGS)
            patch->comparisons[i] = NEW(arena, Comparison);
        const Comparison *comparison = patch->comparisons[i];
        has_evidence |= comparison->is_valid;
        has_returned |= comparison->is_valid &&
                        (comparison->differs || comparison->old.kind == BEHAVIOUR_RETURNS ||
                         comparison->new.kind == BEHAVIOUR_RETURNS);
    }
    if (!has_evidence)
        return error_new(arena, ERROR_PROJECT, "", "%s",
                         why_invalid(subject, "the results vary from run to run"));
    // A function that lacks what its test had set up, for one, fails alike in every version.
    return has_returned || !subject->is_function
               ? NULL
               : error_new(arena, ERROR_PROJECT, "",
                           "%s returns on no input when it is called by itself", subject->name);
}

// The shortest code for an object takes a call in the source version, which is not worth a build.
// Without it, the code is only longer.
const char *assess_show(Arena *arena, const AssessVariant *patch, Input input,
                        const Comparison *comparison) {
    const AssessSubject *subject = patch->subject;
    if (subject->is_function && patch->index == ASSESS_SOURCE && call_is_map(input)) {
        Error *error = functions_describe(subject->functions, &subject->opened, input,
                                          NEW(subject->arena, CallExample));
        (void)error;
    }
    return format(arena, "%s%s",
                  comparison ? comparison_show(arena, &subject->reader, input, comparison)
                             : behaviour_show_input(&subject->reader, arena, input),
                  domain_is_reachable(&subject->corpus.domain, subject->arena, input)
                      ? ""
                      : ", in a state that may be unreachable");
}

// A function's patches are told apart by what each did beside the unedited version. Where results
// vary from run to run, two that both differ from it must also end in different ways.
Error *assess_differ(const AssessVariant *first, const AssessVariant *second, size_t input,
                     bool *differ) {
    const AssessSubject *subject = first->subject;
    const Comparison *one = first->comparisons[input];
    const Comparison *other = second->comparisons[input];
    if (!subject->is_function) {
        TRY(difftest_compare(subject->difftest, first->index, second->index,
                             subject->inputs.items[input], &one));
        *differ = one->differs;
    } else if (!one->is_valid || !other->is_valid || !one->differs || !other->differs) {
        *differ = one->is_valid && other->is_valid && one->differs != other->differs;
    } else {
        *differ = difftest_summary(subject->difftest).noisy
                      ? !str_equal(one->new.termination, other->new.termination)
                      : !behaviour_equal(&one->new, &other->new);
    }
    return NULL;
}

// A patch joins the group of the first earlier one that no input tells apart from it.
static Error *find_group(const AssessSubject *subject, AssessVariant *patch, bool *is_first) {
    patch->group = str_hash(KEY_OF(patch->index), (uintptr_t)subject);
    *is_first = true;
    for (AssessVariant **other = subject->patches.items; *is_first && *other != patch; other++) {
        bool differs = !(*other)->subject;
        for (size_t i = 0; !differs && i < subject->inputs.count; i++)
            TRY(assess_differ(*other, patch, i, &differs));
        patch->group = differs ? patch->group : (*other)->group;
        *is_first = differs;
    }
    return NULL;
}

Error *assess_compare(Arena *arena, const AssessRequest *request, AssessSubject *subject) {
    size_t count = subject->patches.count;
    TRY(difftest_error(subject->difftest, ASSESS_UNEDITED));
    TRY(run_unedited(request, subject));
    if (!subject->is_function)
        thread_run_tasks(MIN(request->request->jobs, count), count, run_task, subject);
    array_each (each, &subject->patches) {
        AssessVariant *patch = *each;
        bool is_first = false;
        patch->error = subject->is_function ? run_patch(subject, patch) : patch->error;
        patch->error = patch->error ? patch->error : compare_patch(subject, patch);
        patch->error = patch->error ? patch->error : find_group(subject, patch, &is_first);
        patch->subject = patch->error ? NULL : subject;
        if (patch->error && patch->error->kind == ERROR_STOPPED)
            return patch->error;
        if (patch->subject)
            assess_find_doubts(arena, subject, patch);
        if (patch->subject && subject->is_function && is_first)
            TRY(assess_explain(arena, request->request, patch, patch->index == ASSESS_SOURCE));
    }
    return NULL;
}

Error *assess_open(Arena *arena, const AssessRequest *request, AssessSubject *subject) {
    Arena *own = subject->arena = arena_new();
    const EngineRequest *asked = request->request;
    Config *config = &subject->config;
    *config = *asked->config;
    config->relations = (RelationTexts){0};
    config->reference = NULL;
    subject->path = config->function_file;
    subject->name = config->function_name;
    SessionOptions options = {config, .lanes = subject->patches.count, .flavour = request->flavour,
                              .parent = request->session};
    TRY(engine_session_open(own, asked, options, &subject->session));
    const Session *session = subject->session;
    if (session_spare_lane(session) == session_lane(session, 0))
        return error_new(own, ERROR_PROJECT, "", "its versions cannot be built side by side");
    if (session_runner(session)->builds_in_tree)
        TRY(lane_build(session_lane(session, 0), own, NEW(own, Build)));
    TRY(open_variants(subject, request->program, asked->jobs));
    const Suite *suite = session_suite(session);
    subject->reader = suite->reader;
    TRY(corpus_domain(own, config,
                      difftest_variant(subject->difftest, ASSESS_UNEDITED)->request.units,
                      (Inputs){0}, suite->cases, &subject->corpus.domain));
    return assess_compare(arena, request, subject);
}

void assess_close(AssessSubject *subject, EngineStats *stats) {
    if (!subject->is_function)
        difftest_close(subject->difftest);
    script_close(subject->environment.script);
    engine_session_close(subject->session, stats);
    arena_free(subject->arena);
}
