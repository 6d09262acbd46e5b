// In a project with only tests, each function that a patch changes is a subject, and its inputs are
// made from the calls that the tests make.
#include "engine/assess/subject.h"
#include "engine/change/nested.h"
#include "explain/untyped.h"
#include "repair/search/reaching.h"

enum { MOST_SUBJECTS = 6, MOST_STUDIED_TESTS = 3 };

// A function that some patches change.
typedef struct {
    const Node *node; // as the unedited project has it
    const char *name;
    AssessSubject *subject;
} Patched;

// A function to run for a patch, and the definition that it stands for.
typedef struct {
    ChangedFunction function;
    const char *definition; // NULL for the code of a file that is in no named function
} Callable;

typedef Array(Callable) Callables;

typedef struct {
    Arena *arena;
    const AssessRequest *request;
    AssessVariants patches; // the cheapest first; each is the version of its index plus one
    Array(Patched) functions;
    Callables *changed; // by patch
    Nodes *parts;       // by patch; see changed_parts
    Units *units;       // by patch, as the program has them
    FunctionsRequest *wanted;
} Planning;

// A callback mostly runs within the call of the function around it, whose result then says more.
static bool may_outlive(const ChangedFunction *outer, const ChangedFunction *inner) {
    return !outer->name || node_wrapped(inner->nodes[1])->parent->kind != NODE_CALL;
}

// What a function only makes for later, as a closure or a handler, is called in its place.
static void add_callables(Arena *arena, const ChangedFunction *outer,
                          const ChangeVersions *versions, const ChangedStatements *changed,
                          Callables *list) {
    ChangedFunctions nested = nested_functions_find(arena, outer, versions, changed);
    size_t first = list->count;
    array_each (inner, &nested)
        if (may_outlive(outer, inner))
            array_push(arena, list, (Callable){*inner, outer->name});
    bool has_more = list->count == first;
    for (size_t side = 0; side < 2; side++) {
        Nodes statements = nested_statements(arena, outer, side, versions, changed);
        array_each (statement, &statements) {
            bool is_inside = false;
            for (size_t i = first; i < list->count; i++)
                is_inside |= node_is_within(*statement, list->items[i].function.nodes[side]);
            has_more |= !is_inside;
        }
    }
    if (has_more)
        array_push(arena, list, (Callable){*outer, outer->name});
}

static Error *find_changes(Planning *planning, size_t at) {
    Arena *arena = planning->arena;
    const Program *program = planning->request->program;
    const AssessVariant *patch = planning->patches.items[at];
    Units *units = &planning->units[at];
    *units = patch->candidate->screening.units;
    if (units->count == 0)
        TRY(program_units(program, arena, &(Version){.files = patch->candidate->files}, units));
    ChangeVersions versions = {0};
    for (size_t i = 0; i < units->count; i++) {
        if (units->items[i] == program->units.items[i])
            continue;
        array_push(arena, &versions.old, program->units.items[i]);
        array_push(arena, &versions.new, units->items[i]);
    }
    ChangedStatements changed =
        changed_find(arena, patch->parts.changes, versions.old, versions.new);
    ChangedFunctions functions =
        changed_functions_find(arena, patch->parts.changes, &versions, &changed);
    array_each (function, &functions)
        add_callables(arena, function, &versions, &changed, &planning->changed[at]);
    planning->parts[at] = changed_parts(arena, &changed);
    FunctionsVersion *unedited = planning->wanted->versions.items;
    array_append(arena, &unedited->changed, changed.old);
    planning->wanted->versions.items[at + 1].changed = changed.new;
    return NULL;
}

// The patch's own variant takes its first function.
static void enter(Planning *planning, size_t at, const Callable *callable, AssessSubject *subject) {
    const ChangedFunction *function = &callable->function;
    Arena *arena = planning->arena;
    AssessVariant *patch = planning->patches.items[at];
    if (patch->place) {
        AssessVariant *further = NEW(arena, AssessVariant);
        further->candidate = arena_copy(arena, patch->candidate, sizeof(AssessCandidate));
        further->evidence = patch->evidence;
        array_push(arena, &patch->further, further);
        patch = further;
    }
    patch->place = format(arena, "%s (%s:%u)", function->name, function->paths[1], function->line);
    patch->index = at + 1;
    patch->path = function->paths[1];
    patch->definition = callable->definition;
    patch->candidate->assessment.obstacle = NULL;
    array_push(arena, &subject->patches, patch);
}

static void list_functions(Planning *planning, size_t at) {
    Arena *arena = planning->arena;
    AssessVariant *patch = planning->patches.items[at];
    patch->candidate->assessment.obstacle = "it changes no function";
    array_each (callable, &planning->changed[at]) {
        const ChangedFunction *function = &callable->function;
        size_t known = 0;
        while (known < planning->functions.count &&
               planning->functions.items[known].node != function->nodes[0])
            known++;
        bool can_run = function->nodes[0] && function->nodes[1];
        if (!can_run || known == MOST_SUBJECTS) {
            if (can_run && !patch->place)
                patch->candidate->assessment.obstacle = "too many functions are patched";
            array_push(arena, &patch->left_out, callable->definition);
            continue;
        }
        if (known == planning->functions.count) {
            AssessSubject subject = {.path = function->paths[1], function->name, true};
            array_push(arena, &planning->functions,
                       (Patched){function->nodes[0], function->name,
                                 arena_copy(arena, &subject, sizeof subject)});
        }
        enter(planning, at, callable, planning->functions.items[known].subject);
    }
}

static const Node *find_same(const Node *tree, const Node *function) {
    if (tree->kind == NODE_FUNCTION && tree->hash == function->hash)
        return tree;
    const Node *found = NULL;
    for (size_t i = 0; !found && i < tree->count; i++)
        found = find_same(tree->kids[i], function);
    return found;
}

static const Node *counterpart(const Planning *planning, size_t at, const Node *function) {
    array_each (changed, &planning->changed[at])
        if (changed->function.nodes[0] == function)
            return changed->function.nodes[1];
    const Unit *unit = units_find(planning->units[at], function->unit->source.path);
    return !unit ? NULL : unit == function->unit ? function : find_same(unit->root, function);
}

static bool holds_unit(Units units, const Unit *unit) {
    array_each (each, &units)
        if (*each == unit)
            return true;
    return false;
}

static void add_function(Arena *arena, FunctionsVersion *version, const Node *function) {
    array_push(arena, &version->functions, function);
    if (function && !holds_unit(version->units, function->unit))
        array_push(arena, &version->units, function->unit);
}

// Every version runs under the tests of the first patch.
static void complete_version(Arena *arena, FunctionsVersion *version, Sources files,
                             const PatchTrace *trace) {
    Nodes changed = {0};
    Map seen = {0};
    array_each (statement, &version->changed)
        if (holds_unit(version->units, (*statement)->unit) &&
            map_add(arena, &seen, KEY_OF(*statement)))
            array_push(arena, &changed, *statement);
    version->changed = changed;
    array_append(arena, &version->files, files);
    if (trace)
        array_append(arena, &version->files, trace->tests);
}

static void plan_versions(Planning *planning) {
    Arena *arena = planning->arena;
    FunctionsVersion *versions = planning->wanted->versions.items;
    const PatchTrace *trace = planning->patches.items[0]->candidate->trace;
    array_each (function, &planning->functions) {
        array_push(arena, &planning->wanted->names, function->name);
        add_function(arena, versions, function->node);
        for (size_t at = 0; at < planning->patches.count; at++)
            add_function(arena, &versions[at + 1], counterpart(planning, at, function->node));
    }
    complete_version(arena, versions, (Sources){0}, trace);
    for (size_t at = 0; at < planning->patches.count; at++)
        complete_version(arena, &versions[at + 1], planning->patches.items[at]->candidate->files,
                         trace);
}

void assess_choose_tests(Arena *arena, const Session *session, Strings names, Probes *key,
                         Probes *others) {
    Map wanted = {0};
    Map files = {0};
    array_each (name, &names)
        map_add(arena, &wanted, str_of(*name));
    array_each (probe, &session_suite(session)->probes) {
        if (!map_get(&wanted, str_of(probe->name)))
            continue;
        array_push(arena, key, *probe);
        if (probe->file)
            map_add(arena, &files, str_of(probe->file));
    }
    for (int is_far = 0; is_far < 2; is_far++) {
        for (size_t at = 0; at < session_probe_count(session); at++) {
            const Probe *probe = session_probe(session, at);
            if (session_verdict(session, at) == VERDICT_PASS &&
                !map_get(&wanted, str_of(probe->name)) &&
                is_far == !(probe->file && map_get(&files, str_of(probe->file))))
                array_push(arena, others, *probe);
        }
    }
}

// In a suite too large to be run again, the tests that were seen to run the functions go first.
static Probes reaching_first(const Planning *planning, Probes tests) {
    Arena *arena = planning->arena;
    const AssessRequest *request = planning->request;
    Indexes marks = {0};
    array_each (function, &planning->functions) {
        VersionStep step = {program_original(request->program, function->node->unit),
                            {&(Splice){function->node->span}, 1}};
        array_append(arena, &marks, reaching_marks(arena, request->program, &step));
    }
    Map reaching = {0};
    array_each (probe, &request->spectrum->passing)
        if (spectrum_reaches(request->spectrum, *probe, marks))
            map_add(arena, &reaching, str_of(session_probe(request->session, *probe)->name));
    Probes ordered = {0};
    for (int reaches = 1; reaches >= 0; reaches--)
        array_each (test, &tests)
            if (reaches == (map_get(&reaching, str_of(test->name)) != NULL))
                array_push(arena, &ordered, *test);
    return ordered;
}

static void plan_tests(Planning *planning) {
    const AssessRequest *request = planning->request;
    FunctionsRequest *wanted = planning->wanted;
    const PatchTrace *trace = planning->patches.items[0]->candidate->trace;
    const Session *session = trace ? trace->session : request->session;
    Strings names = {0};
    array_each (patch, &planning->patches)
        strings_append(planning->arena, &names, (*patch)->candidate->mends);
    assess_choose_tests(planning->arena, session, names, &wanted->key_tests, &wanted->tests);
    if (request->spectrum)
        wanted->tests = reaching_first(planning, wanted->tests);
    wanted->session = session;
    wanted->target = session_target(session);
}

// Aims the inputs at what the patches change, and at the literals of the tests that they mend.
static Error *study(const Planning *planning, AssessSubject *subject) {
    const FunctionsRequest *wanted = planning->wanted;
    Arena *arena = subject->arena;
    Domain *domain = &subject->corpus.domain;
    DomainCode code = {0};
    array_each (patch, &subject->patches)
        array_append(arena, &code.changed, planning->parts[(*patch)->index - 1]);
    array_each (test, &wanted->key_tests) {
        Source file = {test->file};
        if (test->file && code.tests.count < MOST_STUDIED_TESTS &&
            !overlay_find(code.tests, test->file) &&
            !overlay_read(arena, wanted->target->config->root, wanted->versions.items[0].files,
                          test->file, &file.bytes) &&
            file.bytes.data)
            array_push(arena, &code.tests, file);
    }
    if (domain->is_arguments)
        TRY(untyped_resolve(arena, subject->reader.function,
                            difftest_comparator(subject->difftest, ASSESS_UNEDITED, wanted->source),
                            planning->request->request->seed, domain));
    domain_study(arena, &code, domain);
    return NULL;
}

static Error *compare_function(const Planning *planning, Functions *functions, size_t index) {
    AssessSubject *subject = planning->functions.items[index].subject;
    FunctionsSubject *opened = &subject->opened;
    TRY(functions_subject(functions, index, opened));
    if (opened->obstacle)
        return error_new(planning->arena, ERROR_PROJECT, "", "%s: %s", subject->name,
                         opened->obstacle);
    subject->functions = functions;
    subject->arena = arena_new();
    subject->difftest = opened->difftest;
    subject->reader = opened->reader;
    subject->corpus.domain = opened->domain;
    TRY(study(planning, subject));
    return assess_compare(planning->arena, planning->request, subject);
}

static int by_cost(const void *a, const void *b) {
    const AssessCandidate *left = (*(AssessVariant *const *)a)->candidate;
    const AssessCandidate *right = (*(AssessVariant *const *)b)->candidate;
    return left->assessment.cost != right->assessment.cost
               ? ORDER(left->assessment.cost, right->assessment.cost)
               : ORDER(left, right);
}

// The calls are captured with the likeliest patch in place, since a test that fails ends early.
Error *assess_by_function(Arena *arena, const AssessRequest *request, AssessVariants patches,
                          AssessHeld *held) {
    size_t count = patches.count;
    FunctionsRequest *wanted = NEW(arena, FunctionsRequest);
    *wanted = (FunctionsRequest){.stop = request->request->stop,
                                 {NEW_ARRAY(arena, FunctionsVersion, count + 1), count + 1},
                                 .source = ASSESS_SOURCE,
                                 .is_hasty = true,
                                 .jobs = request->request->jobs};
    Planning planning = {arena,
                         request,
                         .changed = NEW_ARRAY(arena, Callables, count),
                         NEW_ARRAY(arena, Nodes, count),
                         NEW_ARRAY(arena, Units, count),
                         wanted};
    array_append(arena, &planning.patches, patches);
    array_sort(&planning.patches, by_cost);
    for (size_t at = 0; at < count; at++) {
        TRY(find_changes(&planning, at));
        list_functions(&planning, at);
    }
    if (planning.functions.count == 0)
        return NULL;
    plan_versions(&planning);
    plan_tests(&planning);
    TRY(functions_open(arena, wanted, &held->functions));
    for (size_t i = 0; i < planning.functions.count; i++) {
        AssessSubject *subject = planning.functions.items[i].subject;
        array_push(arena, &held->subjects, subject);
        TRY(assess_settle_subject(arena, request, subject,
                                  compare_function(&planning, held->functions, i)));
    }
    return NULL;
}
