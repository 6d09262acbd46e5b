// The values of darn.yml or of the flags as they were written, before any path is looked up.
#pragma once

#include "project/specification.h"

typedef struct {
    const char *text;   // NULL when it was not given
    const char *origin; // for messages, as in "darn.yml:3: `cases`" or "--cases"
    const char *folder; // what it is relative to, if it is a path
} ConfigValue;

typedef Array(ConfigValue) ConfigValues;

typedef struct {
    ConfigValue network, memory, processes, disk;
    ConfigValues sockets, writes;
} AllowSection;

typedef struct {
    ConfigValues sources;
    ConfigValue configure_options, build_command, test_command;
    ConfigValues programs;
    ConfigValue function, command;
    ConfigValue cases, compare, extract, timeout;
    ConfigValue reference, grammar, generate, relation_order;
    Fields fields;
    Examples examples;
    RelationTexts relations;
    AllowSection allow;
} ConfigSettings;

// Reads the darn.yml at `path`, which messages call `name`, and checks its keys and their types.
MUST_CHECK Error *settings_read(Arena *arena, const char *path, const char *name,
                                ConfigSettings *settings);
// Checks and reads `bytes` as the content of the darn.yml at `path`, which need not exist.
MUST_CHECK Error *settings_parse(Arena *arena, const char *path, const char *name, Str bytes,
                                 ConfigSettings *settings);
