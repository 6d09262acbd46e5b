// The parts of language_c, as its files share them.
#pragma once

#include "lang/c/facts.h"
#include "lang/language.h"
#include "lang/lower.h"
#include "lang/messages.h"

// Flags of original nodes.
enum {
    C_VARIES = 1 << 16,            // its type or its value depends on how the file is compiled
    C_CROSSES_DIRECTIVE = 1 << 17, // an #if holds only one of its ends, so nothing can enclose it
    C_IS_MACRO = 1 << 18,
    C_IS_NULL_POINTER = 1 << 19, // a 0 that stands for one, which only a constant can
};

const TSLanguage *tree_sitter_c(void);

extern const LanguageMessages c_messages;
extern const struct OutlineRules c_outline;

// facts_read.c
// The facts of a file in all the ways in which the build compiles it. Appends the files on which
// they depend.
MUST_CHECK Error *facts_read(Arena *arena, const ParseRequest *request, CFacts *facts,
                             CIncludes *includes);

// facts_store.c
// As facts_read, but from the store when that has them for the same texts and flags.
MUST_CHECK Error *facts_obtain(Arena *arena, const ParseRequest *request, CFacts *facts);

// facts_format.c
// The facts of `text` as bytes. Empty when they cannot be written.
Str facts_pack(Arena *arena, Str text, const CFacts *facts);
// False unless they are facts of a text of that size. Names point into `bytes`.
bool facts_unpack(Arena *arena, Str bytes, size_t size, CFacts *facts);

// facts_merge.c
// Adds the code that only `other` compiles, where it is whole functions or statements. A name that
// only one of the two has is confined to that one's own code, and what the two lay out or evaluate
// differently is marked as varying, in both.
void facts_merge(Arena *arena, CFacts *facts, const CFacts *other);

// mask.c
// The source with the same offsets. `directives` gets the spans blanked inside what is kept, in
// order.
Str mask_source(Arena *arena, Str bytes, const CFacts *facts, Spans *directives);
// What mask_source gave, with plainer code in place of the macros and the newer syntax in these
// places.
Str mask_simplify(Arena *arena, Str masked, const CFacts *facts, Spans places);

// directives.c
// Sets the flags of a node and of its kids. `directives` are in order.
void directives_restrict(Spans directives, Node *node);

// parse.c
Error *c_parse(Arena *arena, const ParseRequest *request, Unit *unit);

// typing.c
bool c_analyse(Arena *arena, Node *node);
const Type *c_site_type(const Node *original, const Node *replacement);

// formula.c
Str c_encode(Arena *arena, const Site *site, const Node *formula, bool is_atom);
bool c_compute(const Node *node, const WireValue *operands, WireValue *result);
bool c_convert(const Type *type, WireValue *value);

// instrument.c
Str c_instrument(Arena *arena, const Unit *unit, const MutantSchema *schema);

// A pure function of the standard library, which an edit may call.
typedef struct {
    const char *name;
    const char *header;
    const Type *result, *parameter;
    size_t arity;
    TermCode term; // TERM_LITERAL when formulas cannot call it
} CLibraryFunction;

// The function that a callee names, unless the file defines its own; or NULL.
const CLibraryFunction *c_library_function(const Node *callee);
// Adds a symbol for each library function whose name is still free.
void c_declare_library(Arena *arena, Unit *unit);
const Node *c_wrap(Arena *arena, const char *pattern, const Node *const *operands);
void c_require(Arena *arena, const Node *tree, Splices *splices);
