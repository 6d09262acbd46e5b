// Two versions of one subject, open and ready to be compared on inputs.
#pragma once

#include "difftest/functions.h"
#include "engine/change/versions.h"
#include "engine/explain.h"
#include "engine/session.h"
#include "explain/changed.h"

typedef struct {
    const EngineRequest *request;
    const ExplainOptions *options;
    const Config *configs[2]; // of the old version and the new; they may be the same
    Changeset changeset;
    Inputs seen;                    // inputs that are known to make sense
    const ChangeVersions *versions; // for explain_subject_adopt; otherwise NULL
    const Node *within[2];          // the function in each, to which the change is limited; or NULL
    Sources tests;                  // whose literals are worth trying
    Strings *notes;
    Map *reached; // gets the statements of either version that ran
} ExplainSubjectRequest;

typedef struct ExplainSubject {
    ExplainSubjectRequest request;
    Session *sessions[2]; // the second only where one cannot hold both versions
    size_t session_count;
    bool overlaps; // see versions_prepare
    ChangeVersions versions;
    Domain domain;
    const Grammar *grammar;
    ChangedStatements changed;
    Difftest *difftest;    // its variants are the old version and the new
    Comparator comparator; // of those two
    BehaviourReader reader;
    Inputs key_calls; // see FunctionsCalls
} ExplainSubject;

// Close it even when this fails. It must not move.
MUST_CHECK Error *explain_subject_open(Arena *arena, const ExplainSubjectRequest *request,
                                       ExplainSubject *subject);
// In place of explain_subject_open, for a function that is open already. It needs no closing.
MUST_CHECK Error *explain_subject_adopt(Arena *arena, const ExplainSubjectRequest *request,
                                        const FunctionsSubject *opened,
                                        const ChangedStatements *changed, ExplainSubject *subject);
void explain_subject_close(ExplainSubject *subject, EngineStats *stats);

// Learns which inputs `comparator` tells apart, in at most `seconds` unless that is 0.
MUST_CHECK Error *explain_subject_learn(ExplainSubject *subject, Arena *arena,
                                        Comparator comparator, double seconds,
                                        Explanation *explanation);
// Fills in all that an account says of generated inputs: where the two versions differ, where the
// new one fails, and the text to save.
MUST_CHECK Error *explain_subject_account(ExplainSubject *subject, Arena *arena, double seconds,
                                          ExplainAccount *account);

// The lines of the changed statements that are not in `reached`, as in "mid.c:12". With `within`,
// only those in that function of the old and the new version. Those of the old version are named
// only where nothing else speaks against sameness.
Strings unreached_places(Arena *arena, const ChangedStatements *changed,
                         const Node *const within[2], const Map *reached, bool differs);

// failures.c
// Sets the account's `oracle`, `still_failing` and `newly_failing`, if there is an oracle.
MUST_CHECK Error *explain_subject_failures(ExplainSubject *subject, Arena *arena, double seconds,
                                           ExplainAccount *account);

// examples.c
// Puts first an example that a new or flipped test makes, since its author knows that one.
// Has the account's reader write its examples as calls that rebuild their objects. With
// ExplainOptions.tests_path, also sets its `examples`.
MUST_CHECK Error *explain_subject_examples(const ExplainSubject *subject, Arena *arena,
                                           ExplainAccount *account);

// save.c
// The text of the file that --save writes.
Str explain_subject_save(Arena *arena, const ExplainSubject *subject,
                         const ExplainAccount *account);
