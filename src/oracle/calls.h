// The calls that a project's tests make to some of its functions.
#pragma once

#include "inputs/input.h"
#include "oracle/session.h"

// Its values are plain, and cut short where they are large.
typedef struct {
    size_t function; // its index among those recorded
    Value arguments; // a list
    Value receiver;  // `this` or `self`; otherwise null
    uint64_t start;  // equal for calls with equal arguments and receivers
    bool is_exact;   // the function could be given `arguments` as an input

    bool has_ended; // otherwise it crashed, hung or jumped out, and the rest is empty
    Str exception;  // the class of the one that it raised; otherwise empty
    Value result;
    Str result_text; // as the tracer wrote it
    Value arguments_after, receiver_after;
    Nodes reached; // of the marks
} Call;

typedef Array(Call) Calls;

typedef struct {
    Sources files; // laid over the project
    Nodes
        functions; // NODE_FUNCTIONs, parsed from those files' text; NULL for one that is not there
    Nodes marks;   // marked statements of the same units; may be empty
    Probes tests;  // empty for all
    bool is_patient; // see session_patient_limit
} CallsRequest;

typedef struct {
    Calls calls; // those of one process that begin alike are there once
    Reports reports;
    const Build *build;
} CallRecording;

// Builds the project with the functions traced, and runs its tests the user's own way. Where the
// runner builds in the tree, the session must have made a plain build before. A project that does
// not build, or whose tests cannot run, is an ERROR_PROJECT.
MUST_CHECK Error *calls_record(Arena *arena, const Session *session, Lane *lane,
                               const CallsRequest *request, CallRecording *recording);

// Replaces a recording by another of the same build, which the lane must have made last.
MUST_CHECK Error *calls_record_again(Arena *arena, const Session *session, Lane *lane,
                                     const CallsRequest *request, CallRecording *recording);

// The arguments of a function's exact calls, as inputs, each once and the shortest first.
Inputs calls_inputs(Arena *arena, Calls calls, size_t function, size_t most);
