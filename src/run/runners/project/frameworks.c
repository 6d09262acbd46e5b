#include "run/runners/project/frameworks.h"

#include "names.h"
#include "run/project/build_steps.h"

#include <string.h>

enum { LONGEST_LISTING = 1 << 20 };

// Each text is an argument or a setting of the environment, as `takes_arguments` says.
typedef struct {
    const char *report; // has it report each test, or shows that `filter` will be accepted
    const char *filter; // comes before the name of the one test to run; NULL if the runtime selects
    const char *neutral; // stands in for that, and leaves all tests to run
    const char *quoted;  // the characters of a name that need a backslash
    bool takes_arguments;
    const char *option; // an argument of its own before the filter; may be NULL
} Controls;

static const Controls controls[] = {
    [FRAMEWORK_NONE] = {0},
    // As a shared library it reads GTEST_FILTER before a trial can set that.
    [FRAMEWORK_GTEST] = {NULL, "--gtest_filter=", "--gtest_color=no", "", true},
    [FRAMEWORK_UTEST] = {"--enable-mixed-units", "--filter=", "--enable-mixed-units", "", true},
    [FRAMEWORK_CATCH2] = {"--reporter=xml", "", "--invisibles", "\\,[]*~\"-", true},
    [FRAMEWORK_CHECK] = {"CK_TAP_LOG_FILE_NAME=-"},
    [FRAMEWORK_CRITERION] = {"CRITERION_OUTPUTS=tap:-",
                             "CRITERION_TEST_PATTERN=", FILTER_VARIABLE "=", ""},
    [FRAMEWORK_GREATEST] = {WITNESS_VERBOSE, "", "", "", true, "-t"},
};

// The list may share its items with others.
static void add(Arena *arena, Strings *list, const char *text) {
    list->capacity = list->count;
    array_push(arena, list, text);
}

bool framework_ask_for_report(Arena *arena, TranscriptFramework framework, Invocation *invocation) {
    const Controls *own = &controls[framework];
    if (own->report)
        add(arena, own->takes_arguments ? &invocation->arguments : &invocation->environment,
            own->report);
    return own->report != NULL;
}

bool framework_is_asked(TranscriptFramework framework) {
    return controls[framework].report != NULL;
}

// The tests that greatest lists; none when the text is anything else.
static Strs read_listing(Arena *arena, Str text) {
    Strs names = {0};
    for (Str line; str_next(&text, '\n', &line);) {
        if (str_skip(&line, "  "))
            array_push(arena, &names, line);
        else if (line.size && !str_starts_with(line, STR("* Suite ")))
            return (Strs){0};
    }
    return names;
}

Error *framework_recognise(Arena *arena, Box *box, Invocation *invocation) {
    static const double seconds = 1;
    Command command = {
        steps_in_shell(arena, "grep -qaF '* Suite %s:' \"$1\" && exec \"$@\" -l", "sh"),
        invocation->environment, invocation->folder};
    strings_append(arena, &command.arguments, invocation->arguments);
    Finished finished;
    TRY(box_run(box, arena, &command, STR(""), (RunLimits){seconds, LONGEST_LISTING}, &finished));
    if (finished_succeeded(&finished) && str_contains(finished.output, STR("* Suite ")))
        invocation->listed = read_listing(arena, finished.output);
    if (invocation->listed.count) {
        invocation->framework = FRAMEWORK_GREATEST;
        framework_ask_for_report(arena, FRAMEWORK_GREATEST, invocation);
    }
    return NULL;
}

void framework_add_filter(Arena *arena, TranscriptFramework framework, Command *worker) {
    const Controls *own = &controls[framework];
    if (own->option)
        add(arena, &worker->arguments, own->option);
    if (own->filter)
        add(arena, own->takes_arguments ? &worker->arguments : &worker->environment,
            format(arena, FILTER_VARIABLE "=%0*d", FILTER_SIZE, 0));
}

Str framework_selection(Arena *arena, TranscriptFramework framework, Str input) {
    const Controls *own = &controls[framework];
    if (!own->filter)
        return input;
    Buffer filter = {.arena = arena};
    buffer_add_string(&filter, own->filter);
    for (size_t at = 0; at < input.size; at++) {
        // Criterion reports suite::test, and selects suite/test.
        if (framework == FRAMEWORK_CRITERION && str_starts_with(str_from(input, at), STR("::"))) {
            buffer_add_byte(&filter, '/');
            at++;
        } else {
            buffer_format(&filter, strchr(own->quoted, input.data[at]) ? "\\%c" : "%c",
                          input.data[at]);
        }
    }
    bool names_one = input.size && input.data[0] != '!' && filter.size <= FILTER_SIZE;
    return names_one ? buffer_str(&filter) : str_of(own->neutral);
}
