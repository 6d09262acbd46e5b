// A mutant schema: one build that holds many edits, each of which can be switched on at run time.
// Its sites say where the program can change, and to what. "Switched" code is that of such a build.
//
// At each site the runtime holds a choice (see wire.h), and perhaps a formula:
//
//   SITE_VALUE      the expression, the formula, or an alternative
//   SITE_AND        the condition, or with WIRE_FORMULA `condition && formula`
//   SITE_OR         the condition, or with WIRE_FORMULA `condition || formula`
//   SITE_STATEMENT  the statement, with WIRE_FORMULA only if the formula holds, or an alternative
//   SITE_BEFORE     nothing, or an alternative before the statement, guarded by any formula
//   SITE_AFTER      nothing, or an alternative after the statement, guarded by any formula
//   SITE_ELSE       nothing, or an alternative as the missing `else`, guarded by any formula
//   SITE_CALL       a function as it is, or its hook at work; see runtime/c/hook.h
//
// Every marked node has a SITE_STATEMENT, which reports being reached. Theirs are the first ids.
// An `else if`, a scoping statement and a function's expression body have only that mark.
#pragma once

#include "lang/unit.h"

typedef enum {
    SITE_VALUE,
    SITE_AND,
    SITE_OR,
    SITE_STATEMENT,
    SITE_BEFORE,
    SITE_AFTER,
    SITE_ELSE,
    SITE_CALL,
    SITE_KINDS,
} SiteKind;

typedef struct {
    uint32_t id;
    SiteKind kind;
    const Node *node;
    const Type *type; // of the formula and the alternatives; &type_boolean when only truth matters
    Nodes alternatives; // NULL in place of one that did not compile
    bool has_formula;
    Symbols variables;  // all that its formulas and atoms name
    Symbols unreadable; // those of them that do not compile or link here
    Nodes atoms;        // the values that a record holds
    bool is_omitted;    // its function or file is built as it is written, so it reports nothing
} Site;

typedef struct {
    Array(Site *) sites; // by id
    size_t marks;
    bool compiles_all; // an edit becomes no formula, because a sanitizer has to see it
    Map by_node;
} MutantSchema;

// A compiler's message that names the file BLAME_PREFIX "SITE:CHOICE" is about that choice's code.
#define BLAME_PREFIX "darn-site:"

// A schema with only the marks of these units. The arena owns its sites.
MutantSchema mutant_schema_new(Arena *arena, Units units);
// A schema with the same ids, whose sites can be changed by themselves.
MutantSchema mutant_schema_copy(Arena *arena, const MutantSchema *schema);
// NULL when there is no such site.
Site *mutant_schema_find(const MutantSchema *schema, const Node *node, SiteKind kind);
Site *mutant_schema_add(Arena *arena, MutantSchema *schema, const Node *node, SiteKind kind);

// Whether it has anything to switch to.
bool site_is_live(const Site *site);
// Takes a choice away; WIRE_ORIGINAL stands for all of them.
void site_drop(Site *site, size_t choice);
// False for one of its `unreadable` variables.
bool site_can_read(const Site *site, const Symbol *variable);
// Returns the choice that selects the alternative.
uint32_t site_add_alternative(Arena *arena, Site *site, const Node *alternative);
// Lets the site run `formula`, and makes its leaves atoms while there is room.
void site_add_formula(Arena *arena, Site *site, const Node *formula);
// The position of a variable among the site's.
size_t site_variable_index(const Site *site, const Symbol *variable);
