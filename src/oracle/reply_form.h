// One spelling for the parts of replies that no caller could tell apart. Only reply.c and
// reply_wording.c use this.
#pragma once

#include "base/value_targets.h"
#include "oracle/reply.h"

typedef struct {
    Arena *arena;
    const ReplyRules *rules;
    ValueTargets targets; // of the reply
    Map given;       // by the address of a part that was passed: its name in a form, perhaps empty
    uint64_t hidden; // see Behaviour
    const char *unseen; // the class of the first part whose state has no spelling, or NULL
} ReplyForms;

// On one line, and cut short with a hash of the rest.
Str reply_form(ReplyForms *forms, const Value *part);
// A class without its module; "" for none.
Str reply_class(const Value *value);
// Whether two values without items, or two opaque ones, are the same.
bool reply_leaves_equal(const Value *a, const Value *b);
// Whether `path`, as in CallChange, is `start` or lies within it.
bool reply_path_starts(Values start, Values path);

// reply_wording.c
// The result and the first few effects.
Str reply_show(Arena *arena, const Behaviour *behaviour);
// Whether the order of its keys counts: it is a map of a class of its own, which may keep one.
bool reply_is_ordered(const Value *value);
