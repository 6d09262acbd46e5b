// The values of darn.yml or of the flags as they were written, before any path is looked up.
#pragma once

#include "project/specification.h"

typedef struct {
    const char *text;   // NULL when it was not given
    const char *origin; // for messages, as in "darn.yml:3: `cases`" or "--cases"
    const char *folder; // what it is relative to, if it is a path
} Setting;

typedef Array(Setting) SettingList;

typedef struct {
    Setting network, memory, processes, disk;
    SettingList sockets, writes;
} Allowance;

typedef struct {
    SettingList sources;
    Setting configure_options, build_command, test_command;
    SettingList programs;
    Setting function, command;
    Setting cases, compare, extract, timeout;
    Setting reference, grammar, generate, relation_order;
    Fields fields;
    Examples examples;
    RelationTexts relations;
    Allowance allow;
} Settings;

// Reads the darn.yml at `path`, which messages call `name`, and checks its keys and their types.
MUST_CHECK Error *settings_read(Arena *arena, const char *path, const char *name,
                                Settings *settings);
// Checks and reads `bytes` as the content of the darn.yml at `path`, which need not exist.
MUST_CHECK Error *settings_parse(Arena *arena, const char *path, const char *name, Str bytes,
                                 Settings *settings);
