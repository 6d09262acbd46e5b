// darn.yml and the flags.
#include "os/file.h"
#include "project/config.h"
#include "project/glob.h"
#include "support/expect.h"

#include <string.h>

#define ONE(text) ((Strings){.items = (const char *[]){text}, .count = 1})

static Arena *arena;
static Config config;

// Loads a project that has a few files, and this darn.yml unless it is NULL.
static const Error *load(const char *folder, const char *yaml, Flags flags) {
    const char *files[] = {"mid.c", "stats.py", "src/helper.c", "tests/1.in"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        folder_put(arena, folder, files[i], "");
    if (yaml)
        folder_put(arena, folder, "darn.yml", yaml);
    flags.folder = path_join(arena, folder, flags.folder ? flags.folder : "");
    return config_load(arena, &flags, &config);
}

static const char *version_1_with(const char *subject) {
    char *text = (char *)folder_get(arena, DARN_SOURCE_DIR, "tests/formats/darn-1.yml");
    if (subject) {
        *strstr(text, "program: [") = '#';
        char *line = strstr(text, subject);
        memmove(line, line + 2, strlen(line + 1));
    }
    return text;
}

static void every_key_of_version_1_loads(void **state) {
    assert_ok(load(*state, version_1_with(NULL), (Flags){0}));
    assert_string_equal(config.root, *state);
    assert_string_equal(config.file, path_join(arena, *state, "darn.yml"));
    assert_int_equal(config.sources.count, 2);
    assert_string_equal(config.build_command, "make all");
    assert_string_equal(config.test_command, "make check");
    assert_int_equal(config.programs.count, 2);
    assert_string_equal(config.programs.items[1], "src/helper.c");
    assert_string_equal(config.cases, path_join(arena, *state, "tests"));
    assert_int_equal(config.compare, COMPARE_TOKENS);
    assert_true(config.timeout == 2.5);
    assert_string_equal(config.reference, path_join(arena, *state, "stats.py"));
    assert_int_equal(config.fields.count, 6);
    assert_string_equal(shape_name(arena, config.fields.items[1].shape), "list(int(-5..5))");
    assert_str(value_print(arena, &config.examples.items[1].value),
               "[0, [], 0.5, false, \"w\", \"1\"]");
    assert_int_equal(config.generate, 50);
    assert_int_equal(config.relation_order, ORDER_PATHS);
    const RelationText *relations = config.relations.items;
    assert_int_equal(config.relations.count, 4);
    assert_string_equal(relations[0].follow_ups.items[0].parts.items[2].text, "max(f, 0.5)");
    assert_string_equal(relations[1].name, "relation 2");
    assert_int_equal(relations[1].follow_ups.count, 2);
    assert_int_equal(relations[2].groups.items[0].count, 2);
    assert_string_equal(relations[3].name, "shift");
    assert_string_equal(config.extract, "(-?\\d+) is the");

    assert_ok(load(*state, version_1_with("# function"), (Flags){0}));
    assert_string_equal(config.function_file, "stats.py");
    assert_string_equal(config.function_name, "mid");
    assert_ok(load(*state, version_1_with("# command"), (Flags){0}));
    assert_string_equal(config.command, "./tool {file}");
}

static void flags_override_the_file(void **state) {
    Flags flags = {.command = "./x", .compare = "exact", .cases = "src", .test_command = "t"};
    assert_ok(load(*state, "subject: {program: gone.c}\ncases: gone\ncompare: tokens\n", flags));
    assert_int_equal(config.programs.count, 0);
    assert_string_equal(config.command, "./x");
    assert_int_equal(config.compare, COMPARE_EXACT);
    assert_string_equal(config.test_command, "t");
}

static void with_cases_the_files_are_the_program(void **state) {
    assert_ok(load(*state, NULL, (Flags){.files = ONE("./mid.c"), .cases = "tests"}));
    assert_null(config.file);
    assert_string_equal(config.programs.items[0], "mid.c");
    assert_ok(load(*state, NULL, (Flags){.files = ONE("mid.c")}));
    assert_int_equal(config.programs.count, 0);
}

static void the_root_follows_the_config_or_an_outside_program(void **state) {
    Flags outside = {.folder = "tests", .files = ONE("../src/helper.c"), .cases = "."};
    assert_ok(load(*state, NULL, outside));
    assert_string_equal(config.root, path_join(arena, *state, "src"));
    assert_string_equal(config.programs.items[0], "helper.c");

    Flags below = {.folder = "src", .config = "../darn.yml", .files = ONE("helper.c")};
    assert_ok(load(*state, "subject: {program: mid.c}\n", below));
    assert_string_equal(config.root, *state);
    assert_string_equal(config.files.items[0], "src/helper.c");
    assert_error(load(*state, NULL, (Flags){.folder = "src", .files = ONE("../mid.c")}),
                 ERROR_INPUT, "../mid.c, which is outside the project", "");
}

static void ordinary_files_load(void **state) {
    const char *files[] = {"\xEF\xBB\xBF"
                           "extract: é\r\n",
                           "# caf\xE9\nextract: \xE9", "---\ntests:\nextract: é\n---\n",
                           "tests: {build: &x é}\nextract: *x\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_ok(load(*state, files[i], (Flags){0}));
        assert_string_equal(config.extract, "é");
    }
    assert_ok(load(*state, "# nothing yet\n", (Flags){0}));
    assert_int_equal(config.compare, COMPARE_LINES);
}

static void mistakes_get_a_line_and_a_remedy(void **state) {
    const char *bad[][3] = {
        {"compare: lines\ncase: tests\n", "darn.yml:2: unknown key `case`",
         "did you mean `cases`?"},
        {"subject:\n  progam: mid.c\n", ":2: unknown key `progam` in subject", "`program`?"},
        {"program: mid.c\n", ":1: unknown key `program`", "below `subject:`"},
        {"subject:\n  cases: tests\n", ":2: unknown key `cases`", "top level"},
        {"zzz: 1\n", "unknown key `zzz`", "sources, tests, subject"},
        {"cases: a\n\ncases: b\n", ":3: `cases` is given twice, here and on line 1", "keep one"},
        {"cases: [a, b]\n", ":1: `cases` takes one piece of text, not a list", "cases: tests/"},
        {"cases:\n", "not an empty value", ""},
        {"sources: []\n", "not an empty list", ""},
        {"subject: mid.c\n", "`subject` takes keys, not `mid.c`", "program: mid.c"},
        {"subject:\n  program: mid.c\n  command: x\n", ":3: `command` is a second subject", ""},
        {"subject:\n  program: gone.c\n", ":2: `program` names gone.c, which does not exist", ""},
        {"subject: {program: src}\n", "is a folder", ""},
        {"subject: {function: stats.py}\n", "takes FILE:NAME", "stats.py:mid"},
        {"subject: {program: mid.c}\ncases: mid.c\n", ":2: `cases` names mid.c, which is a file",
         ""},
        {"cases: tests\n", ":1: `cases` is given, but no program", "--program"},
        {"compare: token\n", ":1: `compare` takes lines, exact or tokens", "`tokens`?"},
        {"\nextract: '(a'\n", ":2: `extract` is not a regular expression", ""},
        {"extract: \"\\d\"\n", ":1: found unknown escape", "single quotes"},
        {"extract: \"\\0\"\n", "NUL", ""},
        {"sources: [../*.c]\n", "outside the project", ""},
        {"tests:\n\tbuild: x\n", "darn.yml:2:", "replace the tab"},
        {"\ncases:\u00a0tests\n", ":2: this line has a no-break space", "type its spaces"},
        {"tests:\n\u00a0 build: x\n", ":2: this line has a no-break space", ""},
        {"```yaml\ncases: tests\n```\n", ":1: this is a Markdown fence", "remove"},
        {"- a\n", ":1: expected keys", ""},
        {"cases: a\n---\ncases: b\n", ":2: a second document", ""},
        {"future: 1\nversion: 2\n", ":2: `version` is 2", "later darn"},
        {"version: one\n", "takes a whole number", "version: 1"},
        {"a: &a [*a]\n", "names no finished value", ""},
        {"reference: x.c\n", ":1: `reference` names x.c, which does not exist", ""},
        {"relation_order: path\n", "takes adaptive, violations, paths or listed", "`paths`?"},
        {"inputs: {generate: -1}\n", "`generate` takes a whole number", "200"},
        {"inputs:\n  fields: {x: itn}\n", ":2: the field `x` has no type `itn`", "`int`?"},
        {"inputs:\n  fields: {x: int(5..1)}\n", "no type `int(5..1)`", "from low to high"},
        {"inputs:\n  fields: {x: list}\n", "no type `list`", "list(int)"},
        {"inputs:\n  fields: {n: length(xs)}\n", "`n` cannot be the length of `xs`", "a list"},
        {"inputs: {fields: {x: int}, grammar: json}\n", "and so does `fields`", "keep one"},
        {"inputs: {examples: 3 3 5}\n", "expected a list of inputs", "\"3 3 5\""},
        {"relations:\n- pattern: permute\n", ":2: there are relations, but no subject", ""},
        {"relations:\n- name: a\n  hold: x\n", ":3: unknown key `hold` in a relation", "`holds`?"},
        {"relations:\n- {name: a, holds: x}\n", ":2: relation `a` has no follow-up", ""},
        {"relations:\n- {name: a, follow_up: x}\n", "`a` does not say what holds", "holds:"},
        {"relations:\n- {groups: [[a]], holds: x}\n", "a source input and its follow-ups", ""},
        {"relations:\n- {name: a, pattern: b}\n- {name: a, pattern: c}\n", ":3: two relations", ""},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_error(load(*state, bad[i][0], (Flags){0}), ERROR_INPUT, bad[i][1], bad[i][2]);
}

static void bad_flags_are_named(void **state) {
    assert_error(load(*state, NULL, (Flags){.folder = "gone"}), ERROR_INPUT, "not a folder", "");
    assert_error(load(*state, NULL, (Flags){.config = "x.yml"}), ERROR_INPUT, "--config names", "");
    assert_error(load(*state, NULL, (Flags){.programs = ONE("mid.c"), .command = "x"}), ERROR_INPUT,
                 "more than one subject", "");
    assert_error(load(*state, NULL, (Flags){.extract = "["}), ERROR_INPUT, "--extract is not", "");
}

static void bombs_are_refused(void **state) {
    Buffer aliases = {.arena = arena};
    buffer_add_string(&aliases, "k0: &a0 [x, x]\n");
    for (int i = 1; i < 100; i++)
        buffer_format(&aliases, "k%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    assert_error(load(*state, buffer_str(&aliases).data, (Flags){0}), ERROR_INPUT, "aliases expand",
                 "");
    char *nested = memset(NEW_ARRAY(arena, char, 500001), '[', 500000);
    assert_error(load(*state, nested, (Flags){0}), ERROR_INPUT, "nest more than", "");
}

static void sources_and_files_both_limit_edits(void **state) {
    assert_ok(load(*state, "sources: ['**/*.c']\n", (Flags){.files = ONE("src")}));
    assert_true(config_allows_editing(&config, "src/deep/a.c"));
    assert_false(config_allows_editing(&config, "src/a.h"));
    assert_false(config_allows_editing(&config, "src2/a.c"));
    assert_ok(load(*state, "", (Flags){.files = ONE(".")}));
    assert_true(config_allows_editing(&config, "any.py"));
}

static void allow_gives_the_permits(void **state) {
    const char *cache = path_folder(arena, folder_put(arena, *state, "home/cache/file", ""));
    setenv("HOME", path_folder(arena, cache), 1);
    assert_ok(load(path_join(arena, *state, "project"),
                   "allow: {network: true, sockets: [../run/db.sock], writes: ~/cache,\n"
                   "        memory: 1.5 GB, disk: 20MB, processes: 7}",
                   (Flags){0}));
    assert_true(config.permits.network);
    assert_string_equal(config.permits.sockets.items[0], path_join(arena, *state, "run/db.sock"));
    assert_string_equal(config.permits.writes.items[0], cache);
    assert_int_equal(config.permits.memory, 1536 << 20);
    assert_int_equal(config.permits.disk, 20 << 20);
    assert_int_equal(config.permits.processes, 7);
}

static void mistakes_in_allow_are_named(void **state) {
    const char *mistakes[][3] = {
        {"network: localhost", "true or false", "network: true"},
        {"memory: 4096", "in MB or GB", "500 MB"},
        {"disk: nan GB", "in MB or GB", "500 MB"},
        {"processes: 0", "from 1", "5000"},
        {"writes: ../absent-folder", "does not exist", "create it"},
        {"writes: src", "part of the project", "remove it"},
        {"writes: ..", "holds the project", "name only"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_error(load(*state, format(arena, "allow: {%s}", mistakes[i][0]), (Flags){0}),
                     ERROR_INPUT, mistakes[i][1], mistakes[i][2]);
}

static void globs_match_by_folder(void **state) {
    (void)state;
    const char *yes[][2] = {{"src/**", "src/a/b.c"}, {"./src/", "src/a.c"},
                            {"**/*.c", "a.c"},       {"a/**/b/*.c", "a/b/x/b/y.c"},
                            {"?.[ch]", "a.h"},       {"[id].js", "[id].js"}};
    const char *no[][2] = {
        {"*.c", "src/a.c"}, {"src", "src2/a.c"}, {"a/**/b", "a/x/c"}, {"a/b", "a"}};
    for (size_t i = 0; i < COUNT_OF(yes); i++)
        assert_true(glob_matches(yes[i][0], yes[i][1]));
    for (size_t i = 0; i < COUNT_OF(no); i++)
        assert_false(glob_matches(no[i][0], no[i][1]));
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(every_key_of_version_1_loads),
        test_in_folder(flags_override_the_file),
        test_in_folder(with_cases_the_files_are_the_program),
        test_in_folder(the_root_follows_the_config_or_an_outside_program),
        test_in_folder(ordinary_files_load),
        test_in_folder(mistakes_get_a_line_and_a_remedy),
        test_in_folder(bad_flags_are_named),
        test_in_folder(bombs_are_refused),
        test_in_folder(sources_and_files_both_limit_edits),
        test_in_folder(allow_gives_the_permits),
        test_in_folder(mistakes_in_allow_are_named),
        cmocka_unit_test(globs_match_by_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
