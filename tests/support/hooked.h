// A project with one function hooked, for tests of capturing and replaying calls. Calls and replies
// are text, as value_encode writes them.
#pragma once

#include "oracle/hooks.h"
#include "oracle/session.h"
#include "support/expect.h"

typedef struct {
    Config config;
    Stop *stop;
    Session *session;
    const Node *function;
    MutantSchema schema;
    const Site *site;
    Build build;
    bool describes; // hooked_call asks for the call to be described
} Hooked;

// Finds the tests of the project in `folder`, and builds it with the function of that file and
// name hooked. Where its darn.yml has a `function:`, that subject's worker serves.
Hooked *hooked_open(const char *folder, const char *path, const char *name);
void hooked_close(Hooked *hooked);

// The calls that a test makes. `test` is a part of its name. Hits are those of the marked
// statements that begin with `mark`, which may be NULL.
HookCapture hooked_capture(Hooked *hooked, const char *test, const char *mark);
// Makes `call` in place of that test's call `number`. `test` is NULL for a subject.
HookAnswer hooked_call(Hooked *hooked, const char *test, size_t number, const char *call,
                       bool is_anew);
const char *hooked_text(const Value *value);
// A member of the reply; the test fails when there is none.
const char *hooked_member(const HookAnswer *answer, const char *key);
