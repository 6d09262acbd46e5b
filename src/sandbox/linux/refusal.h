// Who has refused namespaces, and what the user can do about it.
#pragma once

#include "sandbox/protocol.h"

typedef struct {
    const char *cause; // to follow "since"
    const char *remedy;
} NamespaceRefusal;

// `reply` is that of an init process that could not start in a user namespace, and `proc` is the
// path of /proc. Both texts are NULL when the cause is not known.
NamespaceRefusal refusal_explain(Arena *arena, const char *proc, BoxReply reply);
