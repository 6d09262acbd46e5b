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
// Those of the HTML report, from src/report/html.
extern const EmbeddedFile embedded_style, embedded_script;
