// Lays the flags over darn.yml, then chooses the root and looks every path up.
#include "project/config.h"

#include "os/file.h"
#include "project/allowance.h"
#include "project/glob.h"
#include "project/test_package.h"
#include "project/variables.h"
#include "text/regex.h"
#include "text/secret.h"
#include "text/spelling.h"
#include "text/words.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const char *folder; // of the flags; absolute
    ConfigSettings settings;
    ConfigValues files;
    Config *config;
} Loader;

static Error *read_file(Loader *loader, const Flags *flags) {
    Arena *arena = loader->arena;
    const char *name = flags->config ? flags->config : "darn.yml";
    if (!flags->config && !file_exists(path_join(arena, loader->folder, name)))
        name = "darn.yaml";
    const char *path = path_join(arena, loader->folder, name);
    if (!file_exists(path))
        return flags->config ? error_new(arena, ERROR_INPUT, "give the path of a darn.yml",
                                         "--config names %s, which does not exist", name)
                             : NULL;
    // A linked darn.yml belongs to the folder of the link.
    TRY(path_resolve(arena, path_folder(arena, path), &loader->config->root));
    loader->config->file = path_join(arena, loader->config->root, path_name(path));
    if (flags->folder && strcmp(flags->folder, ".") != 0)
        name = path_join(arena, flags->folder, name);
    return settings_read(arena, loader->config->file, name, &loader->settings);
}

static void override(const Loader *loader, ConfigValue *setting, const char *flag,
                     const char *text) {
    if (text && *text)
        *setting = (ConfigValue){text, flag, loader->folder};
}

static ConfigValues flag_list(const Loader *loader, const char *flag, Strings texts) {
    ConfigValues list = {0};
    array_each (text, &texts)
        array_push(loader->arena, &list, (ConfigValue){*text, flag, loader->folder});
    return list;
}

static int count_subjects(const ConfigSettings *settings) {
    return (settings->programs.count > 0) + !!settings->function.text + !!settings->command.text;
}

static Error *apply_flags(Loader *loader, const Flags *flags) {
    ConfigSettings *settings = &loader->settings;
    override(loader, &settings->cases, "--cases", flags->cases);
    override(loader, &settings->compare, "--compare", flags->compare);
    override(loader, &settings->extract, "--extract", flags->extract);
    override(loader, &settings->test_command, "--test-command", flags->test_command);
    override(loader, &settings->reference, "--reference", flags->reference);
    override(loader, &settings->relation_order, "--relation-order", flags->relation_order);
    override(loader, &settings->grammar, "--grammar", flags->grammar);
    if (flags->grammar)
        settings->fields.count = 0;
    if (flags->examples.count)
        settings->examples = (Examples){0};
    array_each (text, &flags->examples)
        array_push(loader->arena, &settings->examples,
                   (Example){{VALUE_TEXT, .text = str_of(*text)}, "--example"});
    loader->files = flag_list(loader, "the command line", flags->files);

    ConfigSettings subject = {.programs = flag_list(loader, "--program", flags->programs)};
    override(loader, &subject.function, "--function", flags->function);
    override(loader, &subject.command, "--command", flags->command);
    if (count_subjects(&subject) > 1)
        return error_new(loader->arena, ERROR_INPUT,
                         "keep one of --program, --function and --command",
                         "the flags name more than one subject");
    if ((settings->cases.text || settings->relations.count ||
         (settings->reference.text && loader->files.count)) &&
        !count_subjects(&subject) && !count_subjects(settings)) {
        if (loader->files.count == 0)
            return error_new(loader->arena, ERROR_INPUT,
                             "name it with --program FILE, or with `subject: {program: FILE}` in "
                             "darn.yml",
                             settings->cases.text
                                 ? "%s is given, but no program to run on the cases"
                                 : "%s: there are relations, but no subject that they are about",
                             settings->cases.text ? settings->cases.origin
                                                  : settings->relations.items[0].origin);
        subject.programs = loader->files;
    }
    loader->config->has_subject_flag = count_subjects(&subject);
    if (loader->config->has_subject_flag) {
        settings->programs = subject.programs;
        settings->function = subject.function;
        settings->command = subject.command;
    }
    return NULL;
}

// Leaves only the file in the setting.
static Error *split_function(Loader *loader) {
    ConfigValue *function = &loader->settings.function;
    if (!function->text)
        return NULL;
    const char *colon = strrchr(function->text, ':');
    if (!colon || colon == function->text || !colon[1])
        return error_new(loader->arena, ERROR_INPUT, "write it as in stats.py:mid",
                         "%s takes FILE:NAME, not `%s`", function->origin, function->text);
    loader->config->function_name = colon + 1;
    function->text = format(loader->arena, "%.*s", (int)(colon - function->text), function->text);
    return NULL;
}

typedef enum { WANT_FILE, WANT_FOLDER, WANT_EITHER } Wanted;

static Error *look_up(Arena *arena, const ConfigValue *setting, Wanted wanted,
                      const char **resolved) {
    const char *path = path_join(arena, setting->folder, setting->text);
    const char *cause = NULL;
    if (!*setting->text || !file_exists(path))
        cause = "does not exist";
    else if (wanted == WANT_FILE && file_is_folder(path))
        cause = "is a folder, not a file";
    else if (wanted == WANT_FOLDER && !file_is_folder(path))
        cause = "is a file, not a folder";
    if (!cause)
        return path_resolve(arena, path, resolved);
    return error_new(arena, ERROR_INPUT,
                     format(arena, "correct the path; it is relative to %s", setting->folder),
                     "%s names %s, which %s", setting->origin, setting->text, cause);
}

// Moves the root to a subject that lies outside it, unless settings depend on where it is.
static Error *choose_root(Loader *loader) {
    ConfigSettings *settings = &loader->settings;
    ConfigValues files = settings->programs;
    if (settings->function.text)
        files = (ConfigValues){.items = &settings->function, .count = 1};
    const char *common = NULL;
    bool outside = false;
    array_each (file, &files) {
        const char *path = NULL;
        TRY(look_up(loader->arena, file, WANT_FILE, &path));
        outside |= !path_beneath(loader->config->root, path);
        common = common ? common : path_folder(loader->arena, path);
        while (strcmp(common, "/") != 0 && !path_beneath(common, path))
            common = path_folder(loader->arena, common);
    }
    bool pinned = settings->build_command.text || settings->test_command.text ||
                  (settings->sources.count && !loader->config->has_subject_flag);
    if (outside && !pinned) {
        loader->config->root = common;
        settings->sources.count = 0;
    }
    return NULL;
}

// Moves the root up from a package that holds only tests, unless the user has said what to run.
static void leave_test_package(Loader *loader) {
    Arena *arena = loader->arena;
    Config *config = loader->config;
    ConfigSettings *settings = &loader->settings;
    bool is_chosen = config->file || count_subjects(settings) || settings->test_command.text;
    array_each (file, &loader->files)
        is_chosen |= !str_starts_with(str_of(file->text), STR("../"));
    const char *top = is_chosen ? NULL : test_package_root(arena, config->root);
    const char *inner = top ? path_beneath(top, config->root) : NULL;
    if (!inner || strchr(inner, '\''))
        return;
    override(loader, &settings->test_command, "package.json",
             format(arena, "cd './%s' && npm test", inner));
    config->root = top;
}

static Error *outside_root(const Loader *loader, const ConfigValue *setting) {
    return error_new(loader->arena, ERROR_INPUT,
                     "run darn, or keep darn.yml, in a folder that holds all of the source",
                     "%s names %s, which is outside the project in %s", setting->origin,
                     setting->text, loader->config->root);
}

static Error *find_source(const Loader *loader, const ConfigValue *setting, Wanted wanted,
                          const char **relative) {
    const char *path = NULL;
    TRY(look_up(loader->arena, setting, wanted, &path));
    *relative = path_beneath(loader->config->root, path);
    return *relative ? NULL : outside_root(loader, setting);
}

static Error *find_sources(const Loader *loader, ConfigValues list, Wanted wanted, Strings *paths) {
    array_each (setting, &list) {
        const char *path = NULL;
        TRY(find_source(loader, setting, wanted, &path));
        if (!strings_contain(*paths, path))
            array_push(loader->arena, paths, path);
    }
    return NULL;
}

static Error *find_paths(const Loader *loader) {
    const ConfigSettings *settings = &loader->settings;
    Config *config = loader->config;
    TRY(find_sources(loader, settings->programs, WANT_FILE, &config->programs));
    TRY(find_sources(loader, loader->files, WANT_EITHER, &config->files));
    if (settings->function.text)
        TRY(find_source(loader, &settings->function, WANT_FILE, &config->function_file));
    if (settings->cases.text)
        TRY(look_up(loader->arena, &settings->cases, WANT_FOLDER, &config->cases));
    if (settings->reference.text)
        TRY(look_up(loader->arena, &settings->reference, WANT_FILE, &config->reference));
    for (size_t i = 0; i < settings->sources.count; i++) {
        const ConfigValue *source = &settings->sources.items[i];
        const char *pattern = source->text;
        if (*pattern == '/')
            pattern = path_beneath(config->root, pattern);
        if (!pattern || strstr(format(loader->arena, "/%s/", pattern), "/../"))
            return outside_root(loader, source);
        array_push(loader->arena, &config->sources, pattern);
    }
    return NULL;
}

// `words` has spaces between them, and the first is the default. `listed` has them for a sentence.
static Error *read_choice(Arena *arena, const ConfigValue *setting, const char *words,
                          const char *listed, unsigned *choice) {
    Str rest = str_of(words);
    Str word;
    for (*choice = 0; str_next(&rest, ' ', &word); ++*choice)
        if (!setting->text || str_is(word, setting->text))
            return NULL;
    const char *nearest = spelling_nearest(arena, str_of(setting->text), words);
    return error_new(arena, ERROR_INPUT,
                     nearest ? format(arena, "did you mean `%s`?", nearest)
                             : "choose one of them; the first is the default",
                     "%s takes %s, not `%s`", setting->origin, listed, setting->text);
}

static Error *read_inputs(Arena *arena, const ConfigSettings *settings, Config *config) {
    enum { DEFAULT_GENERATED = 200, MOST_GENERATED = 100000 };
    const ConfigValue *generate = &settings->generate;
    const ConfigValue *grammar = &settings->grammar;
    Value count = {VALUE_INTEGER, .integer = DEFAULT_GENERATED};
    if (generate->text &&
        !(value_parse_number(str_of(generate->text), &count) && count.kind == VALUE_INTEGER &&
          count.integer >= 0 && count.integer <= MOST_GENERATED))
        return error_new(arena, ERROR_INPUT, "write how many inputs to make, such as 200",
                         "%s takes a whole number from 0 to %d, not `%s`", generate->origin,
                         MOST_GENERATED, generate->text);
    if (grammar->text && settings->fields.count)
        return error_new(arena, ERROR_INPUT, "keep one of the two",
                         "%s describes the inputs, and so does `fields`", grammar->origin);
    config->generate = (size_t)count.integer;
    config->grammar = grammar->text ? path_join(arena, grammar->folder, grammar->text) : NULL;
    config->fields = settings->fields;
    config->examples = settings->examples;
    config->relations = settings->relations;
    return read_choice(arena, &settings->relation_order, "adaptive violations paths listed",
                       "adaptive, violations, paths or listed", &config->relation_order);
}

static Error *check_extract(Arena *arena, const ConfigValue *setting) {
    Regex *regex = NULL;
    if (setting->text)
        TRY(regex_open(arena, setting->origin, setting->text, &regex));
    regex_close(regex);
    return NULL;
}

static Error *read_timeout(Arena *arena, const ConfigValue *setting, double *seconds) {
    enum { LONGEST = 24 * 60 * 60 };
    char *end = NULL;
    *seconds = setting->text ? strtod(setting->text, &end) : 0;
    if (!setting->text || (!*end && *seconds > 0 && *seconds <= LONGEST))
        return NULL;
    return error_new(arena, ERROR_INPUT, "write a number with no unit, such as 2.5",
                     "%s takes seconds, above 0 and up to a day, not `%s`", setting->origin,
                     setting->text);
}

static Error *read_configure_options(Arena *arena, const ConfigSettings *settings,
                                     Strings *options) {
    const ConfigValue *setting = &settings->configure_options;
    if (!setting->text)
        return NULL;
    if (settings->build_command.text)
        return error_new(arena, ERROR_INPUT, "move the options into that command",
                         "%s has no effect beside `tests.build`", setting->origin);
    if (words_split(arena, setting->text, options) && options->count &&
        (options->items[0][0] == '-' || strchr(options->items[0], '=')))
        return NULL;
    return error_new(
        arena, ERROR_INPUT,
        "write it as in `configure: -DWITH_ZLIB=ON`, or give whole commands as `tests.build`",
        "%s takes options, with nothing for a shell to expand, not `%s`", setting->origin,
        setting->text);
}

Error *config_load(Arena *arena, const Flags *flags, Config *config) {
    *config = (Config){.test_patterns = flags->test_patterns, .sanitizes = flags->sanitizes};
    Loader loader = {.arena = arena, .config = config};
    const char *folder = flags->folder && *flags->folder ? flags->folder : ".";
    if (!file_is_folder(folder))
        return error_new(arena, ERROR_INPUT, "give the folder of a project", "%s is not a folder",
                         folder);
    TRY(path_resolve(arena, folder, &loader.folder));
    config->root = loader.folder;
    TRY(read_file(&loader, flags));
    TRY(apply_flags(&loader, flags));
    TRY(split_function(&loader));
    TRY(choose_root(&loader));
    leave_test_package(&loader);
    TRY(find_paths(&loader));
    TRY(read_choice(arena, &loader.settings.compare, "lines exact tokens", "lines, exact or tokens",
                    &config->compare));
    TRY(read_inputs(arena, &loader.settings, config));
    TRY(check_extract(arena, &loader.settings.extract));
    TRY(read_timeout(arena, &loader.settings.timeout, &config->timeout));
    TRY(read_configure_options(arena, &loader.settings, &config->configure_options));
    TRY(allowance_read(arena, &loader.settings.allow, config->root, &config->permits));
    config->extract = loader.settings.extract.text;
    config->command = loader.settings.command.text;
    config->build_command = loader.settings.build_command.text;
    config->test_command = loader.settings.test_command.text;
    secret_learn(variables_of_project(arena, config));
    return NULL;
}

bool config_allows_editing(const Config *config, const char *path) {
    bool in_sources = config->sources.count == 0;
    for (size_t i = 0; i < config->sources.count && !in_sources; i++)
        in_sources = glob_matches(config->sources.items[i], path);
    bool in_files = config->files.count == 0;
    for (size_t i = 0; i < config->files.count && !in_files; i++)
        in_files = !*config->files.items[i] || path_beneath(config->files.items[i], path);
    return in_sources && in_files;
}
