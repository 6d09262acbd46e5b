#include "run/node/programs.h"

#include "os/file.h"
#include "run/node/manifest.h"

static const char compilers[] = "tsc babel swc tsup rollup esbuild";
static const char bundlers[] = "webpack browserify microbundle unbuild tsdown tshy bunchee pkgroll "
                               "rolldown terser uglifyjs buble sucrase svelte-package tsgo";
// These build only when they are told to, as in `vite build`.
static const char toolkits[] = "vite parcel tsdx dts rslib kcd-scripts bob make gulp grunt";
static const char removers[] = "rm rimraf del del-cli premove";
static const char copiers[] = "mkdir mkdirp cp cpy cpx ncp copyfiles mv ln chmod touch";
// Linters, type checkers, reporters and their like.
static const char checkers[] =
    "eslint prettier standard semistandard ts-standard xo jshint jscs jslint tslint biome oxlint "
    "oxfmt dprint rome gts stylelint markdownlint markdownlint-cli2 remark cspell "
    "editorconfig-checker eclint lint-staged commitlint knip publint attw depcheck "
    "dependency-check installed-check lockfile-lint size-limit bundlesize evalmd aud tsd tstyche "
    "dtslint flow vue-tsc svelte-check type-coverage codecov coveralls istanbul nyc c8 typedoc "
    "jsdoc git husky karma playwright cypress";
static const char shell_words[] = "if then elif else fi for while until do done case esac { } ! [[";
static const char build_words[] = "build|compile|bundle|transpile";
static const char other_work_words[] = "lint|format|prettier|style|audit|docs|clean|bench";

typedef struct {
    const char *programs;
    const char *subcommand; // or NULL
    const char *plugin;     // a package without which it starts another runner, or NULL
    const NodeFramework *framework;
} RunnerWrapper;

static const RunnerWrapper wrappers[] = {
    {"react-scripts craco react-app-rewired rescripts razzle tsdx dts kcd-scripts", "test", NULL,
     &framework_jest},
    {"vue-cli-service", "test:unit", "@vue/cli-plugin-unit-jest", &framework_jest},
    {"ts-mocha", NULL, NULL, &framework_mocha},
};

const NodeFramework *program_framework(Word word) {
    for (const NodeFramework *const *framework = frameworks; *framework; framework++)
        if (word_is_program(word, (*framework)->programs))
            return *framework;
    return NULL;
}

const NodeFramework *program_wrapped_framework(Arena *arena, const char *folder, Words command,
                                               size_t *size) {
    for (const RunnerWrapper *each = wrappers; each < wrappers + COUNT_OF(wrappers); each++) {
        *size = each->subcommand ? 2 : 1;
        if (command.count >= *size && word_is_program(command.items[0], each->programs) &&
            (!each->subcommand || str_is(command.items[1].text, each->subcommand)) &&
            (!each->plugin || package_find(arena, folder, each->plugin)))
            return each->framework;
    }
    return NULL;
}

bool program_runs_jest(Arena *arena, const char *path) {
    Str text;
    return !file_read(arena, path, SOURCE_SIZE_LIMIT, &text) &&
           str_contains(text, STR("\njest.run(")) && str_contains(text, STR("process.argv"));
}

bool name_means_build(Str name) {
    return str_contains_any(name, build_words) && !str_contains(name, STR("test")) &&
           !name_means_other_work(name);
}

bool name_means_other_work(Str name) {
    return str_contains_any(name, other_work_words) && !str_contains(name, STR(".test."));
}

// The command from the word that says what it does, as `build.js` in `node build.js`.
static Words from_subject(Words command) {
    if (!word_is_program(command.items[0], "node tsx ts-node sh bash shx"))
        return command;
    for (size_t i = command.count; i-- > 1;)
        if (word_is_flag(command.items[i]) && str_is_one_of(command.items[i].text, "-e -p -c"))
            return command;
    for (size_t i = 1; i < command.count; i++)
        if (!word_is_flag(command.items[i]) &&
            !str_is_one_of(command.items[i - 1].text, "-r --require --import --loader"))
            return words_from(command, i);
    return command;
}

static bool emits_nothing(Words command) {
    return words_have(command, "--noEmit") || words_have(command, "--watch");
}

bool program_compiles(Words command) {
    return word_is_program(from_subject(command).items[0], compilers) && !emits_nothing(command);
}

ScriptEffect program_effect(Words command, bool is_in_build) {
    Words words = from_subject(command);
    Word first = words.items[0];
    Str name = str_of(path_name(first.text.data));
    if (word_is_program(first, removers))
        return EFFECT_REMOVES;
    if (word_is_program(first, copiers))
        return EFFECT_COPIES;
    if (word_is_program(first, checkers) || name_means_other_work(name) || emits_nothing(words))
        return EFFECT_NONE;
    bool is_told = words.count > 1 && name_means_build(words.items[1].text);
    return is_in_build || word_is_program(first, compilers) || word_is_program(first, bundlers) ||
                   (is_told && word_is_program(first, toolkits)) || name_means_build(name)
               ? EFFECT_BUILDS
               : EFFECT_NONE;
}

bool program_may_be_test(Arena *arena, Words command) {
    Word first = from_subject(command).items[0];
    const char *const known[] = {compilers, bundlers,   removers,   copiers,
                                 checkers,  "vite cat", shell_words};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (word_is_program(first, known[i]))
            return false;
    // test/format.js tests formatting, where scripts/format.js does it.
    const char *folder = path_name(path_folder(arena, first.text.data));
    return str_is_one_of(str_of(folder), "test tests spec") ||
           !name_means_other_work(str_of(path_name(first.text.data)));
}
