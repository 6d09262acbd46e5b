// Printing a unit with the sites of a mutant schema. A language gives the code of each kind of site
// as a pattern, in which
//
//   @          is the prefix of darn's own names
//   #          is the site's id
//   $[ ... $]  is left out unless the site has a formula
//   ${inner}   is the site's expression, with the sites that lie within this one
//   ${sites}   is the site's statement, with the sites before, around and after it
//   ${name}    is, for any other name, what the language's `expand` prints
#pragma once

#include "lang/mutant_schema.h"
#include "lang/print.h"

#include <assert.h>

static_assert(WIRE_ORIGINAL == 0 && WIRE_FORMULA == 1, "patterns have the choices as digits");

typedef struct Emitter Emitter;

// A language may make it the first member of a larger struct.
struct Emitter {
    Printer printer; // first, so that its hook can cast it to the emitter
    const MutantSchema *schema;
    const char *prefix;
    // May first drop the choices that the language cannot hold at the site.
    const char *(*pattern_of)(Site *site);
    void (*expand)(Emitter *emitter, const Site *site, Str name);
    bool in_alternative; // which has no sites, though it may share nodes that do
};

// `site` may be NULL for a pattern that has only "@".
void emit_pattern(Emitter *emitter, const Site *site, const char *pattern);
// The site that reports reaching a node, or NULL.
const Site *emit_find_mark(const Emitter *emitter, const Node *node);
// Prints a node's site of that kind. False, with nothing printed, unless it has one that is live.
bool emit_site(Emitter *emitter, const Node *node, SiteKind kind);
// Prints an original expression with all its sites.
void emit_expression(Emitter *emitter, const Node *node);
void emit_alternative(Emitter *emitter, const Node *alternative);
