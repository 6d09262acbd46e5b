// The command line and its help.
#include "cli/help.h"
#include "support/expect.h"

static Arena *arena;
static CliOptions options;

// Splits at spaces, except within single quotes.
static const Error *parse(const char *line) {
    Strings words = {0};
    Str rest = str_of(line);
    for (Str word; rest.size;) {
        bool quoted = rest.data[0] == '\'';
        rest = str_from(rest, quoted);
        str_next(&rest, quoted ? '\'' : ' ', &word);
        if (str_is(word, ">"))
            break;
        if (word.size)
            array_push(arena, &words, str_terminated(arena, word));
    }
    return options_parse(arena, words, &options);
}

static void every_flag_reaches_its_field(void **state) {
    (void)state;
    assert_ok(parse("-C dir batch a.c --config=c.yml --program p.c --program q.c --function f:g "
                    "--command cmd --cases t --compare exact --extract -?\\d=1 --test-command tc "
                    "--test x --apply=2 --top 5 --plain --no-sharing --shard 2/3 --budget 0.5 -j4 "
                    "--seed 18446744073709551615 --json b.c"));
    const Flags *flags = &options.flags;
    assert_int_equal(options.command, COMMAND_BATCH);
    assert_string_equal(format(arena, "%s %s %s %s %s %s %s %s %s %s %s", flags->folder,
                               flags->config, flags->programs.items[1], flags->function,
                               flags->command, flags->cases, flags->compare, flags->extract,
                               flags->test_command, flags->test_patterns.items[0],
                               options.operands.items[1]),
                        "dir c.yml q.c f:g cmd t exact -?\\d=1 tc x b.c");
    assert_true(options.apply == 2 && options.top == 5 && options.jobs == 4);
    assert_true(options.shard.number == 2 && options.shard.count == 3);
    assert_true(options.budget == 0.5 && options.seed == UINT64_MAX);
    assert_true(options.plain && options.no_sharing && options.json);
}

static void apply_takes_no_next_word(void **state) {
    (void)state;
    assert_ok(parse("fix --apply 2 -- --json"));
    assert_int_equal(options.apply, 1);
    assert_int_equal(options.operands.count, 2);
    assert_false(options.json);
    assert_string_equal(options.flags.folder, ".");
}

static void bad_usage_gets_a_remedy(void **state) {
    (void)state;
    const char *bad[][3] = {
        {"", "no command", "darn --help"},
        {"fxi", "unknown command `fxi`", "`darn fix`?"},
        {"frobnicate", "unknown command", "darn --help"},
        {"fix --budgte=1", "unknown flag `--budgte`", "`--budget`?"},
        {"fix -json", "unknown flag `-json`", "`--json`?"},
        {"fix -x", "unknown flag `-x`", "darn fix --help"},
        {"fix --cases", "--cases needs a value", "--cases DIR"},
        {"fix --cases --json", "--cases needs a value", ""},
        {"fix --cases=", "--cases needs a value", ""},
        {"fix --plain=yes", "takes no value", ""},
        {"fix --apply=0", "--apply takes a whole number", ""},
        {"fix --apply=", "--apply takes a whole number", ""},
        {"fix --top -1", "--top takes a whole number", ""},
        {"fix --jobs 5000", "at most 1024", ""},
        {"fix --seed 18446744073709551616", "--seed takes", ""},
        {"fix --budget 0", "seconds above 0", ""},
        {"fix --budget nan", "seconds above 0", ""},
        {"fix --budget 5m", "not `5m`", ""},
        {"batch a --shard 0/2", "K from 1 to N", ""},
        {"batch a --shard 3/2", "K from 1 to N", ""},
        {"batch a --shard 1", "K from 1 to N", ""},
        {"batch", "at least one PATH", ""},
        {"check --apply", "`darn check` does not take --apply", "darn check --help"},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_error(parse(bad[i][0]), ERROR_INPUT, bad[i][1], bad[i][2]);
}

static void json_is_known_after_an_error(void **state) {
    (void)state;
    assert_non_null(parse("fix --nonsense --json"));
    assert_true(options.json);
}

static void help_lists_the_flags_and_its_examples_parse(void **state) {
    (void)state;
    for (CommandId command = 0; command < COMMAND_NONE; command++) {
        const CommandInfo *info = &command_table[command];
        Page page = {{.arena = arena}, false};
        help_write(&page, command);
        Str help = buffer_str(&page.text);
        for (const OptionInfo *option = option_table; option->name; option++)
            assert_int_equal(str_contains(help, str_of(option->help)),
                             option_applies(option, command));
        for (size_t i = 0; i < COUNT_OF(info->examples) && info->examples[i]; i++) {
            assert_ok(parse(info->examples[i] + sizeof "darn"));
            assert_int_equal(options.command, command);
        }
    }
}

static void the_manual_has_every_command_and_flag(void **state) {
    (void)state;
    const char *manual = folder_get(arena, DARN_SOURCE_DIR, "docs/commands.md");
    for (CommandId command = 0; command < COMMAND_NONE; command++)
        assert_contains(manual, format(arena, "`darn %s", command_table[command].name));
    for (const OptionInfo *option = option_table; option->name; option++)
        assert_contains(manual, format(arena, "`%s", option->name));
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_flag_reaches_its_field),
        cmocka_unit_test(apply_takes_no_next_word),
        cmocka_unit_test(bad_usage_gets_a_remedy),
        cmocka_unit_test(json_is_known_after_an_error),
        cmocka_unit_test(help_lists_the_flags_and_its_examples_parse),
        cmocka_unit_test(the_manual_has_every_command_and_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
