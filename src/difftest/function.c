#include "difftest/function.h"

#include "inputs/signature.h"

#include <string.h>

Config function_config(Arena *arena, const Target *project, const char *path, const char *name) {
    Config config = *project->config;
    config.function_file = path;
    config.function_name = name;
    config.build_command = config.test_command = config.command = NULL;
    config.cases = config.extract = config.reference = config.grammar = NULL;
    config.sources = config.files = config.test_patterns = config.programs = (Strings){0};
    config.configure_options = (Strings){0};
    config.fields = (Fields){0};
    config.examples = (Examples){0};
    config.relations = (RelationTexts){0};
    Strings built = target_compilations(arena, project, path).items[0].flags;
    config.c_flags = (Strings){0};
    array_append(arena, &config.c_flags, built);
    array_append(arena, &config.c_flags, project->config->c_flags);
    return config;
}

FunctionSignature function_signature(Arena *arena, const Node *function) {
    size_t required;
    Fields fields = signature_fields(arena, function, &required);
    size_t lists = 0;
    size_t lengths = 0;
    array_each (field, &fields) {
        const Shape *shape = field->shape;
        lists += shape->kind == SHAPE_LIST;
        lengths += shape->kind == SHAPE_LENGTH;
        while (shape->kind == SHAPE_LIST)
            shape = shape->item;
        if (shape->kind == SHAPE_UNKNOWN)
            return FUNCTION_UNTYPED;
    }
    return fields.count && lists == lengths ? FUNCTION_SIZED : FUNCTION_TYPED;
}

Error *function_capture(Arena *arena, const Session *session, const CallsRequest *request,
                        FunctionSubjects functions, CallRecording *recording) {
    TRY(calls_record(arena, session, session_lane(session, 0), request, recording));
    for (size_t i = 0; i < functions.count; i++)
        functions.items[i].calls = calls_inputs(arena, recording->calls, i, SIZE_MAX);
    return NULL;
}

Error *function_capture_key(Arena *arena, const Session *session, CallsRequest request,
                            Probes tests, FunctionSubjects functions, CallRecording recording) {
    if (tests.count == 0)
        return NULL;
    request.tests = tests;
    if (tests.count < recording.reports.count)
        TRY(calls_record_again(arena, session, session_lane(session, 0), &request, &recording));
    for (size_t i = 0; i < functions.count; i++)
        functions.items[i].key_calls = calls_inputs(arena, recording.calls, i, SIZE_MAX);
    return NULL;
}

const FunctionSubject *function_find(FunctionSubjects functions, const char *path,
                                     const char *name) {
    array_each (function, &functions)
        if (strcmp(function->path, path) == 0 && strcmp(function->name, name) == 0)
            return function;
    return NULL;
}
