// The parts of language_c, as its files share them.
#pragma once

#include "lang/c/types.h"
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

Error *c_parse(Arena *arena, const ParseRequest *request, Unit *unit);

bool c_analyse(Arena *arena, Node *node);
const Type *c_site_type(const Node *original, const Node *replacement);

Str c_encode(Arena *arena, const Site *site, const Node *formula, bool is_atom);
bool c_compute(const Node *node, const WireValue *operands, WireValue *result);
bool c_convert(const Type *type, WireValue *value);

Str c_instrument(Arena *arena, const Unit *unit, const Switchboard *board);
Str c_trace(Arena *arena, const Unit *unit, const Trace *trace);

// A pure function of the standard library, which an edit may call.
typedef struct {
    const char *name;
    const char *header;
    const Type *result, *parameter;
    size_t arity;
    TermCode term; // TERM_LITERAL when formulas cannot call it
} LibraryFunction;

// The function that a callee names, unless the file defines its own; or NULL.
const LibraryFunction *c_library_function(const Node *callee);
// Adds a symbol for each library function whose name is still free.
void c_declare_library(Arena *arena, Unit *unit);
const Node *c_wrap(Arena *arena, const char *pattern, const Node *const *operands);
void c_require(Arena *arena, const Node *tree, Splices *splices);
