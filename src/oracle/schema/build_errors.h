// What the messages of a failed switched build say about its cause.
#pragma once

#include "oracle/schema/exclusion.h"

// Drops the choices that the log blames, and all of a site that is in `blamed` from an earlier log.
// False when it blames nothing that can be dropped.
bool build_errors_drop_blamed(Arena *arena, Str log, MutantSchema *schema, Map *blamed);

// Drops the switches of the expressions on lines of original code that have errors, since those
// may have given it another type. False when there are none.
bool build_errors_drop_around(Arena *arena, Str log, Units units, MutantSchema *schema);

// Adds to `exclusions`, in `lasting`, the names that switches bring in and that the log calls
// undeclared or undefined. False when there is no new one.
bool build_errors_exclude_names(Arena *arena, Str log, const MutantSchema *schema, Arena *lasting,
                                Exclusions *exclusions);

// The code in which the log has errors: functions, or else files.
Exclusions build_errors_places(Arena *arena, Str log, Units units);
