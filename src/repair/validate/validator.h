// Validation: a version that passes the search's probes is run, as text, on all that were held
// back. What refutes it becomes a probe.
#pragma once

#include "repair/validate/generated_tests.h"

// It must not move once it is open.
typedef struct {
    Session *session;
    const Program *program;
    Arena *arena;
    SubjectProfile profile;
    Oracles reserve;
    bool is_open;
} Validator;

// Whether there are relations, a reference or declared inputs. If not, a validator stays closed.
bool validator_is_needed(const Session *session);
// Call it once the session has its baseline. It takes the subject's profile and adds the first
// probes to the session. Close it even when this fails.
MUST_CHECK Error *validator_open(Arena *arena, Session *session, const Program *program,
                                 Validator *validator);
void validator_close(Validator *validator);
// Whether passing it says much: there is a reference, or several relations that are exercised.
bool validator_is_decisive(const Validator *validator);
// How many relations some group exercises. Each of the others gets a note, as do tests that could
// not join them.
size_t validator_count_relations(const Validator *validator, Arena *arena, Strings *notes);

typedef struct {
    const Oracle *oracle;
    const char *how;
} ValidatorViolation;

typedef struct {
    Array(ValidatorViolation) violations; // the first of each name
    double drift;                         // the mean over all groups; see Judgement
} Validation;

// Sets the judgements, which are by probe, of the oracles that darn made. With `stops_early`, it
// ends at the first breach. Results and errors are made in `arena`.
MUST_CHECK Error *validator_check(const Validator *validator, Arena *arena, Sources files,
                                  bool stops_early, Judgement *judgements, Validation *validation);
// Makes a probe of an oracle from the reserve, while the session has room. No lane may be at work.
MUST_CHECK Error *validator_learn(Validator *validator, const Oracle *oracle);
