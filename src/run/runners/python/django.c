// How a project starts Django's test runner, and with which settings.
#include "os/file.h"
#include "run/runners/python/runner.h"

#include <string.h>

#define SETTINGS_VARIABLE "DJANGO_SETTINGS_MODULE"

bool django_is_script(Arena *arena, const char *root, const char *path) {
    Str text = file_text(arena, root, path);
    return !str_contains(text, STR("import pytest")) &&
           str_contains_any(text, "execute_from_command_line|get_runner|DiscoverRunner|"
                                  "call_command|ManagementUtility");
}

// The least deep script with one of the names, or NULL.
static const char *find_script(Arena *arena, const PythonLayout *layout, const char *names) {
    Strings paths = layout->modules;
    paths.capacity = paths.count;
    array_each (file, &layout->tests)
        array_push(arena, &paths, file->path);
    const char *best = NULL;
    array_each (path, &paths)
        if (str_is_one_of(str_of(path_name(*path)), names) &&
            (!best || strlen(*path) < strlen(best)) && django_is_script(arena, layout->root, *path))
            best = *path;
    return best;
}

static const char *folder_of(Arena *arena, const char *path) {
    return strchr(path, '/') ? path_folder(arena, path) : ".";
}

// A manage.py that has no tests beneath it is that of an example.
static bool holds_tests(Arena *arena, const PythonLayout *layout, const char *script) {
    const char *folder = folder_of(arena, script);
    size_t inside = 0;
    size_t outside = 0;
    array_each (file, &layout->tests)
        *(path_beneath(folder, file->path) ? &inside : &outside) += file->has_cases;
    return strcmp(folder, ".") == 0 || inside > outside;
}

// Settings by the name of their module, if the project has that beneath a likely folder.
static DjangoSettings locate(Arena *arena, const PythonLayout *layout, Str module,
                             const char *beside) {
    const char *path = str_replace(arena, module, STR("."), STR("/")).data;
    const char *folders[] = {".", beside, "src", "tests"};
    for (size_t i = 0; i < COUNT_OF(folders) && module.size; i++) {
        const char *stem = format(arena, "%s/%s/%s", layout->root, folders[i], path);
        if (file_exists(format(arena, "%s.py", stem)) ||
            file_exists(path_join(arena, stem, "__init__.py")))
            return (DjangoSettings){str_terminated(arena, module), folders[i]};
    }
    return (DjangoSettings){0};
}

// The first module that follows the variable or --settings in a text.
static DjangoSettings settings_in(Arena *arena, const PythonLayout *layout, Str text,
                                  const char *beside) {
    static const char *const leads[] = {"--settings", "--ds", SETTINGS_VARIABLE};
    DjangoSettings found = {0};
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        for (const char *at = text.data; !found.module && (at = strstr(at, leads[i]));) {
            at += strlen(leads[i]);
            at += strspn(at, " \t\r\n=:?,'\"]");
            found = locate(arena, layout, (Str){at, strcspn(at, " \t\r\n,'\")}")}, beside);
        }
    }
    return found;
}

// The settings that tox or CI use. Beside a manage.py they count only if they are named for tests,
// since a workflow may also name those of production.
static DjangoSettings automated_settings(Arena *arena, const PythonLayout *layout,
                                         const char *script) {
    DjangoSettings found =
        settings_in(arena, layout, layout->automation, script ? folder_of(arena, script) : ".");
    return script && found.module && !strstr(found.module, "test") ? (DjangoSettings){0} : found;
}

static DjangoSettings usual_settings(Arena *arena, const PythonLayout *layout) {
    Str names = STR("tests.settings tests.test_settings test_settings testsettings test.settings "
                    "tests.testapp.settings testapp.settings settings");
    DjangoSettings found = {0};
    for (Str name; !found.module && str_next_word(&names, &name);)
        found = locate(arena, layout, name, ".");
    return found;
}

DjangoSettings django_find_settings(Arena *arena, const PythonLayout *layout) {
    const char *script = find_script(arena, layout, "manage.py");
    DjangoSettings found = automated_settings(arena, layout, script);
    if (!found.module && layout->any.uses_django && !(script && holds_tests(arena, layout, script)))
        found = usual_settings(arena, layout);
    if (!found.module && script)
        found = settings_in(arena, layout, file_text(arena, layout->root, script),
                            folder_of(arena, script));
    return found;
}

void django_use_settings(Arena *arena, DjangoSettings settings, PythonState *python) {
    if (!settings.module || getenv(SETTINGS_VARIABLE))
        return;
    array_push(arena, &python->environment,
               format(arena, SETTINGS_VARIABLE "=%s", settings.module));
    if (strcmp(settings.folder, ".") != 0)
        array_push(arena, &python->import_folders, settings.folder);
}

// Left alone, Django discovers test*.py from the working folder.
static void add_test_command(Arena *arena, const PythonLayout *layout, PythonState *python) {
    UnittestDiscovery discovery = layout_discovery(arena, layout);
    const char *label =
        python->folder ? path_beneath(python->folder, discovery.folder) : discovery.folder;
    array_push(arena, &python->arguments, "test");
    if (label && *label)
        array_push(arena, &python->arguments, label);
    if (strcmp(discovery.pattern, "test*.py") != 0)
        array_push(arena, &python->arguments, format(arena, "--pattern=%s", discovery.pattern));
}

bool django_find_command(Arena *arena, const PythonLayout *layout, PythonState *python) {
    const char *own = find_script(arena, layout, "runtests.py run_tests.py");
    if (own) {
        array_push(arena, &python->arguments, own);
        return true;
    }
    if (!layout->any.has_cases)
        return false;
    const char *script = find_script(arena, layout, "manage.py");
    if (script && holds_tests(arena, layout, script)) {
        const char *folder = folder_of(arena, script);
        python->folder = strcmp(folder, ".") == 0 ? NULL : folder;
        django_use_settings(arena, automated_settings(arena, layout, script), python);
        array_push(arena, &python->arguments, path_name(script));
    } else {
        DjangoSettings settings = django_find_settings(arena, layout);
        if (!layout->any.uses_django || !(settings.module || getenv(SETTINGS_VARIABLE)))
            return false;
        django_use_settings(arena, settings, python);
        strings_add(arena, &python->arguments, "-m", "django");
    }
    add_test_command(arena, layout, python);
    return true;
}
