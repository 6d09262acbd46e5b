#include "run/project/test_programs.h"

#include "os/file.h"
#include "run/project/build_steps.h"
#include "run/project/project.h"

#include <ctype.h>
#include <string.h>

// The witness cannot tell whether a static program has run.
static bool links_program(const Compile *compile) {
    array_each (argument, &compile->arguments)
        if (str_is_one_of(str_of(*argument), "-c -S -E -M -MM -r -shared -static -fsyntax-only"))
            return false;
    return compile->status == 0;
}

// Those with which a configure step tries the compiler are gone again.
static bool is_trial_program(const char *path) {
    return str_contains_any(str_of(path), "conftest|CMakeFiles/|meson-private/|_deps/");
}

// The letters "test" also occur by chance, as in shortest and bytestream.
static bool is_named_as_test(const char *path) {
    static const char words[] = "attest contest fastest greatest latest shortest";
    static const char endings[] = "ack art at ate ats atus ep op ore r ream ring ruct";
    for (const char *at = path; (at = strcasestr(at, "test")); at++) {
        const char *start = at;
        while (start > path && islower((unsigned char)*start) && isalpha((unsigned char)start[-1]))
            start--;
        const char *end = at + strlen("test");
        Str ending = {end, strspn(end, "abcdefghijklmnopqrstuvwxyz")};
        if (start == at || (!str_is_one_of((Str){start, (size_t)(end - start)}, words) &&
                            !str_is_one_of(ending, endings)))
            return true;
    }
    return false;
}

bool test_programs_is_link(const Compile *compile, const char *path) {
    bool is_static = strings_contain(compile->arguments, "-static") &&
                     !strings_contain(compile->arguments, "-c");
    return (is_static || links_program(compile)) && !is_trial_program(path);
}

const char *test_programs_accessory(Arena *arena, const char *tree, const Compile *compile) {
    const char *output = links_program(compile) ? compile_output(arena, compile) : NULL;
    const char *path = output ? path_beneath(tree, output) : NULL;
    return path && !is_trial_program(path) &&
                   (is_named_as_test(path) ||
                    str_contains_any(str_of(path), "example|sample|demo|bench|fuzz"))
               ? path
               : NULL;
}

Invocations test_programs_linked(Arena *arena, const char *tree, Compiles compiles) {
    Invocations named = {0};
    Invocations all = {0};
    Map seen = {0};
    array_each (compile, &compiles) {
        const char *output = links_program(compile) ? compile_output(arena, compile) : NULL;
        const char *path = output ? path_beneath(tree, output) : NULL;
        const char *folder = path_beneath(tree, compile->folder);
        if (!path || !folder || !is_named_as_test(path) || is_trial_program(path) ||
            !map_add(arena, &seen, str_of(path)))
            continue;
        Invocation program = {INVOCATION_PROGRAM, path, .folder = folder, .skip_status = -1};
        array_push(arena, &program.arguments, output);
        array_push(arena, &all, program);
        if (is_named_as_test(path_name(path)))
            array_push(arena, &named, program);
    }
    return named.count ? named : all;
}

// What CTest says is kept with the build, since it misses no program once they have been made.
static const char ask_cmake[] =
    "cd \"./$0\" && if [ ! -e darn-targets ]; then\n"
    "  if [ ! -e CTestTestfile.cmake ]; then\n"
    "    found=$(find . -name CMakeFiles -prune -o -name _deps -prune -o -name '.?*' -prune -o "
    "-type d -exec test -e {}/CTestTestfile.cmake ';' -prune -printf 'subdirs(\"%P\")\\n')\n"
    "    echo \"$found\" >CTestTestfile.cmake\n"
    "  fi\n"
    "  ctest -N 2>&1 | grep -E '^Could not find executable|_NOT_BUILT' >darn-targets &&\n"
    "    cmake --build . --target help >>darn-targets\n"
    "fi; cat darn-targets";

Error *test_programs_add_targets(Arena *arena, Box *box, Recipe *recipe) {
    Str said;
    if (strings_contain(recipe->build, "--target"))
        return NULL;
    TRY(project_run_tool(arena, box, steps_in_shell(arena, ask_cmake, recipe->folder), &said));
    Map missing = {0};
    Strings targets = {0};
    for (Str line, word; str_next(&said, '\n', &line);) {
        Str last = {0};
        for (Str rest = line; str_next_word(&rest, &word);)
            last = word;
        // The test discovery of GoogleTest and Catch2 lists a program that is missing in this way.
        Str name = str_before(last, "_NOT_BUILT");
        if (name.size < last.size || str_starts_with(line, STR("Could not find"))) {
            map_add(arena, &missing, str_of(path_name(str_terminated(arena, name))));
            continue;
        }
        // make lists a target as "... name", and Ninja as "name: phony".
        if (!str_starts_with(line, STR("... ")))
            str_next(&line, ':', &name);
        if (name.size && map_get(&missing, name))
            array_push(arena, &targets, str_terminated(arena, name));
    }
    if (targets.count == 0)
        return NULL;
    recipe->build.capacity = recipe->build.count; // its items may be shared
    strings_add(arena, &recipe->build, "--target", "all");
    strings_append(arena, &recipe->build, targets);
    return NULL;
}
