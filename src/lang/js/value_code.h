// Values as JavaScript. runtime/node/form.cjs says how they are spelt.
#pragma once

#include "base/value.h"
#include "lang/js/exports.h"

// The field that holds what a built-in class has, in an object that has further fields.
#define JS_CONTENT "[[value]]"

// Writes values that may share parts. Start one with js_writer_new.
typedef struct {
    Arena *arena;
    const Node *function; // in whose file classes are looked for; NULL to describe their objects
    Strings setup;        // statements that the expressions need before them
    Array(JsExport) imports;
    bool is_code;      // all that has been written is
    bool is_terse;     // it is within a description, and need not be exact
    bool needs_module; // the code works only within the function's own file

    Map taken; // names
    // By id: those that are referred to, their values, their names, and those being written.
    Map shared, targets, names, open;
    Strings closing; // assignments that close cycles
} JsWriter;

// `whole` holds all the values that will be written.
JsWriter js_writer_new(Arena *arena, const Node *function, const Value *whole);
// An expression. `hint` is the name to give the value, should it need one.
const char *js_write(JsWriter *writer, const Value *value, const char *hint);
// The same, but always a name, which the set-up declares.
const char *js_write_named(JsWriter *writer, const Value *value, const char *hint);
// Whether no part of it would only be described.
bool js_has_code(const JsWriter *writer, const Value *value);
// A name that nothing else has.
const char *js_take_name(JsWriter *writer, const char *hint);
// A dotted place at the top of the function's file, as the code names it once that is imported.
const char *js_write_import(JsWriter *writer, const char *place);
// A class by its name; NULL when the code cannot name it.
const char *js_write_class(JsWriter *writer, const char *name);

const char *js_quote(Arena *arena, Str text);
// The arguments, in parentheses, for a field of a function that a call has returned.
Str js_returned_call(const Value *field);
// The expression for item `index` of `value`, given that for the value. NULL when there is none, as
// for a private field, unless `is_inside` its class.
const char *js_item_place(Arena *arena, const char *place, const Value *value, size_t index,
                          bool is_inside);
// As `write_value` of LanguageCalls.
const char *js_write_value(Arena *arena, const Value *value, bool *is_code);
