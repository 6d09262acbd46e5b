#include "lang/js/component.h"

#include "os/file.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Span code;
    JsDialect dialect;
    bool is_code;   // it is closed, and in one of the dialects
    bool is_module; // Svelte's, which runs once and not for each instance
    bool is_setup;  // Vue's, which runs for each instance
} ScriptBlock;

typedef Array(ScriptBlock) ScriptBlocks;

bool component_is_file(const char *path) {
    return path_has_extension(path, COMPONENT_EXTENSIONS);
}

// Moves to the next attribute of a tag. False at its end.
static bool next_attribute(Str text, size_t *at, Str *name, Str *value) {
    while (*at < text.size && isspace((unsigned char)text.data[*at]))
        ++*at;
    size_t start = *at;
    size_t sign = 0;
    for (char quote = 0; *at < text.size; ++*at) {
        char byte = text.data[*at];
        if (!quote && (byte == '>' || isspace((unsigned char)byte)))
            break;
        sign = !sign && byte == '=' ? *at : sign;
        quote = (char)(byte == quote ? 0 : !quote && (byte == '"' || byte == '\'') ? byte : quote);
    }
    *name = str_slice(text, start, sign ? sign : *at);
    *value = sign ? str_slice(text, sign + 1, *at) : STR("");
    if (value->size > 1 && !isalpha((unsigned char)value->data[0]))
        *value = str_slice(*value, 1, value->size - 1);
    return *at > start;
}

// Reads the element whose attributes start at `*at`.
static ScriptBlock read_script(Str text, size_t *at) {
    ScriptBlock script = {.is_code = true};
    bool is_empty = false;
    for (Str name, value; next_attribute(text, at, &name, &value);) {
        script.is_setup |= str_is(name, "setup");
        is_empty = text.data[*at - 1] == '/';
        script.is_module |= str_is_one_of(name, "module context");
        if (!str_is_one_of(name, "lang type"))
            continue;
        script.dialect = str_is_one_of(value, "ts typescript text/typescript") ? JS_TYPESCRIPT
                         : str_is(value, "tsx")                                ? JS_TSX
                                                                               : JS_PLAIN;
        script.is_code = script.dialect != JS_PLAIN ||
                         str_is_one_of(value, "js jsx javascript module text/javascript");
    }
    size_t start = MIN(*at + 1, text.size);
    size_t size = is_empty ? STR_NOT_FOUND : str_find(str_from(text, start), STR("</script"));
    if (size == STR_NOT_FOUND)
        return (ScriptBlock){0};
    *at = start + size;
    script.code = (Span){(uint32_t)start, (uint32_t)*at};
    return script;
}

// A script that is indented after the first tag belongs to the markup.
static ScriptBlocks find_scripts(Arena *arena, Str text) {
    ScriptBlocks scripts = {0};
    bool is_first = true;
    for (size_t at = 0, next; (next = str_find(str_from(text, at), STR("<"))) != STR_NOT_FOUND;) {
        at += next;
        Str rest = str_from(text, at);
        bool is_outermost = is_first || text.data[at - 1] == '\n' || text.data[at - 1] == '>';
        if (str_starts_with(rest, STR("<!--"))) {
            at += MIN(str_find(rest, STR("-->")), rest.size);
            continue;
        }
        is_first = false;
        at++;
        if (is_outermost && str_starts_with(rest, STR("<script")) &&
            rest.size > strlen("<script") && strchr("> \t\r\n", rest.data[strlen("<script")])) {
            at += strlen("script");
            ScriptBlock script = read_script(text, &at);
            if (script.is_code)
                array_push(arena, &scripts, script);
        }
    }
    return scripts;
}

JsDialect component_dialect(Arena *arena, Str text) {
    JsDialect dialect = JS_PLAIN;
    ScriptBlocks scripts = find_scripts(arena, text);
    array_each (script, &scripts)
        dialect = script->dialect == JS_PLAIN ? dialect : script->dialect;
    return dialect;
}

Str component_scripts(Arena *arena, Str text) {
    char *blanked = arena_alloc(arena, text.size + 1, 1);
    for (size_t i = 0; i < text.size; i++)
        blanked[i] = (char)(text.data[i] == '\n' || text.data[i] == '\r' ? text.data[i] : ' ');
    ScriptBlocks scripts = find_scripts(arena, text);
    array_each (script, &scripts)
        memcpy(blanked + script->code.start, text.data + script->code.start,
               script->code.end - script->code.start);
    return (Str){blanked, text.size};
}

uint64_t component_markup_hash(Arena *arena, Str text) {
    uint64_t hash = 0;
    size_t at = 0;
    ScriptBlocks scripts = find_scripts(arena, text);
    array_each (script, &scripts) {
        hash = str_hash(str_slice(text, at, script->code.start), hash);
        at = script->code.end;
    }
    return str_hash(str_from(text, at), hash);
}

Str component_append(Arena *arena, Str text, Str code) {
    ScriptBlocks scripts = find_scripts(arena, text);
    if (scripts.count == 0)
        return text;
    const ScriptBlock *shared = scripts.items;
    array_each (script, &scripts)
        shared = script->is_module || shared->is_setup ? script : shared;
    size_t end = shared->code.end;
    Buffer whole = {.arena = arena};
    buffer_add(&whole, str_slice(text, 0, end));
    buffer_add(&whole, code);
    buffer_add(&whole, str_from(text, end));
    return buffer_str(&whole);
}
