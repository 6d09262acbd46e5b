#include "run/project/test_options.h"

#include <ctype.h>
#include <string.h>

typedef enum {
    OPTION_OTHER,
    OPTION_ALL_TESTS,  // BUILD_TESTS, SPAN_UNIT_TESTING
    OPTION_SOME_TESTS, // BUILD_NETWORK_TESTS
} OptionKind;

typedef struct {
    Str name;
    const char *on; // the value that switches it on
    bool is_on;     // by default
    OptionKind kind;
} TestOption;

typedef Array(TestOption) TestOptions;

static const char other_words[] =
    "NO NOT WITHOUT DISABLE DISABLED SKIP OMIT EXCLUDE IGNORE ONLY INSTALL INSTALLED USE SYSTEM "
    "FUZZ FUZZER FUZZING VALGRIND COVERAGE SANITIZE SANITIZER ASAN VERBOSE DEBUG FOR IN";
static const char switch_words[] = "BUILD ENABLE WITH COMPILE UNIT";
static const char special_words[] = "NETWORK ONLINE SLOW LONG STRESS PERF PERFORMANCE BENCHMARK "
                                    "INTEGRATION MANUAL INTERACTIVE EXTRA EXTENDED BROKEN";

// In the last part of a name, as in JSON_BuildTests, a capital starts a word too.
static Strs words_in(Arena *arena, Str name) {
    Buffer upper = {.arena = arena};
    for (size_t i = 0; i < name.size; i++) {
        if (i > 0 && islower((unsigned char)name.data[i - 1]) &&
            isupper((unsigned char)name.data[i]) && !str_contains(str_from(name, i), STR("_")))
            buffer_add_byte(&upper, '_');
        buffer_add_byte(&upper,
                        (char)(name.data[i] == '-' ? '_' : toupper((unsigned char)name.data[i])));
    }
    return str_split(arena, buffer_str(&upper), '_');
}

// The first word may be the project's name.
static OptionKind kind_of(Arena *arena, Str name) {
    Strs words = words_in(arena, name);
    if (words.count > 1 && str_is_one_of(array_last(&words), "SUITE PROGRAMS ENABLE ENABLED"))
        words.count--;
    if (words.count == 0 ||
        !str_is_one_of(array_last(&words), "TEST TESTS TESTING UNITTEST UNITTESTS TESTSUITE"))
        return OPTION_OTHER;
    bool is_special = words.count > 2 && !str_is_one_of(words.items[words.count - 2], switch_words);
    array_each (word, &words) {
        if (str_is_one_of(*word, other_words))
            return OPTION_OTHER;
        is_special |= str_is_one_of(*word, special_words);
    }
    return is_special ? OPTION_SOME_TESTS : OPTION_ALL_TESTS;
}

static void add(Arena *arena, TestOption option, TestOptions *options) {
    option.kind = kind_of(arena, option.name);
    array_each (known, options)
        if (str_equal(known->name, option.name))
            return;
    if (option.kind != OPTION_OTHER)
        array_push(arena, options, option);
}

// The name that a word starts with. It may be built from the project's, as in
// ${PROJECT_NAME}_TESTS.
static Str cmake_name(Arena *arena, Str word, Str project) {
    Str variable = STR("${PROJECT_NAME}");
    if (str_starts_with(word, variable))
        word = str_of(
            format(arena, "%.*s%.*s", STR_ARG(project), STR_ARG(str_from(word, variable.size))));
    else if (str_starts_with(word, STR("${")) && str_ends_with(word, STR("}")))
        word = str_from(word, strlen("${"));
    size_t size = 0;
    while (size < word.size &&
           (isalnum((unsigned char)word.data[size]) || strchr("_-", word.data[size])))
        size++;
    return str_slice(word, 0, size);
}

// option(NAME "what" ON), or only if(NAME) or if(OTHER AND NAME)
static void read_cmake(Arena *arena, Str text, TestOptions *options) {
    bool has_ctest = str_contains(text, STR("include(CTest)"));
    Str project = {0};
    while (text.size) {
        Str rest = text;
        Str line = {0};
        Str keyword;
        str_next(&text, '\n', &line);
        if (!str_next(&line, '(', &keyword) ||
            !str_is_one_of(str_trim(keyword),
                           "option OPTION if IF cmake_dependent_option project PROJECT"))
            continue;
        Strs words = str_words(arena, recipe_take_call(&rest));
        bool is_condition = str_is_one_of(str_trim(keyword), "if IF");
        for (size_t i = 0; i < words.count; i++) {
            Str name = cmake_name(arena, words.items[i], project);
            if (i == 0 && str_is_one_of(str_trim(keyword), "project PROJECT"))
                project = name;
            else if (i == 0 || (is_condition && str_is(words.items[i - 1], "AND")))
                add(arena,
                    (TestOption){name, "ON",
                                 is_condition
                                     ? has_ctest && str_is(name, "BUILD_TESTING")
                                     : str_is_one_of(array_last(&words), "ON On on TRUE YES")},
                    options);
        }
    }
}

// AC_ARG_ENABLE([tests], ...), whose help shows the form that changes the default.
static void read_autoconf(Arena *arena, Str text, TestOptions *options) {
    for (size_t at; (at = str_find(text, STR("AC_ARG_ENABLE("))) != STR_NOT_FOUND;) {
        text = str_from(text, at);
        Str call = recipe_take_call(&text);
        Str name = {0};
        str_next(&call, ',', &name);
        name = str_trim(name);
        if (name.size > 1 && name.data[0] == '[')
            name = str_slice(name, 1, name.size - 1);
        add(arena, (TestOption){name, "yes", !str_contains(call, STR("--enable-"))}, options);
    }
}

// option('tests', type: 'boolean', value: false)
static void read_meson(Arena *arena, Str text, TestOptions *options) {
    for (size_t at; (at = str_find(text, STR("option("))) != STR_NOT_FOUND;) {
        text = str_from(text, at);
        Str call = recipe_take_call(&text);
        Str name;
        bool is_boolean = str_contains(call, STR("'boolean'"));
        bool is_off = str_contains(call, is_boolean ? STR("false") : STR("'disabled'"));
        if ((is_boolean || str_contains(call, STR("'feature'"))) && str_next(&call, '\'', &name) &&
            str_next(&call, '\'', &name))
            add(arena, (TestOption){name, is_boolean ? "true" : "enabled", !is_off}, options);
    }
}

static bool is_among(const TestOption *option, Strings arguments) {
    static const char *const starts[] = {"-D", "--enable-", "--disable-"};
    array_each (argument, &arguments) {
        Str name = str_of(*argument);
        for (size_t i = 0; i < COUNT_OF(starts); i++)
            str_skip(&name, starts[i]);
        if (str_equal(str_slice(name, 0, strcspn(name.data, ":=")), option->name))
            return true;
    }
    return false;
}

// Meson records only the options that were given. CMake records all, and one that is off by default
// may never have been chosen.
static bool was_chosen(const TestOption *option, const ConfiguredBuild *configured) {
    return is_among(option, configured->options) &&
           (configured->system == SYSTEM_MESON || option->is_on);
}

void test_options_add(Arena *arena, Str text, const ConfiguredBuild *configured, Strings given,
                      Recipe *recipe) {
    strings_append(arena, &recipe->configure, configured->options);
    if (configured->has_tests)
        return;
    TestOptions options = {0};
    static void (*const readers[])(Arena *, Str, TestOptions *) = {
        [SYSTEM_COMMANDS] = read_autoconf,
        [SYSTEM_CMAKE] = read_cmake,
        [SYSTEM_MESON] = read_meson,
    };
    readers[recipe->system](arena, text, &options);
    OptionKind wanted = OPTION_SOME_TESTS;
    array_each (option, &options)
        wanted = MIN(wanted, option->kind);
    array_each (option, &options) {
        if (is_among(option, given))
            continue;
        if (was_chosen(option, configured)) {
            array_push(arena, &recipe->notes,
                       format(arena, "%.*s is as the build in %s/ has it, which has no tests.",
                              STR_ARG(option->name), configured->folder));
        } else if (option->kind == wanted && !option->is_on) {
            array_push(arena, &recipe->configure,
                       format(arena, "%s%.*s=%s",
                              recipe->system == SYSTEM_COMMANDS ? "--enable-" : "-D",
                              STR_ARG(option->name), option->on));
        } else if (!option->is_on) {
            array_push(arena, &recipe->notes,
                       format(arena,
                              "The tests of the option %.*s are left out. To have them run, "
                              "configure a build folder with it, or give it in `tests.configure`.",
                              STR_ARG(option->name)));
        }
    }
}
