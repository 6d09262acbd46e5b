// The tests that CTest and Meson list, with the properties that decide how each is run and judged.
#include "run/project/invocation.h"

#include "base/json.h"
#include "base/map.h"
#include "os/file.h"
#include "run/results/reports.h"

#include <string.h>

enum { MESON_SKIP_STATUS = 77 };

static const char *folder_in(const char *tree, const char *folder) {
    return folder && path_beneath(tree, folder) ? path_beneath(tree, folder) : folder;
}

// What a variable is once `environment` is applied. Its `data` is NULL when it is not set.
static Str value_in(Arena *arena, Strings environment, Str name) {
    const char *own = getenv(str_terminated(arena, name));
    Str value = own ? str_of(own) : (Str){0};
    array_each (setting, &environment)
        if (str_equal((Str){*setting, strcspn(*setting, "=")}, name))
            value = (*setting)[name.size] ? str_of(*setting + name.size + 1) : (Str){0};
    return value;
}

// Each change is "NAME=operation:value".
static void modify_environment(Arena *arena, Strings changes, Strings *environment) {
    Strings unmodified = *environment;
    array_each (change, &changes) {
        Str value = str_of(*change);
        Str name;
        Str operation;
        if (!str_next(&value, '=', &name) || !str_next(&value, ':', &operation))
            continue;
        Str old = value_in(arena, *environment, name);
        const char *between = old.size == 0                              ? ""
                              : str_starts_with(operation, STR("path"))  ? ":"
                              : str_starts_with(operation, STR("cmake")) ? ";"
                                                                         : "";
        if (str_ends_with(operation, STR("_append")))
            value = str_of(format(arena, "%.*s%s%.*s", STR_ARG(old), between, STR_ARG(value)));
        else if (str_ends_with(operation, STR("_prepend")))
            value = str_of(format(arena, "%.*s%s%.*s", STR_ARG(value), between, STR_ARG(old)));
        else if (str_is(operation, "reset"))
            value = value_in(arena, unmodified, name);
        bool is_unset = str_is(operation, "unset") || (str_is(operation, "reset") && !value.data);
        array_push(arena, environment,
                   is_unset ? str_terminated(arena, name)
                            : format(arena, "%.*s=%.*s", STR_ARG(name), STR_ARG(value)));
    }
}

static Invocation from_ctest(Arena *arena, const char *tree, Json *test) {
    Invocation invocation = {INVOCATION_CTEST, json_get_text(test, "name"),
                             json_get_texts(arena, test, "command"), .skip_status = -1};
    Strings changes = {0};
    Jsons properties = json_get_items(test, "properties");
    array_each (property, &properties) {
        Json *value = json_get(*property, "value");
        Str name = json_get_bytes(*property, "name");
        if (str_is(name, "WORKING_DIRECTORY"))
            invocation.folder = folder_in(tree, json_get_text(value, ""));
        else if (str_is(name, "ENVIRONMENT"))
            invocation.environment = json_get_texts(arena, value, "");
        else if (str_is(name, "ENVIRONMENT_MODIFICATION"))
            changes = json_get_texts(arena, value, "");
        else if (str_is(name, "DEPENDS"))
            invocation.depends = json_get_texts(arena, value, "");
        else if (str_is(name, "FIXTURES_REQUIRED"))
            invocation.needs = json_get_texts(arena, value, "");
        else if (str_is(name, "FIXTURES_SETUP"))
            invocation.sets_up = json_get_texts(arena, value, "");
        else if (str_is(name, "FIXTURES_CLEANUP"))
            invocation.cleans_up = true;
        else if (str_is(name, "SKIP_REGULAR_EXPRESSION"))
            invocation.skip_patterns = json_get_texts(arena, value, "");
        else if (str_is(name, "REQUIRED_FILES"))
            invocation.required_files = json_get_texts(arena, value, "");
        else if (str_is(name, "WILL_FAIL"))
            invocation.should_fail = json_get_flag(value, "");
        else if (str_is(name, "SKIP_RETURN_CODE"))
            invocation.skip_status = (int)json_get_integer(value, "", -1);
        else if (str_is(name, "PASS_REGULAR_EXPRESSION"))
            invocation.pass_patterns = json_get_texts(arena, value, "");
        else if (str_is(name, "FAIL_REGULAR_EXPRESSION"))
            invocation.fail_patterns = json_get_texts(arena, value, "");
        else if (str_is(name, "TIMEOUT"))
            invocation.seconds = json_get_number(value, "", 0);
        else if (str_is(name, "DISABLED") && json_get_flag(value, ""))
            invocation.left_out = "disabled";
    }
    modify_environment(arena, changes, &invocation.environment);
    return invocation;
}

// A test as Meson started it, after any test setup.
typedef struct {
    const char *name; // with its suites; NULL once it has been matched
    Strings command, environment;
    bool should_fail, took_status;
} Start;

typedef Array(Start) Starts;

// What Meson and the test add to the environment with which Meson was run.
static Strings added_settings(Arena *arena, Json *environment, Strings given) {
    Strings added = {0};
    JsonMembers variables = json_get_members(arena, environment, "");
    array_each (variable, &variables) {
        Str name = str_of(variable->key);
        const char *value = json_get_text(variable->value, "");
        Str old = value_in(arena, given, name);
        // The box and the shell set these for each command.
        bool is_incidental =
            str_starts_with(name, STR("DARN_")) || str_is_one_of(name, "PWD OLDPWD SHLVL _");
        if (value && !is_incidental &&
            (!old.data || !str_is(old, value) || str_is(name, "MALLOC_PERTURB_")))
            array_push(arena, &added, format(arena, "%s=%s", name.data, value));
    }
    return added;
}

static Starts read_starts(Arena *arena, Str log, Strings given) {
    Starts starts = {0};
    for (Str line; str_next(&log, '\n', &line);) {
        Json *entry = json_read(arena, line);
        const char *result = json_get_text(entry, "result");
        if (result)
            array_push(arena, &starts,
                       (Start){json_get_text(entry, "name"),
                               json_get_texts(arena, entry, "command"),
                               added_settings(arena, json_get(entry, "env"), given),
                               str_is_one_of(str_of(result), "UNEXPECTEDPASS EXPECTEDFAIL"),
                               str_is_one_of(str_of(result), "OK UNEXPECTEDPASS")});
    }
    return starts;
}

// A wrapper may come before the test's own arguments.
static bool is_start_of(const Start *start, const Invocation *invocation) {
    Strings own = invocation->arguments;
    if (!start->name || !invocation->name || start->command.count < own.count ||
        !str_ends_with(str_of(start->name), str_of(invocation->name)))
        return false;
    for (size_t i = 0; i < own.count; i++)
        if (strcmp(own.items[i], start->command.items[start->command.count - own.count + i]) != 0)
            return false;
    return true;
}

static Invocation from_meson(Arena *arena, const Recipe *recipe, const char *tree, Json *test,
                             Starts starts) {
    const char *folder = folder_in(tree, json_get_text(test, "workdir"));
    const char *protocol = json_get_text(test, "protocol");
    Invocation invocation = {INVOCATION_MESON,
                             json_get_text(test, "name"),
                             json_get_texts(arena, test, "cmd"),
                             .folder = folder ? folder : recipe->folder,
                             .left_out = recipe->test_options.count
                                             ? "the test command leaves it out"
                                             : "Meson's default test setup leaves it out",
                             .seconds = MAX(json_get_number(test, "timeout", 0), 0),
                             .skip_status = MESON_SKIP_STATUS,
                             .is_tap = protocol && strcmp(protocol, "tap") == 0};
    array_each (start, &starts) {
        if (!invocation.left_out || !is_start_of(start, &invocation))
            continue;
        invocation.arguments = start->command;
        invocation.environment = start->environment;
        invocation.should_fail = start->should_fail;
        invocation.refuses_status = !start->took_status && !invocation.is_tap;
        invocation.left_out = start->name = NULL;
    }
    return invocation;
}

static void add_new(Arena *arena, Invocation invocation, Map *names, Invocations *invocations) {
    if (!invocation.name)
        return;
    invocation.name = reports_unique_name(arena, names, invocation.name, " (", ")");
    array_push(arena, invocations, invocation);
}

// Adds a test after those that it follows. One that has been added loses its name.
static void add_in_order(Arena *arena, Invocation *invocation, const Map *by_name,
                         Invocations *invocations) {
    Invocation taken = *invocation;
    invocation->name = NULL;
    if (!taken.name)
        return;
    array_each (name, &taken.depends)
        if (map_get(by_name, str_of(*name)))
            add_in_order(arena, map_get(by_name, str_of(*name)), by_name, invocations);
    array_push(arena, invocations, taken);
}

static void link_earlier(Arena *arena, Invocations invocations) {
    Map earlier = {0};
    array_each (invocation, &invocations) {
        array_each (name, &invocation->depends)
            if (map_get(&earlier, str_of(*name)))
                array_push(arena, &invocation->follows, map_get(&earlier, str_of(*name)));
        if (!invocation->left_out)
            map_put(arena, &earlier, str_of(invocation->name), invocation);
    }
}

Error *invocations_from_listing(Arena *arena, const Recipe *recipe, const char *tree, Str json,
                                const MesonLog *log, Invocations *invocations) {
    Json *listing = json_read(arena, json);
    if (!listing)
        return error_new(arena, ERROR_PROJECT,
                         "upgrade it, or give the commands as `tests.build` and `tests.command`",
                         "%s did not list the tests", recipe->title);
    bool is_ctest = recipe->system == SYSTEM_CMAKE;
    Jsons tests = json_get_items(listing, is_ctest ? "tests" : "");
    Starts starts = read_starts(arena, log->text, log->given);
    Map names = {0};
    Invocations listed = {0};
    const char *unbuilt = NULL;
    bool has_command = false;
    array_each (test, &tests) {
        Invocation invocation = is_ctest ? from_ctest(arena, tree, *test)
                                         : from_meson(arena, recipe, tree, *test, starts);
        has_command |= invocation.arguments.count > 0;
        if (invocation.name && !invocation.left_out && invocation.arguments.count == 0)
            unbuilt = invocation.name;
        add_new(arena, invocation, &names, &listed);
    }
    Map by_name = {0};
    array_each (invocation, &listed)
        map_put(arena, &by_name, str_of(invocation->name), invocation);
    array_each (invocation, &listed)
        add_in_order(arena, invocation, &by_name, invocations);
    link_earlier(arena, *invocations);
    if (has_command || !unbuilt)
        return NULL;
    return error_new(arena, ERROR_PROJECT,
                     "give commands that build and run it as `tests.build` and `tests.command`",
                     "the build does not make the program of the test %s", unbuilt);
}
