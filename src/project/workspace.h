// The scratch space of one job: a private folder, and a box for each lane of work.
#pragma once

#include "sandbox/box.h"

// Set to 1, it lets commands run where nothing protects the files outside their box.
#define UNCONFINED_VARIABLE "DARN_UNCONFINED"

typedef struct Workspace Workspace;

typedef struct {
    const char *root; // absolute, with no links
    Strings editable; // files that darn will put, relative to the root
    size_t lanes;
    const Stop *stop; // watched by every wait in the boxes
    Permits permits;  // its lists must outlast the workspace
} WorkspaceOptions;

// Uses overlays where they work for this project and user, and copies otherwise, or when
// DARN_WORKSPACE is "copy". Call it before starting threads.
MUST_CHECK Error *workspace_open(Arena *arena, const WorkspaceOptions *options,
                                 Workspace **workspace);
// Ends every process and removes the folder. Takes NULL.
void workspace_close(Workspace *workspace);

Box *workspace_box(const Workspace *workspace, size_t lane);
