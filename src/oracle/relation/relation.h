// Metamorphic relations, and what a variant of the subject makes of one group of inputs.
#pragma once

#include "oracle/behaviour.h"
#include "oracle/memo.h"
#include "oracle/relation/pattern.h"
#include "oracle/relation/script.h"

// What all relations of a project share. Safe to share between threads once they are compiled.
typedef struct {
    ScriptState *script;
    const Domain *domain;
    const BehaviourReader *reader;
    uint64_t seed;
    bool never_answers; // the unedited subject, so that two missing answers do not count as equal
} RelationEnvironment;

typedef Array(ScriptExpression) CompiledParts;

typedef struct {
    const RelationEnvironment *environment;
    const RelationText *text;
    const RelationPattern *pattern; // or NULL
    size_t field;                   // for the pattern
    ScriptExpression by, when, holds;
    CompiledParts *follow_ups; // as in the text
    Array(Inputs) given;       // its explicit groups
    bool is_guess;             // darn made it up, so nothing that goes wrong with it is an error
} Relation;

typedef Array(const Relation *) Relations;

// An error names the relation and its line.
MUST_CHECK Error *relation_compile(Arena *arena, const RelationEnvironment *environment,
                                   const RelationText *text, Relation *relation);

const char *relation_field_names(Arena *arena, const RelationEnvironment *environment,
                                 const char *separator);

// A source input, from which the relation makes the follow-ups unless they are given too.
typedef struct {
    const Relation *relation;
    Inputs inputs;
} RelationGroup;

typedef enum {
    GROUP_HOLDS,
    GROUP_VIOLATED,
    GROUP_UNMET,    // its precondition
    GROUP_OUTSIDE,  // there is no follow-up among the declared inputs
    GROUP_REJECTED, // the subject raises one exception on all sides
    GROUP_BROKEN,   // a run failed, which is no evidence
} GroupState;

// One input of a group, with what the subject did on it.
typedef struct {
    Input input;
    const Outcome *outcome;
    Behaviour behaviour;
} GroupMember;

typedef struct {
    GroupState state;
    Array(GroupMember) members; // those that ran, the source first
    // What went wrong in Lua. The group then counts as violated, because a wrong output may well be
    // the cause; `is_mistake` says that it cannot be, and `lacks_answer` that it is.
    Error *fault;
    bool is_mistake, lacks_answer;
} GroupReading;

// With `is_hasty`, no follow-up runs once an input has not ended normally. The only errors are
// those of running the subject.
MUST_CHECK Error *group_read(const RelationGroup *group, Arena *arena, OutcomeMemo *memo,
                             bool is_hasty, GroupReading *reading);
// Whether some follow-up differs from the source.
bool reading_has_other_input(const GroupReading *reading);
// As in "2 1 3 gives 1, but -2 -1 -3 gives -2".
const char *reading_describe(Arena *arena, const BehaviourReader *reader,
                             const GroupReading *reading);
