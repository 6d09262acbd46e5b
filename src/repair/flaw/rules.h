// What the rules behind repair/flaw/flaw.h share. A rule compares how often some pattern is in the
// code before and after, so that what the patch only moves or keeps does not count against it.
#pragma once

#include "repair/flaw/flaw.h"

// The nodes of the patched files, but for the functions that are the same on both sides.
typedef struct {
    Arena *arena;
    Nodes old, new;
    Units old_units;
    Strs tests;
} FlawScope;

// `side` is the scope's `old` or `new`, whichever holds the node.
typedef bool FlawPattern(const FlawScope *scope, Nodes side, const Node *node);

size_t flaw_count(const FlawScope *scope, Nodes side, FlawPattern *pattern);
// A match in the new code, if that has more of them than the old; otherwise NULL.
const Node *flaw_added(const FlawScope *scope, FlawPattern *pattern);
// A match in the old code, if that has more of them than the new; otherwise NULL.
const Node *flaw_removed(const FlawScope *scope, FlawPattern *pattern);
// A flaw whose phrase is `words` with the node's code in place of their "$0"; none for a NULL node.
Flaw flaw_at(const FlawScope *scope, FlawKind kind, const char *words, const Node *node);

// A statement that raises or throws.
bool flaw_is_raise(const Node *node);
// Whether the statement after this one can never be reached through it.
bool flaw_never_completes(const Node *statement);
// The name that a path or a call ends in, as "size" of `a.b.size()`; empty for other code.
Str flaw_last_name(const Node *node);
// Whether one of the words of an identifier, in lower case, is among `words`.
bool flaw_name_has(Arena *arena, Str name, const char *words);

// control.c
Flaw flaw_always_raises(const FlawScope *scope);
Flaw flaw_dead_code(const FlawScope *scope);

// values.c
Flaw flaw_test_constant(const FlawScope *scope);
Flaw flaw_unrelated_order(const FlawScope *scope);
Flaw flaw_mutated_argument(const FlawScope *scope);

// removals.c
Flaw flaw_deleted_check(const FlawScope *scope);
Flaw flaw_unused_parameter(const FlawScope *scope);
