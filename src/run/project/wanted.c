// Programs are known by their names alone, since a build may copy one elsewhere.
#include "run/project/wanted.h"

#include "names.h"
#include "os/file.h"
#include "run/project/build_steps.h"
#include "run/project/test_programs.h"
#include "sandbox/relocate.h"

#include <string.h>

// A project with no more sources is parsed and instrumented as a whole.
enum { FEW_SOURCES = 8 };

static const char ran_log[] = "ran";

void wanted_watch(Arena *arena, const Box *box, const Invocation *test, Command *command) {
    project_set(arena, command, WITNESS_RAN_VARIABLE, path_join(arena, box_shelf(box), ran_log));
    project_set(arena, command, WITNESS_TEST_VARIABLE, test->name);
}

// libtool runs a program under another name.
static Str name_of(const char *path) {
    Str name = str_of(path_name(path));
    str_skip(&name, "lt-");
    return name;
}

typedef struct {
    Arena *arena;
    const ProjectState *project;
    Map tests;        // the names of the invocations
    Strings programs; // that they were seen to run, relative to the tree
    Map names;        // of those, and of the files that they are given
    bool has_script;  // one of the invocations starts with something else than such a program
} Needs;

// False when the test may need anything.
static bool add_test(Needs *needs, const Invocation *test) {
    if (!test || !test->was_watched || test->kind == INVOCATION_WHOLE)
        return false;
    if (!map_add(needs->arena, &needs->tests, str_of(test->name)))
        return true;
    array_each (argument, &test->arguments)
        map_add(needs->arena, &needs->names, name_of(*argument));
    array_each (earlier, &test->follows)
        if (!add_test(needs, *earlier))
            return false;
    return true;
}

static Map names_of_outputs(const Needs *needs) {
    Map names = {0};
    array_each (compile, &needs->project->compiles) {
        const char *output = compile_output(needs->arena, compile);
        if (output)
            map_add(needs->arena, &names, name_of(output));
    }
    return names;
}

static bool find_needs(const Box *box, Probes probes, Needs *needs) {
    Arena *arena = needs->arena;
    if (probes.count == 0 || needs->project->keeps_programs)
        return false;
    array_each (probe, &probes)
        if (!add_test(needs, probe->host))
            return false;
    Map outputs = names_of_outputs(needs);
    Map seen = {0};
    Strings shelves = box_shelves(box, arena);
    array_each (shelf, &shelves) {
        LogEntries runs =
            log_entries(arena, project_read_log(arena, path_join(arena, *shelf, ran_log)));
        array_each (run, &runs) {
            if (run->count != 2 || !map_get(&needs->tests, str_of(run->items[0])) ||
                !map_add(arena, &seen, str_of(run->items[1])))
                continue;
            if (!map_get(&outputs, name_of(run->items[1])))
                return false;
            map_add(arena, &needs->names, name_of(run->items[1]));
            array_push(arena, &needs->programs, run->items[1]);
        }
    }
    array_each (probe, &probes) {
        Strings arguments = ((const Invocation *)probe->host)->arguments;
        const char *first = arguments.count ? relocate_inside(box, arena, *arguments.items) : NULL;
        needs->has_script |= !first || !map_get(&seen, str_of(first));
    }
    return true;
}

// The program that the call links, when no wanted test needs it; otherwise NULL.
static const char *spare_program(const Needs *needs, const Compile *compile) {
    const char *path = test_programs_accessory(needs->arena, needs->project->tree, compile);
    return path && !map_get(&needs->names, name_of(path)) ? path : NULL;
}

static bool has_editable_source(const Needs *needs, const Compile *compile, const Map *editable) {
    Strings sources = compile_sources(needs->arena, compile, COMPILED_EXTENSIONS);
    array_each (source, &sources)
        if (map_get(editable, str_of(path_relative(needs->project->tree, *source))))
            return true;
    return false;
}

// An object of editable code may also lie in a library, which no call of the compiler shows.
Strings wanted_spares(Arena *arena, const Target *target, const Box *box, Probes probes) {
    Needs needs = {arena, target->state};
    const ProjectState *project = needs.project;
    Strings spares = {0};
    if (!find_needs(box, probes, &needs))
        return spares;
    Map inputs[2] = {0}; // of the other calls, and of the spare ones
    array_each (compile, &project->compiles) {
        const char *program = spare_program(&needs, compile);
        if (program)
            array_push(arena, &spares, program);
        Strings objects = strings_contain(compile->arguments, "-c")
                              ? (Strings){0}
                              : compile_sources(arena, compile, ".o");
        array_each (object, &objects)
            map_add(arena, &inputs[program != NULL], str_of(*object));
    }
    Map editable = {0};
    array_each (path, &target->editable)
        map_add(arena, &editable, str_of(*path));
    array_each (compile, &project->compiles) {
        const char *output = compile_output(arena, compile);
        if (output && path_beneath(project->tree, output) &&
            map_get(&inputs[true], str_of(output)) && !map_get(&inputs[false], str_of(output)) &&
            !has_editable_source(&needs, compile, &editable))
            array_push(arena, &spares, path_beneath(project->tree, output));
    }
    return spares;
}

// The linker keeps a symbol with the name of each source file.
static const char list_symbols[] =
    "for file; do [ ! -e \"$file\" ] || { echo next; readelf -W --syms \"$file\" | "
    "grep -E ' FILE | UND (f?exec|posix_spawn|system|popen)'; }; done; :";

typedef struct {
    Map names; // without their folders
    bool starts_programs;
} LinkedSources;

// False when one of the files names no source that the build compiled, as when it is stripped.
static bool read_symbols(const Needs *needs, Box *box, Strings files, LinkedSources *linked) {
    Arena *arena = needs->arena;
    Strings script = steps_in_shell(arena, list_symbols, "sh");
    strings_append(arena, &script, files);
    Str rest;
    if (project_run_tool(arena, box, script, &rest))
        return false;
    bool has_source = true;
    for (Str line; str_next(&rest, '\n', &line);) {
        if (str_is(line, "next") && !has_source)
            return false;
        has_source &= !str_is(line, "next");
        linked->starts_programs |= str_contains(line, STR(" UND "));
        size_t at = str_find(line, STR(" ABS "));
        if (at == STR_NOT_FOUND)
            continue;
        const char *name = path_name(str_terminated(arena, str_from(line, at + strlen(" ABS "))));
        map_add(arena, &linked->names, str_of(name));
        has_source |= compiled_has_name(&needs->project->compiled, name);
    }
    return has_source;
}

// Either the shared libraries, which may be opened by name, or the programs that the tests may
// start where the witness does not see it.
static Strings other_binaries(const Needs *needs, bool are_shared) {
    Strings paths = {0};
    array_each (compile, &needs->project->compiles) {
        const char *output = compile_output(needs->arena, compile);
        const char *path = output ? path_beneath(needs->project->tree, output) : NULL;
        if (path && compile->status == 0 && !spare_program(needs, compile) &&
            (are_shared ? strings_contain(compile->arguments, "-shared")
                        : test_programs_is_link(compile, path)))
            array_push(needs->arena, &paths, path);
    }
    return paths;
}

// The symbols do not name the sources that are optimised at link time, nor those that the build has
// joined into one.
static bool hides_sources(const Needs *needs, const LinkedSources *linked) {
    const ProjectState *project = needs->project;
    array_each (compile, &project->compiles) {
        array_each (argument, &compile->arguments)
            if (str_starts_with(str_of(*argument), STR("-flto")))
                return true;
        Strings sources = compile_sources(needs->arena, compile, COMPILED_EXTENSIONS);
        array_each (source, &sources)
            if (map_get(&linked->names, str_of(path_name(*source))) &&
                !compiled_is_source(&project->compiled, path_relative(project->tree, *source)))
                return true;
    }
    return false;
}

// A file that nothing is known to compile or include may be included by a macro.
static bool may_be_linked(const Needs *needs, const LinkedSources *linked, const char *path) {
    Strings users = compiled_users(needs->arena, &needs->project->compiled, path);
    array_each (user, &users)
        if (map_get(&linked->names, str_of(path_name(*user))))
            return true;
    return users.count == 0;
}

Strings wanted_files(Arena *arena, const Target *target, Box *box, Probes probes) {
    Needs needs = {arena, target->state};
    LinkedSources linked = {0};
    if (needs.project->compiled.sources.count <= FEW_SOURCES || !find_needs(box, probes, &needs) ||
        needs.programs.count == 0)
        return target->editable;
    strings_append(arena, &needs.programs, other_binaries(&needs, true));
    if (!read_symbols(&needs, box, needs.programs, &linked) ||
        ((needs.has_script || linked.starts_programs) &&
         !read_symbols(&needs, box, other_binaries(&needs, false), &linked)) ||
        hides_sources(&needs, &linked))
        return target->editable;
    Strings files = {0};
    bool has_linked = false;
    array_each (path, &target->editable) {
        has_linked |= map_get(&linked.names, str_of(path_name(*path))) != NULL;
        if (may_be_linked(&needs, &linked, *path))
            array_push(arena, &files, *path);
    }
    // Otherwise the tests may have been made by a program of the project.
    return has_linked ? files : target->editable;
}
