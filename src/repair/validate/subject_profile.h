// What the unedited subject does on its corpus, and how each relation fares on it.
#pragma once

#include "difftest/corpus.h"
#include "repair/program.h"

// It must not move once it is open.
typedef struct {
    Variant unedited;
    Corpus corpus;
    RelationEnvironment environment;
    RelationTallies tallies;          // by relation, on the corpus's `inputs`
    RelationTallies held_out_tallies; // by relation; they only check the patches that survive
} SubjectProfile;

// Takes the session's spare lane. `program` may have no units. A mistake in a relation is an
// ERROR_INPUT. Close it even when this fails.
MUST_CHECK Error *subject_profile_open(Arena *arena, Session *session, const Program *program,
                                       SubjectProfile *profile);
// Takes a zeroed one.
void subject_profile_close(SubjectProfile *profile);

// Parses what it can of a subject that has been built, which may be nothing: a command need have no
// source.
MUST_CHECK Error *subject_parse(Arena *arena, const Session *session, Program *program);
