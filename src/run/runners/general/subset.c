// Finds commands that run less than the whole. One is taken only after a failing test has been seen
// to fail by it as it did before.
#include "os/file.h"
#include "run/runners/general/general.h"

#include <string.h>

enum { MOST_RUNS = 8, MOST_FILES_OF_TEST = 3, MOST_ALONE = 3 };

// The ways to run one file, the quickest first.
typedef enum { FORM_SCRIPT, FORM_HARNESS, FORM_NONE } Form;

typedef struct {
    Arena *arena;
    const GeneralRun *general;
    TestListing *listing;
    Form form; // that has worked
    double seconds;
    Map by_file; // of TestSubset
    size_t runs;
} Finder;

static bool is_node(const TestCommand *command) {
    return command->words.count && strcmp(command->words.items[0], "node") == 0 &&
           !command->calls_harness;
}

// Appends the command's flags, with the values of `options`. With `only_those`, no other flags.
static void add_flags(Arena *arena, const TestCommand *command, const char *options,
                      bool only_those, Strings *arguments) {
    const Strings *words = &command->words;
    for (size_t i = command->program_words; i < words->count; i++) {
        bool is_option = str_is_one_of(str_of(words->items[i]), options) && i + 1 < words->count;
        if (is_node(command) && *words->items[i] != '-')
            break;
        if (is_option || (*words->items[i] == '-' && !only_those))
            array_push(arena, arguments, words->items[i]);
        if (is_option)
            array_push(arena, arguments, words->items[++i]);
    }
}

// The arguments by which Node would start the same, when it needs no flags of its own.
static Strings as_script(const Finder *finder, Strings arguments) {
    const TestCommand *command = finder->listing->command;
    if (!command->harness || !command->harness->reloaded)
        return (Strings){0};
    if (strcmp(arguments.items[0], "node") == 0)
        return *arguments.items[1] == '-' ? (Strings){0}
                                          : (Strings){arguments.items + 1, arguments.count - 1};
    Strings script = {
        arena_copy(finder->arena, arguments.items, arguments.count * sizeof *arguments.items),
        arguments.count};
    script.items[0] = path_join(finder->arena, "node_modules/.bin", path_name(arguments.items[0]));
    return file_exists(path_join(finder->arena, command->package, script.items[0])) ? script
                                                                                    : (Strings){0};
}

// NULL when the command has no such form.
static TestSubset *subset_new(const Finder *finder, Form form, Str file) {
    Arena *arena = finder->arena;
    const TestCommand *command = finder->listing->command;
    const Harness *harness = command->harness;
    Strings arguments = {0};
    if (form == FORM_SCRIPT && (is_node(command) || (harness && harness->files_are_scripts))) {
        array_push(arena, &arguments, "node");
        add_flags(arena, command, "-r --require --import --loader", !is_node(command), &arguments);
    } else if (form == FORM_HARNESS && command->calls_harness && harness->takes_files) {
        strings_append(arena, &arguments, (Strings){command->words.items, command->program_words});
        add_flags(arena, command, harness->options, false, &arguments);
    } else {
        return NULL;
    }
    array_push(arena, &arguments, str_terminated(arena, file));
    if (form == FORM_HARNESS && finder->listing->adds_flags)
        harness_add_flags(arena, harness, finder->general->target->runtime, &arguments);
    TestSubset subset = {arguments, file, as_script(finder, arguments), finder->seconds};
    return arena_copy(arena, &subset, sizeof subset);
}

// A message may hold an address or a time, so one with other digits is the same.
static bool are_alike(Str a, Str b) {
    for (size_t i = 0, j = 0;; i++, j++) {
        while (i < a.size && strchr("0123456789", a.data[i]))
            i++;
        while (j < b.size && strchr("0123456789", b.data[j]))
            j++;
        if (i == a.size || j == b.size || a.data[i] != b.data[j])
            return i == a.size && j == b.size;
    }
}

static bool does_the_same(const ListedTest *test, const CommandRun *run) {
    const TestResult *result = verdict_find(test, run);
    if (!result && str_equal(test->first.name, run->subset->file))
        return run->outcome.ending == ENDING_EXIT && run->results.is_known &&
               (run->outcome.code != 0) == (test->first.kind == RESULT_FAIL);
    return result && result->kind == test->first.kind &&
           (result->kind != RESULT_FAIL ||
            are_alike(str_before(result->message, "\n"), str_before(test->first.message, "\n")));
}

static Error *try_subset(Finder *finder, TestSubset *subset, CommandRun *run) {
    finder->runs++;
    TRY(command_run(finder->general, finder->listing, subset, run));
    verdict_read(finder->arena, finder->general->target, finder->listing, run);
    subset->seconds = run->outcome.seconds;
    return NULL;
}

// A test that is seen in the run is in that file. One that is not, or differs, needs the whole.
static void take_file(Finder *finder, const CommandRun *run) {
    const TestSubset *subset = run->subset;
    map_put(finder->arena, &finder->by_file, subset->file, subset);
    array_each (test, &finder->listing->tests) {
        bool may_be_in_it = test->first.file.size == 0 || str_equal(test->first.file, subset->file);
        if (!test->subset && may_be_in_it && does_the_same(test, run)) {
            test->subset = subset;
            test->first.file = subset->file;
        }
    }
}

static void take_form(Finder *finder, Form form, const TestSubset *subset) {
    finder->form = finder->form == FORM_NONE ? form : MAX(finder->form, form);
    finder->seconds = MAX(finder->seconds, subset->seconds);
}

static Error *find_file(Finder *finder, ListedTest *test, Strs files) {
    for (size_t i = 0; i < MIN(files.count, MOST_FILES_OF_TEST); i++) {
        if (map_get(&finder->by_file, files.items[i]))
            continue;
        for (Form form = FORM_SCRIPT; form < FORM_NONE && finder->runs < MOST_RUNS; form++) {
            TestSubset *subset = subset_new(finder, form, files.items[i]);
            CommandRun run;
            if (!subset)
                continue;
            TRY(try_subset(finder, subset, &run));
            if (!does_the_same(test, &run))
                continue;
            test->first.file = subset->file;
            take_form(finder, form, subset);
            take_file(finder, &run);
            return NULL;
        }
    }
    return NULL;
}

static Error *find_alone(Finder *finder, ListedTest *test, Str file) {
    TestSubset *subset = subset_new(finder, FORM_HARNESS, file);
    const char *option = finder->listing->command->harness->one_test;
    array_push(finder->arena, &subset->arguments,
               format(finder->arena, "%s%.*s", option, STR_ARG(test->first.title)));
    CommandRun run;
    TRY(try_subset(finder, subset, &run));
    if (does_the_same(test, &run)) {
        test->subset = subset;
        test->first.file = file;
        take_form(finder, FORM_HARNESS, subset);
    }
    return NULL;
}

// The search runs these unedited before it relies on them.
static void assume_other_files(Finder *finder) {
    Map assumed = {0};
    array_each (test, &finder->listing->tests) {
        Str file = test->first.file;
        if (test->subset || file.size == 0 ||
            (test->first.kind == RESULT_FAIL && !test->has_timed_out))
            continue;
        const TestSubset *tried = map_get(&finder->by_file, file);
        if (!tried && !map_get(&assumed, file))
            map_put(finder->arena, &assumed, file, subset_new(finder, finder->form, file));
        test->subset = map_get(&assumed, file);
    }
}

Error *subsets_find(const GeneralRun *general, TestListing *listing) {
    Arena *arena = general->arena;
    const Target *target = general->target;
    Finder finder = {arena, general, listing, FORM_NONE};
    const TestCommand *command = listing->command;
    Map candidates = test_files_locate(arena, target, listing);
    size_t alone = 0;
    bool has_timed_out = false;
    array_each (test, &listing->tests) {
        const Strs *files = map_get(&candidates, test->key);
        has_timed_out |= test->has_timed_out;
        if (!files || test->has_timed_out || !discover_wants(arena, target, listing, test))
            continue;
        if (files->count && command->calls_harness && command->harness->one_test &&
            !test->first.is_error && alone++ < MOST_ALONE)
            TRY(find_alone(&finder, test, files->items[0]));
        if (!test->subset)
            TRY(find_file(&finder, test, *files));
    }
    // To see a test hang again would take too long, so the harness's usual form is trusted.
    if (finder.form == FORM_NONE && has_timed_out && command->calls_harness)
        finder.form = command->harness->files_are_scripts && command->harness->is_serial
                          ? FORM_SCRIPT
                          : FORM_HARNESS;
    if (finder.form != FORM_NONE)
        assume_other_files(&finder);
    return NULL;
}
