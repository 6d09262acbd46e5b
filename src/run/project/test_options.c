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
} Option;

typedef Array(Option) Options;

static const char other_words[] =
    "NO NOT WITHOUT DISABLE DISABLED SKIP OMIT EXCLUDE IGNORE ONLY INSTALL INSTALLED USE SYSTEM "
    "FUZZ FUZZER FUZZING VALGRIND COVERAGE SANITIZE SANITIZER ASAN VERBOSE DEBUG FOR IN";
static const char switch_words[] = "BUILD ENABLE WITH COMPILE UNIT";
static const char special_words[] = "NETWORK ONLINE SLOW LONG STRESS PERF PERFORMANCE BENCHMARK "
                                    "INTEGRATION MANUAL INTERACTIVE EXTRA EXTENDED BROKEN";

static Strs words_in(Arena *arena, Str name) {
    Buffer upper = {.arena = arena};
    for (size_t i = 0; i < name.size; i++)
        buffer_add_byte(&upper,
                        (char)(name.data[i] == '-' ? '_' : toupper((unsigned char)name.data[i])));
    Strs words = {0};
    Str rest = buffer_str(&upper);
    for (Str word; str_next(&rest, '_', &word);)
        array_push(arena, &words, word);
    return words;
}

// The first word may be the project's name.
static OptionKind kind_of(Arena *arena, Str name) {
    Strs words = words_in(arena, name);
    if (words.count == 0 ||
        !str_is_one_of(array_last(&words), "TEST TESTS TESTING UNITTEST UNITTESTS"))
        return OPTION_OTHER;
    bool is_special = words.count > 2 && !str_is_one_of(words.items[words.count - 2], switch_words);
    array_each (word, &words) {
        if (str_is_one_of(*word, other_words))
            return OPTION_OTHER;
        is_special |= str_is_one_of(*word, special_words);
    }
    return is_special ? OPTION_SOME_TESTS : OPTION_ALL_TESTS;
}

static void add(Arena *arena, Option option, Options *options) {
    option.kind = kind_of(arena, option.name);
    array_each (known, options)
        if (str_equal(known->name, option.name))
            return;
    if (option.kind != OPTION_OTHER)
        array_push(arena, options, option);
}

// option(NAME "what" ON), or only if(NAME)
static void read_cmake(Arena *arena, Str text, Options *options) {
    bool has_ctest = str_contains(text, STR("include(CTest)"));
    while (text.size) {
        Str rest = text;
        Str line = {0};
        Str keyword;
        str_next(&text, '\n', &line);
        if (!str_next(&line, '(', &keyword) ||
            !str_is_one_of(str_trim(keyword), "option OPTION if IF cmake_dependent_option"))
            continue;
        Str call = str_trim(recipe_take_call(&rest));
        size_t size = 0;
        while (size < call.size &&
               (isalnum((unsigned char)call.data[size]) || call.data[size] == '_'))
            size++;
        Str name = str_slice(call, 0, size);
        Str last = {0};
        for (Str word; str_next_word(&call, &word);)
            last = word;
        bool is_on = str_is_one_of(str_trim(keyword), "if IF")
                         ? has_ctest && str_is(name, "BUILD_TESTING")
                         : str_is_one_of(last, "ON On on TRUE YES");
        add(arena, (Option){name, "ON", is_on}, options);
    }
}

// option('tests', type: 'boolean', value: false)
static void read_meson(Arena *arena, Str text, Options *options) {
    for (size_t at; (at = str_find(text, STR("option("))) != STR_NOT_FOUND;) {
        text = str_from(text, at);
        Str call = recipe_take_call(&text);
        Str name;
        bool is_boolean = str_contains(call, STR("'boolean'"));
        bool is_off = str_contains(call, is_boolean ? STR("false") : STR("'disabled'"));
        if ((is_boolean || str_contains(call, STR("'feature'"))) && str_next(&call, '\'', &name) &&
            str_next(&call, '\'', &name))
            add(arena, (Option){name, is_boolean ? "true" : "enabled", !is_off}, options);
    }
}

static bool is_among(const Option *option, Strings arguments) {
    array_each (argument, &arguments) {
        Str name = str_of(*argument + (str_starts_with(str_of(*argument), STR("-D")) ? 2 : 0));
        if (str_equal(str_slice(name, 0, strcspn(name.data, ":=")), option->name))
            return true;
    }
    return false;
}

// Meson records only the options that were given. CMake records all, and one that is off by default
// may never have been chosen.
static bool was_chosen(const Option *option, const Configured *configured) {
    return is_among(option, configured->options) &&
           (configured->system == SYSTEM_MESON || option->is_on);
}

void test_options_add(Arena *arena, Str text, const Configured *configured, Strings given,
                      Recipe *recipe) {
    array_each (option, &configured->options)
        array_push(arena, &recipe->configure, *option);
    if (configured->has_tests)
        return;
    Options options = {0};
    (recipe->system == SYSTEM_CMAKE ? read_cmake : read_meson)(arena, text, &options);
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
                       format(arena, "-D%.*s=%s", STR_ARG(option->name), option->on));
        } else if (!option->is_on) {
            array_push(arena, &recipe->notes,
                       format(arena,
                              "The tests of the option %.*s are left out. To have them run, "
                              "configure a build folder with it, or give it in `tests.configure`.",
                              STR_ARG(option->name)));
        }
    }
}
