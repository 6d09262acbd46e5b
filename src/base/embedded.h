// The files of runtime/ and of the HTML report, built into the program.
#pragma once

#include "base/str.h"

typedef struct {
    const char *path; // below runtime/, as in "node/switch.cjs"
    Str bytes;
} EmbeddedFile;

// Defined by the build, and ended by a NULL path. It holds runtime/node and runtime/python as they
// are, and "c/runtime.o": runtime/c compiled into one object.
extern const EmbeddedFile embedded_files[];
// Where to unpack them, within any folder. Compilers that hook the loading of modules, as Babel's
// does, leave a folder of this name alone.
#define EMBEDDED_FOLDER "node_modules/darn"
// Those of the HTML report, from src/report/html.
extern const EmbeddedFile embedded_style, embedded_script;
