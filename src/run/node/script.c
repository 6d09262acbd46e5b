#include "run/node/script.h"

#include "os/file.h"
#include "project/glob.h"
#include "run/node/flags.h"
#include "run/node/manifest.h"
#include "run/node/package_manager.h"
#include "run/node/programs.h"

#include <string.h>

enum { DEEPEST_SCRIPT = 8 };

// Each runs the command that follows its own flags. Only the launchers are kept.
static const char prefixes[] = "cross-env env npx nyc c8 exec time istanbul";
static const char launchers[] = "dotenv dotenvx env-cmd";
static const char silent_commands[] = "echo printf true : exit set wait";
static const char node_options[] =
    "-r --require --import --loader --experimental-loader -C --conditions --env-file "
    "--test-name-pattern --test-skip-pattern --test-timeout --test-shard --test-global-setup "
    "--env-file-if-exists --disable-warning";

// A copy is made for each script, subshell or command whose settings end with it.
typedef struct {
    Arena *arena;
    TestScript *found;
    size_t first_step, first_invocation; // of those that this package adds
    const char *folder;                  // where the script starts
    const char *current;                 // where its `cd`s have led
    const char *preamble;
    const char *exports; // the preamble without `cd`
    const char *launcher;
    int depth;
    bool is_in_build; // in a script with a name such as `build`
    bool is_aside;    // in one such as `lint`, in the tail of another command, or in the background

    // Of the command that is being read.
    Words command;
    const char *tail;
    bool is_left_out; // its status does not decide the script's, or it is in a script that lints
    bool may_fail, is_piped, is_last;
} Reader;

static void read_text(Reader *reader, const char *text);
static void read_command(Reader *reader, Words words);

static void add_export(Reader *reader, const char *command) {
    reader->preamble = format(reader->arena, "%s%s && ", reader->preamble, command);
    reader->exports = format(reader->arena, "%s%s && ", reader->exports, command);
}

// Tests come after the steps up to `end`.
static void note_tests(const Reader *reader, size_t end, bool may_run_built_code) {
    for (size_t i = reader->first_step; i < end; i++) {
        ScriptStep *step = &reader->found->steps.items[i];
        step->precedes_tests = true;
        step->is_needed |= step->compiles && may_run_built_code;
    }
}

static void add_step(Reader *reader, Words words, bool may_be_test, ScriptEffect effect) {
    TestScript *found = reader->found;
    bool is_test = may_be_test && !reader->is_left_out;
    bool is_early = found->invocations.count == reader->first_invocation;
    if (is_test && effect == EFFECT_NONE)
        note_tests(reader, found->steps.count, true);
    // What follows a runner most likely tidies up after it.
    if (reader->is_aside || (effect != EFFECT_BUILDS && !is_early && !reader->is_in_build))
        effect = EFFECT_NONE;
    const char *command =
        format(reader->arena, "%s%s", reader->launcher, words_as_typed(reader->arena, words)) + 1;
    array_push(reader->arena, &found->steps,
               (ScriptStep){is_test ? STEP_TEST : STEP_LEFT_OUT, reader->folder, reader->preamble,
                            command, reader->tail, effect,
                            .compiles = effect == EFFECT_BUILDS && program_compiles(words),
                            .is_early = is_early, .is_piped = reader->is_piped,
                            .may_fail = reader->may_fail});
}

static void add_other_command(Reader *reader, Words words) {
    add_step(reader, words, program_may_be_test(reader->arena, words),
             program_effect(words, reader->is_in_build));
}

static void add_invocation(Reader *reader, const NodeFramework *framework, const char *node_flags,
                           Words arguments, Words wrapper) {
    Arena *arena = reader->arena;
    note_tests(reader, reader->found->steps.count, framework->runs_built_code);
    NodeInvocation invocation = {
        framework,
        reader->folder,
        .preamble = reader->preamble,
        .node_flags = node_flags,
        .arguments = words_as_typed(arena, flags_without_dropped(arena, framework, arguments)),
        .launcher = *reader->launcher ? reader->launcher : NULL,
        .wrapper = wrapper.count ? words_as_typed(arena, wrapper) : NULL};
    array_push(arena, &reader->found->invocations, invocation);
}

// Each script has a shell of its own, which starts in its package.
static void read_one_script(Reader reader, const char *package, const char *name, Words arguments) {
    const char *text = package_script(reader.arena, package, name);
    if (!text)
        return;
    reader.folder = reader.current = package;
    reader.preamble = reader.exports;
    if (word_is_plain(str_of(name)) && (reader.depth > 1 || strcmp(name, "test") != 0))
        add_export(&reader, format(reader.arena, "export npm_lifecycle_event=%s", name));
    read_text(&reader, format(reader.arena, "%s%s", text, words_as_typed(reader.arena, arguments)));
}

static bool read_script(Reader reader, const char *folder, const char *name, Words arguments) {
    Arena *arena = reader.arena;
    const char *package = package_nearest(arena, folder);
    if (!package || !package_script(arena, package, name) || reader.depth == DEEPEST_SCRIPT)
        return false;
    bool is_other_work = name_means_other_work(str_of(name));
    reader.is_left_out |= is_other_work;
    reader.is_aside |= is_other_work && !strstr(name, "clean");
    reader.is_in_build |= name_means_build(str_of(name));
    reader.depth++;
    read_one_script(reader, package, format(arena, "pre%s", name), (Words){0});
    read_one_script(reader, package, name, arguments);
    read_one_script(reader, package, format(arena, "post%s", name), (Words){0});
    return true;
}

// A script that calls no runner most likely starts one in a way that is not seen.
static bool finish_package(const Reader *reader) {
    TestScript *found = reader->found;
    bool has_runner = found->invocations.count > reader->first_invocation;
    for (size_t i = reader->first_step; !has_runner && i < found->steps.count; i++) {
        found->steps.items[i].is_unsure |= found->steps.items[i].kind == STEP_TEST;
        found->steps.items[i].kind = STEP_LEFT_OUT;
    }
    return has_runner;
}

// Only the manager knows in which order packages are built, so that is left to it.
static void read_members(Reader *reader, const ManagerCall *call, const char *name) {
    size_t before = reader->found->steps.count;
    bool is_build = name_means_build(str_of(name));
    bool is_followed = false;
    Strings members = is_build ? (Strings){0} : manager_members(reader->arena, call);
    array_each (member, &members) {
        Reader inner = *reader;
        inner.first_step = reader->found->steps.count;
        inner.first_invocation = reader->found->invocations.count;
        is_followed |= read_script(inner, *member, name, call->arguments);
        if (finish_package(&inner))
            note_tests(reader, before, false);
    }
    if (!is_followed)
        add_step(reader, reader->command, false, is_build ? EFFECT_BUILDS : EFFECT_NONE);
}

static bool starts_command(const Reader *reader, Words words) {
    Word word = words.items[0];
    return word_is_assignment(word.text.data) || program_framework(word) ||
           manager_is_called(word) || word_is_program(word, prefixes) ||
           word_is_program(word, launchers) || program_compiles((Words){&word, 1}) ||
           program_wrapped_framework(reader->arena, reader->current, words, &(size_t){0}) ||
           word_is_program(word, "node tsx ts-node sh bash tape tap ava uvu jasmine qunit");
}

// What follows npm, yarn or pnpm: a script, or a program of a dependency.
static void read_manager(Reader *reader, Words words) {
    ManagerCall call = manager_read(reader->arena, reader->current, words);
    if (call.command.count == 0)
        return;
    Str first = call.command.items[0].text;
    const char *name = str_is(first, "t") ? "test" : first.data;
    if (call.is_for_members)
        read_members(reader, &call, name);
    else if (read_script(*reader, call.folder, name, call.arguments))
        return;
    else if (starts_command(reader, call.command) ||
             (!word_is_program(words.items[0], "npm") &&
              package_find(reader->arena, call.folder, name)))
        read_command(reader, call.command);
    // Otherwise it is the manager's own command, such as `audit`, or a script that is not there.
    else if (reader->depth > 0)
        add_step(reader, reader->command, false, EFFECT_NONE);
}

// As in `run-s lint test:*`, or `run-s "unit -- --exit"`.
static void read_scripts(Reader *reader, Words names) {
    Arena *arena = reader->arena;
    const char *package = package_nearest(arena, reader->current);
    ManifestMembers scripts =
        package ? package_members(arena, package, "scripts") : (ManifestMembers){0};
    array_each (name, &names) {
        const char *text = name->text.data;
        Words call = words_next_command(arena, &text, &(Str){0});
        Words arguments = words_from(call, words_have(call, "--") ? 2 : 1);
        array_each (script, &scripts)
            if (call.count && glob_matches(call.items[0].text.data, script->name))
                read_script(*reader, package, script->name, arguments);
    }
}

static void read_node(Reader *reader, Words command) {
    Arena *arena = reader->arena;
    Words words = words_from(command, 1);
    bool is_own_runner = words_have(words, "--test");
    if (is_own_runner)
        words = flags_without_dropped(arena, &framework_node_test, words);
    Words flags = {0};
    Words operands = {0};
    for (size_t i = 0; i < words.count; i++) {
        bool is_nodes = (is_own_runner || operands.count == 0) &&
                        (word_is_flag(words.items[i]) ||
                         (i > 0 && str_is_one_of(words.items[i - 1].text, node_options)));
        array_push(arena, is_nodes ? &flags : &operands, words.items[i]);
    }
    const char *node_flags =
        format(arena, "%s%s", word_is_program(command.items[0], "tsx") ? " --import=tsx" : "",
               words_as_typed(arena, flags));
    const char *first = operands.count ? operands.items[0].text.data : NULL;
    Words rest = words_from(operands, 1);
    if (is_own_runner)
        add_invocation(reader, &framework_node_test, node_flags, operands, (Words){0});
    else if (first && words_have(flags, "--run"))
        read_script(*reader, reader->current, first, words_from(rest, 1));
    else if (first && program_framework(operands.items[0]))
        add_invocation(reader, program_framework(operands.items[0]), node_flags, rest, (Words){0});
    else if (first && program_runs_jest(arena, path_join(arena, reader->current, first)))
        add_invocation(reader, &framework_jest, "", rest,
                       (Words){command.items, command.count - rest.count});
    else if (first)
        add_other_command(reader, command);
    else
        add_step(reader, command, false, EFFECT_NONE);
}

// nyc preloads modules, such as a compiler's hook, that the tests cannot do without. It does so in
// every process beneath it, whatever that one's working folder.
static void add_nyc_modules(Reader *reader, Words flags) {
    Arena *arena = reader->arena;
    ManifestMembers modules =
        manifest_leaves(arena, path_join(arena, reader->current, "package.json"), "nyc", ' ');
    static const char *const files[] = {".nycrc", ".nycrc.json"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        ManifestMembers own =
            manifest_members(arena, path_join(arena, reader->current, files[i]), "require");
        array_each (module, &own)
            array_push(arena, &modules, (ManifestMember){"nyc require", module->text});
    }
    for (size_t i = 1; i < flags.count; i++) {
        Str text = flags.items[i].text;
        if (str_starts_with(text, STR("--require=")))
            array_push(arena, &modules,
                       (ManifestMember){"nyc require", strchr(text.data, '=') + 1});
        else if (str_is_one_of(flags.items[i - 1].text, "--require -i"))
            array_push(arena, &modules, (ManifestMember){"nyc require", text.data});
    }
    array_each (module, &modules)
        if (str_starts_with(str_of(module->name), STR("nyc require")) &&
            word_is_plain(str_of(module->text)))
            add_export(reader,
                       format(arena,
                              "export NODE_OPTIONS=\"$NODE_OPTIONS --require "
                              "\\\"$(NODE_OPTIONS= node -p 'require.resolve(\"%s\")')\\\"\"",
                              module->text));
}

// `istanbul cover _mocha --report lcov -- test` gives Mocha only what follows the dashes.
static Words without_istanbuls_flags(Arena *arena, Words command) {
    Words kept = {0};
    bool is_passing = false;
    array_each (word, &command) {
        if (is_passing || kept.count == 0)
            array_push(arena, &kept, *word);
        is_passing |= str_is(word->text, "--");
    }
    return kept;
}

static bool is_installed_program(const Reader *reader, Word word) {
    return word.text.size > 0 && word.text.data[0] != '.' &&
           path_find_above(reader->arena, reader->current,
                           format(reader->arena, "node_modules/.bin/%s", word.text.data));
}

// The command that a prefix runs; empty when there is none, as in `nyc report`.
static Words after_prefix(const Reader *reader, Words words) {
    for (size_t i = 1; i < words.count; i++)
        if (starts_command(reader, words_from(words, i)))
            return words_from(words, i);
    if (words.count > 1 && !word_is_flag(words.items[1]) &&
        word_is_program(words.items[0], "cross-env env exec time"))
        return words_from(words, 1);
    for (size_t i = 1; i < words.count; i++)
        if (is_installed_program(reader, words.items[i]))
            return words_from(words, i);
    return (Words){0};
}

static void read_prefixed(Reader reader, Words words) {
    Word first = words.items[0];
    Words rest = after_prefix(&reader, words);
    Words own = {words.items, words.count - rest.count};
    if (rest.count && word_is_program(first, launchers))
        reader.launcher =
            format(reader.arena, "%s%s", reader.launcher, words_as_typed(reader.arena, own));
    if (word_is_program(first, "nyc"))
        add_nyc_modules(&reader, own);
    if (word_is_program(first, "istanbul"))
        rest = without_istanbuls_flags(reader.arena, rest);
    if (rest.count)
        read_command(&reader, rest);
    else
        add_step(&reader, words, word_is_program(first, launchers), EFFECT_NONE);
}

static void read_cd(Reader *reader, Words words) {
    Arena *arena = reader->arena;
    const char *folder;
    reader->preamble = format(arena, "%s%s && ", reader->preamble, words_as_typed(arena, words));
    if (words.count == 2 &&
        !path_resolve(arena, path_join(arena, reader->current, words.items[1].text.data), &folder))
        reader->current = folder;
}

static void read_command(Reader *reader, Words words) {
    if (words.count == 0)
        return;
    reader->command = words;
    Reader inner = *reader;
    Word first = words.items[0];
    Words rest = words_from(words, 1);
    size_t size = 0;
    const NodeFramework *wrapped =
        program_wrapped_framework(reader->arena, reader->current, words, &size);
    if (word_is_assignment(first.text.data)) {
        add_export(&inner, format(reader->arena, "export %.*s", STR_ARG(first.typed)));
        read_command(&inner, rest);
    } else if (first.typed.data[0] == '(' && str_ends_with(first.typed, STR(")"))) {
        read_text(&inner,
                  str_terminated(reader->arena, str_slice(first.typed, 1, first.typed.size - 1)));
    } else if (word_is_program(first, prefixes) || word_is_program(first, launchers)) {
        read_prefixed(inner, words);
    } else if (manager_is_called(first)) {
        read_manager(reader, words);
    } else if (word_is_program(first, "run-s run-p npm-run-all")) {
        read_scripts(reader, rest);
    } else if (word_is_program(first, "node tsx")) {
        read_node(reader, words);
    } else if (word_is_program(first, "export")) {
        add_export(reader, words_as_typed(reader->arena, words));
    } else if (word_is_program(first, "cd")) {
        read_cd(reader, words);
    } else if (program_framework(first)) {
        add_invocation(reader, program_framework(first), "", rest, (Words){0});
    } else if (wrapped) {
        add_invocation(reader, wrapped, "", words_from(words, size), (Words){words.items, size});
    } else if (word_is_program(first, "echo printf cat") && strchr(reader->tail, '>') &&
               !str_contains_any(str_of(reader->tail), ">&|/dev/")) {
        add_step(reader, words, false, EFFECT_COPIES);
    } else if (word_is_program(first, "test [")) {
        // With more after it, it may only choose what runs.
        add_step(reader, words, reader->is_last, EFFECT_NONE);
    } else if (!word_is_program(first, silent_commands)) {
        add_other_command(reader, words);
    }
}

// The text after the words of a command, up to the end of what `|` and `||` join to it.
static const char *tail_of(Arena *arena, Words words, const char *cursor, Str after) {
    while (*cursor && str_is_one_of(after, "| ||"))
        words_next_command(arena, &cursor, &after);
    const char *start = array_last(&words).typed.data + array_last(&words).typed.size;
    return str_terminated(arena, (Str){start, (size_t)(after.data - start)});
}

// The parts of a loop or a condition make no sense apart, so a build that has one is one step.
static bool read_compound(Reader *reader, const char *text) {
    bool is_compound = false;
    for (const char *cursor = text; reader->is_in_build && *cursor;) {
        Words words = words_next_command(reader->arena, &cursor, &(Str){0});
        is_compound |= words.count && word_is_program(words.items[0], "if for while case { [ test");
    }
    reader->tail = "";
    if (is_compound)
        add_step(reader, (Words){&(Word){str_of(text), str_of(text)}, 1}, false, EFFECT_BUILDS);
    return is_compound;
}

static void read_text(Reader *reader, const char *text) {
    const Reader outer = *reader;
    if (read_compound(reader, text))
        return;
    for (Str before = STR(""), after; *text; before = after) {
        Words words = words_next_command(reader->arena, &text, &after);
        bool decides = !*text || str_is_one_of(str_trim(after), "&& |");
        bool is_tail = str_contains(before, STR("|"));
        reader->is_left_out = outer.is_left_out || !decides || is_tail;
        reader->is_aside = outer.is_aside || is_tail || (str_is(after, "&") && !outer.is_in_build);
        reader->may_fail = outer.may_fail || !decides;
        reader->is_last = !*text;
        reader->is_piped = outer.is_piped || str_is(after, "|");
        reader->tail = words.count ? tail_of(reader->arena, words, text, after) : "";
        read_command(reader, words);
    }
}

void script_read(Arena *arena, const char *folder, const char *text, TestScript *script) {
    Reader reader = {arena,         script, script->steps.count, script->invocations.count,
                     folder,        folder, .preamble = "",      .exports = "",
                     .launcher = ""};
    read_text(&reader, text);
    finish_package(&reader);
}
