// The command line, from its words to its exit status.
#pragma once

#include "base/array.h"

// `words` are the arguments after the program's name.
int cli_run(Strings words);
