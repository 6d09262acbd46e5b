// What the user asked for: darn.yml, with the flags laid over it.
#pragma once

#include "project/specification.h"
#include "sandbox/permits.h"

typedef enum { COMPARE_LINES, COMPARE_EXACT, COMPARE_TOKENS } CompareMode;
typedef enum { ORDER_ADAPTIVE, ORDER_VIOLATIONS, ORDER_PATHS, ORDER_LISTED } RelationOrder;

// The flags, as typed. Paths are relative to `folder`. NULL or empty means not given.
typedef struct {
    const char *folder; // -C, or "."
    const char *config; // --config
    Strings files;      // the FILEs of `darn fix`
    Strings programs;   // --program
    const char *function;
    const char *command;
    const char *cases;
    const char *compare;
    const char *extract;
    const char *test_command;
    Strings test_patterns; // --test
    const char *grammar;
    Strings examples; // --example
    const char *reference;
    const char *relation_order;
    bool sanitizes;
} Flags;

// Paths of source are relative to `root`, with no links, and exist. NULL or empty means not given.
typedef struct {
    const char *root; // absolute, with no links; diffs are relative to it
    const char *file; // the darn.yml that was read, or NULL

    Strings sources; // glob patterns for what may be edited
    Strings files;   // when not empty, only these files, or files in these folders, may be edited

    Strings configure_options; // for CMake, Meson, a configure script or make
    const char *build_command;
    const char *test_command;
    Strings test_patterns;
    bool sanitizes; // C is built with AddressSanitizer and UndefinedBehaviorSanitizer

    Strings c_flags; // for a C subject, after those of CFLAGS

    // At most one subject.
    Strings programs;
    const char *function_file, *function_name;
    const char *command;
    bool has_subject_flag;

    const char *cases; // absolute
    CompareMode compare;
    const char *extract;
    double timeout; // seconds for one case or test; 0 for the default

    const char *reference; // absolute; a file like the subject's, which is known to be right
    Fields fields;
    const char *grammar; // absolute, for grammar_load; it need not exist
    Examples examples;
    size_t generate; // source inputs for relations, beside the examples
    RelationTexts relations;
    RelationOrder relation_order;

    Permits permits;
} Config;

// Reads darn.yml, if there is one, and applies the flags. The root is the folder of darn.yml, else
// `flags->folder`, else the program's own folder when it lies outside that. With cases or
// relations and no subject, the FILEs are the program.
MUST_CHECK Error *config_load(Arena *arena, const Flags *flags, Config *config);

// Whether `sources` and the FILEs allow editing `path`, which is relative to the root.
bool config_allows_editing(const Config *config, const char *path);
