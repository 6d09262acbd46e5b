// Reading what a compiler or an interpreter said of code that does not build.
#pragma once

#include "base/str.h"

// The errors in a build's log, one line each, without warnings and quoted source. Never none: a log
// in a form that is not known gives its last line.
Strings diagnostics_errors(Arena *arena, Str log);
// Whether the log says that a step of the build was ended by SIGKILL.
bool diagnostics_tell_of_kill(Str log);
// The log from the line of its first error on; all of it when it names none.
Str diagnostics_from_first_error(Str log);
// About `limit` bytes of a log: its command, and what follows from just before the first error. A
// log that names no error gives its end.
Str diagnostics_excerpt(Arena *arena, Str log, size_t limit);
