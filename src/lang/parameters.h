// What a function's definition says of its parameters.
#pragma once

#include "lang/unit.h"

// The part of a Language table by which annotations are read. Brackets, `|` and `[]` mean the same
// in all languages. Each field but the first two is a list of words.
typedef struct AnnotationWords {
    const char *rest_mark; // before a parameter that takes all further arguments
    const char *prefix;    // before a type, where it makes no difference
    const char *nulls, *integers, *reals, *booleans, *strings;
    const char *lists, *tuples, *unions, *optionals; // these take types as arguments
} AnnotationWords;

typedef enum {
    PARAMETER_POSITIONAL,
    PARAMETER_KEYWORD,      // it is passed only by its name
    PARAMETER_REST,         // it takes all further arguments
    PARAMETER_KEYWORD_REST, // it takes all further keywords
} ParameterKind;

typedef struct {
    Str name; // empty where its argument is taken apart
    // Never NULL. An annotated list is a TYPE_ARRAY with a target, and a tuple one with members.
    const Type *type;
    bool is_optional;
    ParameterKind kind;
    const Node *default_value; // may be NULL
    Strs members;              // the names that are taken from its argument by their keys
} Parameter;

typedef Array(Parameter) Parameters;

// All that a function has, also one for a method's object.
Parameters parameters_all(Arena *arena, const Node *function);
// Those that a caller fills in by position: not a method's object, nor one for further arguments.
Parameters parameters_of(Arena *arena, const Node *function);
// The name of the parameter that is a method's object or class, or NULL.
const char *parameters_receiver(Arena *arena, const Node *function);
// Whether a method can be called only on an object.
bool parameters_need_object(Arena *arena, const Node *method);
