// What the syntax says of a function: its sort, its parameters, and how other code names it.
#pragma once

#include "lang/js/js.h"

// The root of a place that the file does not name, but exports as its default.
#define JS_DEFAULT_EXPORT "default"

typedef struct {
    const Node *parameters; // the list, or an arrow's one name
    const Node *body;
    bool is_method; // written as one, in a class or an object
    bool is_generator, is_getter, is_setter;
    bool is_class_constructor;
    bool is_constructor; // also a function whose name is a class's, and that uses `this`
    bool uses_this;

    // As an expression in the scope around its definition: the class or the object that has it as
    // `member`, or with no member the function itself. NULL when nothing names it.
    const char *owner;
    Str member;
    bool is_of_instances; // the owner is a class, whose objects have the member
    bool is_top;          // that scope is the file's
} JsFunction;

JsFunction js_function_of(Arena *arena, const Node *function);

// The nodes of the parameters, without TypeScript's `this`.
Nodes js_parameter_nodes(Arena *arena, const Node *parameters);
// The name or the pattern that a parameter binds, without its default value and its type.
const Node *js_parameter_target(const Node *parameter);

// Whether a function's code has one of the words, such as "this super". Arrows within it count, and
// other functions do not.
bool js_function_has(const Node *function, const char *words);
// The name in the head of the class with that body, which may be empty.
Str js_class_name(const Node *body);
// Whether a member of a class is declared as static.
bool js_is_static(const Node *member);
// The node that declares a symbol of the unit: its name, or else what is around that.
const Node *js_declaration_of(const Unit *unit, const Symbol *symbol);
bool js_is_name(Str text);
