// Values as C code, as the files that write it share it.
#pragma once

#include "lang/c/calls.h"

typedef struct {
    Arena *arena;
    const Unit *unit; // NULL where no types are known
    const Value *root;
    Strings imports, setup;
    bool is_code;
    bool is_on_heap;  // the function may free the blocks that it gets, or resize them
    size_t text_room; // for a string that it may write to, at least
    Map variables;    // of the blocks that are shared, by id
} CWriter;

// write_literal.c

void c_writer_import(CWriter *writer, const char *line);
// Imports the header, and returns `code`.
const char *c_from_header(CWriter *writer, const char *header, const char *code);
const char *c_quoted(Arena *arena, Str text, char quote);
// A number, a string or NULL as a literal. `type` may be NULL.
const char *c_write_literal(CWriter *writer, const Value *value, const Type *type);

// write_call.c

// Writes the call, whose value is the writer's root. With `names_pointers`, each argument that is a
// pointer or a struct becomes a variable with its parameter's name.
const char *c_write_whole_call(CWriter *writer, const Node *function, bool names_pointers);

// write_place.c

// An lvalue, and what it is.
typedef struct {
    const char *code;
    const Type *type; // NULL when it is not known
} CPlace;

// The member or the item of a place that holds `value`. `key` is a text or an index.
CPlace c_place_within(Arena *arena, CPlace place, const Value *value, const Value *key);
// As c_write_place. Sets `*value` to what the call has there, or to NULL.
CPlace c_place_at(Arena *arena, const Node *function, const Value *call, Values path,
                  const Value **value);
// Whether it stands for a pointer into another block.
bool c_is_inside(const Value *value);
// The expression for such a pointer, given that for the block.
const char *c_write_inside(Arena *arena, const char *base, const Value *block, const Value *at);
// The number of its items or bytes.
size_t c_block_count(const Value *block);
// The type of the item, or of the member `key`, of a value that has the given one; or NULL.
const Type *c_type_within(const Type *type, const Value *value, Str key);
// NULL when the function sees no such global.
const Type *c_global_type(const Node *function, Str name);
// The value with that id, or NULL.
const Value *c_find_shared(const Value *root, uint32_t id);
