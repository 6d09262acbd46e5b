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
    Duties reserve;
    bool is_open;
} Vetter;

// Whether there are relations, a reference or declared inputs. If not, a vetter stays closed.
bool vetter_is_needed(const Session *session);
// Call it once the session has its baseline. It takes the subject's profile and adds the first
// probes to the session. Close it even when this fails.
MUST_CHECK Error *vetter_open(Arena *arena, Session *session, const Program *program,
                              Vetter *vetter);
void vetter_close(Vetter *vetter);
// Whether passing it says much: there is a reference, or several relations that are exercised.
bool vetter_is_decisive(const Vetter *vetter);
// How many relations some group exercises. Each of the others gets a note, as do tests that could
// not join them.
size_t vetter_count_relations(const Vetter *vetter, Arena *arena, Strings *notes);

typedef struct {
    const Duty *duty;
    const char *how;
} Breach;

typedef struct {
    Array(Breach) breaches; // the first of each name
    double drift;           // the mean over all groups; see Judgement
} Vetting;

// Sets the judgements, which are by probe, of the duties that darn made. With `stops_early`, it
// ends at the first breach. Results and errors are made in `arena`.
MUST_CHECK Error *vetter_vet(const Vetter *vetter, Arena *arena, Sources files, bool stops_early,
                             Judgement *judgements, Vetting *validation);
// Makes a probe of a duty from the reserve, while the session has room. No lane may be at work.
MUST_CHECK Error *vetter_learn(Vetter *vetter, const Duty *duty);
