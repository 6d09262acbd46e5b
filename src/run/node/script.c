// This is no shell. It only splits text into commands and words, and keeps each word as it was
// typed, so that the real shell expands the patterns and variables later.
#include "run/node/script.h"

#include "os/file.h"
#include "project/glob.h"
#include "run/node/manifest.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_SCRIPT = 8 };

static const char wrappers[] = "cross-env env npx nyc c8 exec time";
static const char managers[] = "npm yarn pnpm";
static const char compilers[] = "tsc babel swc tsup rollup esbuild";
// These judge the text or the package, make or move files, or report. Any other may be a test.
static const char other_tools[] =
    "eslint prettier standard semistandard ts-standard xo jshint jscs jslint tslint biome oxlint "
    "oxfmt dprint rome gts stylelint markdownlint markdownlint-cli2 remark cspell "
    "editorconfig-checker "
    "eclint lint-staged commitlint knip publint attw depcheck dependency-check installed-check "
    "lockfile-lint size-limit bundlesize evalmd aud tsd tstyche dtslint flow tsgo vue-tsc "
    "type-coverage codecov coveralls istanbul webpack vite browserify microbundle unbuild tsdown "
    "tshy bunchee pkgroll terser uglifyjs typedoc jsdoc rm rimraf del del-cli premove shx mkdir "
    "mkdirp cp cpy mv cat chmod touch git husky karma playwright cypress";
static const char other_script_words[] = "lint format prettier style audit docs clean bench";
static const char shell_words[] = "if then elif else fi for while until do done case esac { } ! [[";
static const char silent_commands[] = "echo printf true : test [ exit set";
static const char node_options[] =
    "-r --require --import --loader --experimental-loader -C --conditions --env-file "
    "--test-name-pattern --test-skip-pattern --test-timeout --test-shard --test-global-setup "
    "--env-file-if-exists --disable-warning";

typedef struct {
    Str typed;
    Str text; // without its quotes
} Word;

typedef Array(Word) Words;

typedef struct {
    Arena *arena;
    const char *folder;
    Members scripts;
    TestScript *found;
    size_t first_step, first_invocation; // of those that this text adds
    const char *preamble;
    const char *build; // the preamble with the steps that compile
    int depth;
    Words command;    // the one that is being read
    bool is_left_out; // its status does not decide the script's, or it is in a script that lints
} Reader;

static Word next_word(Arena *arena, const char **cursor) {
    const char *at = *cursor;
    Buffer text = {.arena = arena};
    int brackets = 0;
    for (char quote = 0; *at && (quote || brackets || !strchr(" \t\n;&|", *at)); at++) {
        brackets += quote ? 0 : (*at == '(') - (*at == ')' && brackets);
        if (*at == '\\' && quote != '\'' && at[1])
            buffer_add_byte(&text, *++at);
        else if (*at == quote || (!quote && strchr("\"'", *at)))
            quote = (char)(quote ? 0 : *at);
        else
            buffer_add_byte(&text, *at);
    }
    Word word = {{*cursor, (size_t)(at - *cursor)}, buffer_str(&text)};
    *cursor = at;
    return word;
}

// The words up to the next operator or redirection. `*after` gets that operator.
static Words next_command(Arena *arena, const char **cursor, Str *after) {
    Words words = {0};
    bool is_redirected = false;
    while (*(*cursor += strspn(*cursor, " \t")) && !strchr("\n;&|", **cursor)) {
        Word word = next_word(arena, cursor);
        // As in 2>&1.
        if (str_ends_with(word.typed, STR(">")) && **cursor == '&')
            ++*cursor;
        is_redirected |= word.typed.data[isdigit((unsigned char)*word.typed.data) != 0] == '>';
        if (!is_redirected)
            array_push(arena, &words, word);
    }
    *after = (Str){*cursor, strspn(*cursor, "\n;&|")};
    *cursor += after->size;
    return words;
}

static Words words_from(Words words, size_t start) {
    return start < words.count ? (Words){words.items + start, words.count - start} : (Words){0};
}

static const char *as_typed(Arena *arena, Words words) {
    Buffer text = {.arena = arena};
    array_each (word, &words)
        buffer_format(&text, " %.*s", STR_ARG(word->typed));
    return buffer_str(&text).data;
}

static bool is_flag(Word word) {
    return str_starts_with(word.text, STR("-"));
}

static bool is_assignment(Word word) {
    size_t size = 0;
    while (isalnum((unsigned char)word.text.data[size]) || word.text.data[size] == '_')
        size++;
    return size > 0 && word.text.data[size] == '=';
}

static bool has_word(Words words, const char *text) {
    array_each (word, &words)
        if (str_is(word->text, text))
            return true;
    return false;
}

static bool is_program(Word word, const char *names) {
    return word.text.size > 0 && str_is_one_of(str_of(path_name(word.text.data)), names);
}

static const Framework *framework_called(Word word) {
    for (const Framework *const *framework = frameworks; *framework; framework++)
        if (is_program(word, (*framework)->programs))
            return *framework;
    return NULL;
}

// Jest and Vitest take --run-in-band for --runInBand.
static Str in_camel_case(Arena *arena, Str flag) {
    Buffer name = {.arena = arena};
    for (size_t i = 0; i < flag.size; i++) {
        bool is_hump = i > 2 && flag.data[i] == '-' && i + 1 < flag.size;
        buffer_add_byte(&name,
                        (char)(is_hump ? toupper((unsigned char)flag.data[++i]) : flag.data[i]));
    }
    return buffer_str(&name);
}

static bool is_listed(Arena *arena, Word word, const char *list) {
    Str name = in_camel_case(arena, (Str){word.text.data, strcspn(word.text.data, "=")});
    Str rest = str_of(list);
    for (Str item; str_next(&rest, ' ', &item);) {
        item = in_camel_case(arena, item);
        if (str_ends_with(item, STR("*")) ? str_starts_with(name, str_slice(item, 0, item.size - 1))
                                          : str_equal(name, item))
            return true;
    }
    return false;
}

// What follows one of these is no subcommand, as in `vitest --mode dev`.
static const char naming_options[] = "--mode --project --dir --root -r -t --testNamePattern";
// Each of these takes all words up to the next flag.
static const char list_options[] = "--reporters --coverageReporters --coveragePathIgnorePatterns";

static Words without_dropped(Arena *arena, const Framework *framework, Words words) {
    Words kept = {0};
    for (size_t i = 0; i < words.count; i++) {
        Word word = words.items[i];
        bool is_option = is_listed(arena, word, framework->dropped_options) &&
                         !str_is_one_of(word.text, framework->dropped_flags);
        bool is_name = i > 0 && str_is_one_of(words.items[i - 1].text, naming_options);
        if (is_name || (!is_option && !is_listed(arena, word, framework->dropped_flags))) {
            array_push(arena, &kept, word);
        } else if (is_listed(arena, word, list_options)) {
            while (i + 1 < words.count && !is_flag(words.items[i + 1]))
                i++;
        } else if (i + 1 < words.count && !strchr(word.text.data, '=')) {
            Word next = words.items[i + 1];
            bool is_number = strspn(next.text.data, "0123456789") == next.text.size;
            i += is_option ? !is_flag(next) : is_number || str_is_one_of(next.text, "true false");
        }
    }
    return kept;
}

static void add_preamble(Reader *reader, const char *command) {
    reader->preamble = format(reader->arena, "%s%s && ", reader->preamble, command);
    reader->build = format(reader->arena, "%s%s && ", reader->build, command);
}

// The steps that compile are run, since the command that follows them needs what they make.
static const char *take_build(Reader *reader) {
    for (size_t i = reader->first_step; i < reader->found->steps.count; i++)
        if (reader->found->steps.items[i].compiles)
            reader->found->steps.items[i].kind = STEP_IN_PREAMBLE;
    return reader->build;
}

static ScriptStep *add_step(Reader *reader, Words words, bool may_be_test) {
    bool is_test = may_be_test && !reader->is_left_out;
    ScriptStep step = {is_test ? STEP_TEST : STEP_LEFT_OUT, reader->folder,
                       is_test ? take_build(reader) : "", as_typed(reader->arena, words) + 1,
                       .is_early = reader->found->invocations.count == reader->first_invocation};
    array_push(reader->arena, &reader->found->steps, step);
    return &array_last(&reader->found->steps);
}

static void add_invocation(Reader *reader, const Framework *framework, const char *node_flags,
                           Words arguments) {
    // The other two compile the sources themselves.
    bool may_run_built_code = framework == &framework_mocha || framework == &framework_node_test;
    Invocation invocation = {
        framework, reader->folder,
        .preamble = may_run_built_code ? take_build(reader) : reader->preamble,
        .node_flags = node_flags,
        .arguments = as_typed(reader->arena, without_dropped(reader->arena, framework, arguments))};
    array_push(reader->arena, &reader->found->invocations, invocation);
}

static bool names_other_work(Str name) {
    Str rest = str_of(other_script_words);
    for (Str word; str_next(&rest, ' ', &word);)
        if (str_contains(name, word) && !str_contains(name, STR(".test.")))
            return true;
    return false;
}

static void read_node(Reader *reader, Words words, const char *implied_flags) {
    Arena *arena = reader->arena;
    bool is_own_runner = has_word(words, "--test");
    if (is_own_runner)
        words = without_dropped(arena, &framework_node_test, words);
    Words flags = {0};
    Words operands = {0};
    for (size_t i = 0; i < words.count; i++) {
        bool is_nodes = (is_own_runner || operands.count == 0) &&
                        (is_flag(words.items[i]) ||
                         (i > 0 && str_is_one_of(words.items[i - 1].text, node_options)));
        array_push(arena, is_nodes ? &flags : &operands, words.items[i]);
    }
    const char *node_flags = format(arena, "%s%s", implied_flags, as_typed(arena, flags));
    if (is_own_runner)
        add_invocation(reader, &framework_node_test, node_flags, operands);
    else if (operands.count && framework_called(operands.items[0]))
        add_invocation(reader, framework_called(operands.items[0]), node_flags,
                       words_from(operands, 1));
    else
        add_step(reader, reader->command,
                 operands.count && !is_program(operands.items[0], other_tools) &&
                     !names_other_work(str_of(path_name(operands.items[0].text.data))));
}

static void read_text(Reader *reader, const char *text);
static void read_command(Reader *reader, Words words);

static bool read_script(Reader *reader, const char *name, Words arguments) {
    const char *script = members_get(reader->scripts, name);
    if (!script || reader->depth == DEEPEST_SCRIPT)
        return false;
    bool was_left_out = reader->is_left_out;
    reader->is_left_out |= names_other_work(str_of(name));
    reader->depth++;
    const char *before = members_get(reader->scripts, format(reader->arena, "pre%s", name));
    read_text(reader, before ? before : "");
    read_text(reader, format(reader->arena, "%s%s", script, as_typed(reader->arena, arguments)));
    const char *after = members_get(reader->scripts, format(reader->arena, "post%s", name));
    read_text(reader, after ? after : "");
    reader->depth--;
    reader->is_left_out = was_left_out;
    return true;
}

static bool starts_command(Word word) {
    return is_assignment(word) || framework_called(word) || is_program(word, wrappers) ||
           is_program(word, managers) || is_program(word, compilers) ||
           is_program(word, "node tsx ts-node sh bash tape tap ava uvu jasmine qunit");
}

// What follows npm, yarn or pnpm: a script, or a program of a dependency.
static void read_manager(Reader *reader, Words words, bool is_npm) {
    while (words.count && str_is_one_of(words.items[0].text, "run run-script exec -s --silent --"))
        words = words_from(words, 1);
    if (words.count == 0)
        return;
    const char *name = str_is(words.items[0].text, "t") ? "test" : words.items[0].text.data;
    Words arguments = {0};
    for (size_t i = 1; i < words.count; i++)
        if (!str_is_one_of(words.items[i].text, "-- -s --silent"))
            array_push(reader->arena, &arguments, words.items[i]);
    bool is_for_workspaces = has_word(words, "--workspaces") || has_word(words, "-ws");
    if (is_for_workspaces || read_script(reader, name, arguments))
        return;
    // Otherwise it is the manager's own command, such as `audit`, or a script that is not there.
    if (starts_command(words.items[0]) ||
        (!is_npm && package_find(reader->arena, reader->folder, name)))
        read_command(reader, words);
    else if (reader->depth > 0)
        add_step(reader, reader->command, false);
}

// The variable holds for one command, but the steps that the command compiles with are kept.
static void read_assigned(Reader *reader, Words words) {
    Reader inner = *reader;
    add_preamble(&inner, format(reader->arena, "export %.*s", STR_ARG(words.items[0].typed)));
    const char *build = inner.build;
    read_command(&inner, words_from(words, 1));
    if (inner.build != build)
        reader->build = format(reader->arena, "(%s:) && ", inner.build);
}

static void read_wrapped(Reader *reader, Words words) {
    Words rest = words_from(words, 1);
    while (rest.count && !starts_command(rest.items[0]))
        rest = words_from(rest, 1);
    if (rest.count)
        read_command(reader, rest);
    else if (words.count > 1 && !is_program(words.items[0], "npx nyc c8") &&
             !is_flag(words.items[1]))
        read_command(reader, words_from(words, 1));
    else
        add_step(reader, words, false);
}

// As in `run-s lint test:*`.
static void read_scripts(Reader *reader, Words names) {
    array_each (name, &names)
        array_each (script, &reader->scripts)
            if (glob_matches(name->text.data, script->name))
                read_script(reader, script->name, (Words){0});
}

static void read_command(Reader *reader, Words words) {
    if (words.count == 0)
        return;
    reader->command = words;
    Word first = words.items[0];
    Words rest = words_from(words, 1);
    if (is_assignment(first)) {
        read_assigned(reader, words);
    } else if (is_program(first, wrappers)) {
        read_wrapped(reader, words);
    } else if (is_program(first, managers)) {
        read_manager(reader, rest, is_program(first, "npm"));
    } else if (is_program(first, "run-s run-p npm-run-all")) {
        read_scripts(reader, rest);
    } else if (is_program(first, "node tsx")) {
        read_node(reader, rest, is_program(first, "tsx") ? " --import=tsx" : "");
    } else if (is_program(first, "export cd")) {
        add_preamble(reader, as_typed(reader->arena, words));
    } else if (is_program(first, compilers) && !has_word(rest, "--noEmit")) {
        reader->build =
            format(reader->arena, "%s%s && ", reader->build, as_typed(reader->arena, words));
        add_step(reader, words, false)->compiles = true;
    } else if (framework_called(first)) {
        add_invocation(reader, framework_called(first), "", rest);
    } else if (!is_program(first, silent_commands)) {
        add_step(reader, words,
                 !is_program(first, other_tools) && !is_program(first, compilers) &&
                     !is_program(first, shell_words) && !names_other_work(first.text));
    }
}

static void read_text(Reader *reader, const char *text) {
    bool was_left_out = reader->is_left_out;
    for (Str before = STR(""), after; *text; before = after) {
        Words words = next_command(reader->arena, &text, &after);
        bool decides = !*text || str_is_one_of(str_trim(after), "&& |");
        reader->is_left_out = was_left_out || !decides || str_contains(before, STR("|"));
        read_command(reader, words);
    }
    reader->is_left_out = was_left_out;
}

void script_read(Arena *arena, const char *folder, const char *text, TestScript *script) {
    Members scripts = manifest_members(arena, path_join(arena, folder, "package.json"), "scripts");
    Reader reader = {arena, folder, scripts, script, script->steps.count, script->invocations.count,
                     "",    ""};
    read_text(&reader, text);
    // Such a script most likely starts the runner in a way that is not seen.
    if (script->invocations.count == reader.first_invocation)
        for (size_t i = reader.first_step; i < script->steps.count; i++)
            script->steps.items[i].kind = STEP_LEFT_OUT;
}
