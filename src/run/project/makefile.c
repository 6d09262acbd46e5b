#include "run/project/makefile.h"

#include "os/file.h"

#include <string.h>

enum { FILE_LIMIT = 16 << 20, DEEPEST_INCLUDE = 3 };

// The path without the variables at its start, as in $(srcdir)/rules.mk. Those mostly hold the
// Makefile's own folder.
static Str without_leading_variables(Str path) {
    for (Str rest = path, part; str_next(&rest, '/', &part) && str_starts_with(part, STR("$"));)
        path = rest;
    return path;
}

static void add_text(Buffer *all, const char *folder, Str text, size_t depth, bool *lacks_include) {
    buffer_format(all, "%.*s\n", STR_ARG(text));
    for (Str line, word; depth < DEEPEST_INCLUDE && str_next(&text, '\n', &line);) {
        if (!str_next_word(&line, &word) || !str_is_one_of(word, "include -include sinclude"))
            continue;
        while (str_next_word(&line, &word) && word.data[0] != '#') {
            Str name = without_leading_variables(word);
            if (!name.size || str_contains(name, STR("$")) || str_contains(name, STR("*")))
                break;
            const char *path = path_join(all->arena, folder, str_terminated(all->arena, name));
            Str more;
            if (!file_read(all->arena, path, FILE_LIMIT, &more))
                add_text(all, folder, more, depth + 1, lacks_include);
            else if (name.size == word.size)
                *lacks_include |=
                    !path_has_extension(path, ".d .Po .Plo") && !strstr(path_name(path), "dep");
        }
    }
}

Makefile makefile_read(Arena *arena, const char *folder, const char *names) {
    Makefile makefile = {0};
    Str rest = str_of(names);
    for (Str name, text; !makefile.text.data && str_next_word(&rest, &name);) {
        if (file_read(arena, path_join(arena, folder, str_terminated(arena, name)), FILE_LIMIT,
                      &text))
            continue;
        Buffer all = {.arena = arena};
        add_text(&all, folder, text, 0, &makefile.lacks_include);
        makefile.text = buffer_str(&all);
    }
    return makefile;
}

// The rule for a target, from its prerequisites to the end of its recipe. Its data is NULL when
// there is none.
static Str rule_for(Str makefile, const char *target) {
    for (Str line, names; str_next(&makefile, '\n', &line);) {
        bool is_rule = line.size && line.data[0] != '\t' && str_contains(line, STR(":")) &&
                       str_next(&line, ':', &names) && !str_starts_with(line, STR("=")) &&
                       !str_contains(names, STR("#")) && !str_contains(names, STR("="));
        for (Str name; is_rule && str_next_word(&names, &name);) {
            if (!str_is(name, target))
                continue;
            Str last = line;
            while (str_starts_with(makefile, STR("\t")))
                str_next(&makefile, '\n', &last);
            const char *start = name.data + name.size;
            return (Str){start, last.size ? (size_t)(last.data + last.size - start) : 1};
        }
    }
    return (Str){0};
}

static bool mentions(Str rule, const char *words) {
    for (Str word; str_next_word(&rule, &word);)
        if (str_is_one_of(word, words))
            return true;
    return false;
}

static bool only_lints(Str rule) {
    return !str_contains(rule, STR("./")) &&
           str_contains_any(rule, "cppcheck|CPPCHECK|clang-format|CLANG_FORMAT|clang-tidy|"
                                  "CLANG_TIDY|splint|sparse|scan-build|checkpatch|cpplint");
}

const char *makefile_test_target(Str makefile) {
    static const char *const targets[] = {
        "check",    "test",      "run-tests",  "run_tests",  "runtests", "run-test",
        "run_test", "runtest",   "tests",      "smoke",      "unittest", "unittests",
        "unit",     "unit-test", "unit-tests", "unit_tests", "selftest", "regress"};
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        Str rule = rule_for(makefile, targets[i]);
        if (!rule.data || only_lints(rule))
            continue;
        // A target such as run_tests may be the test program itself, and `tests` what starts it.
        if (!found || (str_starts_with(str_of(found), STR("run")) && mentions(rule, found)))
            found = targets[i];
    }
    return found;
}

bool makefile_has_separate_test(Str makefile) {
    Str check = rule_for(makefile, "check");
    Str test = rule_for(makefile, "test");
    return check.data && test.data && !mentions(check, "test") && !mentions(test, "check") &&
           check.data + check.size != test.data + test.size;
}
