#include "run/project/configured_build.h"

#include "base/json.h"
#include "names.h"
#include "os/file.h"
#include "text/words.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST = 3 };

typedef struct {
    Arena *arena;
    const char *root;
    const char *source; // the folder that it must have been configured for, absolute
    ConfiguredBuild configured;
    const char *path; // of the folder, absolute
    int64_t modified;
    bool is_cross; // it builds for another machine
} BuildFolder;

typedef Array(BuildFolder) BuildFolders;

static Str read_in(const BuildFolder *found, const char *name) {
    return file_text(found->arena, found->path, name);
}

// The rest of the first line that starts with `start`, or "".
static const char *line_after(Arena *arena, Str text, const char *start) {
    for (Str line; str_next(&text, '\n', &line);)
        if (str_skip(&line, start))
            return str_terminated(arena, str_trim(line));
    return "";
}

// Whether the folder was configured for this source, and not for a part of it or another project.
// `source` and `build` are the paths of that time, and the two may have been moved together.
static bool is_for_source(const BuildFolder *found, const char *source, const char *build) {
    const char *then = *source ? path_beneath(source, build) : NULL;
    const char *now = path_beneath(found->source, found->path);
    const char *real;
    return (then && now && strcmp(then, now) == 0) ||
           (!path_resolve(found->arena, source, &real) && strcmp(real, found->source) == 0);
}

static void add_option(BuildFolder *found, const char *option) {
    array_push(found->arena, &found->configured.options, option);
}

// What CMake found is taken too, if it is still there. What lies in the build folder is made anew,
// but a toolchain file there is a package manager's. darn's build has its own generator.
static bool is_cmake_option(Str name, Str type, const char *value, const char *build) {
    if (str_is_one_of(type, "INTERNAL STATIC") || str_ends_with(name, STR("_LAUNCHER")) ||
        str_is_one_of(name, "CMAKE_MAKE_PROGRAM CMAKE_CONFIGURATION_TYPES") ||
        str_ends_with(str_of(value), STR("NOTFOUND")))
        return false;
    if (str_is(name, "CMAKE_TOOLCHAIN_FILE"))
        return true;
    return !(build && strstr(value, build)) &&
           !(str_is(type, "FILEPATH") && *value == '/' && !file_exists(value));
}

static bool cmake_is_cross(const BuildFolder *found, Str cache) {
    Arena *arena = found->arena;
    const char *system = format(arena, "CMakeFiles/%s.%s.%s/CMakeSystem.cmake",
                                line_after(arena, cache, "CMAKE_CACHE_MAJOR_VERSION:INTERNAL="),
                                line_after(arena, cache, "CMAKE_CACHE_MINOR_VERSION:INTERNAL="),
                                line_after(arena, cache, "CMAKE_CACHE_PATCH_VERSION:INTERNAL="));
    return str_contains(read_in(found, system), STR("CMAKE_CROSSCOMPILING \"TRUE\""));
}

// A project may call enable_testing() only in the folder of its tests.
static bool cmake_has_tests(const BuildFolder *found) {
    static const char *const files[] = {"CTestTestfile.cmake", "test/CTestTestfile.cmake",
                                        "tests/CTestTestfile.cmake"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (str_contains(read_in(found, files[i]), STR(")\n")))
            return true;
    return false;
}

// The box has no network, so FetchContent gets the sources that it fetched for the user's build.
static void add_fetched_sources(BuildFolder *found) {
    Arena *arena = found->arena;
    const char *folder = path_join(arena, found->path, "_deps");
    Strings names = folder_names(arena, folder);
    array_each (name, &names) {
        if (!str_ends_with(str_of(*name), STR("-src")))
            continue;
        Buffer upper = {.arena = arena};
        for (size_t i = 0; i < strlen(*name) - strlen("-src"); i++)
            buffer_add_byte(&upper, (char)toupper((unsigned char)(*name)[i]));
        add_option(found, format(arena, "-DFETCHCONTENT_SOURCE_DIR_%s:PATH=%s",
                                 buffer_str(&upper).data, path_join(arena, folder, *name)));
    }
}

// Each entry is NAME:TYPE=value, where single quotes keep a space at the end.
static bool read_cmake(BuildFolder *found, Str cache) {
    Arena *arena = found->arena;
    const char *source = line_after(arena, cache, "CMAKE_HOME_DIRECTORY:INTERNAL=");
    const char *build = line_after(arena, cache, "CMAKE_CACHEFILE_DIR:INTERNAL=");
    if (!is_for_source(found, source, build))
        return false;
    found->configured.system = SYSTEM_CMAKE;
    found->configured.has_tests = cmake_has_tests(found);
    found->is_cross = cmake_is_cross(found, cache);
    for (Str line, name, type; str_next(&cache, '\n', &line);) {
        Str value = line;
        if (line.size == 0 || strchr("#/\"", line.data[0]) || !str_next(&value, ':', &name) ||
            !str_next(&value, '=', &type))
            continue;
        const char *text = str_terminated(arena, value);
        const char *inside = path_beneath(source, text);
        if (is_cmake_option(name, type, text, strcmp(source, build) == 0 ? NULL : build))
            add_option(found, format(arena, "-D%.*s:%.*s=%s", STR_ARG(name), STR_ARG(type),
                                     inside ? path_join(arena, found->source, inside) : text));
    }
    add_fetched_sources(found);
    return true;
}

// The flags that came from CFLAGS and the like are not on Meson's recorded command line.
static void add_meson_flags(BuildFolder *found) {
    Arena *arena = found->arena;
    Jsons options =
        json_get_items(json_read(arena, read_in(found, "meson-info/intro-buildoptions.json")), "");
    array_each (option, &options) {
        const char *name = json_get_text_or_empty(*option, "name");
        if (str_is_one_of(str_of(name), "c_args c_link_args cpp_args cpp_link_args") &&
            json_get_items(*option, "value").count)
            add_option(found, format(arena, "-D%s=%s", name,
                                     json_print(arena, json_get(*option, "value")).data));
    }
}

// "name = value" for each option that was given, and then "native_file = ['a.ini']".
static bool read_meson(BuildFolder *found, Str command_line) {
    Arena *arena = found->arena;
    Json *info = json_read(arena, read_in(found, "meson-info/meson-info.json"));
    bool is_own = is_for_source(found, json_get_text_or_empty(info, "directories.source"),
                                json_get_text_or_empty(info, "directories.build"));
    found->configured.system = SYSTEM_MESON;
    found->configured.has_tests =
        str_contains(read_in(found, "meson-info/intro-tests.json"), STR("{"));
    for (Str line, name; str_next(&command_line, '\n', &line);) {
        if (!str_contains(line, STR(" =")) || !str_next(&line, '=', &name))
            continue;
        name = str_trim(name);
        found->is_cross |= str_is(name, "cross_file");
        if (str_is(name, "native_file"))
            for (Str before, file; str_next(&line, '\'', &before) && str_next(&line, '\'', &file);)
                add_option(found, format(arena, "--native-file=%.*s", STR_ARG(file)));
        else if (!str_is(name, "backend"))
            add_option(found, format(arena, "-D%.*s=%.*s", STR_ARG(name), STR_ARG(str_trim(line))));
    }
    add_meson_flags(found);
    return is_own;
}

// The value of a shell variable that config.status sets.
static const char *status_value(Arena *arena, Str status, const char *start) {
    Strings words = {0};
    words_split(arena, line_after(arena, status, start), &words);
    return words.count ? words.items[0] : "";
}

static bool read_autoconf(BuildFolder *found, Str status) {
    Arena *arena = found->arena;
    const char *source = status_value(arena, status, "srcdir=");
    found->configured.has_tests = true;
    found->is_cross = str_contains(status, STR("S[\"cross_compiling\"]=\"yes\""));
    words_split(arena, status_value(arena, status, "ac_cs_config="), &found->configured.options);
    return *source && is_for_source(found, path_join(arena, found->path, source),
                                    status_value(arena, status, "ac_pwd="));
}

// False when the folder is no build folder.
static bool read_folder(BuildFolder found, BuildFolders *folders) {
    static const struct {
        const char *file;
        bool (*read)(BuildFolder *found, Str text);
    } systems[] = {{"CMakeCache.txt", read_cmake},
                   {"meson-private/cmd_line.txt", read_meson},
                   {"config.status", read_autoconf}};
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        Str text = read_in(&found, systems[i].file);
        if (text.size == 0)
            continue;
        found.modified = file_facts(path_join(found.arena, found.path, systems[i].file)).modified;
        if (systems[i].read(&found, text))
            array_push(found.arena, folders, found);
        return true;
    }
    return false;
}

// `wanted` has the root and the source. A folder that two paths lead to is added once.
static bool add_folder(BuildFolder wanted, const char *folder, BuildFolders *folders) {
    Arena *arena = wanted.arena;
    if (path_resolve(arena, path_join(arena, wanted.root, folder), &wanted.path))
        return false;
    array_each (known, folders)
        if (strcmp(known->path, wanted.path) == 0)
            return true;
    const char *inside = path_beneath(wanted.root, wanted.path);
    // Options name programs, so those in another user's folder are not taken.
    if (!inside && !file_facts(wanted.path).is_own)
        return false;
    wanted.configured = (ConfiguredBuild){inside ? inside : folder, .is_outside = !inside};
    return read_folder(wanted, folders);
}

static bool is_named_as_build(const char *name) {
    return strcasestr(name, "build") || strcmp(name, "out") == 0;
}

// Build folders lie in the root, or in a folder such as build or out/build. Beside the project,
// only those are opened that are named as one.
static void search(BuildFolder wanted, const char *folder, size_t depth, BuildFolders *folders) {
    Arena *arena = wanted.arena;
    bool is_parent = strcmp(folder, "..") == 0;
    bool holds_builds =
        !add_folder(wanted, folder, folders) && is_named_as_build(path_name(folder));
    const char *path = path_join(arena, wanted.root, folder);
    Strings names = {0};
    if ((depth > 0 && !holds_builds) || depth == DEEPEST || folder_list(arena, path, &names))
        return;
    array_each (child, &names)
        if (strcmp(*child, BUILD_FOLDER) != 0 && (!is_parent || is_named_as_build(*child)) &&
            file_is_folder(path_join(arena, path, *child)))
            search(wanted, path_join(arena, folder, *child), depth + 1, folders);
}

// Editors have users link compile_commands.json to the build folder, wherever that is.
static void search_everywhere(BuildFolder wanted, const char *source, BuildFolders *folders) {
    Arena *arena = wanted.arena;
    search(wanted, "", 0, folders);
    if (*source)
        search(wanted, source, 0, folders);
    const char *database;
    if (!path_resolve(arena, path_join(arena, wanted.root, "compile_commands.json"), &database))
        add_folder(wanted, path_folder(arena, database), folders);
    if (folders->count == 0)
        search(wanted, "..", 0, folders);
}

static int best_first(const void *a, const void *b) {
    const BuildFolder *pair[] = {a, b};
    int ranks[2];
    for (size_t i = 0; i < 2; i++)
        ranks[i] = 4 * !pair[i]->is_cross + 2 * pair[i]->configured.has_tests +
                   (strcmp(pair[i]->configured.folder, "build") == 0);
    return ranks[0] != ranks[1]                     ? ORDER(ranks[1], ranks[0])
           : pair[0]->modified != pair[1]->modified ? ORDER(pair[1]->modified, pair[0]->modified)
                                                    : strcmp(pair[0]->path, pair[1]->path);
}

static const char *shown(const BuildFolder *found) {
    return *found->configured.folder ? found->configured.folder : ".";
}

ConfiguredBuild configured_find(Arena *arena, const char *root, const char *source,
                                const char *chosen, Strings *notes) {
    BuildFolders folders = {0};
    BuildFolder wanted = {arena, root, *source ? path_join(arena, root, source) : root};
    if (chosen)
        add_folder(wanted, chosen, &folders);
    else
        search_everywhere(wanted, source, &folders);
    array_sort(&folders, best_first);
    array_each (found, &folders)
        if (found->is_cross || found != folders.items)
            array_push(arena, notes,
                       format(arena, "The options and tests of the build in %s/ are left out: %s.",
                              shown(found),
                              found->is_cross ? "it is for another machine"
                                              : format(arena, "darn follows the one in %s/",
                                                       shown(folders.items))));
    return folders.count && !folders.items[0].is_cross ? folders.items[0].configured
                                                       : (ConfiguredBuild){0};
}
