// In a project with only tests, the function that a patch changes is the subject.
#include "engine/appraise/audition.h"
#include "explain/changed.h"
#include "inputs/signature.h"
#include "lang/outline.h"
#include "oracle/calls.h"
#include "repair/tuning.h"

enum { MOST_FUNCTIONS = 3, MOST_EXAMPLES = 40 };

// The first that it changes, or NULL.
static const Node *patched_function(Arena *arena, const Program *program, Sources files,
                                    const char **name) {
    array_each (file, &files) {
        const Unit *unit = units_find(program->units, file->path);
        if (!unit || !file->bytes.data)
            continue;
        Outline before = outline_of(arena, unit->source);
        Outline after = outline_of(arena, *file);
        DefinitionChanges changes = outline_changes(arena, &before, &after);
        array_each (change, &changes) {
            if (!change->before || !change->after || change->before->kind != DEFINITION_FUNCTION)
                continue;
            *name = change->before->name;
            return signature_find(arena, unit, *name);
        }
    }
    return NULL;
}

static Audition *audition_for(Arena *arena, const AppraisalRequest *request, const Node *function,
                              const char *name) {
    const Config *project = request->request->config;
    const Target *target = &request->lab->target;
    const char *path = function->unit->source.path;
    Audition *audition = NEW(arena, Audition);
    audition->config = (Config){
        project->root,         .sanitizes = project->sanitizes, .function_file = path,
        .function_name = name, .timeout = project->timeout,     .generate = project->generate};
    audition->config.permits = project->permits;
    audition->config.c_flags =
        target->runner->flags_for ? target->runner->flags_for(target, path) : target->flags;
    return audition;
}

// A large suite would take longer to run again than all the rest, so its failing tests must do. A
// test that hangs tells little, and costs its whole time limit.
static Probes tests_to_record(Arena *arena, const Lab *lab) {
    Probes tests = {0};
    for (int takes_hanging = 0; takes_hanging < 2 && tests.count == 0; takes_hanging++)
        for (size_t probe = 0; probe < lab->suite.probes.count; probe++)
            if ((lab->suite.probes.count <= MEASURED_TESTS || lab_was_failing(lab, probe)) &&
                (takes_hanging ? tests.count == 0
                               : lab->baseline.outcomes[probe].ending != ENDING_TIMEOUT))
                array_push(arena, &tests, lab->suite.probes.items[probe]);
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

static void refuse(Audition *audition, const char *obstacle) {
    array_each (performer, &audition->performers)
        (*performer)->applicant->appraisal.obstacle = obstacle;
}

Error *auditions_by_function(Arena *arena, const AppraisalRequest *request, Performers performers,
                             Auditions *auditions) {
    CallsRequest wanted = {.tests = tests_to_record(arena, request->lab)};
    Auditions all = {0};
    array_each (performer, &performers) {
        const char *name = NULL;
        const Node *function =
            patched_function(arena, request->program, (*performer)->applicant->files, &name);
        size_t at = 0;
        while (at < all.count && wanted.functions.items[at] != function)
            at++;
        if (!function || at == MOST_FUNCTIONS) {
            (*performer)->applicant->appraisal.obstacle =
                function ? "too many functions are patched" : "it changes no function";
            continue;
        }
        if (at == all.count) {
            array_push(arena, &wanted.functions, function);
            array_push(arena, &all, audition_for(arena, request, function, name));
        }
        array_push(arena, &all.items[at]->performers, *performer);
    }
    // Tracing such a project takes another whole build, and its signatures say enough.
    bool goes_by_types = request->lab->target.runner->builds_in_tree;
    Recording recording = {0};
    if (all.count && !goes_by_types)
        TRY(calls_record(arena, request->lab, request->lab->lanes, &wanted, &recording));
    for (size_t i = 0; i < all.count; i++) {
        Config *config = &all.items[i]->config;
        Strs inputs = calls_inputs(arena, recording.calls, i, MOST_EXAMPLES);
        array_each (input, &inputs)
            array_push(arena, &config->examples, (Example){{DATUM_TEXT, .text = *input}, "a test"});
        if (goes_by_types ? takes_plain_values(arena, wanted.functions.items[i]) : inputs.count > 0)
            array_push(arena, auditions, all.items[i]);
        else
            refuse(all.items[i],
                   format(arena, "%s is not called with plain values", config->function_name));
    }
    return NULL;
}
