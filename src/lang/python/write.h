// Values, calls and tests as Python code.
#pragma once

#include "lang/calls.h"
#include "lang/python/python.h"

// The field for the items of a container that also has attributes.
#define PYTHON_CONTENT "__content__"

// Collects what some expressions need before them. Start one with python_writer.
typedef struct {
    Arena *arena;
    const Value *root; // in which references are looked up
    Strings imports, setup;
    bool has_setup; // it may add statements; otherwise what would need them is only described
    bool is_brief;  // a description leaves out most of a large object
    bool is_code;   // nothing has been only described
    Map variables;  // the names of shared values, by id
    Map taken;      // names that a new variable must not have
    Indexes open;   // the ids of the values that are being written
    size_t depth;   // in objects that are only described
    size_t repeats; // of shared values that have no variable
} PythonWriter;

// A class as the runtime names it.
typedef struct {
    Str form, module, path; // all but the last may be empty
} PythonClass;

// writer.c
PythonWriter python_writer(Arena *arena, const Value *root, bool has_setup);
PythonClass python_class_of(const Value *value);
// The text under a key; its data is NULL when there is none.
Str python_text_in(const Value *value, const char *key);
// Whether it can name a variable, an attribute or a keyword argument.
bool python_is_name(Str text);
// In lower case with underscores, as in "shopping_cart" for "ShoppingCart".
const char *python_lower_name(Arena *arena, Str name);
// The shared value that a reference stands for, or NULL; any other value is itself.
const Value *python_resolve(const Value *root, const Value *value);
// Whether a reference with that id is within the value. False for 0.
bool python_refers_to(const Value *value, uint32_t id);
void python_need_import(PythonWriter *writer, const char *statement);
PRINTF_LIKE(2) void python_add_statement(PythonWriter *writer, const char *pattern, ...);
// Imports the first part of `path`, and gives all of it.
const char *python_import_from(PythonWriter *writer, Str module, Str path);
// Assigns an expression to a new variable, which is named after `hint`, and gives that name.
const char *python_assign(PythonWriter *writer, const char *hint, const char *expression);
const char *python_quote(Arena *arena, Str text);
const char *python_quote_bytes(Arena *arena, Str bytes);
// As `key=expression`, or with ** where the key is no name.
const char *python_keyword(Arena *arena, Str key, const char *expression);

// write_value.c
// An expression. `hint` names its variable if it needs one, and may be NULL.
const char *python_write(PythonWriter *writer, const Value *value, const char *hint);
const char *python_write_value(Arena *arena, const Value *value, bool *is_code);

// write_call.c

// A member of the call's own map, or one of its arguments, keywords or globals, and its code.
typedef struct {
    const char *group; // as in "arguments"
    Str key;
    size_t index;
    const char *code;          // a variable's name if that was asked for; a global's own place
    const char *owner, *value; // of a global: what has it as an attribute, and what it is set to
} PythonOperand;

typedef struct {
    const char *expression; // not yet awaited
    Array(PythonOperand) operands;
    Str module;
    bool is_async, is_generator;
    bool makes_receiver; // the expression's value is the receiver, as for __init__
} PythonInvocation;

// Writes the writer's root, a call. The operands at which `changes` begin get variables.
PythonInvocation python_invoke(PythonWriter *writer, const Node *function, const char *name,
                               CallChanges changes);
// The operand at which a path begins, or NULL. Takes that beginning off the path.
const PythonOperand *python_operand_at(const PythonInvocation *invocation, Values *path);
// Takes one step from a value, which may be NULL, and appends that to its place. Gives the part, or
// NULL when there is none.
const Value *python_step(Arena *arena, const Value *value, const Value *step, const char **place);
const char *python_write_place(Arena *arena, const Node *function, const Value *call, Values path);
CallCode python_write_call(Arena *arena, const Node *function, const char *name, const Value *call);

// write_tests.c
Str python_write_tests(Arena *arena, const CallTests *tests, size_t *written);
