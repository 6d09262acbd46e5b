// A box whose commands see the project at its own path, under a layer that takes their writes.
#include "sandbox/backend.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "sandbox/linux/mask.h"
#include "sandbox/linux/mounts.h"
#include "sandbox/linux/start.h"
#include "sandbox/obstacle.h"

#include <errno.h>
#include <string.h>

static BoxReply mount_overlay(Box *box) {
    Descriptors opened = {0};
    BoxReply reply = box_ask(box, REQUEST_OVERLAY, &opened);
    if (opened.count == 2) {
        box->tree = opened.items[0];
        box->layers = box->watch.file_system = opened.items[1];
        return reply;
    }
    descriptors_close(&opened);
    return reply.failed ? reply : (BoxReply){.failed = "open the overlay", .cause = EMFILE};
}

// Returns why it cannot be done, or NULL.
static const char *try_overlay(Box *box, Strings editable) {
    if (!box->confinement.pid_namespace)
        return box->confinement.why_copy;
    if (hidden_paths_hide(&box->layout.hidden, box->layout.root) ||
        !mask_can_hide(&box->layout.hidden_inside))
        return "a part of the project is hidden";
    const char *mount = obstacle_mount(box->arena, box->layout.root);
    if (mount)
        return format(box->arena, "%s is a mount inside the project", mount);
    const char *obstacle = box->confinement.user_namespace
                               ? obstacle_ownership(box->arena, box->layout.root, editable)
                               : NULL;
    if (obstacle)
        return obstacle;
    BoxReply reply = mount_overlay(box);
    return reply.failed ? box_describe(box->arena, reply) : NULL;
}

static Error *open_box(Box *box, Arena *arena, const BoxOptions *options, const char **refusal) {
    TRY(linux_start(box, arena, options));
    box->tree_path = box->layout.root;
    if (options->like)
        return NULL;
    *refusal = try_overlay(box, options->editable);
    box->confinement.overlay = !*refusal;
    return NULL;
}

static Error *make_tree(Box *box, Arena *arena) {
    return box_error(arena, mount_overlay(box));
}

static const char *layer_path(const Box *box, Arena *arena, const char *name) {
    return format(arena, "%s/%s", descriptor_path(box->layers).text, name);
}

static void watch_layers(Box *box, Arena *arena) {
    FolderWatch *watch = &box->watch;
    const char *temporary = layer_path(box, arena, LAYER_TEMPORARY);
    watch->temporary[0] = watch_add(watch, temporary);
    watch_add_tree(watch, temporary, temporary);
    for (size_t i = 0; i < box->layout.private_folders.count; i++) {
        const char *layer = layer_path(box, arena, format(arena, LAYER_PRIVATE, i));
        Strings names = {0};
        if (strcmp(box->layout.private_folders.items[i], "/tmp") == 0 &&
            !folder_list(arena, layer, &names) && names.count == 0)
            watch->temporary[1] = watch_add(watch, layer);
        watch_add_tree(watch, layer, layer);
    }
    watch_add_tree(watch, descriptor_path(box->tree).text, layer_path(box, arena, LAYER_TREE));
}

static int open_temporary(const Box *box) {
    return descriptor_open_folder(box->layers, LAYER_TEMPORARY);
}

// Only the names in the upper layer can have changed.
static int open_changes(const Box *box) {
    return descriptor_open_folder(box->layers, LAYER_TREE);
}

const BoxBackend linux_overlay_backend = {open_box,     linux_restart,  make_tree,
                                          watch_layers, open_temporary, open_changes};
