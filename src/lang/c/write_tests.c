// A test program for some calls. It needs no framework: it has a function for each call, with
// assertions, and fails by its exit status.
#include "lang/c/types.h"
#include "lang/c/writer.h"
#include "lang/language.h"
#include "os/file.h"

#include <math.h>
#include <string.h>

enum { MOST_CHECKS = 40, DEEPEST = 6, TEXT_ROOM = 64 };

typedef struct {
    CWriter writer;
    const Value *reply;
    const char *result; // the name of its variable
    Map places;         // of the reply's shared blocks, by id
    Strings checks;
} Test;

static void check(Test *self, const char *condition) {
    const char *line = format(self->writer.arena, "assert(%s);", condition);
    if (self->checks.count < MOST_CHECKS && !strings_contain(self->checks, line))
        array_push(self->writer.arena, &self->checks, line);
}

static Value key_of(const Value *holder, const Value *item) {
    return value_has_keys(holder) ? value_text(item->key)
                                  : value_integer(item - holder->items.items);
}

static void note_places(Test *self, CPlace place, const Value *value) {
    if (value->id && value->kind != VALUE_REFERENCE)
        map_put(self->writer.arena, &self->places, KEY_OF(value->id), place.code);
    for (size_t i = 0; value_has_items(value) && !c_is_inside(value) && i < value->items.count;
         i++) {
        Value key = key_of(value, &value->items.items[i]);
        note_places(self, c_place_within(self->writer.arena, place, value, &key),
                    &value->items.items[i]);
    }
}

// A pointer to the start or the inside of a block that has a name. False when it is no such one.
static bool check_pointer(Test *self, CPlace place, const Value *value) {
    Arena *arena = self->writer.arena;
    const Value *base = c_is_inside(value) ? &value->items.items[0] : value;
    const char *target = base->id ? map_get(&self->places, KEY_OF(base->id)) : NULL;
    const Value *block = target ? c_find_shared(self->reply, base->id) : NULL;
    if (!block || strcmp(target, place.code) == 0)
        return c_is_inside(value) || value->kind == VALUE_REFERENCE;
    if (base != value)
        target = c_write_inside(arena, *target == '*' ? format(arena, "(%s)", target) : target,
                                block, &value->items.items[1]);
    check(self, format(arena, "%s == %s", place.code, target));
    return true;
}

static void check_value(Test *self, CPlace place, const Value *value, size_t depth) {
    CWriter *writer = &self->writer;
    Arena *arena = writer->arena;
    if (!place.type || value->kind == VALUE_OPAQUE || value->kind == VALUE_UNDEFINED ||
        check_pointer(self, place, value))
        return;
    if (value_has_items(value)) {
        if (place.type->kind == TYPE_POINTER && (depth || strcmp(place.code, self->result) == 0))
            check(self,
                  format(arena, "%s != %s", place.code, c_from_header(writer, "stddef.h", "NULL")));
        for (size_t i = 0; depth < DEEPEST && i < value->items.count; i++) {
            Value key = key_of(value, &value->items.items[i]);
            check_value(self, c_place_within(arena, place, value, &key), &value->items.items[i],
                        depth + 1);
        }
        return;
    }
    const char *literal = c_write_literal(writer, value, place.type);
    // A text within a struct may be a slice, with no NUL at its end.
    bool is_string = value->kind == VALUE_TEXT && depth == 0 && type_is_address(place.type) &&
                     type_equal(place.type->target, &c_char) &&
                     !memchr(value->text.data, 0, value->text.size);
    if (is_string)
        check(self, c_from_header(writer, "string.h",
                                  format(arena, "strcmp(%s, %s) == 0", place.code, literal)));
    else if (value->kind == VALUE_TEXT || value->kind == VALUE_BYTES)
        check(self, c_from_header(writer, "string.h",
                                  format(arena, "memcmp(%s, %s, %zu) == 0", place.code, literal,
                                         value->text.size)));
    else if (value->kind == VALUE_FLOAT && isnan(value->real))
        check(self, format(arena, "isnan(%s)", place.code));
    else if (value->kind == VALUE_FLOAT && place.type->size > sizeof(double))
        check(self, format(arena, "(double)%s == %s", place.code, literal));
    else
        check(self, format(arena, "%s == %s", place.code, literal));
}

static size_t longest_text(const Value *value) {
    size_t longest = value->kind == VALUE_TEXT ? value->text.size : 0;
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++) {
        size_t inner = longest_text(&value->items.items[i]);
        longest = MAX(longest, inner);
    }
    return longest;
}

static void add_checks(Test *self, const CallExample *example) {
    Arena *arena = self->writer.arena;
    const Value *value;
    static const char *const holders[] = {"arguments", "globals"};
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        const Value *holder = value_member(self->reply, str_of(holders[i]));
        for (size_t k = 0; holder && k < holder->items.count; k++) {
            Value path[] = {value_text(str_of(holders[i])),
                            key_of(holder, &holder->items.items[k])};
            note_places(
                self, c_place_at(arena, example->function, self->reply, (Values){path, 2}, &value),
                &holder->items.items[k]);
        }
    }
    const Value *error = value_member(self->reply, STR("errno"));
    const Value *result = value_member(self->reply, STR("result"));
    if (error)
        check(self,
              c_from_header(&self->writer, "errno.h",
                            format(arena, "errno == %s",
                                   error->kind == VALUE_TEXT ? error->text.data
                                                             : value_print(arena, error).data)));
    if (result)
        check_value(self, (CPlace){self->result, example->function->symbol->type->target}, result,
                    0);
    array_each (change, &example->changes) {
        CPlace place = c_place_at(arena, example->function, self->reply, change->path, &value);
        check_value(self, place, &change->value, change->path.count > 2);
    }
}

static bool defines(Str source, const Type *type) {
    while (type_is_address(type))
        type = type->target;
    Str name = str_of(type->name);
    for (size_t at; (at = str_find(source, name)) != STR_NOT_FOUND;
         source = str_from(source, at + 1))
        if (str_starts_with(str_trim(str_from(source, at + name.size)), STR("{")))
            return true;
    return false;
}

static Str head_of(const Node *function) {
    return str_trim(
        str_head(function->text, node_kid(function, ROLE_BODY)->span.start - function->span.start));
}

// Whether a test can only get at the function, its types or its globals from within its file.
static bool needs_source(Arena *arena, const CallExample *example) {
    const Node *function = example->function;
    const Source *source = &function->unit->source;
    const Value *globals = value_member(&example->reply, STR("globals"));
    bool needs = language_is_header(source->path) ||
                 str_contains_any(head_of(function), "static|inline|;") ||
                 (globals && globals->items.count) ||
                 defines(source->bytes, function->symbol->type->target);
    Symbols parameters = unit_parameters(arena, function);
    array_each (parameter, &parameters)
        needs |= defines(source->bytes, (*parameter)->type);
    return needs || str_contains_any(source->bytes, "\ntypedef|main(|main (");
}

// Those that no #if holds.
static void import_includes(CWriter *writer, Str source) {
    size_t depth = 0;
    for (Str line; str_next(&source, '\n', &line);) {
        line = str_trim(line);
        if (!str_skip(&line, "#"))
            continue;
        line = str_trim(line);
        depth += str_starts_with(line, STR("if"));
        depth -= depth && str_starts_with(line, STR("endif"));
        if (depth == 0 && str_starts_with(line, STR("include")))
            c_writer_import(
                writer, format(writer->arena, "#%.*s", STR_ARG(str_trim(str_before(line, "/*")))));
    }
}

typedef struct {
    CWriter head;          // has the imports
    bool includes_sources; // rather than being linked with them
    Nodes tested;
    Strings names;
    Buffer functions;
} Program;

static void add_example(Program *program, const CallExample *example) {
    Arena *arena = program->head.arena;
    const Node *function = example->function;
    Value call = value_copy(arena, &example->call);
    size_t grown = longest_text(&example->reply);
    bool is_taken =
        unit_lookup(function->unit, STR("result"), node_kid(function, ROLE_BODY)->span.start);
    Test test = {{arena, function->unit, &call, .is_code = true,
                  .text_room = example->changes.count ? MAX(grown + 1, TEXT_ROOM) : 0},
                 &example->reply,
                 is_taken ? "returned" : "result"};
    if (value_member(test.reply, STR("fault")) || value_member(test.reply, STR("raises")))
        return;
    const char *expression = c_write_whole_call(&test.writer, function, true);
    add_checks(&test, example);
    if (!test.writer.is_code || test.checks.count == 0)
        return;
    Buffer *out = &program->functions;
    array_push(
        arena, &program->names,
        format(arena, "test_%.*s_%zu", STR_ARG(function->symbol->name), program->names.count + 1));
    if (example->remark)
        buffer_format(out, "// %s.\n", example->remark);
    buffer_format(out, "static void %s(void) {\n", array_last(&program->names));
    array_each (line, &test.writer.setup)
        buffer_format(out, "    %s\n", *line);
    if (value_member(test.reply, STR("errno")))
        buffer_add_string(out, "    errno = 0;\n");
    const Type *type = function->symbol->type->target;
    const char *name = type->kind == TYPE_BOOLEAN ? "_Bool" : type->name;
    if (type->kind == TYPE_VOID)
        buffer_format(out, "    %s;\n", expression);
    else if (strpbrk(name, "(["))
        buffer_format(out, "    __auto_type %s = %s;\n", test.result, expression);
    else
        buffer_format(out, "    %s%s%s%s = %s;\n",
                      type->kind == TYPE_POINTER && type->target->is_constant ? "const " : "", name,
                      type->kind == TYPE_POINTER ? "" : " ", test.result, expression);
    array_each (line, &test.checks)
        buffer_format(out, "    %s\n", *line);
    buffer_add_string(out, "}\n\n");
    array_each (line, &test.writer.imports)
        c_writer_import(&program->head, *line);
    program->includes_sources |= needs_source(arena, example);
    array_push(arena, &program->tested, function);
}

static void add_once(Arena *arena, Strings *list, const char *string) {
    if (!strings_contain(*list, string))
        array_push(arena, list, string);
}

static void write_command(Buffer *out, const char *path, Strings linked) {
    Arena *arena = out->arena;
    Strings words = {0};
    strings_add(arena, &words, "cc", "-I.");
    array_each (file, &linked)
        if (strchr(*file, '/'))
            add_once(arena, &words, format(arena, "-I%s", path_folder(arena, *file)));
    array_push(arena, &words, path);
    strings_append(arena, &words, linked);
    buffer_format(
        out,
        "// Build it in the project's root, with the flags and files that this code needs:\n"
        "//   %s -lm\n",
        strings_join(arena, words, " "));
}

static void write_head(Buffer *out, Program *program, const char *path) {
    Arena *arena = out->arena;
    Strings sources = {0};
    Strings prototypes = {0};
    array_each (function, &program->tested) {
        add_once(arena, &sources, (*function)->unit->source.path);
        if (program->includes_sources)
            continue;
        import_includes(&program->head, (*function)->unit->source.bytes);
        add_once(arena, &prototypes, format(arena, "%.*s;\n", STR_ARG(head_of(*function))));
    }
    write_command(out, path, program->includes_sources ? (Strings){0} : sources);
    if (program->includes_sources) {
        buffer_add_string(out, "#define main project_main\n");
        array_each (source, &sources)
            buffer_format(out, "#include %s\n", c_quoted(arena, str_of(*source), '"'));
        buffer_add_string(out, "#undef main\n\n");
    }
    buffer_format(out, "#undef NDEBUG\n%s\n\n%s%s",
                  strings_join(arena, program->head.imports, "\n"),
                  strings_join(arena, prototypes, ""), prototypes.count ? "\n" : "");
}

Str c_write_tests(Arena *arena, const CallTests *tests, size_t *written) {
    Program program = {{arena}, .functions = {arena}};
    c_from_header(&program.head, "assert.h", NULL);
    array_each (example, &tests->examples)
        add_example(&program, example);
    *written = program.names.count;
    Buffer out = {.arena = arena};
    write_head(&out, &program, tests->path);
    buffer_add(&out, buffer_str(&program.functions));
    buffer_add_string(&out, "int main(void) {\n");
    array_each (name, &program.names)
        buffer_format(&out, "    %s();\n", *name);
    buffer_add_string(&out, "    return 0;\n}\n");
    return buffer_str(&out);
}
