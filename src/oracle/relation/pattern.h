// Ready-made relations: each makes a follow-up from a source, and says what usually holds.
#pragma once

#include "inputs/domain.h"

enum { PATTERN_VARIANTS = 6 };

// A source input, as a pattern turns it into the follow-up.
typedef struct {
    Arena *arena;
    Random random;
    const Domain *domain;
    Fields fields; // one string where the domain has none
    size_t field;  // the one to change, or SIZE_MAX to let the pattern choose
    Values values; // by field; a deep copy, which the pattern changes
    Value out;     // of the source
    Value by;      // given, or else chosen by the pattern; `holds` sees it
} PatternInput;

typedef struct {
    const char *name;
    const char *aliases;                  // with spaces between
    bool (*remake)(PatternInput *remake); // false when it has nothing to change
    const char *holds[PATTERN_VARIANTS];  // the default first; the others are tried by --suggest
    const char *needs;                    // what the inputs must have, for a message
    bool reads_output;
    bool is_by_field; // --suggest tries it on each field
} RelationPattern;

// Ended by a NULL name.
extern const RelationPattern pattern_table[];

// Spaces and hyphens count as underscores. NULL when there is none.
const RelationPattern *pattern_find(Arena *arena, const char *name);
