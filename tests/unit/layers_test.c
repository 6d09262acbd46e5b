// The folders of src/ form layers, and the search knows no language and no runner.
#include "os/file.h"
#include "support/expect.h"

#include <string.h>

#define SOURCES DARN_SOURCE_DIR "/src"

static const char *const layers[] = {"base",    "os",     "sandbox", "text",   "store",    "lang",
                                     "project", "run",    "inputs",  "oracle", "difftest", "repair",
                                     "explain", "engine", "report",  "serve",  "cli"};

static size_t layer_of(Str path) {
    Str folder = {0};
    str_next(&path, '/', &folder);
    for (size_t i = 0; i < COUNT_OF(layers); i++)
        if (str_is(folder, layers[i]))
            return i;
    return SIZE_MAX;
}

// Why `path` may not include `header`, or NULL. A header with no folder is the C runtime's.
static const char *objection(const char *path, Str header) {
    size_t own = layer_of(str_of(path));
    bool is_neutral = own >= layer_of(STR("inputs")) && own <= layer_of(STR("explain"));
    Str folder = {0};
    Str rest = header;
    str_next(&rest, '/', &folder);
    if (rest.size == 0 && own < layer_of(STR("lang")))
        return "the runtime lies above";
    if (rest.size == 0)
        return is_neutral && !str_is(header, "wire.h") ? "it is the C runtime's own" : NULL;
    if (layer_of(header) > own || str_contains(header, STR("..")))
        return "it lies above";
    bool is_particular = str_is_one_of(folder, "lang run") && str_contains(rest, STR("/"));
    return is_neutral && is_particular ? "it is one language's or one runner's own" : NULL;
}

// Returns how many includes it saw.
static size_t check_path(const char *path) {
    Arena *arena = test_arena();
    size_t count = 0;
    Strings names = {0};
    Str rest = {0};
    if (file_is_folder(path_join(arena, SOURCES, path)))
        assert_ok(folder_list(arena, path_join(arena, SOURCES, path), &names));
    else
        rest = str_of(folder_get(arena, SOURCES, path));
    array_each (name, &names)
        count += check_path(path_join(arena, path, *name));
    for (Str line, header; str_next(&rest, '\n', &line);) {
        if (!str_starts_with(line, STR("#include \"")))
            continue;
        line = str_from(line, strlen("#include \""));
        assert_true(str_next(&line, '"', &header));
        if (objection(path, header))
            fail_msg("%s includes %.*s, but %s", path, STR_ARG(header), objection(path, header));
        count++;
    }
    return count;
}

static void every_include_points_downwards(void **state) {
    (void)state;
    Strings folders = {0};
    assert_ok(folder_list(test_arena(), SOURCES, &folders));
    array_each (folder, &folders) {
        assert_int_not_equal(layer_of(str_of(*folder)), SIZE_MAX);
        assert_true(check_path(*folder) > 0);
    }
}

static void the_rules_refuse_what_they_should(void **state) {
    (void)state;
    assert_non_null(objection("lang/node.c", STR("repair/edit.h")));
    assert_non_null(objection("lang/node.c", STR("../repair/edit.h")));
    assert_non_null(objection("os/file.c", STR("wire.h")));
    assert_non_null(objection("repair/plan.c", STR("lang/c/c.h")));
    assert_non_null(objection("repair/plan.c", STR("term.h")));
    assert_non_null(objection("oracle/lab.c", STR("run/c/function.h")));
    assert_null(objection("run/c/function.c", STR("lang/c/types.h")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_include_points_downwards),
        cmocka_unit_test(the_rules_refuse_what_they_should),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
