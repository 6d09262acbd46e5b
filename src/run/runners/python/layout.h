// What a project's files say of its Python tests. None of them is run for it.
#pragma once

#include "project/config.h"

typedef struct {
    const char *path;  // relative to the root
    bool has_cases;    // it has tests that unittest would find
    bool needs_pytest; // it has some that only pytest would
    bool loads_tests;  // it has a load_tests, which only unittest calls
    bool uses_django;
} LayoutFile;

typedef Array(LayoutFile) LayoutFiles;

typedef struct {
    const char *root;
    LayoutFiles tests;
    LayoutFile any;      // each flag that one of `tests` has
    bool are_named;      // `tests` are the FILEs, which no discovery would find
    Strings modules;     // the other .py files
    Str pytest_settings; // its sections in the files of settings
    bool configures_pytest;
    Str conftests;   // their texts, joined
    Str automation;  // the texts of tox.ini, the Makefile, the workflows and the like, joined
    bool is_foreign; // the project's tests are likely to be in another language
} PythonLayout;

// Where unittest's discovery has to start, and what it has to look for.
typedef struct {
    const char *folder; // relative to the root; "" for the root
    const char *pattern;
} UnittestDiscovery;

PythonLayout layout_read(Arena *arena, const Config *config);
// The discovery that finds the most files with cases. There must be a test file.
UnittestDiscovery layout_discovery(Arena *arena, const PythonLayout *layout);
bool layout_discovers(Arena *arena, const PythonLayout *layout, UnittestDiscovery discovery,
                      const char *path);
