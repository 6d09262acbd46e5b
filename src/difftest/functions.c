// Each version is built once, with a hook in every function. A function runs in the project's own
// test worker, at the calls that were captured or else with no origin; failing that, by itself.
#include "difftest/functions.h"

#include "difftest/function_alone.h"
#include "difftest/origins.h"
#include "difftest/rules.h"
#include "inputs/call.h"
#include "inputs/signature.h"
#include "lang/language.h"
#include "lang/parameters.h"
#include "os/thread.h"

#include <string.h>

enum {
    MOST_HOSTS = 4, // that are asked for a function that no test calls
    TRIED_CALLS = 8,
};

// A function whose text has one of these may write files.
static const char file_signs[] = "open|write|File";

typedef struct {
    Arena *arena;
    Variant variant;
    bool is_open;
    Error *error;
} Whole;

typedef struct {
    Difftest *in_tests;
    Arena *arena; // of its variants
    FunctionAlone alone;
} Tester;

struct Functions {
    Arena *arena;
    FunctionsRequest request;
    Session *own_session;
    Whole *wholes;         // by version
    ChosenOrigins *chosen; // by function
    Tester *testers;       // by function
    Map lone;
    SessionWork work;
};

static size_t function_count(const Functions *self) {
    return self->request.names.count;
}

static const Node *node_of(const Functions *self, size_t version, size_t function) {
    return self->request.versions.items[version].functions.items[function];
}

static Nodes changed_within(Arena *arena, const Functions *self, size_t version, size_t function) {
    const Node *node = node_of(self, version, function);
    Nodes changed = {0};
    array_each (statement, &self->request.versions.items[version].changed)
        if (node && node_is_within(*statement, node))
            array_push(arena, &changed, *statement);
    return changed;
}

static VariantFunction hooked(Arena *arena, const Functions *self, size_t version,
                              size_t function) {
    VariantFunction found = {node_of(self, version, function)};
    if (self->request.watch)
        found.watched = self->request.watch(arena, changed_within(arena, self, version, function),
                                            &found.atoms);
    return found;
}

static size_t lane_of(const Functions *self, size_t version) {
    size_t lanes = session_lane_count(self->request.session);
    return version == 0 || lanes == 1 ? 0 : 1 + (version - 1) % (lanes - 1);
}

static void open_whole(Functions *self, size_t version) {
    const FunctionsVersion *given = &self->request.versions.items[version];
    Whole *whole = &self->wholes[version];
    if (whole->is_open)
        return;
    VariantRequest request = {self->request.session,
                              session_lane(self->request.session, lane_of(self, version)),
                              given->files, given->units, .captures_errors = true};
    for (size_t i = 0; i < function_count(self); i++)
        array_push(whole->arena, &request.functions, hooked(whole->arena, self, version, i));
    whole->is_open = true;
    whole->error = variant_open(whole->arena, &request, &whole->variant);
}

static bool is_warm(const Functions *self, size_t version) {
    const Whole *whole = &self->wholes[version];
    return whole->is_open && !whole->error && !whole->variant.is_plain;
}

typedef struct {
    Functions *functions;
    Error *error;
} Opening;

// While one lane captures, another builds the version that the first comparison will need.
static void open_task(void *context, size_t task, size_t thread) {
    (void)thread;
    Opening *opening = context;
    Functions *self = opening->functions;
    size_t source = self->request.source;
    open_whole(self, task == 0 ? source : source == 0);
    if (task == 0 && is_warm(self, source))
        opening->error = origins_capture(self->arena, &self->request, &self->wholes[source].variant,
                                         self->chosen);
}

// Two versions that took turns on one lane would be loaded anew for each call.
static Error *ensure_two_lanes(Functions *self) {
    const Session *given = self->request.session;
    if (session_lane_count(given) > 1 || self->request.versions.count == 1)
        return NULL;
    SessionOptions options = {session_config(given),
                              session_target(given)->seed,
                              self->request.stop,
                              2,
                              .flavour = session_flavour(given),
                              .parent = given};
    TRY(session_open(self->arena, &options, &self->own_session));
    if (session_runner(self->own_session)->detect != session_runner(given)->detect)
        return NULL;
    self->request.session = self->own_session;
    return session_runner(given)->builds_in_tree ? lane_build(session_lane(self->own_session, 0),
                                                              self->arena, NEW(self->arena, Build))
                                                 : NULL;
}

Error *functions_open(Arena *arena, const FunctionsRequest *request, Functions **functions) {
    size_t count = request->versions.count;
    Functions *self = *functions = NEW(arena, Functions);
    *self = (Functions){arena, *request, .wholes = NEW_ARRAY(arena, Whole, count),
                        NEW_ARRAY(arena, ChosenOrigins, request->names.count),
                        NEW_ARRAY(arena, Tester, request->names.count)};
    RulesVersions versions = {0};
    for (size_t i = 0; i < count; i++) {
        self->wholes[i].arena = arena_child(arena);
        array_push(arena, &versions, (RulesVersion){request->versions.items[i].units});
    }
    self->lone = rules_lone_names(arena, versions);
    if (!request->session || request->key_tests.count + request->tests.count == 0 ||
        request->names.count == 0)
        return NULL;
    TRY(ensure_two_lanes(self));
    bool overlaps = count > 1 && request->jobs > 1 && !request->builds_singly &&
                    session_lane_count(self->request.session) > 1;
    Opening opening = {self};
    thread_run_tasks(overlaps ? 2 : 1, overlaps ? 2 : 1, open_task, &opening);
    const Error *error = self->wholes[request->source].error;
    return error && error->kind != ERROR_PROJECT ? error_copy(arena, error) : opening.error;
}

static void close_tester(Functions *self, Tester *tester) {
    difftest_close(tester->in_tests);
    if (tester->arena)
        arena_free(tester->arena);
    function_alone_close(&tester->alone, &self->work);
    *tester = (Tester){0};
}

void functions_close(Functions *self, SessionWork *work) {
    if (!self)
        return;
    for (size_t i = 0; i < function_count(self); i++)
        close_tester(self, &self->testers[i]);
    for (size_t i = 0; i < self->request.versions.count; i++)
        variant_close(&self->wholes[i].variant);
    if (work) {
        work->executions += self->work.executions + session_work(self->own_session).executions;
        work->builds += self->work.builds + session_work(self->own_session).builds;
    }
    session_close(self->own_session);
}

void functions_release(Functions *self, const FunctionsSubject *subject) {
    for (Tester *tester = self->testers;
         subject->difftest && tester < self->testers + function_count(self); tester++)
        if (tester->in_tests == subject->difftest || tester->alone.difftest == subject->difftest)
            close_tester(self, tester);
}

FunctionsCalls functions_calls(const Functions *self, size_t function) {
    return self->chosen[function].calls;
}

static size_t count_required(Arena *arena, const Node *function) {
    size_t required;
    signature_fields(arena, function, &required);
    return required;
}

// The version that the source is first compared with.
static const Node *other_node(const Functions *self, size_t function) {
    size_t source = self->request.source;
    return node_of(self, self->request.versions.count > 1 && source == 0, function);
}

static bool has_other_parameters(const Functions *self, size_t function) {
    const Node *nodes[] = {other_node(self, function),
                           node_of(self, self->request.source, function)};
    Parameters both[] = {parameters_of(self->arena, nodes[0]),
                         parameters_of(self->arena, nodes[1])};
    for (size_t i = 0; i < MIN(both[0].count, both[1].count); i++)
        if (!str_equal(both[0].items[i].name, both[1].items[i].name) ||
            !type_equal(both[0].items[i].type, both[1].items[i].type))
            return true;
    return count_required(self->arena, nodes[0]) != count_required(self->arena, nodes[1]);
}

// Why a function cannot be called unless a test shows how, or NULL.
static const char *why_needs_calls(const Functions *self, size_t function) {
    Arena *arena = self->arena;
    const Node *node = node_of(self, self->request.source, function);
    const char *name = self->request.names.items[function];
    if (node_enclosing(node->parent, NODE_FUNCTION))
        return "it is made by another function";
    if (strchr(name, '.') && parameters_need_object(arena, node))
        return "it is a method";
    if (count_required(arena, node) != count_required(arena, other_node(self, function)))
        return "its parameters changed";
    return NULL;
}

static DifftestRequest tester_for(const Functions *self, size_t function, const Domain *domain) {
    const FunctionsRequest *request = &self->request;
    DifftestRequest tester = {.observed = request->observed,
                              request->locates_change,
                              .jobs = request->jobs,
                              .domain = domain};
    for (size_t i = 0; i < request->versions.count; i++) {
        const FunctionsVersion *version = &request->versions.items[i];
        const Node *node = node_of(self, i, function);
        VariantFunction own = hooked(self->arena, self, i, function);
        tester.observed.files |= node && str_contains_any(node->text, file_signs);
        array_push(self->arena, &tester.variants,
                   (DifftestVariant){
                       {.files = version->files, version->units, .watched = own.watched, own.atoms},
                       changed_within(self->arena, self, i, function)});
    }
    return tester;
}

static Input sample_of(const Functions *self, const Domain *domain) {
    Random random = {self->request.target->seed};
    return domain->examples.count        ? domain->examples.items[0]
           : domain_can_generate(domain) ? domain_generate(domain, self->arena, &random)
                                         : input_of_arguments(self->arena, (Values){0});
}

// NULL unless the first version and the source have the hook.
static Difftest *open_in_tests(Functions *self, size_t function, DifftestRequest request) {
    Tester *tester = &self->testers[function];
    tester->arena = arena_new();
    request.jobs = self->request.jobs;
    request.variants.items = arena_copy(self->arena, request.variants.items,
                                        request.variants.count * sizeof(DifftestVariant));
    for (size_t i = 0; i < request.variants.count; i++) {
        DifftestVariant *variant = &request.variants.items[i];
        Variant *part = NEW(tester->arena, Variant);
        if (is_warm(self, i) &&
            variant_of_function(arena_child(tester->arena), &self->wholes[i].variant, function,
                                &self->chosen[function].origins, i == self->request.source, part))
            variant->part = part;
        else if (i == 0 || i == self->request.source)
            return NULL;
        else
            variant->error = self->wholes[i].error ? self->wholes[i].error
                                                   : error_new(self->arena, ERROR_PROJECT, "",
                                                               "darn could not instrument it");
        part->request.lists_writes = request.observed.files;
    }
    return tester->in_tests = difftest_open(self->arena, &request);
}

static Error *can_run(const Functions *self, Difftest *difftest, Input input, bool *can) {
    const Behaviour *both[2] = {0};
    TRY(error_copy(self->arena, difftest_run(difftest, self->request.source, input, &both[1])));
    if (both[1])
        TRY(error_copy(self->arena, difftest_run(difftest, 0, input, &both[0])));
    *can = both[0] != NULL;
    return NULL;
}

// Any test may serve whose worker has the function. They differ in that only by their hosts.
static Error *open_without_origin(Functions *self, size_t function, DifftestRequest request,
                                  Difftest **difftest) {
    const FunctionsRequest *asked = &self->request;
    Map hosts = {0};
    for (size_t i = 0;
         !*difftest && i < asked->tests.count + asked->key_tests.count && hosts.count < MOST_HOSTS;
         i++) {
        const Probe *test = i < asked->tests.count
                                ? &asked->tests.items[i]
                                : &asked->key_tests.items[i - asked->tests.count];
        if (test->is_plain_only || !map_add(self->arena, &hosts, KEY_OF(test->host)))
            continue;
        self->chosen[function].origins.host = (CallOrigin){*test, .call = {VALUE_MAP}};
        Difftest *opened = open_in_tests(self, function, request);
        bool can = false;
        if (opened)
            TRY(can_run(self, opened, sample_of(self, request.domain), &can));
        if (can)
            *difftest = opened;
        else
            close_tester(self, &self->testers[function]);
    }
    return NULL;
}

static Error *open_alone(Functions *self, size_t function, DifftestRequest request,
                         FunctionsSubject *subject) {
    FunctionAlone *alone = &self->testers[function].alone;
    request.sample = sample_of(self, request.domain);
    *alone = function_alone_open(self->arena, &self->request, function, request);
    subject->difftest = alone->difftest;
    subject->is_alone = !alone->error;
    subject->error = alone->error;
    subject->broken = alone->broken;
    return alone->error &&
                   (alone->error->kind == ERROR_STOPPED || alone->error->kind == ERROR_MACHINE)
               ? alone->error
               : NULL;
}

static const char *why_no_calls(const Functions *self, size_t function) {
    const FunctionsRequest *request = &self->request;
    const char *obstacle = hook_obstacle(self->arena, node_of(self, request->source, function));
    if (!request->session)
        return "no tests were found";
    if (obstacle)
        return obstacle;
    if (!self->wholes[request->source].is_open)
        return "the tests did not run";
    if (!is_warm(self, request->source) || !is_warm(self, 0) ||
        self->chosen[function].calls.calls.count)
        return "darn could not instrument it for the tests";
    return self->chosen[function].calls.is_known ? "no test calls it"
                                                 : "no test that darn ran calls it";
}

static Error *open_wholes(Functions *self) {
    for (size_t i = 0;
         self->wholes[self->request.source].is_open && i < self->request.versions.count; i++) {
        open_whole(self, i);
        if (self->wholes[i].error && self->wholes[i].error->kind != ERROR_PROJECT)
            return error_copy(self->arena, self->wholes[i].error);
    }
    return NULL;
}

// Without a worker of the runner's own, each call in a test may cost a process. A compiled program
// is its own worker.
static bool has_slow_tests(const Functions *self, size_t function) {
    return !session_runner(self->request.session)->keeps_worker &&
           !node_of(self, self->request.source, function)->unit->language->modules.are_linked;
}

// Keeps the subject only if it can make the tests' first calls, which may need their test.
static Error *try_alone(Functions *self, size_t function, DifftestRequest request,
                        FunctionsSubject *subject) {
    bool can = true;
    TRY(open_alone(self, function, request, subject));
    for (size_t i = 0; subject->difftest && can && i < MIN(subject->calls.count, TRIED_CALLS); i++)
        TRY(can_run(self, subject->difftest, subject->calls.items[i], &can));
    if (!can) {
        close_tester(self, &self->testers[function]);
        subject->difftest = NULL;
        subject->is_alone = false;
    }
    return NULL;
}

static Error *open_tester(Functions *self, size_t function, const Domain *domain,
                          FunctionsSubject *subject) {
    DifftestRequest request = tester_for(self, function, domain);
    const char *why = why_needs_calls(self, function);
    bool has_worker = is_warm(self, self->request.source);
    bool prefers_alone = has_worker && !why && has_slow_tests(self, function) &&
                         !(subject->calls.count && has_other_parameters(self, function));
    if (prefers_alone)
        TRY(try_alone(self, function, request, subject));
    if (!subject->difftest)
        TRY(open_wholes(self));
    if (!subject->difftest && subject->calls.count)
        subject->difftest = open_in_tests(self, function, request);
    else if (!subject->difftest && has_worker && !why)
        TRY(open_without_origin(self, function, request, &subject->difftest));
    if (!subject->difftest && !why && !prefers_alone)
        TRY(try_alone(self, function, request, subject));
    if (subject->difftest)
        subject->error = NULL;
    else
        subject->obstacle = subject->error
                                ? error_headline(self->arena, subject->error)
                                : format(self->arena, "%s, and %s", why ? why : "it needs its test",
                                         why_no_calls(self, function));
    return NULL;
}

static Error *open_reader(Functions *self, size_t function, BehaviourReader *reader) {
    Arena *arena = self->arena;
    const Node *node = node_of(self, self->request.source, function);
    Config *config = NEW(arena, Config);
    Comparer *comparer;
    *config = function_alone_config(arena, self->request.target, node->unit->source.path,
                                    self->request.names.items[function]);
    TRY(comparer_open(arena, config->compare, NULL, &comparer));
    *reader = (BehaviourReader){config, comparer, .function = node, NEW(arena, Map)};
    return NULL;
}

Error *functions_subject(Functions *self, size_t function, FunctionsSubject *subject) {
    const Node *node = node_of(self, self->request.source, function);
    ChosenOrigins *chosen = &self->chosen[function];
    *subject = (FunctionsSubject){.calls = chosen->calls.calls, chosen->calls.key_calls};
    if (!node || !other_node(self, function)) {
        subject->obstacle = "only one version has it";
        return NULL;
    }
    const Language *language = node->unit->language;
    if (language->modules.are_linked &&
        str_is_one_of(str_of(self->request.names.items[function]), language->idioms.entry_points)) {
        subject->obstacle = "it is a whole program, which --program or --command can name";
        return NULL;
    }
    close_tester(self, &self->testers[function]);
    chosen->origins.lone = &self->lone;
    chosen->origins.has_other_parameters = has_other_parameters(self, function);
    chosen->origins.private_folder =
        chosen->origins.private_folder ? chosen->origins.private_folder : "/tmp/";
    Domain *domain = NEW(self->arena, Domain);
    TRY(open_reader(self, function, &subject->reader));
    TRY(domain_open_function(self->arena, other_node(self, function), node, subject->calls,
                             domain));
    subject->domain = *domain;
    return open_tester(self, function, domain, subject);
}

Error *functions_describe(Functions *self, const FunctionsSubject *subject, Input input,
                          CallExample *example) {
    TRY(difftest_example(subject->difftest, self->request.source, self->arena, input, example));
    example->name = subject->reader.config->function_name;
    if (example->function)
        map_put(self->arena, subject->reader.described, input.text,
                arena_copy(self->arena, &example->call, sizeof example->call));
    return NULL;
}
