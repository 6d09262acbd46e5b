// The projects that the open files belong to.
#include "os/file.h"
#include "project/settings.h"
#include "report/record.h"
#include "serve/lsp/root.h"
#include "serve/lsp/server.h"
#include "serve/lsp/uri.h"

#include <math.h>
#include <string.h>

void held_replace(Held *held, Json *json) {
    json_share(json);
    json_release(held->json);
    arena_free(held->arena);
    *held = (Held){json, json ? arena_new() : NULL};
}

const char *project_root_of(const Server *server, const char *path) {
    const char *given = server->options->root;
    if (given)
        return path_beneath(given, path) ? given : NULL;
    if (server->has_had_folders && server->folders.count == 0)
        return NULL;
    return root_find(server->turn, server->folders, path);
}

Flags project_flags(const Server *server, const Project *project) {
    return server->options->flags ? *server->options->flags : (Flags){.folder = project->root};
}

Project *project_find(const Server *server, const char *root) {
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

Project *project_at(Server *server, const char *root, const char *uri, const char *path) {
    Project *project = project_find(server, root);
    if (project)
        return project;
    Arena *arena = arena_new();
    root = str_terminated(arena, str_of(root));
    project = NEW(arena, Project);
    *project = (Project){arena,
                         root,
                         shown_root(arena, root, uri, path),
                         .idle_at = INFINITY,
                         .refresh_at = INFINITY,
                         .rest_at = INFINITY,
                         .touched_arena = arena_new()};
    array_push(server->arena, &server->projects, project);
    project_check_config(server, project);
    return project;
}

bool project_has_documents(const Server *server, const Project *project) {
    array_each (document, &server->documents)
        if (document->root && strcmp(document->root, project->root) == 0)
            return true;
    return false;
}

const char *project_uri(const Server *server, const Project *project, const char *relative) {
    const Document *document =
        documents_at(server, path_join(server->turn, project->root, relative));
    return document ? document->uri
                    : uri_from_path(server->turn,
                                    path_join(server->turn, project->shown_root, relative));
}

// Runs follow the saved darn.yml, so of an unsaved one only the keys and types are checked.
static Error *config_problem(const Server *server, const Project *project) {
    Arena *arena = server->turn;
    const char *path = root_config(arena, project->root);
    const Document *document = documents_at(server, path);
    Str saved = {0};
    Settings settings = {0};
    Config config;
    if (document && !file_read(arena, path, LARGEST_FRAME, &saved) &&
        !str_equal(saved, document->text))
        return settings_parse(arena, path, path, document->text, &settings);
    Flags flags = project_flags(server, project);
    return path ? config_load(arena, &flags, &config) : NULL;
}

void project_check_config(Server *server, Project *project) {
    Json *record = json_map();
    record_error(record, config_problem(server, project));
    server->has_news |= project->held_problem.json || json_get(record, "error");
    held_replace(&project->held_problem, json_get(record, "error"));
    json_release(record);
}

void project_rest(Server *server, Project *project) {
    task_stop(server, project);
    task_abandon(server, project);
    project->failings = (Failings){0};
    project->offers = project->withdrawn = (Offers){0};
    held_replace(&project->held_failings, NULL);
    held_replace(&project->held_offers, NULL);
    held_replace(&project->held_run, NULL);
    project->rest_at = INFINITY;
    server->has_news = true;
}

static bool is_needed(const Server *server, const Project *project) {
    for (Wish wish = 0; wish < WISH_COUNT; wish++)
        if (project->wishes[wish])
            return true;
    return project->session || project->held_problem.json || project_has_documents(server, project);
}

void projects_sweep(Server *server, bool all) {
    size_t kept = 0;
    array_each (entry, &server->projects) {
        Project *project = *entry;
        if (!all && is_needed(server, project)) {
            server->projects.items[kept++] = project;
            continue;
        }
        project_rest(server, project);
        held_replace(&project->held_problem, NULL);
        arena_free(project->touched_arena);
        arena_free(project->arena);
    }
    server->projects.count = kept;
}
