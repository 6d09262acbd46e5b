// In a project with only tests, each function that a patch changes is a subject.
#include "engine/appraise/audition.h"
#include "engine/exercise.h"
#include "engine/function_config.h"
#include "explain/changed.h"
#include "inputs/signature.h"
#include "repair/tuning.h"

enum { MOST_AUDITIONS = 6, MOST_RECORDED = 40, MOST_EXAMPLES = 40, MOST_TEST_INPUTS = 200 };

// A function that a patch changes, as the unedited project has it.
typedef struct {
    Performer *performer;
    const Node *node;
    const char *name, *place;
    Strs inputs, test_inputs; // of all tests, and of those that the patch mends
} Patched;

typedef Array(Patched) PatchedList;

static void list_patched(Arena *arena, const Program *program, Performer *performer,
                         PatchedList *list) {
    array_each (code, &performer->parts.code) {
        const Unit *unit = units_find(program->units, code->path);
        Definitions functions = unit ? parts_functions(arena, code) : (Definitions){0};
        array_each (function, &functions) {
            const Node *node = signature_find(arena, unit, (*function)->name);
            if (node)
                array_push(arena, list,
                           (Patched){performer, node, (*function)->name,
                                     part_place(arena, &code->after, *function)});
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

static bool takes_plain_values(Arena *arena, const Node *function) {
    size_t required;
    Fields fields = signature_fields(arena, function, &required);
    size_t lists = 0;
    size_t lengths = 0;
    array_each (field, &fields) {
        const Shape *shape = field->shape;
        if ((shape->kind == SHAPE_LIST ? shape->item : shape)->kind == SHAPE_UNKNOWN)
            return false;
        lists += shape->kind == SHAPE_LIST;
        lengths += shape->kind == SHAPE_LENGTH;
    }
    return fields.count && lists == lengths;
}

static size_t index_of(Nodes nodes, const Node *node) {
    size_t at = 0;
    while (at < nodes.count && nodes.items[at] != node)
        at++;
    return at;
}

// Where the tests pass more arguments than are taken, those of the failing ones must not be lost.
static Error *record_unedited(Arena *arena, const Session *session, PatchedList list) {
    CallsRequest wanted = {.tests = tests_to_record(arena, session, true)};
    array_each (patched, &list)
        if (index_of(wanted.functions, patched->node) == wanted.functions.count &&
            wanted.functions.count < MOST_RECORDED)
            array_push(arena, &wanted.functions, patched->node);
    Recording recording;
    bool has_more = false;
    TRY(calls_record(arena, session, session_lane(session, 0), &wanted, &recording));
    array_each (patched, &list) {
        patched->inputs = calls_inputs(arena, recording.calls,
                                       index_of(wanted.functions, patched->node), SIZE_MAX);
        has_more |= patched->inputs.count > MOST_EXAMPLES;
    }
    Probes failing = tests_to_record(arena, session, false);
    if (!has_more || failing.count == 0)
        return NULL;
    if (failing.count < wanted.tests.count) {
        wanted.tests = failing;
        TRY(calls_record_again(arena, session, session_lane(session, 0), &wanted, &recording));
    }
    array_each (patched, &list)
        patched->test_inputs = calls_inputs(arena, recording.calls,
                                            index_of(wanted.functions, patched->node), SIZE_MAX);
    return NULL;
}

static Error *find_inputs(Arena *arena, const AppraisalRequest *request, PatchedList list) {
    // Tracing a project that builds in its tree takes another whole build, and its signatures say
    // enough.
    if (!request->is_foreign)
        return list.count && !session_runner(request->session)->builds_in_tree
                   ? record_unedited(arena, request->session, list)
                   : NULL;
    array_each (patched, &list) {
        const Exercised *function = exercise_find(patched->performer->applicant->exercise,
                                                  patched->node->unit->source.path, patched->name);
        patched->inputs = function ? function->inputs : (Strs){0};
        patched->test_inputs = function ? function->flipping_inputs : (Strs){0};
    }
    return NULL;
}

static void add_examples(Arena *arena, Config *config, Strs inputs, size_t most) {
    for (size_t i = 0; i < MIN(inputs.count, most); i++) {
        bool is_new = true;
        array_each (example, &config->examples)
            is_new &= !str_equal(example->value.text, inputs.items[i]);
        if (is_new)
            array_push(arena, &config->examples,
                       (Example){{DATUM_TEXT, .text = inputs.items[i]}, "a test"});
    }
}

// The patch's own performer takes the first function that can run.
static void enter(Arena *arena, const Patched *patched, Audition *audition) {
    Performer *performer = patched->performer;
    if (performer->place) {
        Performer *further = NEW(arena, Performer);
        further->applicant = arena_copy(arena, performer->applicant, sizeof(Applicant));
        array_push(arena, &performer->further, further);
        performer = further;
    }
    performer->place = patched->place;
    performer->test_inputs = patched->test_inputs;
    performer->test_inputs.count = MIN(patched->test_inputs.count, MOST_TEST_INPUTS);
    performer->applicant->appraisal.obstacle = NULL;
    add_examples(arena, &audition->config, performer->test_inputs, MOST_TEST_INPUTS);
    add_examples(arena, &audition->config, patched->inputs, MOST_EXAMPLES);
    array_push(arena, &audition->performers, performer);
}

Error *auditions_by_function(Arena *arena, const AppraisalRequest *request, Performers performers,
                             Auditions *auditions) {
    const Target *target = session_target(request->session);
    PatchedList list = {0};
    Nodes subjects = {0}; // by audition
    array_each (performer, &performers)
        list_patched(arena, request->program, *performer, &list);
    TRY(find_inputs(arena, request, list));
    array_each (performer, &performers)
        (*performer)->applicant->appraisal.obstacle = "it changes no function";
    array_each (patched, &list) {
        size_t at = index_of(subjects, patched->node);
        bool can_run = target->runner->builds_in_tree ? takes_plain_values(arena, patched->node)
                                                      : patched->inputs.count > 0;
        if (!can_run || at == MOST_AUDITIONS) {
            if (!patched->performer->place)
                patched->performer->applicant->appraisal.obstacle =
                    can_run ? "too many functions are patched"
                            : format(arena, "%s is not called with plain values", patched->name);
            continue;
        }
        if (at == subjects.count) {
            Audition *audition = NEW(arena, Audition);
            audition->config =
                function_config(arena, target, patched->node->unit->source.path, patched->name);
            array_push(arena, &subjects, patched->node);
            array_push(arena, auditions, audition);
        }
        enter(arena, patched, auditions->items[at]);
    }
    return NULL;
}
