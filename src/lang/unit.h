// One parsed source file.
#pragma once

#include "base/map.h"
#include "lang/node.h"

typedef struct Language Language;

// Code beyond these is frozen. The first bounds every recursion over the tree.
enum { UNIT_DEEPEST = 500, UNIT_LARGEST_EXPRESSION = 1000 };

// How the file is formatted, which new code follows.
typedef struct {
    Str indent; // one level
    Str newline;
    char quote;         // for strings
    bool tight;         // a<b rather than a < b
    bool tight_keyword; // if(a) rather than if (a)
    bool braces;        // around a branch of one statement
    bool semicolons;
} UnitStyle;

struct Unit {
    const Language *language;
    Source source;
    const Node *root;
    Symbols symbols; // but no fields
    UnitStyle style;
    Nodes marked;             // see node_is_marked; in source order
    Map by_name;              // for unit_lookup
    bool is_skipped;          // it was not parsed, and has no code
    uint32_t too_deep;        // the offset of the first code beyond UNIT_DEEPEST, or 0
    Array(uint32_t) unparsed; // the offsets of code that was not understood, and so is frozen
};

typedef Array(const Unit *) Units;

// The symbol that `name` means at an offset, or NULL.
const Symbol *unit_lookup(const Unit *unit, Str name, uint32_t offset);
// Every symbol that can be named at an offset.
Symbols unit_visible(Arena *arena, const Unit *unit, uint32_t offset);
// The parameters of a function, in order.
Symbols unit_parameters(Arena *arena, const Node *function);
// Whether each name in `tree` means at `offset` what it means where it came from.
bool unit_can_host(const Unit *unit, uint32_t offset, const Node *tree);

// Makes unit_lookup work, once `symbols` is set.
void unit_index_symbols(Arena *arena, Unit *unit);
// Completes a unit whose language has set `root` and `symbols`: binds names, passes flags down,
// has the language analyse each expression, and finds the style.
void unit_finish(Arena *arena, Unit *unit);
