// The JSON Schema of darn.yml, as a real validator reads it, against darn's own reader.
#include "oracle/relation/pattern.h"
#include "os/file.h"
#include "project/sources.h"
#include "report/json.h"
#include "support/darn.h"
#include "text/source.h"

#include <string.h>

#define SCHEMA DARN_SOURCE_DIR "/schema/darn.schema.json"

typedef struct {
    const char *path; // of the key in the schema
    const char *form; // of a document, with %s for one key and its value
} Section;

static const Section sections[] = {
    {"properties", "{%s}"},
    {"properties.tests.properties", "{tests: {%s}}"},
    {"properties.subject.properties", "{subject: {%s}}"},
    {"properties.inputs.properties", "{inputs: {%s}}"},
    {"properties.allow.properties", "{allow: {%s}}"},
    {"definitions.relation.properties", "{relations: [{%s}]}"},
};

static Json *schema(void) {
    return darn_json(str_of(folder_get(test_arena(), "/", SCHEMA)));
}

static const char *document(const Section *section, const char *item) {
    const char *gap = strstr(section->form, "%s");
    return format(test_arena(), "%.*s%s%s", (int)(gap - section->form), section->form, item,
                  gap + 2);
}

static const Error *read_as_darn(const char *folder, const char *path) {
    Config config;
    Flags flags = {folder, path};
    array_push(test_arena(), &flags.files, "a.c");
    return config_load(test_arena(), &flags, &config);
}

// A line for each file.
static Strs validate(const char *folder, Strings paths) {
    Arena *arena = test_arena();
    Strings words = {0};
    array_push(arena, &words, "/usr/bin/python3");
    array_push(arena, &words, DARN_SOURCE_DIR "/tests/schema/validate.py");
    array_push(arena, &words, SCHEMA);
    array_each (path, &paths)
        array_push(arena, &words, *path);
    Ran ran = launch((Launch){folder, words});
    assert_status(ran, 0);
    Strs lines = text_lines(arena, str_of(ran.output));
    assert_int_equal(lines.count, paths.count);
    return lines;
}

// The reader lists its keys when it meets one that is like none of them.
static void both_know_the_same_keys(void **state) {
    Arena *arena = test_arena();
    for (const Section *section = sections; section < sections + COUNT_OF(sections); section++) {
        const char *path = folder_put(arena, *state, "darn.yml", document(section, "qqqqqqqq: 1"));
        const Error *error = read_as_darn(*state, path);
        assert_error(error, ERROR_INPUT, "unknown key", " are");
        Json *keys = json_get(schema(), section->path);
        int count = 0;
        Str rest = str_of(strchr(strstr(error->hint, " are") + 1, ' ') + 1);
        for (Str key; str_next(&rest, ' ', &key); count++) {
            key.size -= str_ends_with(key, STR(","));
            if (!json_get_text(json_get(keys, str_terminated(arena, key)), "description"))
                fail_msg("the schema lacks %s.%.*s", section->path, STR_ARG(key));
        }
        assert_int_equal(count, json_object_object_length(keys));
    }
}

static void add_documents(const Section *section, Strings *documents) {
    static const char *const values[] = {"null", "''", "[]", "[a.c]", "[[a, b]]", "{}", "{x: int}"};
    json_object_object_foreach(json_get(schema(), section->path), key, rules) {
        Arena *arena = test_arena();
        // The reader refuses a file in the project, which a schema cannot know.
        if (strcmp(key, "writes") == 0)
            continue;
        bool is_of_relation = strstr(section->path, "relation") != NULL;
        const char *beside = !is_of_relation || strcmp(key, "pattern") == 0 ? ""
                             : str_is_one_of(str_of(key), "follow_up follow_ups groups")
                                 ? ", holds: x"
                                 : ", pattern: shift";
        // There the word null is Lua, and a validator cannot tell it from an empty value.
        for (size_t i = is_of_relation; i < COUNT_OF(values); i++)
            array_push(arena, documents,
                       document(section, format(arena, "%s: %s%s", key, values[i], beside)));
        Jsons choices = json_get_items(rules, "enum");
        array_each (choice, &choices)
            array_push(arena, documents,
                       document(section,
                                format(arena, "%s: %s", key, json_object_to_json_string(*choice))));
    }
}

static void both_accept_the_same_documents(void **state) {
    Arena *arena = test_arena();
    Strings documents = {0};
    Str samples = str_of(folder_get(arena, DARN_SOURCE_DIR, "tests/schema/samples.txt"));
    for (Str line; str_next(&samples, '\n', &line);)
        array_push(arena, &documents, str_terminated(arena, line));
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        add_documents(&sections[i], &documents);
    folder_put(arena, *state, "a.c", "");
    folder_put(arena, *state, "cases/1.in", "");
    Strings paths = {0};
    array_each (text, &documents)
        array_push(arena, &paths,
                   folder_put(arena, *state, format(arena, "%zu.yml", paths.count), *text));
    Strs verdicts = validate(*state, paths);
    size_t accepted = 0;
    for (size_t i = 0; i < paths.count; i++) {
        const Error *error = read_as_darn(*state, paths.items[i]);
        if (!error != str_is(verdicts.items[i], "ok\n"))
            fail_msg("%s\ndarn: %s\nschema: %.*s", documents.items[i],
                     error ? error->message : "ok", STR_ARG(verdicts.items[i]));
        accepted += !error;
    }
    assert_in_range(accepted, 50, paths.count - 50);
}

static void every_sample_project_is_valid(void **state) {
    Arena *arena = test_arena();
    Strings paths = {0};
    array_push(arena, &paths, DARN_SOURCE_DIR "/tests/formats/darn-1.yml");
    for (Str rest = STR("examples tests/projects bench"), name; str_next(&rest, ' ', &name);) {
        const char *folder = path_join(arena, DARN_SOURCE_DIR, str_terminated(arena, name));
        Strings found = sources_find_all(arena, folder, ".yml");
        array_each (path, &found)
            if (strcmp(path_name(*path), "darn.yml") == 0)
                array_push(arena, &paths, path_join(arena, folder, *path));
    }
    assert_true(paths.count > 20);
    Strs verdicts = validate(*state, paths);
    for (size_t i = 0; i < paths.count; i++)
        if (!str_is(verdicts.items[i], "ok\n"))
            fail_msg("%s: %.*s", paths.items[i], STR_ARG(verdicts.items[i]));
}

static void the_schema_offers_every_pattern(void **state) {
    (void)state;
    Strings offered =
        json_get_texts(test_arena(), schema(), "definitions.relation.properties.pattern.examples");
    for (size_t i = 0; i < offered.count; i++)
        assert_string_equal(offered.items[i], pattern_table[i].name);
    assert_null(pattern_table[offered.count].name);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(both_know_the_same_keys),
        test_in_folder(both_accept_the_same_documents),
        test_in_folder(every_sample_project_is_valid),
        cmocka_unit_test(the_schema_offers_every_pattern),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
