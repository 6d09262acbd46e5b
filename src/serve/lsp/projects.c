// The projects that the open files belong to.
#include "os/file.h"
#include "project/settings.h"
#include "serve/lsp/root.h"
#include "serve/lsp/server.h"
#include "serve/lsp/uri.h"

#include <math.h>
#include <string.h>

void held_replace(LspHeldJson *held, Json *json) {
    json_share(json);
    json_release(held->json);
    arena_free(held->arena);
    *held = (LspHeldJson){json, json ? arena_new() : NULL};
}

const char *project_root_of(const LspServer *server, const char *path) {
    const char *given = server->options->root;
    if (given)
        return path_beneath(given, path) ? given : NULL;
    if (server->has_had_folders && server->folders.count == 0)
        return NULL;
    return root_find(server->turn, server->folders, path);
}

Flags project_flags(const LspServer *server, const LspProject *project) {
    return server->options->flags ? *server->options->flags : (Flags){.folder = project->root};
}

LspProject *project_find(const LspServer *server, const char *root) {
    array_each (project, &server->projects)
        if (root && strcmp((*project)->root, root) == 0)
            return *project;
    return NULL;
}

// Editors take two spellings of one file for two files.
static const char *shown_root(Arena *arena, const char *root, const char *uri, const char *path) {
    Str shown = str_of(uri_to_path(arena, uri));
    Str relative = str_of(path_beneath(root, path));
    const char *resolved = NULL;
    if (!str_ends_with(shown, relative))
        return root;
    const char *folder = str_terminated(arena, str_slice(shown, 0, shown.size - relative.size));
    return !path_resolve(arena, folder, &resolved) && strcmp(resolved, root) == 0 ? folder : root;
}

LspProject *project_at(LspServer *server, const char *root, const char *uri, const char *path) {
    LspProject *project = project_find(server, root);
    if (project)
        return project;
    Arena *arena = arena_new();
    root = str_terminated(arena, str_of(root));
    project = NEW(arena, LspProject);
    *project = (LspProject){arena,
                            root,
                            shown_root(arena, root, uri, path),
                            .idle_at = INFINITY,
                            .refresh_at = INFINITY,
                            .deactivate_at = INFINITY,
                            .touched_arena = arena_new()};
    array_push(server->arena, &server->projects, project);
    project_check_config(server, project);
    return project;
}

bool project_has_documents(const LspServer *server, const LspProject *project) {
    array_each (document, &server->documents)
        if (document->root && strcmp(document->root, project->root) == 0)
            return true;
    return false;
}

const char *project_uri(const LspServer *server, const LspProject *project, const char *relative) {
    const LspDocument *document =
        documents_at(server, path_join(server->turn, project->root, relative));
    return document ? document->uri
                    : uri_from_path(server->turn,
                                    path_join(server->turn, project->shown_root, relative));
}

// Runs follow the saved darn.yml, so of an unsaved one only the keys and types are checked.
static Error *config_problem(const LspServer *server, const LspProject *project) {
    Arena *arena = server->turn;
    const char *path = root_config(arena, project->root);
    const LspDocument *document = documents_at(server, path);
    Str saved = {0};
    ConfigSettings settings = {0};
    Config config;
    if (document && !file_read(arena, path, LARGEST_FRAME, &saved) &&
        !str_equal(saved, document->text))
        return settings_parse(arena, path, path, document->text, &settings);
    Flags flags = project_flags(server, project);
    return path ? config_load(arena, &flags, &config) : NULL;
}

void project_check_config(LspServer *server, LspProject *project) {
    Json *problem = json_error(config_problem(server, project));
    server->must_publish |= project->held_problem.json || problem;
    held_replace(&project->held_problem, problem);
    json_release(problem);
}

void project_deactivate(LspServer *server, LspProject *project) {
    task_stop(server, project);
    task_abandon(server, project);
    project->failures = (LspFailures){0};
    project->suggestions = project->withdrawn = (LspSuggestions){0};
    held_replace(&project->held_failures, NULL);
    held_replace(&project->held_suggestions, NULL);
    held_replace(&project->held_run, NULL);
    project->deactivate_at = INFINITY;
    server->must_publish = true;
}

static bool is_needed(const LspServer *server, const LspProject *project) {
    for (LspTaskKind kind = 0; kind < TASK_KIND_COUNT; kind++)
        if (project->pending[kind])
            return true;
    return project->process || project->held_problem.json || project_has_documents(server, project);
}

void projects_sweep(LspServer *server, bool all) {
    size_t kept = 0;
    array_each (entry, &server->projects) {
        LspProject *project = *entry;
        if (!all && is_needed(server, project)) {
            server->projects.items[kept++] = project;
            continue;
        }
        project_deactivate(server, project);
        held_replace(&project->held_problem, NULL);
        arena_free(project->touched_arena);
        arena_free(project->arena);
    }
    server->projects.count = kept;
}
