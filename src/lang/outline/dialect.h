// What an outline needs from a language.
#pragma once

#include "lang/newer_syntax.h"
#include "lang/outline.h"

typedef struct {
    Arena *arena;
    Str bytes;
    Outline *outline;
} Outliner;

// A definition that starts at a node.
typedef struct {
    DefinitionKind kind;
    TSNode name; // may be null
    Str word;    // the name's text, unless it is given
    Str owner;   // as in the "Parser" of `Parser.prototype.next = ...`
    bool is_member;
    bool is_group;  // no definition, but `word` qualifies the names of those inside it
    bool is_plain;  // a value whose literals matter only to the code that names it
    bool is_inward; // nothing in it matters to code that does not name it
    TSNode body;    // when not null, only this part is inward
    Strs also_defines;
} Opening;

typedef struct {
    const TSLanguage *(*grammar)(void);
    const NewerSyntax *newer; // may be NULL
    // Whether a definition starts at a node that is in no function. `is_top` says that only the
    // file is around it.
    bool (*opens)(const Outliner *outliner, TSNode node, bool is_top, Opening *opening);
    // Adds what a node of one of the `import_types` imports or renames.
    void (*note_import)(const Outliner *outliner, TSNode node);
    // Whether a node only documents the code. May be NULL.
    bool (*is_docstring)(TSNode node);
    // tree-sitter's names, with spaces between.
    const char *import_types;
    const char *transparent_types; // what is in them at the top is at the top too
    bool is_flat;                  // its tokens alone say what the code means
} Dialect;

extern const Dialect dialect_c, dialect_javascript, dialect_typescript, dialect_tsx, dialect_python;

// These take null nodes.

static inline bool syntax_is(TSNode node, const char *types) {
    return !ts_node_is_null(node) && str_is_one_of(str_of(ts_node_type(node)), types);
}

static inline TSNode syntax_field(TSNode node, const char *name) {
    return ts_node_is_null(node)
               ? node
               : ts_node_child_by_field_name(node, name, (uint32_t)str_of(name).size);
}

static inline Span syntax_span(TSNode node) {
    return ts_node_is_null(node) ? (Span){0}
                                 : (Span){ts_node_start_byte(node), ts_node_end_byte(node)};
}

static inline Str syntax_text(const Outliner *outliner, TSNode node) {
    return span_text(outliner->bytes, syntax_span(node));
}

// A named child that is no comment, counted from 0, or a null node.
TSNode syntax_part(TSNode node, size_t index);
// Whether the tree holds a node of one of the types, outside those of the types `skipped`.
bool syntax_holds(TSNode node, const char *types, const char *skipped);
// The text of a string, without its first and last byte.
Str syntax_unquoted(const Outliner *outliner, TSNode node);
void outliner_add_import(const Outliner *outliner, Str module);
void outliner_add_renaming(const Outliner *outliner, TSNode original, TSNode alias);
