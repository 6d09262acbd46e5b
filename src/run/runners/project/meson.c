// Meson's list of tests has neither their whole environment, nor what they are expected to do, nor
// the test setup. Its log of a run shows most of that.
#include "run/runners/project/meson.h"

#include "names.h"
#include "os/file.h"
#include "project/sources.h"
#include "run/project/build_steps.h"
#include "run/project/cache.h"
#include "text/words.h"

#include <ctype.h>
#include <string.h>

enum { HIGHEST_STATUS = 255, MOST_GUESSES = 24 };

static Error *run_meson(const Discovery *discovery, const Recipe *recipe, int status,
                        MesonLog *log) {
    static const double seconds = 3600;
    Arena *arena = discovery->arena;
    Strings arguments =
        steps_in_shell(arena,
                       "printenv TMPDIR >&2; rm -f meson-logs/darn*; "
                       "meson test \"$@\" --no-rebuild --num-processes 1 --logbase darn >&2; "
                       "cat meson-logs/darn*.json",
                       "sh");
    strings_append(arena, &arguments, recipe->test_options);
    Command command = project_command(arena, discovery->target, discovery->box, discovery->build,
                                      arguments, discovery->run->seconds);
    words_split(arena, session_variables, &command.environment);
    command.folder = recipe->folder;
    command.merges_errors = false;
    project_set(arena, &command, WITNESS_MESON_VARIABLE, format(arena, "%d", status));
    // Meson has glibc fill the heap with a random byte; a fixed one shows the same faults.
    const char *perturb = getenv("MALLOC_PERTURB_");
    project_set(arena, &command, "MALLOC_PERTURB_", perturb && *perturb ? perturb : "165");
    Finished finished;
    TRY(box_run(discovery->box, arena, &command, STR(""), (RunLimits){seconds}, &finished));
    *log = (MesonLog){finished.output, command.environment};
    Str rest = finished.errors;
    Str temporary;
    if (str_next(&rest, '\n', &temporary))
        array_push(arena, &log->given, format(arena, "TMPDIR=%.*s", STR_ARG(temporary)));
    if (log->text.size || str_contains(finished.errors, STR("tests defined")))
        return NULL;
    return error_new(arena, ERROR_PROJECT, "check that `meson test` runs by hand",
                     "meson did not run the tests:\n%.*s", STR_ARG(str_trim(rest)));
}

// The log follows from the configuration. It names the tree, and the runtime of the darn that
// asked.
Error *meson_ask(const Discovery *discovery, const Recipe *recipe, int status, MesonLog *log) {
    enum { PART_TREE, PART_RUNTIME, PART_TEXT, PART_GIVEN };
    Arena *arena = discovery->arena;
    const ProjectState *project = discovery->target->state;
    Str tree = str_of(box_tree(discovery->box));
    Str runtime = str_of(discovery->target->runtime);
    const char *name =
        format(arena, "meson %d %s", status, strings_join(arena, recipe->test_options, " "));
    bool is_unedited = discovery->build->files.count == 0;
    Strs parts = is_unedited ? cache_recall(arena, project, name) : (Strs){0};
    if (parts.count > PART_GIVEN && str_equal(parts.items[PART_TREE], tree) &&
        parts.items[PART_RUNTIME].size) {
        Str old = parts.items[PART_RUNTIME];
        *log = (MesonLog){str_replace(arena, parts.items[PART_TEXT], old, runtime)};
        for (size_t i = PART_GIVEN; i < parts.count; i++)
            array_push(arena, &log->given, str_replace(arena, parts.items[i], old, runtime).data);
        return NULL;
    }
    TRY(run_meson(discovery, recipe, status, log));
    parts = (Strs){0};
    array_push(arena, &parts, tree);
    array_push(arena, &parts, runtime);
    array_push(arena, &parts, log->text);
    array_each (setting, &log->given)
        array_push(arena, &parts, str_of(*setting));
    if (is_unedited)
        cache_keep(project, name, parts);
    return NULL;
}

static Str read_build_files(Arena *arena, const char *root) {
    Buffer all = {.arena = arena};
    Strings files = sources_find_all(arena, root, ".build");
    array_each (file, &files)
        buffer_format(&all, "%.*s\n",
                      STR_ARG(project_read_log(arena, path_join(arena, root, *file))));
    return buffer_str(&all);
}

// What marks the call that declares the test setup in use.
static const char *setup_mark(Arena *arena, Strings options) {
    for (size_t i = 0; i < options.count; i++) {
        const char *name = NULL;
        if (str_starts_with(str_of(options.items[i]), STR("--setup=")))
            name = options.items[i] + strlen("--setup=");
        else if (i > 0 && str_is(str_of(options.items[i - 1]), "--setup"))
            name = options.items[i];
        if (name)
            return format(arena, "'%s'", strchr(name, ':') ? strchr(name, ':') + 1 : name);
    }
    return "is_default";
}

// What the test setup multiplies time limits by. Meson shows that nowhere, so it is read from the
// build files; 0, for no limit, when it is not written as a number.
static double multiplier_in(Arena *arena, Str text, const char *mark) {
    for (size_t at; (at = str_find(text, STR("add_test_setup"))) != STR_NOT_FOUND;) {
        text = str_from(text, at);
        Str call = recipe_take_call(&text);
        Str value = str_from(call, MIN(str_find(call, STR("timeout_multiplier")), call.size));
        Str keyword;
        if (str_contains(call, str_of(mark)) && str_next(&value, ':', &keyword))
            return MAX(strtod(str_terminated(arena, value), NULL), 0);
    }
    return 1;
}

typedef Array(int) Statuses;

static void add_guess(Arena *arena, const char *digits, Statuses *guesses) {
    long status = strtol(digits, NULL, 0);
    array_each (known, guesses)
        if (*known == status)
            return;
    if (status > 0 && status <= HIGHEST_STATUS && guesses->count < MOST_GUESSES)
        array_push(arena, guesses, (int)status);
}

// The numbers that follow the keyword, and then all others, since it may take a variable. `text`
// ends in a NUL.
static Statuses guess_statuses(Arena *arena, Str text) {
    static const char keyword[] = "expected_exitcode";
    Statuses guesses = {0};
    const char *first = strstr(text.data, keyword);
    for (const char *at = first; at; at = strstr(at + 1, keyword))
        add_guess(arena, at + strlen(keyword) + strspn(at + strlen(keyword), "' :"), &guesses);
    for (size_t at = 1; first && at < text.size; at++)
        if (isdigit((unsigned char)text.data[at]) && strchr(" :=,[(", text.data[at - 1]))
            add_guess(arena, text.data + at, &guesses);
    return guesses;
}

static bool has_unknown_status(Invocations invocations) {
    array_each (invocation, &invocations)
        if (invocation->refuses_status)
            return true;
    return false;
}

// Only a test that ends with the status of its `expected_exitcode` shows what that is.
static Error *find_statuses(const Discovery *discovery, const Recipe *recipe, Str listing,
                            Statuses guesses, Invocations invocations) {
    for (size_t i = 0; i < guesses.count && has_unknown_status(invocations); i++) {
        MesonLog log;
        Invocations again = {0};
        TRY(meson_ask(discovery, recipe, guesses.items[i], &log));
        TRY(invocations_from_listing(discovery->arena, recipe, box_tree(discovery->box), listing,
                                     &log, &again));
        for (size_t at = 0; at < MIN(again.count, invocations.count); at++) {
            if (!invocations.items[at].refuses_status || again.items[at].refuses_status)
                continue;
            invocations.items[at].refuses_status = false;
            invocations.items[at].expected_status = guesses.items[i];
        }
    }
    array_each (invocation, &invocations)
        if (guesses.count && invocation->refuses_status)
            invocation->left_out = "darn cannot tell which exit status it expects";
    return NULL;
}

Error *meson_complete(const Discovery *discovery, const Recipe *recipe, Str listing,
                      Invocations invocations) {
    Arena *arena = discovery->arena;
    Str text = read_build_files(arena, discovery->target->config->root);
    double multiplier = multiplier_in(arena, text, setup_mark(arena, recipe->test_options));
    array_each (invocation, &invocations)
        invocation->seconds *= multiplier;
    return find_statuses(discovery, recipe, listing, guess_statuses(arena, text), invocations);
}
