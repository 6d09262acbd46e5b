// Looking for flaws in a version that passes, before any time goes into confirming it.
#pragma once

#include "repair/flaw/flaw.h"
#include "repair/localise/spectrum.h"
#include "repair/program.h"

typedef struct {
    Flaw flaw;
    Units units; // the version's; empty when it has a flaw or could not be parsed
} Screening;

// A zeroed one knows of no recent change. To take out what the user has only just written is no
// flaw.
typedef struct {
    Map screenings; // by version hash
    Strs tests;
    const SpectrumFocus *focus;                                    // by mark; may be NULL
    bool (*is_recent)(void *context, const char *path, Span span); // may be NULL
    void *context;
} Screen;

// Each version is parsed once. The result lives in `arena`, which must always be the same.
const Screening *screen_version(Arena *arena, Screen *screen, const Session *session,
                                const Program *program, const Version *version);

// Appends the file of a test as it is with `files` laid over the project, or the input and the
// output of a case, unless there are enough texts already.
void screen_add_test(Arena *arena, const Session *session, size_t probe, Sources files,
                     Strs *texts);
