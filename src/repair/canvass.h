// What the unedited subject does on generated inputs, and how each relation fares on it.
#pragma once

#include "repair/chooser.h"
#include "repair/specimen.h"

// It must not move once it is open.
typedef struct {
    Specimen specimen;
    Asker asker; // of the specimen; it remembers every outcome
    Domain domain;
    const Habits *habits; // that the generated inputs keep; may be NULL
    Theory theory;
    Strs sources;                   // the examples, then the generated inputs
    Strs fresh;                     // more, which only check the patches that survive
    Tallies tallies, fresh_tallies; // by relation
} Canvass;

// Parses what it can of the subject, which may be nothing: a command need have no source. The
// project has been built.
MUST_CHECK Error *canvass_parse(Arena *arena, const Session *session, Program *program);

// Takes the session's spare lane, and generates `count` sources. `program` may have no units. A
// mistake in a relation is an ERROR_INPUT. Close it even when this fails.
MUST_CHECK Error *canvass_open(Arena *arena, Session *session, const Program *program, size_t count,
                               Canvass *canvass);
void canvass_close(Canvass *canvass);

// As with cases, a program that prints answers to these inputs and never returns 0 may return
// anything.
MUST_CHECK Error *canvass_learn_statuses(Asker *asker, Strs inputs, Reader *reader);

// An asker for a specimen, whose outcomes are kept in `arena`. Once an input has hung, it waits
// less for the next.
Asker asker_of_specimen(Arena *arena, Specimen *specimen);

// Tries the patterns, and appends those that hold on most sources, the best first.
MUST_CHECK Error *canvass_guess(Canvass *canvass, Arena *arena, size_t sources, Tallies *guesses);
