// The editable files of a project, read and parsed once.
#pragma once

#include "lang/unit.h"
#include "repair/version.h"
#include "run/runner.h"

typedef struct {
    const Target *target;
    Sources originals;
    Units units;           // by original
    Array(Arena *) arenas; // that hold the units
    Strings notes;         // about the files that had to be left out
    size_t lasting_notes;  // the first of them, which name the files that have no unit
} Program;

// Refuses, without reading them, editable files that are all over the size limit.
MUST_CHECK Error *program_check_sizes(Arena *arena, const Target *target);
// Needs no lane, so it can run beside the first build. A file that cannot be read or parsed is left
// out with a note; it is an error when that leaves nothing.
MUST_CHECK Error *program_load(Arena *arena, const Target *target, size_t threads,
                               Program *program);
// As program_load, but of the files that are not `chosen` it only reads the text; their units are
// empty. A second call parses more of them, in place.
MUST_CHECK Error *program_load_some(Arena *arena, const Target *target, size_t threads,
                                    Strings chosen, Program *program);
// Whether any unit is empty for that reason.
bool program_is_partial(Units units);
void program_close(Program *program);

// The units of a version, by original. Only the files that it changes are parsed again.
MUST_CHECK Error *program_units(const Program *program, Arena *arena, const Version *version,
                                Units *units);
const Source *program_original(const Program *program, const Unit *unit);
