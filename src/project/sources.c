#include "project/sources.h"

#include "lang/language.h"
#include "project/derived.h"
#include "project/glob.h"
#include "project/snapshot.h"

#include <string.h>

enum { LARGEST_SOURCE = 2 << 20 };

static const char test_folders[] =
    "test tests __tests__ __mocks__ __fixtures__ spec specs e2e cypress testdata";
static const char derived_folders[] = "vendor vendored _vendor third_party build dist out coverage";
static const char *const test_names[] = {
    "test_*",   "*_test.*", "*_tests.*", "*-test.*",   "test-*",      "test.*",       "tests.*",
    "*.test.*", "*.spec.*", "*_spec.*",  "*.test-d.*", "conftest.py", "setupTests.*", "*.setup.*",
};
static const char *const derived_names[] = {
    "*.min.*",  "*.d.ts",   "*.d.mts",  "*.d.cts",    "*.config.*",
    "*.conf.*", "*_pb2.py", "setup.py", "noxfile.py",
};

static const char *const setting_names[] = {
    "darn.y*ml", "package.json",   "*-lock.*", "*.lock",   "tsconfig*.json", "*.config.*",
    ".mocharc*", ".babelrc*",      ".swcrc",   ".env*",    "pyproject.toml", "setup.cfg",
    "*.ini",     "CMakeLists.txt", "*.cmake",  "*akefile", "*.mk",           "meson*",
    "*.h.in",    "configure*",     "*.inc",    "*.def",    "*.workspace.*",
};

// Code that serves the tests, though no runner would look for tests in it.
static const char support_folders[] =
    "Test Tests testsuite test-suite unittest unittests unit_tests unit-tests UnitTests "
    "integration_tests integration-tests testutil testutils test_utils test-utils test_helpers "
    "test-helpers test_support test-support fuzz fuzzer fuzzers fuzzing fuzz_targets fuzz-targets "
    "oss-fuzz oss_fuzz ossfuzz";
static const char *const support_names[] = {
    "*[-_.]fuzz.*", "*[-_.]fuzzer.*", "fuzz[-_]*.[ch]", "fuzz.[ch]",
    "fuzzer.[ch]",  "testutil*",      "testUtil*",      "testhelper*",
    "testHelper*",  "*_unittest.*",   "*.mock.*",       "*.fixture.*",
    "*.stories.*",  "*.cy.*",         "*.e2e.*",        "*.e2e-spec.*",
    "unity.[ch]",   "munit.[ch]",     "CuTest.[ch]",    "minunit.h",
    "greatest.h",   "acutest.h",      "utest.h",        "unity_internals.h",
    "*-tests.*",    "tests[-_]*",     "unittest*.[ch]", "*[-_]unittests.*",
    "runtests.*",   "alltests.*",
};
// What only a fuzz harness or a test holds.
static const char *const harness_marks[] = {
    "int LLVMFuzzerTestOneInput(",
    "\nLLVMFuzzerTestOneInput(",
    "__AFL_LOOP(",
    "HF_ITER(",
    "atheris.Setup(",
    "require(\"@jazzer.js/",
    "require('@jazzer.js/",
    "from \"@jazzer.js/",
    "from '@jazzer.js/",
    "#include <check.h>",
    "#include <cmocka.h>",
    "#include <criterion/",
    "#include <CUnit/",
    "#include \"unity.h\"",
};

static bool matches_any(const char *const *patterns, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (glob_matches(patterns[i], name))
            return true;
    return false;
}

bool sources_is_test(const char *path) {
    return path_has_folder(path, test_folders) ||
           matches_any(test_names, COUNT_OF(test_names), path_name(path));
}

bool sources_is_setting(const Config *config, const char *path) {
    const char *cases = config->cases ? path_relative(config->root, config->cases) : NULL;
    bool is_case = cases && (!*cases || path_beneath(cases, path));
    return matches_any(setting_names, COUNT_OF(setting_names), path_name(path)) || path[0] == '/' ||
           (config->file && strcmp(path_relative(config->root, config->file), path) == 0) ||
           (!language_of(path) && (is_case || sources_is_test(path)));
}

static bool is_support(const char *path) {
    return path_has_folder(path, support_folders) ||
           matches_any(support_names, COUNT_OF(support_names), path_name(path));
}

// Whether what follows this text is in no comment or string, nor under an #ifdef, where a library
// may hold its own harness.
static bool ends_in_plain_code(Str text) {
    size_t depth = 0;
    Str last = {0};
    for (Str rest = text, line; str_next(&rest, '\n', &line);) {
        last = str_trim(line);
        Str directive = str_starts_with(last, STR("#")) ? str_trim(str_from(last, 1)) : STR("");
        depth += str_starts_with(directive, STR("if"));
        depth -= depth && str_starts_with(directive, STR("endif"));
    }
    if (last.size == 0 || str_ends_with(text, STR("\n")))
        return depth == 0;
    size_t quotes = 0;
    for (size_t i = 0; i < last.size; i++)
        quotes += last.data[i] == '"' || last.data[i] == '\'';
    return depth == 0 && quotes % 2 == 0 && !strchr("*/#", last.data[0]);
}

static bool is_harness(Str text) {
    for (size_t i = 0; i < COUNT_OF(harness_marks); i++) {
        size_t at = str_find(text, str_of(harness_marks[i]));
        if (at != STR_NOT_FOUND && ends_in_plain_code(str_slice(text, 0, at)))
            return true;
    }
    return false;
}

static bool serves_tests(const char *root, const char *path) {
    Arena *arena = arena_new();
    Str text;
    bool serves = is_support(path) ||
                  (!file_read(arena, path_join(arena, root, path), LARGEST_SOURCE, &text) &&
                   is_harness(text));
    arena_free(arena);
    return serves;
}

static bool is_named_by_user(const Config *config, const char *path) {
    return strings_contain(config->files, path) || strings_contain(config->sources, path) ||
           strings_contain(config->programs, path) ||
           (config->function_file && strcmp(config->function_file, path) == 0);
}

static bool is_candidate(const Config *config, const char *path) {
    return is_named_by_user(config, path) ||
           (!sources_is_test(path) && !snapshot_lies_in_packages(path) &&
            config_allows_editing(config, path));
}

// Names are only a guess, so any `sources` overrules them.
static const char *reason_by_name(const Config *config, const char *path) {
    if (config->sources.count || is_named_by_user(config, path))
        return NULL;
    bool is_derived = path_has_folder(path, derived_folders) ||
                      matches_any(derived_names, COUNT_OF(derived_names), path_name(path));
    return is_derived ? "it is named like built or vendored code" : NULL;
}

bool sources_looks_own(const Config *config, const char *path) {
    return is_candidate(config, path) && !reason_by_name(config, path) &&
           (config->sources.count || is_named_by_user(config, path) || !is_support(path));
}

// A pattern or a folder that holds nothing else must mean the files that would be left out.
static void keep_what_is_meant(Arena *arena, Strings patterns, Strings paths, Map *reasons) {
    array_each (pattern, &patterns) {
        bool has_own = !**pattern;
        array_each (path, &paths)
            has_own |= glob_matches(*pattern, *path) && !map_get(reasons, str_of(*path));
        array_each (path, &paths)
            if (!has_own && glob_matches(*pattern, *path))
                map_put(arena, reasons, str_of(*path), NULL);
    }
}

// Why each of the paths that is not to be edited is not.
static Map reasons_against(Arena *arena, const Config *config, Strings paths) {
    Strings unnamed = {0};
    array_each (path, &paths)
        if (!is_named_by_user(config, *path))
            array_push(arena, &unnamed, *path);
    Map reasons = {0};
    derived_find(arena, config->root, unnamed, &reasons);
    array_each (path, &unnamed)
        if (!map_get(&reasons, str_of(*path)) && serves_tests(config->root, *path))
            map_put(arena, &reasons, str_of(*path), "it is test code or a fuzz harness");
    keep_what_is_meant(arena, config->sources, paths, &reasons);
    keep_what_is_meant(arena, config->files, paths, &reasons);
    return reasons;
}

Strings sources_keep_own(Arena *arena, const Config *config, Strings paths) {
    Map reasons = reasons_against(arena, config, paths);
    Strings own = {0};
    array_each (path, &paths)
        if (!map_get(&reasons, str_of(*path)))
            array_push(arena, &own, *path);
    return own;
}

Strings sources_find_all(Arena *arena, const char *root, const char *extensions) {
    Snapshot snapshot = snapshot_take(arena, (SnapshotOptions){root, SNAPSHOT_CODE});
    return snapshot_paths(arena, &snapshot, extensions);
}

static Strings find_candidates(Arena *arena, const Config *config, const char *extensions) {
    Strings all = sources_find_all(arena, config->root, extensions);
    Strings paths = {0};
    array_each (path, &all)
        if (config_allows_editing(config, *path) && is_candidate(config, *path))
            array_push(arena, &paths, *path);
    return paths;
}

static Strings find_by_name(Arena *arena, const Config *config, const char *extensions) {
    Strings candidates = find_candidates(arena, config, extensions);
    Strings paths = {0};
    array_each (path, &candidates)
        if (!reason_by_name(config, *path))
            array_push(arena, &paths, *path);
    return paths;
}

Strings sources_find(Arena *arena, const Config *config, const char *extensions) {
    return sources_keep_own(arena, config, find_by_name(arena, config, extensions));
}

Strings sources_find_with_generated(Arena *arena, const char *root, const char *extensions) {
    return find_by_name(arena, &(Config){root}, extensions);
}

const char *sources_left_out(Arena *arena, const Config *config, const char *extensions) {
    enum { MOST_NAMED = 3 };
    Strings candidates = find_candidates(arena, config, extensions);
    Map reasons = reasons_against(arena, config, candidates);
    Buffer text = {.arena = arena};
    size_t count = 0;
    array_each (path, &candidates) {
        const char *reason = map_get(&reasons, str_of(*path));
        // Every project has files such as setup.py, which no test runs.
        if (!reason && path_has_folder(*path, derived_folders))
            reason = reason_by_name(config, *path);
        if (reason && ++count <= MOST_NAMED)
            buffer_format(&text, "%s%s (%s)", text.size ? ", " : "", *path, reason);
    }
    if (count > MOST_NAMED)
        buffer_format(&text, " and %zu more", count - MOST_NAMED);
    return count ? buffer_str(&text).data : NULL;
}

bool sources_is_set_up(const char *path) {
    return sources_is_test(path) &&
           str_contains_any(str_of(path_name(path)), "conftest|setup|Setup");
}
