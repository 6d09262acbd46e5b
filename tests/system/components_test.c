// The scripts of Vue and Svelte components, compiled by their own compilers under Vitest.
#include "lang/js/component.h"
#include "lang/outline/outline.h"
#include "os/file.h"
#include "support/typist.h"

static void repair(const char *folder, const char *name, const char *file, const char *line) {
    const char *root = project_copy(name, folder, "copy");
    project_link_modules(root);
    Ran ran =
        darn(root, "fix", "--json", "--jobs", "1", "--top", "1", "--first", "--budget", "300");
    assert_status(ran, 0);
    assert_field(ran.json, "/patches/0/file", file);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), line);
    // One component that did not compile with its switches would cost a build for each candidate.
    assert_in_range(strtol(darn_field(ran.json, "/stats/builds"), NULL, 10), 1, 6);
}

static void repairs_a_vue_component(void **state) {
    repair(*state, "node/vue", "src/Badge.vue",
           "\n+const isAdult = computed(() => props.age >= ADULT);\n");
}

static void repairs_a_svelte_component(void **state) {
    repair(*state, "node/svelte", "src/Badge.svelte",
           "\n+  let isAdult = $derived(age >= ADULT);\n");
}

static void repair_buffer(const char *folder, const char *name, const char *file) {
    const char *root = project_copy(name, folder, path_name(name));
    project_link_modules(root);
    Typist typist;
    typist_open(&typist, root);
    typist_type(&typist, file, "age > ADULT", "age >= ADULT");
    assert_int_equal(typist_run(&typist, LIVE_FIX_CHANGED).status, FIX_PASSING);
    typist_type(&typist, file, "age > ADULT", "age < ADULT");
    FixResult result = typist_run(&typist, LIVE_FIX_CHANGED);
    assert_int_equal(result.status, FIX_FIXED);
    assert_string_equal(result.patches.items[0].files.items[0].path, file);
    live_close(typist.live);
}

static void the_live_loop_repairs_unsaved_components(void **state) {
    repair_buffer(*state, "node/vue", "src/Badge.vue");
    repair_buffer(*state, "node/svelte", "src/Badge.svelte");
}

static void finds_only_the_outermost_scripts(void **state) {
    (void)state;
    static const char *const examples[][2] = {
        {"<template>\n  <script>a</script>\n</template>\n<script>b</script>", "b"},
        {"<!--\n<script>a</script>\n--><script generic=\"A<B>\" lang='ts'>b</script>", "b"},
        {"<script src=\"a.js\"/>\n<script lang=\"coffee\">a</script><scripts>a</scripts>", ""},
        {"<script>never closed", ""},
        {"<script", ""},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        Str scripts = component_scripts(test_arena(), str_of(examples[i][0]));
        assert_int_equal(scripts.size, str_of(examples[i][0]).size);
        assert_same(str_trim(scripts), str_of(examples[i][1]));
    }
}

static Outline outline_with(const char *markup, const char *value) {
    const char *text =
        format(test_arena(), "<script>\nfunction f() { return %s; }\n</script>\n%s", value, markup);
    return outline_of(test_arena(), (Source){"A.svelte", str_of(text)});
}

static void an_outline_tells_markup_from_functions(void **state) {
    (void)state;
    Outline first = outline_with("<b>{f()}</b>", "1");
    Outline others[] = {outline_with("<i>{f()}</i>", "1"), outline_with("<b>{f()}</b>", "2")};
    assert_int_equal(first.errors, 0);
    assert_int_equal(first.definitions.count, 2);
    for (size_t changed = 0; changed < COUNT_OF(others); changed++)
        for (size_t i = 0; i < first.definitions.count; i++)
            assert_int_equal(first.definitions.items[i].hash !=
                                 others[changed].definitions.items[i].hash,
                             i == changed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_only_the_outermost_scripts),
        cmocka_unit_test(an_outline_tells_markup_from_functions),
        test_in_folder(repairs_a_vue_component),
        test_in_folder(repairs_a_svelte_component),
        test_in_folder(the_live_loop_repairs_unsaved_components),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
