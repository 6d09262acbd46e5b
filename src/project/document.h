// A YAML file as a tree whose nodes know their lines.
#pragma once

#include "base/error.h"

typedef enum { YAML_NOTHING, YAML_TEXT, YAML_LIST, YAML_MAP } YamlKind;

typedef struct YamlNode YamlNode;

typedef struct {
    const YamlNode *key; // text; NULL in a list
    const YamlNode *value;
} YamlItem;

struct YamlNode {
    YamlKind kind;
    size_t line;
    const char *text; // for YAML_TEXT and YAML_NOTHING, as written
    bool is_quoted;
    Array(YamlItem) items;
    size_t weight; // its bytes and nodes with every alias written out
};

// Takes UTF-8, UTF-16 or Latin-1. Refuses repeated keys, a second document, and nesting or aliases
// past the limits, so the tree is safe to walk. `name` is the file, for messages.
MUST_CHECK Error *document_parse(Arena *arena, const char *name, Str bytes, const YamlNode **root);
