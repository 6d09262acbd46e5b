// The tests that CTest and Meson list, with the properties that decide how each is run and judged.
#include "run/project/invocation.h"

#include "base/map.h"
#include "os/file.h"
#include "run/results/reports.h"

#include <json-c/json.h>
#include <string.h>

enum { MESON_SKIP_STATUS = 77 };

static const char *text_of(Arena *arena, json_object *value) {
    const char *text = json_object_get_string(value);
    return text ? str_terminated(arena, str_of(text)) : NULL;
}

static size_t length_of(json_object *list) {
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

static Strings texts_of(Arena *arena, json_object *list) {
    Strings texts = {0};
    for (size_t i = 0; i < length_of(list); i++)
        if (json_object_array_get_idx(list, i))
            array_push(arena, &texts, text_of(arena, json_object_array_get_idx(list, i)));
    return texts;
}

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

static Invocation from_ctest(Arena *arena, const char *tree, json_object *test) {
    Invocation invocation = {INVOCATION_CTEST, text_of(arena, json_object_object_get(test, "name")),
                             texts_of(arena, json_object_object_get(test, "command")),
                             .skip_status = -1};
    Strings changes = {0};
    json_object *properties = json_object_object_get(test, "properties");
    for (size_t i = 0; i < length_of(properties); i++) {
        json_object *property = json_object_array_get_idx(properties, i);
        json_object *value = json_object_object_get(property, "value");
        const char *key = json_object_get_string(json_object_object_get(property, "name"));
        Str name = str_of(key ? key : "");
        if (str_is(name, "WORKING_DIRECTORY"))
            invocation.folder = folder_in(tree, text_of(arena, value));
        else if (str_is(name, "ENVIRONMENT"))
            invocation.environment = texts_of(arena, value);
        else if (str_is(name, "ENVIRONMENT_MODIFICATION"))
            changes = texts_of(arena, value);
        else if (str_is(name, "DEPENDS"))
            invocation.depends = texts_of(arena, value);
        else if (str_is(name, "FIXTURES_REQUIRED"))
            invocation.needs = texts_of(arena, value);
        else if (str_is(name, "FIXTURES_SETUP"))
            invocation.sets_up = texts_of(arena, value);
        else if (str_is(name, "FIXTURES_CLEANUP"))
            invocation.cleans_up = true;
        else if (str_is(name, "SKIP_REGULAR_EXPRESSION"))
            invocation.skip_patterns = texts_of(arena, value);
        else if (str_is(name, "REQUIRED_FILES"))
            invocation.required_files = texts_of(arena, value);
        else if (str_is(name, "WILL_FAIL"))
            invocation.should_fail = json_object_get_boolean(value);
        else if (str_is(name, "SKIP_RETURN_CODE"))
            invocation.skip_status = json_object_get_int(value);
        else if (str_is(name, "PASS_REGULAR_EXPRESSION"))
            invocation.pass_patterns = texts_of(arena, value);
        else if (str_is(name, "FAIL_REGULAR_EXPRESSION"))
            invocation.fail_patterns = texts_of(arena, value);
        else if (str_is(name, "TIMEOUT"))
            invocation.seconds = json_object_get_double(value);
        else if (str_is(name, "DISABLED") && json_object_get_boolean(value))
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
static Strings added_settings(Arena *arena, json_object *environment, Strings given) {
    Strings added = {0};
    if (!json_object_is_type(environment, json_type_object))
        return added;
    struct json_object_iterator end = json_object_iter_end(environment);
    for (struct json_object_iterator at = json_object_iter_begin(environment);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        Str name = str_of(json_object_iter_peek_name(&at));
        const char *value = text_of(arena, json_object_iter_peek_value(&at));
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
        json_object *entry = json_tokener_parse(str_terminated(arena, line));
        const char *result = text_of(arena, json_object_object_get(entry, "result"));
        if (result)
            array_push(arena, &starts,
                       (Start){text_of(arena, json_object_object_get(entry, "name")),
                               texts_of(arena, json_object_object_get(entry, "command")),
                               added_settings(arena, json_object_object_get(entry, "env"), given),
                               str_is_one_of(str_of(result), "UNEXPECTEDPASS EXPECTEDFAIL"),
                               str_is_one_of(str_of(result), "OK UNEXPECTEDPASS")});
        json_object_put(entry);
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

static Invocation from_meson(Arena *arena, const Recipe *recipe, const char *tree,
                             json_object *test, Starts starts) {
    const char *folder = folder_in(tree, text_of(arena, json_object_object_get(test, "workdir")));
    const char *protocol = text_of(arena, json_object_object_get(test, "protocol"));
    Invocation invocation = {
        INVOCATION_MESON,
        text_of(arena, json_object_object_get(test, "name")),
        texts_of(arena, json_object_object_get(test, "cmd")),
        .folder = folder ? folder : recipe->folder,
        .left_out = recipe->test_options.count ? "the test command leaves it out"
                                               : "Meson's default test setup leaves it out",
        .seconds = MAX(json_object_get_double(json_object_object_get(test, "timeout")), 0),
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
    json_object *listing = json_tokener_parse(str_terminated(arena, json));
    if (!listing)
        return error_new(arena, ERROR_PROJECT,
                         "upgrade it, or give the commands as `tests.build` and `tests.command`",
                         "%s did not list the tests", recipe->title);
    bool is_ctest = recipe->system == SYSTEM_CMAKE;
    json_object *tests = is_ctest ? json_object_object_get(listing, "tests") : listing;
    Starts starts = read_starts(arena, log->text, log->given);
    Map names = {0};
    Invocations listed = {0};
    const char *unbuilt = NULL;
    bool has_command = false;
    for (size_t i = 0; i < length_of(tests); i++) {
        json_object *test = json_object_array_get_idx(tests, i);
        Invocation invocation = is_ctest ? from_ctest(arena, tree, test)
                                         : from_meson(arena, recipe, tree, test, starts);
        has_command |= invocation.arguments.count > 0;
        if (invocation.name && !invocation.left_out && invocation.arguments.count == 0)
            unbuilt = invocation.name;
        add_new(arena, invocation, &names, &listed);
    }
    json_object_put(listing);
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
