// One table holds every key of darn.yml: its section, its type and where its value goes.
#include "project/settings.h"

#include "os/file.h"

#include "text/spelling.h"

#include <string.h>

enum { FORMAT_VERSION = 1, LARGEST_FILE = 1 << 20 };

typedef enum {
    KEY_VERSION,
    KEY_TEXT,
    KEY_LIST,
    KEY_SECTION,
    KEY_FIELDS,
    KEY_EXAMPLES,
    KEY_RELATIONS
} KeyType;

typedef struct {
    const char *section; // "" at the top
    const char *name;
    KeyType type;
    size_t offset;       // in ConfigSettings, of the type that `type` implies
    const char *example; // of a value
} Key;

static const Key keys[] = {
    {"", "version", KEY_VERSION, 0, "1"},
    {"", "sources", KEY_LIST, offsetof(ConfigSettings, sources), "['src/**']"},
    {"", "tests", KEY_SECTION, 0, "{command: make check}"},
    {"tests", "configure", KEY_TEXT, offsetof(ConfigSettings, configure_options), "-DWITH_ZLIB=ON"},
    {"tests", "build", KEY_TEXT, offsetof(ConfigSettings, build_command), "make all"},
    {"tests", "command", KEY_TEXT, offsetof(ConfigSettings, test_command), "make check"},
    {"", "subject", KEY_SECTION, 0, "{program: mid.c}"},
    {"subject", "program", KEY_LIST, offsetof(ConfigSettings, programs), "mid.c"},
    {"subject", "function", KEY_TEXT, offsetof(ConfigSettings, function), "stats.py:mid"},
    {"subject", "command", KEY_TEXT, offsetof(ConfigSettings, command), "'./tool {file}'"},
    {"", "cases", KEY_TEXT, offsetof(ConfigSettings, cases), "tests/"},
    {"", "compare", KEY_TEXT, offsetof(ConfigSettings, compare), "lines"},
    {"", "extract", KEY_TEXT, offsetof(ConfigSettings, extract), "'(-?\\d+) is the'"},
    {"", "timeout", KEY_TEXT, offsetof(ConfigSettings, timeout), "2.5"},
    {"", "reference", KEY_TEXT, offsetof(ConfigSettings, reference), "solution.c"},
    {"", "inputs", KEY_SECTION, 0, "{fields: {x: int}}"},
    {"inputs", "fields", KEY_FIELDS, offsetof(ConfigSettings, fields)},
    {"inputs", "grammar", KEY_TEXT, offsetof(ConfigSettings, grammar), "calc.bnf"},
    {"inputs", "examples", KEY_EXAMPLES, offsetof(ConfigSettings, examples)},
    {"inputs", "generate", KEY_TEXT, offsetof(ConfigSettings, generate), "200"},
    {"", "relations", KEY_RELATIONS, offsetof(ConfigSettings, relations)},
    {"", "relation_order", KEY_TEXT, offsetof(ConfigSettings, relation_order), "adaptive"},
    {"", "allow", KEY_SECTION, 0, "{network: true}"},
    {"allow", "network", KEY_TEXT, offsetof(ConfigSettings, allow.network), "true"},
    {"allow", "sockets", KEY_LIST, offsetof(ConfigSettings, allow.sockets), "[/run/postgresql]"},
    {"allow", "writes", KEY_LIST, offsetof(ConfigSettings, allow.writes), "[~/.cache/tool]"},
    {"allow", "memory", KEY_TEXT, offsetof(ConfigSettings, allow.memory), "16 GB"},
    {"allow", "processes", KEY_TEXT, offsetof(ConfigSettings, allow.processes), "5000"},
    {"allow", "disk", KEY_TEXT, offsetof(ConfigSettings, allow.disk), "10 GB"},
};

typedef struct {
    Arena *arena;
    const char *name, *folder;
    ConfigSettings *settings;
} Reader;

static const char *origin(const Reader *reader, const YamlNode *node, const char *key) {
    return format(reader->arena, "%s:%zu: `%s`", reader->name, node->line, key);
}

// In any section when `section` is NULL.
static const Key *find_key(const char *section, const char *name) {
    for (const Key *key = keys; key < keys + COUNT_OF(keys); key++)
        if ((!section || strcmp(key->section, section) == 0) && strcmp(key->name, name) == 0)
            return key;
    return NULL;
}

static const char *key_names(Arena *arena, const char *section, const char *separator) {
    Buffer names = {.arena = arena};
    for (const Key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (strcmp(key->section, section) == 0)
            buffer_format(&names, "%s%s", names.size ? separator : "", key->name);
    return buffer_str(&names).data;
}

static Error *unknown_key(const Reader *reader, const char *section, const YamlNode *node) {
    Arena *arena = reader->arena;
    const Key *elsewhere = find_key(NULL, node->text);
    const char *nearest =
        spelling_nearest(arena, str_of(node->text), key_names(arena, section, " "));
    const char *hint = format(arena, "the keys here are %s", key_names(arena, section, ", "));
    if (elsewhere && !*elsewhere->section)
        hint = "it belongs at the top level; remove its indentation";
    else if (strcmp(node->text, "command") == 0)
        hint = "indent it below `tests:` if it runs the tests, or below `subject:` if it takes an "
               "input";
    else if (elsewhere)
        hint = format(arena, "indent it below `%s:`", elsewhere->section);
    else if (nearest)
        hint = format(arena, "did you mean `%s`?", nearest);
    return error_new(arena, ERROR_INPUT, hint, "%s:%zu: unknown key `%s`%s%s", reader->name,
                     node->line, node->text, *section ? " in " : "", section);
}

static Error *wrong_type(const Reader *reader, const Key *key, const YamlNode *node) {
    static const char *const wanted[] = {
        [KEY_VERSION] = "a whole number from 1",
        [KEY_TEXT] = "one piece of text",
        [KEY_LIST] = "a path or a list of paths",
        [KEY_SECTION] = "keys",
    };
    const char *found = node->kind == YAML_MAP    ? "keys"
                        : node->kind == YAML_LIST ? (node->items.count ? "a list" : "an empty list")
                        : *node->text             ? format(reader->arena, "`%s`", node->text)
                                                  : "an empty value";
    return error_new(reader->arena, ERROR_INPUT,
                     format(reader->arena, "write it as in `%s: %s`", key->name, key->example),
                     "%s takes %s, not %s", origin(reader, node, key->name), wanted[key->type],
                     found);
}

static Error *read_text(const Reader *reader, const Key *key, const YamlNode *node,
                        ConfigValue *setting) {
    if (node->kind != YAML_TEXT || !*node->text)
        return wrong_type(reader, key, node);
    *setting = (ConfigValue){node->text, origin(reader, node, key->name), reader->folder};
    return NULL;
}

static Error *read_list(const Reader *reader, const Key *key, const YamlNode *node,
                        ConfigValues *list) {
    bool is_list = node->kind == YAML_LIST && node->items.count;
    for (size_t i = 0; i < (is_list ? node->items.count : 1); i++) {
        ConfigValue setting = {0};
        TRY(read_text(reader, key, is_list ? node->items.items[i].value : node, &setting));
        array_push(reader->arena, list, setting);
    }
    return NULL;
}

static Error *read_version(const Reader *reader, const Key *key, const YamlNode *node) {
    bool is_number = node->kind == YAML_TEXT && !node->text[strspn(node->text, "0123456789")];
    unsigned long version = is_number ? strtoul(node->text, NULL, 10) : 0;
    if (version == 0)
        return wrong_type(reader, key, node);
    if (version > FORMAT_VERSION)
        return error_new(reader->arena, ERROR_INPUT, "install a later darn",
                         "%s is %s, and this darn reads only version %d",
                         origin(reader, node, key->name), node->text, FORMAT_VERSION);
    return NULL;
}

static Error *read_section(const Reader *reader, const char *section, const YamlNode *map);

static Error *read_item(const Reader *reader, const char *section, const YamlItem *item) {
    const Key *key = find_key(section, item->key->text);
    if (!key)
        return unknown_key(reader, section, item->key);
    const YamlNode *value = item->value;
    void *target = (char *)reader->settings + key->offset;
    switch (key->type) {
    case KEY_VERSION: return read_version(reader, key, value);
    case KEY_TEXT: return read_text(reader, key, value, target);
    case KEY_LIST: return read_list(reader, key, value, target);
    case KEY_FIELDS: return specification_fields(reader->arena, reader->name, value, target);
    case KEY_EXAMPLES: return specification_examples(reader->arena, reader->name, value, target);
    case KEY_RELATIONS: return specification_relations(reader->arena, reader->name, value, target);
    case KEY_SECTION: break;
    }
    if (value->kind != YAML_MAP && value->kind != YAML_NOTHING)
        return wrong_type(reader, key, value);
    return read_section(reader, key->name, value);
}

static Error *read_section(const Reader *reader, const char *section, const YamlNode *map) {
    // The version goes first, as it explains any keys that this darn does not know.
    const YamlItem *items = map->items.items;
    for (size_t i = 0; i < map->items.count; i++)
        if (strcmp(items[i].key->text, "version") == 0)
            TRY(read_item(reader, section, &items[i]));
    for (size_t i = 0; i < map->items.count; i++)
        TRY(read_item(reader, section, &items[i]));
    if (strcmp(section, "subject") == 0 && map->items.count > 1) {
        const YamlNode *second = items[1].key;
        return error_new(reader->arena, ERROR_INPUT, "keep one of program, function and command",
                         "%s is a second subject, after `%s`", origin(reader, second, second->text),
                         items[0].key->text);
    }
    return NULL;
}

Error *settings_read(Arena *arena, const char *path, const char *name, ConfigSettings *settings) {
    Str bytes;
    TRY(file_read(arena, path, LARGEST_FILE, &bytes));
    return settings_parse(arena, path, name, bytes, settings);
}

Error *settings_parse(Arena *arena, const char *path, const char *name, Str bytes,
                      ConfigSettings *settings) {
    const YamlNode *root;
    TRY(document_parse(arena, name, bytes, &root));
    if (root->kind != YAML_MAP && root->kind != YAML_NOTHING)
        return error_new(arena, ERROR_INPUT,
                         "write lines such as `cases: tests/`, with a space after the colon",
                         "%s:%zu: expected keys with values", name, root->line);
    Reader reader = {arena, name, path_folder(arena, path), settings};
    return read_section(&reader, "", root);
}
