// Metamorphic relations, and what a variant of the subject makes of one group of inputs.
#pragma once

#include "oracle/asker.h"
#include "oracle/behaviour.h"
#include "oracle/pattern.h"
#include "oracle/script.h"

// What all relations of a project share. Safe to share between threads once they are compiled.
typedef struct {
    Script *script;
    const Domain *domain;
    const BehaviourReader *reader;
    uint64_t seed;
    bool never_answers; // the unedited subject, so that two missing answers do not count as equal
} Theory;

typedef Array(Compiled) CompiledParts;

typedef struct {
    const Theory *theory;
    const RelationText *text;
    const Pattern *pattern; // or NULL
    size_t field;           // for the pattern
    Compiled by, when, holds;
    CompiledParts *follow_ups; // as in the text
    Array(Inputs) given;       // its explicit groups
    bool is_guess;             // darn made it up, so nothing that goes wrong with it is an error
} Relation;

typedef Array(const Relation *) Relations;

// An error names the relation and its line.
MUST_CHECK Error *relation_compile(Arena *arena, const Theory *theory, const RelationText *text,
                                   Relation *relation);

const char *relation_field_names(Arena *arena, const Theory *theory, const char *separator);

// A source input, from which the relation makes the follow-ups unless they are given too.
typedef struct {
    const Relation *relation;
    Inputs inputs;
} Group;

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
} Member;

typedef struct {
    GroupState state;
    Array(Member) members; // those that ran, the source first
    // What went wrong in Lua. The group then counts as violated, because a wrong output may well be
    // the cause; `is_mistake` says that it cannot be, and `lacks_answer` that it is.
    Error *fault;
    bool is_mistake, lacks_answer;
} Reading;

// With `is_hasty`, no follow-up runs once an input has not ended normally. The only errors are
// those of running the subject.
MUST_CHECK Error *group_read(const Group *group, Arena *arena, Asker *asker, bool is_hasty,
                             Reading *reading);
// Whether some follow-up differs from the source.
bool reading_has_other_input(const Reading *reading);
// As in "2 1 3 gives 1, but -2 -1 -3 gives -2".
const char *reading_describe(Arena *arena, const BehaviourReader *reader, const Reading *reading);
