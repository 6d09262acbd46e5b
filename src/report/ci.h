// A digest in the formats that CI services read.
#pragma once

#include "report/digest.h"

// SARIF 2.1.0. The patches of a search are the `fixes` of one result.
Str sarif_write(const Digest *digest);
// GitHub's flavour, small enough for a comment on a pull request.
Str markdown_write(const Digest *digest);
// At least `least` backticks, and so many that none within `text` can end what they start.
const char *markdown_fence(Arena *arena, const char *text, size_t least);
// Workflow commands that annotate the files.
Str github_write(const Digest *digest);
// Other output, with whatever GitHub would take for a command escaped. JSON keeps its meaning.
Str github_defuse(Arena *arena, Str text);

typedef enum { LEVEL_NOTE, LEVEL_WARNING, LEVEL_ERROR } CiLevel;

typedef struct {
    const char *id; // released, like the fields of the JSON
    CiLevel level;
    const char *title, *description;
} CiRule;

extern const CiRule rule_table[RULE_COUNT];
