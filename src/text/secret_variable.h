// Which environment variables hold secrets.
#pragma once

#include "base/str.h"

// The parts of a variable's value that are secret, going by its name and by the value's shape: all
// of a token, the password in a URL, or none.
Strs secret_parts(Arena *arena, Str name, Str value);
