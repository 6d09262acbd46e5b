// Builds the tree from libyaml's events, because its own loader has no limits. An alias shares the
// node of its anchor, and counts with that node's whole weight.
#include "project/document.h"

#include "base/map.h"
#include "text/encoding.h"
#include "text/source.h"

#include <string.h>
#include <yaml.h>

enum { DEEPEST = 32, HEAVIEST = 8 << 20 };

typedef struct {
    Arena *arena;
    const char *name;
    Str text;
    yaml_parser_t parser;
    yaml_event_t event;
    Map anchors;
} Loader;

static Error *refuse(const Loader *loader, size_t line, const char *hint, const char *cause) {
    return error_new(loader->arena, ERROR_INPUT, hint, "%s:%zu: %s", loader->name, line, cause);
}

static Error *syntax_error(const Loader *loader) {
    const yaml_parser_t *parser = &loader->parser;
    const char *cause = parser->problem ? parser->problem : "cannot be read";
    if (parser->error == YAML_READER_ERROR) {
        size_t offset = MIN(parser->problem_offset, loader->text.size);
        return refuse(loader, text_line_number(loader->text, (uint32_t)offset),
                      "save the file as plain UTF-8 text", cause);
    }
    size_t line = parser->problem_mark.line;
    Strs lines = text_lines(loader->arena, loader->text);
    bool has_tab =
        line < lines.count && str_contains(text_indent_at(lines.items[line], 0), STR("\t"));
    if (parser->context)
        cause = format(loader->arena, "%s %s from line %zu", cause, parser->context,
                       parser->context_mark.line + 1);
    return refuse(loader, MIN(line + 1, MAX(lines.count, 1)),
                  has_tab ? "YAML is indented with spaces; replace the tab"
                          : "check the indentation, and put a value that holds \\ : # * { or [ in "
                            "single quotes",
                  cause);
}

static Error *next_event(Loader *loader) {
    yaml_event_delete(&loader->event);
    return yaml_parser_parse(&loader->parser, &loader->event) ? NULL : syntax_error(loader);
}

static Error *read_node(Loader *loader, size_t depth, const YamlNode **result);

static Error *read_scalar(const Loader *loader, YamlNode *node) {
    const yaml_event_t *event = &loader->event;
    Str text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    if (str_contains(text, STR("\0")))
        return refuse(loader, node->line, "use single quotes, in which \\0 is no escape",
                      "this value holds a NUL byte");
    node->is_quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    bool is_null = !node->is_quoted && (text.size == 0 || str_is_one_of(text, "~ null Null NULL"));
    node->kind = is_null ? YAML_NOTHING : YAML_TEXT;
    node->text = str_terminated(loader->arena, text);
    node->weight += text.size;
    return NULL;
}

static Error *read_key(Loader *loader, size_t depth, Map *seen, const YamlNode **result) {
    TRY(read_node(loader, depth, result));
    const YamlNode *key = *result;
    if (!key->text)
        return refuse(loader, key->line, "put a value that starts with { or [ in single quotes",
                      "a key must be plain text");
    const YamlNode *earlier = map_get(seen, str_of(key->text));
    if (earlier)
        return refuse(loader, key->line, "keep one of the two",
                      format(loader->arena, "`%s` is given twice, here and on line %zu", key->text,
                             earlier->line));
    map_put(loader->arena, seen, str_of(key->text), key);
    return next_event(loader);
}

static Error *read_items(Loader *loader, size_t depth, YamlNode *node) {
    if (depth > DEEPEST)
        return refuse(loader, node->line, "flatten the value",
                      format(loader->arena, "values nest more than %d deep", DEEPEST));
    Map seen = {0};
    while (true) {
        TRY(next_event(loader));
        yaml_event_type_t type = loader->event.type;
        if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT)
            return NULL;
        YamlItem item = {0};
        if (node->kind == YAML_MAP)
            TRY(read_key(loader, depth, &seen, &item.key));
        TRY(read_node(loader, depth, &item.value));
        array_push(loader->arena, &node->items, item);
        node->weight += item.value->weight + (item.key ? item.key->weight : 0);
        if (node->weight > HEAVIEST)
            return refuse(loader, node->line, "use fewer aliases within aliases",
                          format(loader->arena, "aliases expand this value to more than %d MiB",
                                 HEAVIEST >> 20));
    }
}

static Error *read_alias(const Loader *loader, const YamlNode **result) {
    const char *anchor = (const char *)loader->event.data.alias.anchor;
    const YamlNode *node = map_get(&loader->anchors, str_of(anchor));
    if (!node)
        return refuse(loader, loader->event.start_mark.line + 1,
                      "put a value that starts with * in single quotes",
                      format(loader->arena, "the alias *%s names no finished value", anchor));
    *result = node;
    return NULL;
}

// Reads the node that starts with the current event.
static Error *read_node(Loader *loader, size_t depth, const YamlNode **result) {
    const yaml_event_t *event = &loader->event;
    YamlNode *node = NEW(loader->arena, YamlNode);
    *node = (YamlNode){.line = event->start_mark.line + 1, .weight = 1};
    *result = node;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(loader, result);
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    node->kind = event->type == YAML_MAPPING_START_EVENT ? YAML_MAP : YAML_LIST;
    const yaml_char_t *name = is_scalar                ? event->data.scalar.anchor
                              : node->kind == YAML_MAP ? event->data.mapping_start.anchor
                                                       : event->data.sequence_start.anchor;
    Str anchor = name ? str_copy(loader->arena, str_of((const char *)name)) : STR("");
    TRY(is_scalar ? read_scalar(loader, node) : read_items(loader, depth + 1, node));
    if (anchor.size)
        map_put(loader->arena, &loader->anchors, anchor, node);
    return NULL;
}

static Error *read_stream(Loader *loader, const YamlNode **root) {
    static const YamlNode nothing = {.kind = YAML_NOTHING, .line = 1, .text = ""};
    *root = &nothing;
    TRY(next_event(loader)); // the start of the stream
    while (true) {
        TRY(next_event(loader));
        if (loader->event.type == YAML_STREAM_END_EVENT)
            return NULL;
        size_t line = loader->event.start_mark.line + 1;
        const YamlNode *node;
        TRY(next_event(loader));
        TRY(read_node(loader, 0, &node));
        TRY(next_event(loader)); // the end of the document
        if (node->kind == YAML_NOTHING)
            continue;
        if (*root != &nothing)
            return refuse(loader, line, "remove the --- line", "a second document starts here");
        *root = node;
    }
}

// Whether a no-break space stands before the line's key, or right after its colon.
static bool has_false_space(Str line) {
    Str space = STR("\xc2\xa0");
    size_t colon = str_find(line, STR(":"));
    if (colon == STR_NOT_FOUND ||
        strspn(line.data, " -_abcdefghijklmnopqrstuvwxyz\xc2\xa0") != colon)
        return false;
    return str_starts_with(str_trim(line), space) ||
           str_starts_with(str_from(line, colon + 1), space);
}

// Text that was copied from a web page gets errors from libyaml that hide their cause.
static Error *refuse_pasted(const Loader *loader) {
    Strs lines = text_lines(loader->arena, loader->text);
    for (size_t i = 0; i < lines.count; i++) {
        if (str_starts_with(lines.items[i], STR("```")))
            return refuse(loader, i + 1, "remove the lines of ```", "this is a Markdown fence");
        if (has_false_space(lines.items[i]))
            return refuse(loader, i + 1, "type its spaces again",
                          "this line has a no-break space, which YAML takes for a letter");
    }
    return NULL;
}

Error *document_parse(Arena *arena, const char *name, Str bytes, const YamlNode **root) {
    Str text = encoding_to_utf8(arena, encoding_without_mark(bytes));
    Loader loader = {.arena = arena, .name = name, .text = text};
    TRY(refuse_pasted(&loader));
    if (!yaml_parser_initialize(&loader.parser))
        return refuse(&loader, 1, "free some memory", "there is no memory to read the file");
    const char *start = loader.text.data ? loader.text.data : "";
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)start, loader.text.size);
    Error *error = read_stream(&loader, root);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    return error;
}
