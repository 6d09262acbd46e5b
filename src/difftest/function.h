// A function of a project as a subject of its own, with the calls that the project's tests make to
// it as its examples.
#pragma once

#include "oracle/calls.h"

typedef struct {
    const char *path, *name;
    Inputs calls;     // the arguments that the tests pass, as inputs, the shortest first
    Inputs key_calls; // those of the tests that fail without the change
} FunctionSubject;

typedef Array(FunctionSubject) FunctionSubjects;

// The project's settings with that subject. Only what describes the project's tests, or another
// subject and its inputs, is taken out, so `allow` and the limits hold for it too.
Config function_config(Arena *arena, const Target *project, const char *path, const char *name);

// What a function's signature says of its arguments.
typedef enum {
    FUNCTION_UNTYPED, // the shape of some argument is unknown
    FUNCTION_TYPED,   // all shapes are known, but there is no argument, or a list without a length
    FUNCTION_SIZED,   // there are arguments, and any that fit their shapes are safe to pass
} FunctionSignature;

FunctionSignature function_signature(Arena *arena, const Node *function);

// Runs the request's tests on the session's first lane, and sets the `calls` of `functions`, which
// are those of the request. Errors are as for calls_record.
MUST_CHECK Error *function_capture(Arena *arena, const Session *session,
                                   const CallsRequest *request, FunctionSubjects functions,
                                   CallRecording *recording);
// Right after function_capture: sets the `key_calls` to those that `tests` make. They run again,
// unless they are all that the recording holds.
MUST_CHECK Error *function_capture_key(Arena *arena, const Session *session, CallsRequest request,
                                       Probes tests, FunctionSubjects functions,
                                       CallRecording recording);

// NULL when it is not among them.
const FunctionSubject *function_find(FunctionSubjects functions, const char *path,
                                     const char *name);
