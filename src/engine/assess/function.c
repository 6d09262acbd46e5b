// In a project with only tests, each function that a patch changes is a subject.
#include "engine/assess/subject.h"
#include "explain/changed.h"
#include "inputs/signature.h"
#include "repair/tuning.h"

enum { MOST_SUBJECTS = 6, MOST_RECORDED = 40, MOST_EXAMPLES = 40, MOST_TEST_INPUTS = 200 };

// A function that a patch changes, as the unedited project has it.
typedef struct {
    AssessVariant *patch;
    const Node *node;
    const char *place;
    FunctionSubject function;
} Patched;

typedef Array(Patched) PatchedList;

static void list_patched(Arena *arena, const Program *program, AssessVariant *patch,
                         PatchedList *list) {
    array_each (code, &patch->parts.code) {
        const Unit *unit = units_find(program->units, code->path);
        ChangeDefinitions functions = unit ? parts_functions(arena, code) : (ChangeDefinitions){0};
        array_each (function, &functions) {
            const Node *node = signature_find(arena, unit, (*function)->name);
            if (node)
                array_push(arena, list,
                           (Patched){patch,
                                     node,
                                     part_place(arena, &code->after, *function),
                                     {unit->source.path, (*function)->name}});
        }
    }
}

// A large suite would take longer to run again than all the rest, so its failing tests must do. A
// test that hangs tells little, and costs its whole time limit.
static Probes tests_to_record(Arena *arena, const Session *session, bool takes_passing) {
    Probes tests = {0};
    for (int takes_hanging = 0; takes_hanging < 2 && tests.count == 0; takes_hanging++)
        for (size_t probe = 0; probe < session_probe_count(session); probe++)
            if (((takes_passing && session_probe_count(session) <= MEASURED_TESTS) ||
                 session_was_failing(session, probe)) &&
                (takes_hanging ? tests.count == 0
                               : session_outcome(session, probe)->ending != ENDING_TIMEOUT))
                array_push(arena, &tests, *session_probe(session, probe));
    return tests;
}

static size_t index_of(Nodes nodes, const Node *node) {
    size_t at = 0;
    while (at < nodes.count && nodes.items[at] != node)
        at++;
    return at;
}

// Where the tests pass more arguments than are taken, those of the failing ones must not be lost.
static Error *capture_unedited(Arena *arena, const Session *session, PatchedList list,
                               FunctionSubjects *captured) {
    CallsRequest wanted = {.tests = tests_to_record(arena, session, true)};
    array_each (patched, &list) {
        if (index_of(wanted.functions, patched->node) < wanted.functions.count ||
            wanted.functions.count == MOST_RECORDED)
            continue;
        array_push(arena, &wanted.functions, patched->node);
        array_push(arena, captured, patched->function);
    }
    CallRecording recording;
    TRY(function_capture(arena, session, &wanted, *captured, &recording));
    array_each (function, captured)
        if (function->calls.count > MOST_EXAMPLES)
            return function_capture_key(arena, session, wanted,
                                        tests_to_record(arena, session, false), *captured,
                                        recording);
    return NULL;
}

static Error *find_calls(Arena *arena, const AssessRequest *request, PatchedList list) {
    FunctionSubjects captured = {0};
    // Tracing a project that builds in its tree takes another whole build, and its signatures say
    // enough.
    if (!request->is_foreign && list.count && !session_runner(request->session)->builds_in_tree)
        TRY(capture_unedited(arena, request->session, list, &captured));
    array_each (patched, &list) {
        const PatchTrace *trace = patched->patch->candidate->trace;
        const FunctionSubject *found = function_find(
            trace ? trace->functions : captured, patched->function.path, patched->function.name);
        patched->function = found ? *found : patched->function;
    }
    return NULL;
}

static void add_examples(Arena *arena, Config *config, Inputs inputs, size_t most) {
    for (size_t i = 0; i < MIN(inputs.count, most); i++) {
        bool is_new = true;
        array_each (example, &config->examples)
            is_new &= !value_equal(&example->value, &inputs.items[i].value);
        if (is_new)
            array_push(arena, &config->examples, (Example){inputs.items[i].value, "a test"});
    }
}

// The patch's own variant takes the first function that can run.
static void enter(Arena *arena, const Patched *patched, AssessSubject *subject) {
    AssessVariant *patch = patched->patch;
    if (patch->place) {
        AssessVariant *further = NEW(arena, AssessVariant);
        further->candidate = arena_copy(arena, patch->candidate, sizeof(AssessCandidate));
        array_push(arena, &patch->further, further);
        patch = further;
    }
    patch->place = patched->place;
    patch->key_calls = patched->function.key_calls;
    patch->key_calls.count = MIN(patched->function.key_calls.count, MOST_TEST_INPUTS);
    patch->candidate->assessment.obstacle = NULL;
    add_examples(arena, &subject->config, patch->key_calls, MOST_TEST_INPUTS);
    add_examples(arena, &subject->config, patched->function.calls, MOST_EXAMPLES);
    array_push(arena, &subject->patches, patch);
}

Error *assess_by_function(Arena *arena, const AssessRequest *request, AssessVariants patches,
                          AssessSubjects *subjects) {
    const Target *target = session_target(request->session);
    PatchedList list = {0};
    Nodes functions = {0}; // by subject
    array_each (patch, &patches)
        list_patched(arena, request->program, *patch, &list);
    TRY(find_calls(arena, request, list));
    array_each (patch, &patches)
        (*patch)->candidate->assessment.obstacle = "it changes no function";
    array_each (patched, &list) {
        size_t at = index_of(functions, patched->node);
        bool can_run = target->runner->builds_in_tree
                           ? function_signature(arena, patched->node) == FUNCTION_SIZED
                           : patched->function.calls.count > 0;
        if (!can_run || at == MOST_SUBJECTS) {
            if (!patched->patch->place)
                patched->patch->candidate->assessment.obstacle =
                    can_run ? "too many functions are patched"
                            : format(arena, "%s is not called with plain values",
                                     patched->function.name);
            continue;
        }
        if (at == functions.count) {
            AssessSubject *subject = NEW(arena, AssessSubject);
            subject->config =
                function_config(arena, target, patched->function.path, patched->function.name);
            array_push(arena, &functions, patched->node);
            array_push(arena, subjects, subject);
        }
        enter(arena, patched, subjects->items[at]);
    }
    return NULL;
}
