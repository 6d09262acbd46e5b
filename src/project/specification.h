// The parts of darn.yml that specify a subject without expected outputs: its inputs and relations.
#pragma once

#include "base/value.h"
#include "project/document.h"
#include "project/shape.h"

// An input as it was written: text, or a list of values.
typedef struct {
    Value value;
    const char *origin; // for messages, as in "darn.yml:7"
} Example;

typedef Array(Example) Examples;

// Lua text.
typedef struct {
    const char *text; // NULL when it was not given
    const char *origin;
} LuaText;

typedef Array(LuaText) LuaTexts;

typedef struct {
    LuaTexts parts;
    bool is_list; // one part for each field; otherwise one part gives the whole input
} FollowUp;

typedef struct {
    const char *name; // unique
    const char *origin;
    LuaText pattern, field, by;
    LuaText holds, when;
    Array(FollowUp) follow_ups;
    Array(Examples) groups; // each a source and its follow-ups
} RelationText;

typedef Array(RelationText) RelationTexts;

// These read the values of `fields`, `examples` and `relations`. `file` names darn.yml in messages.
MUST_CHECK Error *specification_fields(Arena *arena, const char *file, const YamlNode *node,
                                       Fields *fields);
MUST_CHECK Error *specification_examples(Arena *arena, const char *file, const YamlNode *node,
                                         Examples *examples);
MUST_CHECK Error *specification_relations(Arena *arena, const char *file, const YamlNode *node,
                                          RelationTexts *relations);
