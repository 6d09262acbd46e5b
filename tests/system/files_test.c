// Sources, cases and paths in the forms that people save, through a whole repair in each language.
#include "os/file.h"
#include "os/replace.h"
#include "support/darn.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    const char *extension;
    const char *text; // with %s for a comment's words and %s for the comparison
} Language;

static const Language languages[] = {
    {"c", "#include <stdio.h>\n// %s\nint main(void) {\n\tint age;\n\tscanf(\"%%d\", &age);\n"
          "\tfputs(\"\\xff\\x1b[2J\", stderr);\n\tputs(age %s 18 ? \"adult\" : \"minor\"); }\n"},
    {"js", "// %s\nconst age = Number(require('fs').readFileSync(0));\n"
           "process.stderr.write(Buffer.from([255, 27]));\n"
           "\tconsole.log(age %s 18 ? 'adult' : 'minor');\n"},
    {"py", "# %s\nimport sys\nsys.stderr.buffer.write(b'\\xff\\x1b')\nif True:\n"
           "\tprint('adult' if int(input()) %s 18 else 'minor')\n"},
};

typedef struct {
    const char *stem; // of the file's name
    const char *mark, *comment;
    const char *ends[2]; // of odd and even lines
    bool lacks_last_end;
} Form;

static const Form forms[] = {
    {"my âge", "\xEF\xBB\xBF", "é 🧵", {"\r\n", "\r\n"}, true},
    {"-$(touch ran) `touch ran`;'\"[a]*\x1b[2J", "", "coding: latin-1 \xE9", {"\r\n", "\n"}},
};

static const char *saved(const Language *language, const Form *form, const char *comparison) {
    Buffer out = {.arena = test_arena()};
    buffer_add_string(&out, form->mark);
    Str rest = str_of(format(out.arena, language->text, form->comment, comparison));
    rest.size--;
    size_t number = 0;
    for (Str line; str_next(&rest, '\n', &line); number++) {
        buffer_add(&out, line);
        buffer_add_string(&out, rest.size || !form->lacks_last_end ? form->ends[number % 2] : "");
    }
    return buffer_str(&out).data;
}

// As PowerShell's `>` does.
static void put_utf16(const char *root, const char *name, const char *text) {
    Buffer out = {.arena = test_arena()};
    buffer_add_string(&out, "\xFF\xFE");
    for (; *text; text++)
        buffer_add(&out, (Str){(char[]){*text, 0}, 2});
    assert_ok(file_save(out.arena, folder_put(out.arena, root, name, ""), buffer_str(&out)));
}

static void put_cases(const char *root) {
    for (int age = 17; age <= 19; age++) {
        const char *stem = format(test_arena(), "my cases/$(touch ran) %d", age);
        put_utf16(root, format(test_arena(), "%s.in", stem), format(test_arena(), "%d\r\n", age));
        put_utf16(root, format(test_arena(), "%s.out", stem), age < 18 ? "minor\r\n" : "adult\r\n");
    }
}

static void repair(const char *root, const Language *language, const Form *form) {
    Arena *arena = test_arena();
    const char *name = format(arena, "%s.%s", form->stem, language->extension);
    const char *wrong = saved(language, form, ">");
    const char *right = saved(language, form, ">=");
    folder_put(arena, root, name, wrong);
    put_cases(root);
    assert_int_equal(symlink("nowhere", path_join(arena, root, "dangling")), 0);
    assert_status(launch((Launch){root, WORDS("chmod", "-R", "a-w", ".")}), 0);
    const char *before = project_contents(root);
    Ran fix = darn(root, "fix", "--cases", "my cases", "--first", "--json", "--", name);
    assert_status(fix, 0);
    assert_null(strchr(fix.errors, '\x1b'));
    assert_string_equal(project_contents(root), before);
    assert_status(launch((Launch){root, WORDS("chmod", "-R", "u+w", ".")}), 0);

    const char *diff = darn_field(fix.json, "/patches/0/diff");
    folder_put(arena, root, "fix.diff", diff);
    assert_status(darn(root, "check", "fix.diff", format(arena, "--program=%s", name), "--cases",
                       "my cases", "--no-vetting"),
                  0);
    project_apply(root, diff);
    assert_string_equal(folder_get(arena, root, name), right);
    folder_put(arena, root, name, wrong);
    assert_status(launch((Launch){root, WORDS("patch", "-p1", "-i", "fix.diff")}), 0);
    assert_string_equal(folder_get(arena, root, name), right);
}

static void a_patch_changes_only_its_own_bytes(void **state) {
    for (size_t i = 0; i < COUNT_OF(languages) * COUNT_OF(forms); i++) {
        const Form *form = &forms[i % COUNT_OF(forms)];
        repair(format(test_arena(), "%s/%s %zu", (const char *)*state, form->stem, i),
               &languages[i / COUNT_OF(forms)], form);
    }
}

static Ran in_bash(const char *root, const char *command) {
    return launch((Launch){root, WORDS("bash", "-c", command, DARN_BINARY)});
}

static void a_patch_may_come_through_a_pipe(void **state) {
    folder_put(test_arena(), *state, "age.c", saved(languages, &forms[1], ">"));
    folder_put(test_arena(), *state, "new.c", saved(languages, &forms[1], ">="));
    folder_put(test_arena(), *state, "darn.yml", "subject: {program: age.c}\ncases: my cases\n");
    put_cases(*state);
    const char *commands[] = {
        "diff -u --color=always age.c new.c | \"$0\" check --no-vetting -",
        "diff -u age.c new.c | sed 's/^/    /' | \"$0\" check --no-vetting /dev/stdin",
        "\"$0\" check --no-vetting <(diff -u age.c new.c)",
        "diff -u age.c new.c | \"$0\" explain -",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_status(in_bash(*state, commands[i]), 0);
    Ran empty = in_bash(*state, "\"$0\" explain - < /dev/null");
    assert_status(empty, 2);
    assert_contains(empty.errors, "there is nothing on stdin");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(a_patch_changes_only_its_own_bytes),
        test_in_folder(a_patch_may_come_through_a_pipe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
