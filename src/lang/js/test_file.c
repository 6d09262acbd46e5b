// Examples as a file of tests, in the words of the project's runner and module system.
#include "base/utf8.h"
#include "lang/js/call_code.h"
#include "lang/js/function.h"
#include "os/file.h"

#include <ctype.h>
#include <string.h>

enum { MOST_ASSERTIONS = 12, LONGEST_TITLE = 70, SAMPLE_LIMIT = 1 << 20 };

// In a pattern, $0 is an expression and $1 is what is expected of it.
typedef struct {
    const char *runner; // its title
    JsExport imports[2];
    const char *opening; // $0 is the title, and $1 is "async " or nothing
    const char *equals, *throws, *rejects;
    const char *by_class, *by_message; // what `throws` and `rejects` expect, of $0
    const char *last_statement, *last_line;
} Dialect;

#define NODE_ASSERT                                                                                \
    { "assert", "", "node:assert" }
#define BY_ASSERT                                                                                  \
    "assert.deepStrictEqual($0, $1);", "assert.throws(() => $0, $1);",                             \
        "await assert.rejects(async () => $0, $1);", "$0", "{message: $0}"
#define BY_EXPECT                                                                                  \
    "expect($0).toStrictEqual($1);", "expect(() => $0).toThrow($1);",                              \
        "await expect($0).rejects.toThrow($1);", "$0", "$0"

// The last serves where there is no other.
static const Dialect dialects[] = {
    {"Mocha", {NODE_ASSERT}, "it($0, $1() => {", BY_ASSERT},
    {"Jest", {{0}}, "test($0, $1() => {", BY_EXPECT},
    {"Vitest",
     {{"expect", "expect", "vitest"}, {"test", "test", "vitest"}},
     "test($0, $1() => {",
     BY_EXPECT},
    {"Jasmine",
     {{0}},
     "it($0, $1() => {",
     "expect($0).toEqual($1);",
     "expect(() => $0).toThrowError($1);",
     "await expectAsync($0).toBeRejectedWithError($1);",
     "$0",
     "$0"},
    {"AVA",
     {{"test", "default", "ava"}},
     "test($0, $1(t) => {",
     "t.deepEqual($0, $1);",
     "t.throws(() => $0, $1);",
     "await t.throwsAsync(async () => $0, $1);",
     "{instanceOf: $0}",
     "{message: $0}"},
    {"tape",
     {{"test", "", "tape"}},
     "test($0, $1(t) => {",
     "t.deepEqual($0, $1);",
     "t.throws(() => $0, $1);",
     "await $0.then(t.fail, (error) => t.throws(() => { throw error; }, $1));",
     "$0",
     "{message: $0}",
     "t.end();"},
    {"tap",
     {{"test", "test", "tap"}},
     "test($0, async (t) => {",
     "t.strictSame($0, $1);",
     "t.throws(() => $0, $1);",
     "await t.rejects($0, $1);",
     "$0",
     "{message: $0}"},
    {"uvu",
     {NODE_ASSERT, {"test", "test", "uvu"}},
     "test($0, $1() => {",
     BY_ASSERT,
     NULL,
     "test.run();"},
    {"node:test", {NODE_ASSERT, {"test", "test", "node:test"}}, "test($0, $1() => {", BY_ASSERT},
};

// One test, as it is being written.
typedef struct {
    const Dialect *dialect;
    const CallExample *example;
    JsWriter writer;
    JsCall call;
    size_t assertions;
} TestBody;

static const char *filled(Arena *arena, const char *pattern, const char *first,
                          const char *second) {
    Buffer out = {arena};
    for (const char *at = pattern; *at; at++)
        if (*at == '$')
            buffer_add_string(&out, *++at == '0' ? first : second);
        else
            buffer_add_byte(&out, *at);
    return buffer_str(&out).data;
}

static void add_line(TestBody *body, const char *line) {
    array_push(body->writer.arena, &body->writer.setup, line);
}

static void add_assertion(TestBody *body, const char *pattern, const char *actual,
                          const char *expected) {
    if (body->assertions++ < MOST_ASSERTIONS)
        add_line(body, filled(body->writer.arena, pattern, actual, expected));
}

// Equal code would give another function or symbol, and an instance has more than its fields.
static bool has_no_literal(const Value *value) {
    bool lacks = value->kind == VALUE_OPAQUE || value->kind == VALUE_OBJECT ||
                 value->kind == VALUE_REFERENCE;
    for (size_t i = 0; !lacks && value_has_items(value) && i < value->items.count; i++)
        lacks = has_no_literal(&value->items.items[i]) ||
                str_starts_with(value->items.items[i].key, STR("Symbol("));
    return lacks;
}

// What has no literal is compared part by part.
static void expect_value(TestBody *body, const char *place, const Value *value) {
    Arena *arena = body->writer.arena;
    if (value->class_name && strcmp(value->class_name, "throws") == 0) {
        add_assertion(body, body->dialect->throws, place,
                      filled(arena, body->dialect->by_class, "Error", ""));
        return;
    }
    if (!has_no_literal(value)) {
        add_assertion(body, body->dialect->equals, place,
                      js_write_value(arena, value, &(bool){true}));
        return;
    }
    if (value->kind == VALUE_LIST && !value->class_name)
        add_assertion(body, body->dialect->equals, format(arena, "%s.length", place),
                      format(arena, "%zu", value->items.count));
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++) {
        const Value *item = &value->items.items[i];
        const char *inner = js_item_place(arena, place, value, i, false);
        if (inner && str_is(item->key, JS_CONTENT))
            inner = item->kind == VALUE_LIST && !item->class_name ? format(arena, "[...%s]", place)
                                                                  : NULL;
        if (inner)
            expect_value(body, inner, item);
    }
}

// The engine's own messages differ between its releases.
static bool is_from_engine(const Value *message) {
    return str_contains_any(message->text,
                            "Cannot read prop|Cannot set prop|Cannot destructure| is not a function"
                            "| is not iterable| is not defined|Maximum call stack|Cannot convert");
}

static void expect_error(TestBody *body, const char *code, bool is_awaited) {
    Arena *arena = body->writer.arena;
    const Dialect *dialect = body->dialect;
    const Value *name = value_member(&body->example->reply, STR("raises"));
    const Value *message = value_member(&body->example->reply, STR("message"));
    const char *pattern = is_awaited ? dialect->rejects : dialect->throws;
    if (name->kind != VALUE_TEXT || !js_is_name(name->text) || islower((uint8_t)name->text.data[0]))
        return;
    JsWriter aside = js_writer_new(arena, body->example->function, name);
    const char *text = str_terminated(arena, name->text);
    bool has_class = js_write_class(&aside, text) && !aside.needs_module;
    if (has_class)
        add_assertion(body, pattern, code,
                      filled(arena, dialect->by_class, js_write_class(&body->writer, text), ""));
    // The call is made again for this, so it must have changed nothing.
    if (message && message->kind == VALUE_TEXT && !is_from_engine(message) &&
        (!has_class || body->example->changes.count == 0))
        add_assertion(body, pattern, code,
                      filled(arena, dialect->by_message, js_quote(arena, message->text), ""));
}

static void expect_ending(TestBody *body, bool is_awaited) {
    Arena *arena = body->writer.arena;
    const Value *reply = &body->example->reply;
    const Value *result = value_member(reply, STR("result"));
    const char *code = body->call.expression;
    bool yields = result && result->class_name && strcmp(result->class_name, "generator") == 0;
    // The test would take all the items, which may have no end.
    if (yields && result->items.count) {
        const char *last = array_last(&result->items).class_name;
        body->writer.is_code &= !last || strcmp(last, "more items") != 0;
    }
    if (yields)
        code = format(arena,
                      is_awaited ? "(async () => { const items = []; for await (const item of %s) "
                                   "items.push(item); return items; })()"
                                 : "[...%s]",
                      code);
    if (value_member(reply, STR("raises"))) {
        expect_error(body, code, is_awaited);
        body->writer.is_code &= body->assertions > 0; // or nothing makes the call
        return;
    }
    code = is_awaited ? format(arena, "await %s", code) : code;
    if (!result || js_function_of(arena, body->example->function).is_setter) {
        add_line(body, format(arena, "%s;", code));
        return;
    }
    Value whole = value_relink(arena, result, reply);
    if (has_no_literal(&whole)) {
        add_line(body, format(arena, "const result = %s;", code));
        code = "result";
    }
    expect_value(body, code, &whole);
}

static void expect_change(TestBody *body, const CallChange *change) {
    Arena *arena = body->writer.arena;
    Values path = change->path;
    const Value *root = path.count ? value_member(&body->example->reply, path.items[0].text) : NULL;
    bool is_self =
        root && str_is(root->key, "self") && value_member(&body->example->call, STR("self"));
    size_t index = root && str_is(root->key, "arguments") && path.count > 1
                       ? (size_t)path.items[1].integer
                       : SIZE_MAX;
    const char *place = NULL;
    if (is_self)
        place = js_follow_path(arena, body->call.self, root, path, 1, false);
    else if (index < body->call.arguments.count && index < root->items.count)
        place = js_follow_path(arena, body->call.arguments.items[index], &root->items.items[index],
                               path, 2, false);
    if (place)
        expect_value(body, place, &change->value);
}

static const char *title_of(Arena *arena, const CallExample *example, Map *titles) {
    JsWriter writer = js_writer_new(arena, example->function, &example->call);
    const char *title =
        js_write_call(&writer, example->name, &example->call, (CallChanges){0}).expression;
    title = strlen(title) > LONGEST_TITLE ? example->name : title;
    size_t before = map_count(arena, titles, str_of(title));
    return js_quote(arena, str_of(before ? format(arena, "%s (%zu)", title, before + 1) : title));
}

typedef struct {
    Arena *arena;
    const CallTests *request;
    const Dialect *dialect;
    Str sample;
    bool is_module;
    Array(JsExport) imports;
    Map titles;
    Buffer tests;
} TestFile;

// False when the file has given one of the names to something else.
static bool add_imports(TestFile *file, const JsWriter *writer) {
    array_each (wanted, &writer->imports) {
        const JsExport *known = NULL;
        array_each (import, &file->imports)
            known = strcmp(import->local, wanted->local) == 0 ? import : known;
        if (known && strcmp(known->module, wanted->module) != 0)
            return false;
        if (!known)
            array_push(file->arena, &file->imports, *wanted);
    }
    return true;
}

static void add_remark(TestFile *file, Str remark) {
    buffer_add_string(&file->tests, "  // ");
    for (size_t size; remark.size; remark = str_from(remark, MAX(size, 1))) {
        uint32_t code;
        size = utf8_decode(remark, &code);
        buffer_add(&file->tests,
                   size && !utf8_is_control(code) ? str_head(remark, size) : STR(" "));
    }
    buffer_add_byte(&file->tests, '\n');
}

static bool add_test(TestFile *file, const CallExample *example) {
    Arena *arena = file->arena;
    TestBody body = {file->dialect, example,
                     js_writer_new(arena, example->function, &example->call)};
    bool is_awaited = value_member(&example->reply, STR("awaited")) != NULL;
    const Value *result = value_member(&example->reply, STR("result"));
    body.call = js_write_call(&body.writer, example->name, &example->call, example->changes);
    expect_ending(&body, is_awaited);
    array_each (change, &example->changes)
        expect_change(&body, change);
    bool is_pending = is_awaited && result && result->kind == VALUE_OPAQUE;
    if (!body.writer.is_code || body.writer.needs_module || !body.assertions || is_pending ||
        !add_imports(file, &body.writer))
        return false;
    // tape ends a test that gives a promise by itself.
    if (file->dialect->last_statement && !is_awaited)
        add_line(&body, file->dialect->last_statement);
    buffer_format(&file->tests, "\n%s\n",
                  filled(arena, file->dialect->opening, title_of(arena, example, &file->titles),
                         is_awaited ? "async " : ""));
    if (example->remark)
        add_remark(file, str_of(example->remark));
    buffer_format(&file->tests, "  %s\n});\n", strings_join(arena, body.writer.setup, "\n  "));
    return true;
}

// From the folder of the test file. TypeScript is named as the project's other tests name it.
static const char *specifier_of(const TestFile *file, const char *module) {
    Arena *arena = file->arena;
    if (*module != '.')
        return module;
    const char *root = file->request->root;
    const char *folder = path_folder(arena, path_without_dots(arena, root, file->request->path));
    const char *path = path_without_dots(arena, root, module);
    Buffer way = {arena};
    for (; !path_beneath(folder, path) && strcmp(folder, "/") != 0;
         folder = path_folder(arena, folder))
        buffer_add_string(&way, "../");
    const char *specifier = format(arena, "%s%s", way.size ? buffer_str(&way).data : "./",
                                   path + strlen(folder) + (strcmp(folder, "/") != 0));
    const char *extension = path_extension(specifier);
    if (!path_has_extension(specifier, ".ts .tsx") || str_contains_any(file->sample, ".ts'|.ts\""))
        return specifier;
    return format(arena, "%.*s%s", (int)(strlen(specifier) - strlen(extension)), specifier,
                  str_contains_any(file->sample, ".js'|.js\"") ? ".js" : "");
}

static bool is_module(const TestFile *file) {
    const CallTests *request = file->request;
    if (path_has_extension(request->path, ".cjs .cts"))
        return false;
    if (path_has_extension(request->path, ".mjs .mts .ts .tsx") ||
        str_is(str_of(file->dialect->runner), "Vitest"))
        return true;
    if (file->sample.size &&
        strcmp(path_extension(request->sample), path_extension(request->path)) == 0)
        return str_starts_with(file->sample, STR("import ")) ||
               str_contains(file->sample, STR("\nimport "));
    return request->examples.count && js_is_module(request->examples.items[0].function->unit);
}

static void add_head(const TestFile *file, Buffer *out) {
    Arena *arena = file->arena;
    // A varied argument need not be of the declared type.
    if (path_has_extension(file->request->path, ".ts .mts .cts .tsx"))
        buffer_add_string(out, "// @ts-nocheck\n");
    for (size_t i = 0; i < COUNT_OF(file->dialect->imports) && file->dialect->imports[i].local;
         i++) {
        JsExport import = file->dialect->imports[i];
        // Older releases of a runner are CommonJS, and have no default.
        if (!file->is_module && strcmp(import.name, "default") == 0 &&
            !str_contains(file->sample, STR(".default")))
            import.name = "";
        buffer_format(out, "%s\n", js_import_code(arena, import, import.module, file->is_module));
    }
    array_each (import, &file->imports)
        buffer_format(
            out, "%s\n",
            js_import_code(arena, *import, specifier_of(file, import->module), file->is_module));
}

Str js_write_tests(Arena *arena, const CallTests *tests, size_t *written) {
    TestFile file = {arena, tests, dialects, .tests = {arena}};
    while (file.dialect < dialects + COUNT_OF(dialects) - 1 &&
           !(tests->runner && strcmp(tests->runner, file.dialect->runner) == 0))
        file.dialect++;
    if (tests->sample &&
        file_read(arena, path_join(arena, tests->root, tests->sample), SAMPLE_LIMIT, &file.sample))
        file.sample = STR("");
    file.is_module = is_module(&file);
    *written = 0;
    array_each (example, &tests->examples)
        *written += add_test(&file, example);
    Buffer out = {arena};
    add_head(&file, &out);
    buffer_add(&out, buffer_str(&file.tests));
    if (file.dialect->last_line)
        buffer_format(&out, "\n%s\n", file.dialect->last_line);
    return buffer_str(&out);
}
