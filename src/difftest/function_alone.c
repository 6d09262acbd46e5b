#include "difftest/function_alone.h"

#include "lang/language.h"
#include "os/file.h"
#include "project/changeset.h"
#include "project/sources.h"

#include <string.h>

enum { MOST_COMPANIONS = 40 };

Config function_alone_config(Arena *arena, const Target *project, const char *path,
                             const char *name) {
    Config config = *project->config;
    config.function_file = path;
    config.function_name = name;
    config.build_command = config.test_command = config.command = NULL;
    config.cases = config.extract = config.reference = config.grammar = NULL;
    config.sources = config.files = config.test_patterns = config.programs = (Strings){0};
    config.configure_options = (Strings){0};
    config.fields = (Fields){0};
    config.examples = (Examples){0};
    config.relations = (RelationTexts){0};
    Strings built = target_compilations(arena, project, path).items[0].flags;
    config.c_flags = (Strings){0};
    array_append(arena, &config.c_flags, built);
    array_append(arena, &config.c_flags, project->config->c_flags);
    return config;
}

// The project's other files of its language, which a function may need to link.
static Strings companions_of(Arena *arena, const Config *config, const char *path, Sources files) {
    const Language *language = language_of(path);
    Strings all = sources_find_with_generated(arena, config->root, language->extensions);
    Strings companions = {0};
    array_each (file, &files)
        if (language_of(file->path) == language && sources_looks_own(config, file->path) &&
            !file_exists(path_join(arena, config->root, file->path)))
            array_push(arena, &all, file->path);
    array_each (other, &all) {
        Str text = {0};
        if (strcmp(*other, path) != 0 && !language_is_header(*other) &&
            companions.count < MOST_COMPANIONS &&
            !overlay_read(arena, config->root, files, *other, &text) && text.data &&
            !str_contains_any(text, language->idioms.entry_signs))
            array_push(arena, &companions, *other);
    }
    return companions;
}

static const char *path_in(const FunctionsRequest *request, size_t version, size_t function) {
    const Node *node = request->versions.items[version].functions.items[function];
    return node ? node->unit->source.path : path_in(request, request->source, function);
}

// The versions share a session unless they differ in the files that make up the subject.
static Error *open_sessions(Arena *arena, const FunctionsRequest *request, size_t function,
                            bool links_all, DifftestRequest *tester, FunctionAlone *alone) {
    size_t count = request->versions.count;
    bool is_shared = !links_all;
    for (size_t i = 0; i < count; i++)
        is_shared &= strcmp(path_in(request, i, function), path_in(request, 0, function)) == 0;
    for (size_t i = 0; i < count; i++) {
        const char *path = path_in(request, i, function);
        if (i == 0 || !is_shared) {
            Config *config = NEW(arena, Config);
            *config =
                function_alone_config(arena, request->target, path, request->names.items[function]);
            if (links_all)
                config->programs = companions_of(arena, request->target->config, path,
                                                 request->versions.items[i].files);
            array_push(arena, &alone->sessions, NULL);
            TRY(session_open(arena,
                             &(SessionOptions){config, request->target->seed, request->stop,
                                               is_shared ? count : 1, .parent = request->session},
                             &array_last(&alone->sessions)));
        }
        VariantRequest *variant = &tester->variants.items[i].variant;
        variant->session = array_last(&alone->sessions);
        variant->lane = session_lane(variant->session, is_shared ? i : 0);
    }
    return NULL;
}

// A further version that does not build leaves the first two to be compared.
static FunctionAlone open_with(Arena *arena, const FunctionsRequest *request, size_t function,
                               DifftestRequest tester, bool links_all) {
    FunctionAlone alone = {0};
    alone.error = open_sessions(arena, request, function, links_all, &tester, &alone);
    alone.difftest = alone.error ? NULL : difftest_open(arena, &tester);
    for (size_t i = 0; !alone.error && i < (tester.variants.count == 2 ? 2 : 1); i++) {
        alone.error = error_copy(arena, difftest_error(alone.difftest, i));
        alone.broken = i;
    }
    if (alone.error) {
        difftest_close(alone.difftest);
        alone.difftest = NULL;
    }
    return alone;
}

FunctionAlone function_alone_open(Arena *arena, const FunctionsRequest *request, size_t function,
                                  DifftestRequest tester) {
    FunctionAlone alone = open_with(arena, request, function, tester, false);
    if (!alone.error || alone.error->kind != ERROR_PROJECT ||
        !language_is_linked(path_in(request, 0, function)))
        return alone;
    function_alone_close(&alone, &(SessionWork){0});
    return open_with(arena, request, function, tester, true);
}

void function_alone_close(FunctionAlone *alone, SessionWork *work) {
    difftest_close(alone->difftest);
    array_each (session, &alone->sessions) {
        work->executions += session_work(*session).executions;
        work->builds += session_work(*session).builds;
        session_close(*session);
    }
    *alone = (FunctionAlone){0};
}
