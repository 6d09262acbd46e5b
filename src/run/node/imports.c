#include "run/node/imports.h"

#include "os/file.h"
#include "project/glob.h"
#include "project/sources.h"
#include "run/node/manifest.h"
#include "text/regex.h"
#include "text/words.h"

#include <assert.h>
#include <string.h>

static const char scripts[] = ".js .cjs .mjs .jsx";
static const char output_folders[] = "dist build built out compiled .build .tmp";
// These hold a build only in a package that has its sources elsewhere.
static const char library_folders[] = "lib libs cjs esm es umd commonjs module";
static const char *const source_folders[] = {"src", "source"};
static const char conditions[] = "import require node default module-sync";

// An import gives its keyword and its specifier. Any other path of a script, such as one that a
// test starts, gives only that.
static const char import_pattern[] =
    "\\b(require|requireActual|import|from)\\s*\\(?\\s*['\"`]([^'\"`\\s]+)['\"`]"
    "|['\"`]([\\w./-]+/[\\w.-]+\\.[cm]?js)['\"`]";

// How often the files of a package are imported.
typedef struct {
    size_t built, sources;
    bool is_listed;
} ImportCounts;

typedef struct {
    Arena *arena;
    const Config *config;
    Regex *pattern;
    bool has_aliases; // the runner may take a package's name to its sources
    Map seen;       // files, and specifiers in their folders that lead to no package of the project
    Map by_package; // of ImportCounts
    Map counters;   // by path: the field of an ImportCounts that an import of it adds to
    bool is_in_test; // the file that is being read
    Strings files;   // absolute; those that are still to be read come last
    Imports found;
} Finder;

static const char *stem_of(Arena *arena, const char *path) {
    const char *extension = path_extension(path);
    size_t cut = str_is_one_of(str_of(extension), scripts) ? strlen(extension) : 0;
    return str_terminated(arena, (Str){path, strlen(path) - cut});
}

static const char *with_ending(Arena *arena, const char *stem, const char *endings) {
    Str rest = str_of(endings);
    for (Str ending; str_next(&rest, ' ', &ending);) {
        const char *path = format(arena, "%s%.*s", stem, STR_ARG(ending));
        if (file_facts(path).is_regular)
            return path;
    }
    return NULL;
}

const char *imports_find_file(Arena *arena, const char *path) {
    if (file_facts(path).is_regular)
        return path;
    const char *file = with_ending(arena, stem_of(arena, path), NPM_EXTENSIONS);
    file = file ? file : with_ending(arena, path, ".json .node");
    return file ? file : with_ending(arena, path_join(arena, path, "index"), NPM_EXTENSIONS);
}

// Whether a leaf of "exports" is for `subpath`, under conditions that Node has.
static bool is_export_of(Arena *arena, const ManifestMember *leaf, const char *subpath) {
    bool is_for_subpath = strcmp(subpath, ".") == 0;
    Str rest = str_of(leaf->name);
    Str key;
    for (str_next(&rest, ' ', &key); str_next(&rest, ' ', &key);) {
        if (str_starts_with(key, STR(".")))
            is_for_subpath =
                str_is(key, subpath) ||
                (str_contains(key, STR("*")) && glob_matches(str_terminated(arena, key), subpath));
        else if (!str_is_one_of(key, conditions) && !str_is_one_of(key, "0 1"))
            return false;
    }
    return is_for_subpath && *leaf->text;
}

// The path that an import of a package gets. `subpath` is "." or starts with "./".
static const char *entry_of(Arena *arena, const char *package, const char *subpath) {
    const char *manifest = path_join(arena, package, "package.json");
    ManifestMembers exports = manifest_leaves(arena, manifest, "exports", ' ');
    array_each (leaf, &exports)
        if (is_export_of(arena, leaf, subpath))
            return path_without_dots(arena, package, leaf->text);
    const char *main = package_field(arena, package, "main");
    return path_without_dots(arena, package, main && strcmp(subpath, ".") == 0 ? main : subpath);
}

// That of a native module holds no scripts.
static const char *source_folder_of(Arena *arena, const char *package) {
    for (size_t i = 0; i < COUNT_OF(source_folders); i++) {
        const char *folder = path_join(arena, package, source_folders[i]);
        if (sources_find_all(arena, folder, NPM_EXTENSIONS).count)
            return folder;
    }
    return NULL;
}

// A line for each match of `import_pattern`.
static Str imports_of(const Finder *finder, const char *path) {
    Arena *scratch = arena_new();
    Buffer found = {.arena = scratch};
    Str text;
    if (!file_read(scratch, path, SOURCE_SIZE_LIMIT, &text))
        regex_capture_all(finder->pattern, text, &found);
    Str imports = str_copy(finder->arena, buffer_str(&found));
    arena_free(scratch);
    return imports;
}

// Whether a script beside the source folder, or in a library folder, is made from the sources.
static bool is_made_from(const Finder *finder, const char *sources, const char *file, Str below) {
    Arena *arena = finder->arena;
    const char *inner = path_beneath(finder->config->root, file);
    if (!inner || sources_is_test(inner))
        return false;
    // A bundle needs no other file.
    bool looks_built = below.size
                           ? imports_find_file(arena, path_join(arena, sources, below.data)) != NULL
                           : !str_contains(imports_of(finder, file), STR("\t."));
    return looks_built || sources_keep_own(arena, finder->config, (Strings){&inner, 1}).count == 0;
}

static bool is_built(const Finder *finder, const char *package, const char *path) {
    Arena *arena = finder->arena;
    const char *file = imports_find_file(arena, path);
    if (file && !path_has_extension(file, scripts))
        return false;
    if (file && with_ending(arena, stem_of(arena, file), ".ts .tsx .cts .mts"))
        return true;
    Str below = str_of(path_beneath(package, file ? file : path));
    Str top = {0};
    str_next(&below, '/', &top);
    if ((below.size || !file) &&
        (str_is_one_of(top, output_folders) || str_starts_with(top, STR("dist-"))))
        return true;
    if (below.size && !str_is_one_of(top, library_folders))
        return false;
    const char *sources = source_folder_of(arena, package);
    return sources && (!file || is_made_from(finder, sources, file, below));
}

// The folder of the project's own package that code in `folder` gets under `name`, or NULL.
static const char *own_package(Finder *finder, const char *folder, const char *name) {
    Arena *arena = finder->arena;
    const char *package = package_nearest(arena, folder);
    const char *own = package ? package_field(arena, package, "name") : NULL;
    bool is_self = own && strcmp(own, name) == 0;
    package = is_self ? package : package_find(arena, folder, name);
    const char *inner = package ? path_beneath(finder->config->root, package) : NULL;
    if (package && !inner && !is_self && !strstr(package, "/node_modules/") &&
        !finder->found.outside)
        finder->found.outside = package;
    return inner && !strstr(inner, "node_modules/") ? package : NULL;
}

static void note_path(Finder *finder, const char *path);

static void note_specifier(Finder *finder, const char *folder, const char *specifier) {
    Arena *arena = finder->arena;
    if (*specifier == '.') {
        const char *path = path_without_dots(arena, folder, specifier);
        bool is_package = file_exists(path_join(arena, path, "package.json"));
        note_path(finder, is_package ? entry_of(arena, path, ".") : path);
        return;
    }
    size_t size = strcspn(specifier, "/");
    size += *specifier == '@' && specifier[size] ? 1 + strcspn(specifier + size + 1, "/") : 0;
    Str key = str_of(format(arena, "%s:%s", folder, specifier));
    if (finder->has_aliases || strchr(specifier, ':') || map_get(&finder->seen, key))
        return;
    const char *package =
        own_package(finder, folder, str_terminated(arena, (Str){specifier, size}));
    if (package)
        note_path(finder, entry_of(arena, package, format(arena, ".%s", specifier + size)));
    else
        map_add(arena, &finder->seen, key);
}

static ImportCounts *counts_of(Finder *finder, const char *package) {
    ImportCounts *counts = map_get(&finder->by_package, str_of(package));
    if (!counts)
        map_put(finder->arena, &finder->by_package, str_of(package),
                counts = NEW(finder->arena, ImportCounts));
    return counts;
}

static void note_built(Finder *finder, const char *package, const char *path) {
    Arena *arena = finder->arena;
    ImportCounts *counts = counts_of(finder, package);
    counts->built++;
    if (counts->is_listed)
        return;
    counts->is_listed = true;
    ManifestMembers needed = manifest_leaves(arena, path_join(arena, package, "package.json"),
                                             "dependencies peerDependencies devDependencies", ' ');
    array_each (dependency, &needed)
        if (strchr(dependency->name, ' '))
            note_specifier(finder, package, strchr(dependency->name, ' ') + 1);
    array_push(arena, &finder->found.built,
               (BuiltPackage){package, path_beneath(finder->config->root, path)});
}

// A build may leave a package.json in its folder, which only says what kind of module it holds.
static const char *package_of(Arena *arena, const char *root, const char *path) {
    const char *package = package_nearest(arena, path);
    while (package && strcmp(package, root) != 0 && path_beneath(root, package) &&
           manifest_leaves(arena, path_join(arena, package, "package.json"), "name scripts", ' ')
                   .count == 0)
        package = package_nearest(arena, path_folder(arena, package));
    return package;
}

static void note_path(Finder *finder, const char *path) {
    Arena *arena = finder->arena;
    const char *inner = path_beneath(finder->config->root, path);
    size_t *counter = map_get(&finder->counters, str_of(path));
    if (counter)
        *counter += finder->is_in_test;
    if (counter || !inner || strstr(inner, "node_modules/") ||
        str_is(str_of(path_extension(path)), ".json"))
        return;
    const char *package = package_of(arena, finder->config->root, path);
    // A package's folder means its index, and no file of the same name beside it.
    bool is_package = package && strcmp(package, path) == 0;
    const char *file =
        imports_find_file(arena, is_package ? path_join(arena, path, "index") : path);
    if (package && is_built(finder, package, path)) {
        map_put(arena, &finder->counters, str_of(path), &counts_of(finder, package)->built);
        note_built(finder, package, path);
        return;
    }
    // A file at the top of a package may only pass on what is built.
    bool is_source = package && file && strchr(path_beneath(package, file), '/') &&
                     !sources_is_test(inner) && !strstr(file, "/bin/");
    counter = is_source ? &counts_of(finder, package)->sources : NEW(arena, size_t);
    *counter += finder->is_in_test;
    map_put(arena, &finder->counters, str_of(path), counter);
    if (file && path_has_extension(file, NPM_EXTENSIONS) &&
        map_add(arena, &finder->seen, str_of(file)))
        array_push(arena, &finder->files, file);
}

static void read_file(Finder *finder, const char *path) {
    Arena *arena = finder->arena;
    const char *folder = path_folder(arena, path);
    finder->is_in_test = sources_is_test(path_beneath(finder->config->root, path));
    Str rest = imports_of(finder, path);
    for (Str line; str_next(&rest, '\n', &line);) {
        const char *text = str_terminated(arena, line);
        text += strspn(text, "/"); // as in __dirname + "/../cli.js"
        const char *specifier = strchr(text, '\t');
        const char *package = specifier ? NULL : package_nearest(arena, folder);
        if (specifier)
            note_specifier(finder, folder, specifier + 1);
        else if (file_exists(path_without_dots(arena, folder, text)))
            note_path(finder, path_without_dots(arena, folder, text));
        else if (package && file_exists(path_without_dots(arena, package, text)))
            note_path(finder, path_without_dots(arena, package, text));
    }
}

static bool mentions_aliases(Str text) {
    return str_contains_any(
        text, "alias:| alias,|moduleNameMapper|conditions|tsconfigPaths|tsconfig-paths");
}

static bool configures_aliases(Arena *arena, const char *folder) {
    Strings names = folder_names(arena, folder);
    array_each (name, &names)
        if ((glob_matches("vite*.*", *name) || glob_matches("jest*.*", *name) ||
             glob_matches(".mocharc*", *name) || strcmp(*name, "package.json") == 0) &&
            mentions_aliases(file_text(arena, folder, *name)))
            return true;
    return false;
}

// The tests themselves may be built, as in `mocha dist/test`.
static void read_arguments(Finder *finder, const NodeInvocation *invocation) {
    Arena *arena = finder->arena;
    const char *text = invocation->arguments;
    Words words = words_next_command(arena, &text, &(Str){0});
    for (size_t i = 0; i < words.count; i++) {
        const char *path = path_without_dots(arena, invocation->folder, words.items[i].text.data);
        const char *inner = path_beneath(invocation->folder, path);
        bool is_excluded = i > 0 && (strstr(words.items[i - 1].text.data, "gnore") ||
                                     strstr(words.items[i - 1].text.data, "exclude"));
        if (inner && !is_excluded && path_beneath(finder->config->root, path) &&
            str_is_one_of((Str){inner, strcspn(inner, "/")}, output_folders)) {
            note_built(finder, invocation->folder, path);
            counts_of(finder, invocation->folder)->built = SIZE_MAX / 2;
        }
    }
}

Imports imports_follow(Arena *arena, const Config *config, const TestScript *script) {
    Finder finder = {arena, config, .has_aliases = configures_aliases(arena, config->root)};
    const Error *error = regex_open(arena, "imports", import_pattern, &finder.pattern);
    assert(!error);
    (void)error;
    Strings folders = {0};
    array_each (invocation, &script->invocations) {
        array_push(arena, &folders, invocation->folder);
        finder.has_aliases |= configures_aliases(arena, invocation->folder) ||
                              mentions_aliases(str_of(invocation->preamble)) ||
                              mentions_aliases(str_of(invocation->node_flags));
    }
    // A script that builds has a use for that, wherever the aliases lead.
    array_each (step, &script->steps)
        finder.has_aliases &= !(step->effect == EFFECT_BUILDS && step->precedes_tests);
    array_each (invocation, &script->invocations)
        read_arguments(&finder, invocation);
    Strings paths = sources_find_all(arena, config->root, NPM_EXTENSIONS);
    array_each (path, &paths) {
        const char *absolute = path_join(arena, config->root, *path);
        if (sources_is_test(*path) && path_beneath_any(folders, absolute) &&
            !strstr(*path, "fixture"))
            note_path(&finder, absolute);
    }
    for (size_t i = 0; i < finder.files.count; i++)
        read_file(&finder, finder.files.items[i]);
    regex_close(finder.pattern);
    array_each (package, &finder.found.built) {
        const ImportCounts *counts = counts_of(&finder, package->folder);
        package->is_incidental = counts->sources > counts->built;
    }
    return finder.found;
}
