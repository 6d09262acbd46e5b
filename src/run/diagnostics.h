// Reading what a compiler or an interpreter said of code that does not build.
#pragma once

#include "base/str.h"

// The errors in a build's log, one line each, without warnings and quoted source. Never none: a log
// in a form that is not known gives its last line.
Strings diagnostics_errors(Arena *arena, Str log);
