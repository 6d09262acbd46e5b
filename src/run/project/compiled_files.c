// #include and #define lines are read as text, with no regard to #if: a way too many costs only a
// parse.
#include "run/project/compiled_files.h"

#include "os/file.h"
#include "run/project/compiler_calls.h"
#include "run/runner.h"

#include <ctype.h>
#include <string.h>

enum { MOST_WAYS = 6 };

typedef struct File File;

typedef struct {
    File *file;
    uint32_t end;   // of its line
    Strings macros; // -D and -U for the lines before it that no #if governs
} Include;

// A call of the compiler that reaches a file, by one of its source's own #include lines or by none.
typedef struct {
    const File *source;
    Strings flags;
    const Include *include;
} Use;

struct File {
    Source source;
    Array(Include) includes;
    Array(Use) uses;
    bool is_source;
};

static File *file_at(Arena *arena, CompiledFiles *compiled, const char *path, Strings flags);

static File *find_included(Arena *arena, CompiledFiles *compiled, const File *from, Str name,
                           Strings flags) {
    Strings folders = {0};
    array_push(arena, &folders,
               path_folder(arena, path_join(arena, compiled->root, from->source.path)));
    for (size_t i = 0; i + 1 < flags.count; i++)
        if (str_is_one_of(str_of(flags.items[i]), "-I -iquote -isystem -idirafter"))
            array_push(arena, &folders, flags.items[i + 1]);
    array_each (folder, &folders) {
        const char *whole = path_without_dots(arena, *folder, str_terminated(arena, name));
        const char *path = path_beneath(compiled->root, whole);
        if (path && file_exists(whole))
            return file_at(arena, compiled, path, flags);
    }
    return NULL;
}

static size_t name_size(Str text) {
    size_t size = 0;
    while (size < text.size && (isalnum((unsigned char)text.data[size]) || text.data[size] == '_'))
        size++;
    return size;
}

// `text` follows "#define".
static const char *definition_flag(Arena *arena, Str text) {
    size_t head = name_size(text);
    if (str_starts_with(str_from(text, head), STR("(")) && str_contains(text, STR(")")))
        head = str_find(text, STR(")")) + 1;
    return format(arena, "-D%.*s=%.*s", (int)head, text.data,
                  STR_ARG(str_trim(str_from(text, head))));
}

static void read_directives(Arena *arena, CompiledFiles *compiled, File *file, Strings flags) {
    Strings macros = {0};
    long depth = 0;
    Str rest = file->source.bytes;
    for (Str line; str_next(&rest, '\n', &line);) {
        line = str_trim(line);
        if (!str_starts_with(line, STR("#")) || str_ends_with(line, STR("\\")))
            continue;
        line = str_trim(str_from(line, 1));
        Str word = str_slice(line, 0, name_size(line));
        Str text = str_trim(str_from(line, word.size));
        depth += str_starts_with(word, STR("if")) - str_is(word, "endif");
        if (depth == 0 && str_is(word, "define"))
            array_push(arena, &macros, definition_flag(arena, text));
        if (depth == 0 && str_is(word, "undef"))
            array_push(arena, &macros, format(arena, "-U%.*s", (int)name_size(text), text.data));
        if (!str_is(word, "include") || text.size == 0 || !strchr("\"<", text.data[0]))
            continue;
        Str name = {text.data + 1, strcspn(text.data + 1, "\">\n")};
        Include include = {find_included(arena, compiled, file, name, flags),
                           (uint32_t)(file->source.bytes.size - rest.size), macros};
        if (include.file)
            array_push(arena, &file->includes, include);
    }
}

static File *file_at(Arena *arena, CompiledFiles *compiled, const char *path, Strings flags) {
    File *file = map_get(&compiled->files, str_of(path));
    if (file)
        return file;
    file = NEW(arena, File);
    file->source.path = path;
    map_put(arena, &compiled->files, str_of(path), file);
    map_add(arena, &compiled->names, str_of(path_name(path)));
    if (!file_read(arena, path_join(arena, compiled->root, path), SOURCE_SIZE_LIMIT,
                   &file->source.bytes))
        read_directives(arena, compiled, file, flags);
    return file;
}

// What a source has included once, it gets again only by naming it with other macros.
static bool repeats(const Use *use, Use last) {
    return last.source == use->source && last.flags.items == use->flags.items && last.include &&
           last.include->macros.count == use->include->macros.count;
}

static void add_use(Arena *arena, File *file, const Use *use) {
    if (file == use->source || (file->uses.count && repeats(use, array_last(&file->uses))))
        return;
    array_push(arena, &file->uses, *use);
    array_each (include, &file->includes)
        add_use(arena, include->file, use);
}

void compiled_add(Arena *arena, CompiledFiles *compiled, const char *path, Strings flags) {
    const char *call = format(arena, "%s\n%s", path, strings_join(arena, flags, "\n"));
    if (!map_add(arena, &compiled->calls, str_of(call)))
        return;
    File *file = file_at(arena, compiled, path, flags);
    if (!file->is_source)
        array_push(arena, &compiled->sources, path);
    file->is_source = true;
    array_push(arena, &file->uses, (Use){file, flags});
    array_each (include, &file->includes)
        add_use(arena, include->file, &(Use){file, flags, include});
}

bool compiled_includes(const CompiledFiles *compiled, const char *source, const char *path) {
    const File *file = map_get(&compiled->files, str_of(path));
    for (size_t i = 0; file && i < file->uses.count; i++)
        if (file->uses.items[i].include &&
            strcmp(file->uses.items[i].source->source.path, source) == 0)
            return true;
    return false;
}

Strings compiled_users(Arena *arena, const CompiledFiles *compiled, const char *path) {
    const File *file = map_get(&compiled->files, str_of(path));
    Strings users = {0};
    for (size_t i = 0; file && i < file->uses.count; i++)
        array_push(arena, &users, file->uses.items[i].source->source.path);
    return users;
}

bool compiled_has_name(const CompiledFiles *compiled, const char *name) {
    return map_get(&compiled->names, str_of(name));
}

bool compiled_is_source(const CompiledFiles *compiled, const char *path) {
    const File *file = map_get(&compiled->files, str_of(path));
    return file && file->is_source;
}

// The names that a file and all that it includes hold.
typedef struct {
    Arena *arena;
    Array(const File *) files;
    Map asked, held;
} Vocabulary;

static void add_text(Vocabulary *vocabulary, const File *file) {
    array_each (known, &vocabulary->files)
        if (*known == file)
            return;
    array_push(vocabulary->arena, &vocabulary->files, file);
    array_each (include, &file->includes)
        add_text(vocabulary, include->file);
}

static bool holds_name(Str text, Str name) {
    for (size_t at, from = 0; (at = str_find(str_from(text, from), name)) != STR_NOT_FOUND;) {
        at += from;
        if (name_size(str_from(text, at)) == name.size &&
            (at == 0 || name_size(str_from(text, at - 1)) == 0))
            return true;
        from = at + 1;
    }
    return false;
}

static bool matters(Vocabulary *vocabulary, const char *flag) {
    Str text = str_of(flag);
    if (!str_starts_with_any(text, "-D|-U"))
        return str_starts_with_any(text, "-f|-m");
    Str name = {flag + 2, name_size(str_from(text, 2))};
    if (name.size && map_add(vocabulary->arena, &vocabulary->asked, name))
        array_each (file, &vocabulary->files)
            if (holds_name((*file)->source.bytes, name))
                map_add(vocabulary->arena, &vocabulary->held, name);
    return map_get(&vocabulary->held, name);
}

typedef struct {
    Compilation compilation;
    Str key;       // the flags that matter
    size_t weight; // the heaviest come first
    size_t position;
} Way;

static Way way_of(Vocabulary *vocabulary, const Use *use, size_t position) {
    Arena *arena = vocabulary->arena;
    Way way = {{use->flags}, .position = position};
    Strings *flags = &way.compilation.flags;
    flags->capacity = flags->count;
    for (size_t i = 0; use->include && i < use->include->macros.count; i++) {
        if (matters(vocabulary, use->include->macros.items[i])) {
            array_push(arena, flags, use->include->macros.items[i]);
            way.weight++;
        }
    }
    Source source = use->source->source;
    if (use->include && strcmp(path_extension(source.path), ".c") == 0)
        way.compilation.includer = (Source){source.path, {source.bytes.data, use->include->end}};
    way.weight = use->include ? 2 * way.weight + (way.compilation.includer.path != NULL) : SIZE_MAX;
    Buffer key = {.arena = arena};
    array_each (flag, flags)
        if (matters(vocabulary, *flag))
            buffer_format(&key, "%s\n", *flag);
    way.key = buffer_str(&key);
    return way;
}

static int by_weight(const void *a, const void *b) {
    const Way *left = a;
    const Way *right = b;
    return left->weight != right->weight ? ORDER(right->weight, left->weight)
                                         : ORDER(left->position, right->position);
}

// As a function's body does, also after the declarations of a head in the old style.
static bool opens_body(Str text) {
    for (size_t at; (at = str_find(text, STR("{"))) != STR_NOT_FOUND;
         text = str_from(text, at + 1)) {
        Str before = str_trim(str_slice(text, 0, at));
        if (str_ends_with(before, STR(")")) || str_ends_with(before, STR(";")))
            return true;
    }
    return false;
}

static Compilations of_nearest(Arena *arena, const CompiledFiles *compiled, const char *path) {
    const char *nearest = NULL;
    array_each (source, &compiled->sources)
        if (!nearest || str_common_prefix(str_of(*source), str_of(path)) >
                            str_common_prefix(str_of(nearest), str_of(path)))
            nearest = *source;
    const File *file = nearest ? map_get(&compiled->files, str_of(nearest)) : NULL;
    Compilations one = {0};
    array_push(
        arena, &one,
        (Compilation){file ? file->uses.items[0].flags : (Strings){0}, .is_guess = file != NULL});
    return one;
}

Compilations compiled_ways(Arena *arena, const CompiledFiles *compiled, const char *path) {
    const File *file = map_get(&compiled->files, str_of(path));
    if (!file || file->uses.count == 0)
        return of_nearest(arena, compiled, path);
    Vocabulary vocabulary = {arena};
    add_text(&vocabulary, file);
    Array(Way) ways = {0};
    array_each (use, &file->uses)
        array_push(arena, &ways, way_of(&vocabulary, use, ways.count));
    array_sort(&ways, by_weight);
    Compilations chosen = {0};
    Map keys = {0};
    bool has_code = opens_body(file->source.bytes);
    array_each (way, &ways) {
        way->compilation.includer.path = has_code ? way->compilation.includer.path : NULL;
        if (chosen.count < (has_code ? MOST_WAYS : 1) && map_add(arena, &keys, way->key))
            array_push(arena, &chosen, way->compilation);
    }
    return chosen;
}
