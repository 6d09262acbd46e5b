// The command line, from its words to its exit status.
#pragma once

#include "base/array.h"

// `words` are the arguments after the program's name.
int cli_run(Strings words);

// From now on a failed assertion or a crash prints a short message and exits with status 70. Under
// a sanitizer it does nothing, as the sanitizer's own report says more.
void crash_catch(void);
