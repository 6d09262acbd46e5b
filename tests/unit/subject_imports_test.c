// Which files of a project a subject's imports make editable.
#include "run/runner.h"
#include "support/expect.h"

typedef struct {
    const char *editable;
    const char *files[6][2]; // the first is the program
} Row;

static const Row rows[] = {
    {"main.c lib/a.h lib/b.c",
     {{"main.c", "#include <stdio.h>\n # include \"lib/a.h\"\n/*\n#include \"old.h\"\n*/\n"},
      {"lib/a.h", "#ifdef X\n#include \"b.c\"\n#endif\n#include \"a.h\"\n"},
      {"lib/b.c", ""},
      {"old.h", ""}}},
    {"main.py pkg/a.py pkg/b.py late.py",
     {{"main.py", "\"\"\"\nimport old\n\"\"\"\nfrom pkg import (\n    a as x,\n    b,\n)\n"},
      {"pkg/a.py", "def f():\n    if f: from ..late import g\n"},
      {"pkg/b.py", ""},
      {"late.py", ""},
      {"old.py", ""}}},
    {"main.ts a.ts lib/index.cjs",
     {{"main.ts", "import {\n  f,\n} from './a.js';\n// import './old';\n"},
      {"a.ts", "export const f = () => require('./lib') + require('./node_modules/x');\n"},
      {"lib/index.cjs", ""},
      {"node_modules/x.js", ""},
      {"old.ts", ""}}},
};

static void imports_are_followed_and_comments_are_not(void **state) {
    Arena *arena = test_arena();
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const Row *row = &rows[i];
        const char *root = format(arena, "%s/%zu", (const char *)*state, i);
        for (size_t j = 0; row->files[j][0]; j++)
            folder_put(arena, root, row->files[j][0], row->files[j][1]);
        folder_put(arena, root, "darn.yml",
                   format(arena, "subject: {program: %s}\n", row->files[0][0]));
        Config config;
        Target target;
        assert_ok(config_load(arena, &(Flags){.folder = root}, &config));
        assert_ok(target_detect(arena, &config, &target));
        assert_string_equal(strings_join(arena, target.editable, " "), row->editable);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {test_in_folder(imports_are_followed_and_comments_are_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
