#include "project/workspace.h"

#include "os/thread.h"

#include <assert.h>
#include <string.h>

struct Workspace {
    Scratch scratch;
    Array(Box *) boxes;
};

static Error *read_setting(Arena *arena, const char **no_namespaces) {
    const char *setting = getenv("DARN_WORKSPACE");
    if (!setting || *setting == '\0' || strcmp(setting, "auto") == 0)
        return NULL;
    if (strcmp(setting, "copy") != 0)
        return error_new(arena, ERROR_INPUT, "set it to auto or copy, or unset it",
                         "DARN_WORKSPACE has the unknown value \"%s\"", setting);
    *no_namespaces = "DARN_WORKSPACE is copy";
    return NULL;
}

Error *workspace_open(Arena *arena, const WorkspaceOptions *options, Workspace **workspace) {
    Workspace *opened = NEW(arena, Workspace);
    BoxOptions each = {.root = options->root,
                       .editable = options->editable,
                       .scratch = &opened->scratch,
                       .stop = options->stop,
                       .permits = options->permits};
    TRY(read_setting(arena, &each.no_namespaces));
    const char *unconfined = getenv(UNCONFINED_VARIABLE);
    each.permits.unconfined |= unconfined && strcmp(unconfined, "1") == 0;
    TRY(scratch_open(arena, options->root, &opened->scratch));
    for (; each.lane < options->lanes; each.lane++) {
        Box *box = NULL;
        Error *error = box_open(arena, &each, &box);
        if (error) {
            workspace_close(opened);
            return error;
        }
        array_push(arena, &opened->boxes, box);
        each.like = opened->boxes.items[0];
    }
    *workspace = opened;
    return NULL;
}

static void close_box(void *workspace, size_t box, size_t lane) {
    (void)lane;
    box_close(workspace_box(workspace, box));
}

void workspace_close(Workspace *workspace) {
    if (!workspace)
        return;
    // Each box waits some milliseconds for the kernel, so they wait together.
    thread_run_tasks(workspace->boxes.count, workspace->boxes.count, close_box, workspace);
    workspace->boxes.count = 0;
    scratch_close(&workspace->scratch);
}

Box *workspace_box(const Workspace *workspace, size_t lane) {
    assert(lane < workspace->boxes.count);
    return workspace->boxes.items[lane];
}
