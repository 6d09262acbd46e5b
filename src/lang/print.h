// Turning nodes back into source. Originals keep their bytes, and parentheses are added only where
// new code needs them.
#pragma once

#include "lang/unit.h"

typedef struct Printer Printer;

struct Printer {
    Buffer out;
    Str indent; // of the line on which the output starts

    // Sees each node first, and returns true when it has printed the node itself. May be NULL.
    bool (*hook)(Printer *printer, const Node *node);

    Str old_indent, new_indent; // lines of source that start with the one get the other
};

// Prints a node through the hook.
void print_node(Printer *printer, const Node *node);
// Prints a node itself, and its kids through the hook.
void print_inside(Printer *printer, const Node *node);

// The node's text, for a line indented by `indent`.
Str print_text(Arena *arena, const Node *node, Str indent);

// Whether `kid` needs parentheses as kid number `index` of `parent`.
bool print_needs_parentheses(const Node *parent, size_t index, const Node *kid);
// Whether two bytes side by side would read as one token.
bool print_would_fuse(char before, char after);
