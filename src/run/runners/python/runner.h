// What the files of runner_python share.
#pragma once

#include "run/python/python.h"
#include "run/runners/python/layout.h"
#include "run/test_choice.h"

// choice.c
extern const TestChooser python_chooser;

// command.c
// Fills in `python` from the test command. Its kind stays NULL for a command of another form.
MUST_CHECK Error *python_read_command(Arena *arena, const Config *config, PythonState *python);

// django.c
typedef struct {
    const char *module; // NULL when there are none
    const char *folder; // from which it is imported, relative to the root
} DjangoSettings;

// Whether a script hands over to Django's own commands or its test runner.
bool django_is_script(Arena *arena, const char *root, const char *path);
DjangoSettings django_find_settings(Arena *arena, const PythonLayout *layout);
// Does nothing when the user's environment names settings.
void django_use_settings(Arena *arena, DjangoSettings settings, PythonState *python);
// Sets the arguments that start Django's test runner, if the project has a way to.
bool django_find_command(Arena *arena, const PythonLayout *layout, PythonState *python);

// doctests.c
// The files whose examples are the tests of a project that has no others.
Strings doctests_find(Arena *arena, const PythonLayout *layout);
// The options for doctests with which tox, make or CI start pytest, and the paths that they need.
Strings doctests_pytest_arguments(Arena *arena, const PythonLayout *layout);

// plain.c
// The file on a box's shelf that holds the journal of its last plain run.
#define PYTHON_JOURNAL "journal"
// Sets the probe's file and title from its name.
void python_place_probe(Arena *arena, Str name, Probe *probe);
MUST_CHECK Error *python_stand_by(Arena *arena, const Target *target, Box *box, Service **service);
MUST_CHECK Error *python_run_tests(Arena *arena, const Target *target, Box *box, const Build *build,
                                   const PlainRun *run, Reports *reports);
