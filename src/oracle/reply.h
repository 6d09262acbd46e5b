// What a caller can see of a call, read from the reply of a hook; see runtime/c/hook.h.
#pragma once

#include "base/map.h"
#include "lang/calls.h"
#include "oracle/behaviour.h"

// What the versions that are compared make of a reply. A zeroed one counts all but messages and
// stderr.
typedef struct {
    // The fields and globals that some version lacks, and that no caller is meant to read. They go
    // into Behaviour.hidden.
    Map hidden;
    Strs phrases; // an exception's message counts if it holds one
    bool counts_errors;
} ReplyRules;

// The reply to the call `sent`, with the function that took it.
typedef struct {
    const Node *function;
    const Value *sent, *reply;
} ReplyCall;

// It is made in `arena`. Two calls that no caller could tell apart have equal terminations and
// outputs, whatever the order of keys, the modules of classes and the numbers that serve as ids.
// The output's first line is for the result.
Behaviour reply_behaviour(Arena *arena, const ReplyRules *rules, ReplyCall call);

// The parts of the receiver, the arguments and the globals that the call changed.
CallChanges reply_changes(Arena *arena, const ReplyRules *rules, ReplyCall call);

// Has the two `shown` tell only of what differs. What `again`, a second run of the old version,
// does otherwise is left out; it may be NULL.
void reply_contrast(Arena *arena, Behaviour *old, Behaviour *new, const Behaviour *again);

// The result as a case would expect it, without classes and sharing.
Value reply_plain_result(Arena *arena, const Value *reply);
