// A box whose commands work in a copy of the project, for where there can be no overlay.
#include "sandbox/backend.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "sandbox/linux/start.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

// A suite may leave hundreds of files there, and a disk takes up to a millisecond to remove each.
// So that is done beside the next command, unless the room is needed.
static void remove_temporary(Box *box, Arena *arena) {
    const char *folder = box->layout.temporary;
    if (rmdir(folder) == 0 || errno == ENOENT)
        return;
    if (box->remover > 0)
        process_wait(box->remover);
    const char *old = format(arena, "%s-old", folder);
    bool is_moved = !box_is_full(box) && !box_check_disk(box, arena) && rename(folder, old) == 0;
    box->remover = is_moved ? process_fork("darn-remover", 0, NULL, 0) : -1;
    if (box->remover == 0) {
        file_remove(old);
        _exit(EXIT_SUCCESS);
    }
    if (box->remover < 0) {
        file_remove(old);
        file_remove(folder);
    }
}

static Error *make_copy(Box *box, Arena *arena) {
    remove_temporary(box, arena);
    TRY(folder_make(arena, box->layout.temporary));
    TRY(copy_update(&box->copy, arena, box->stop));
    box->shared->incidents.copied_bytes = box->copy.size;
    box->tree = open(box->layout.copy, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (box->tree < 0)
        return file_error(arena, "open", box->layout.copy);
    return box_error(arena, box_ask(box, REQUEST_COPY, NULL));
}

static Error *require_confinement(Arena *arena, const Confinement *has) {
    if (has->sealed || has->landlock_abi > 0 || has->permits.unconfined)
        return NULL;
    return error_new(arena, ERROR_MACHINE,
                     "if all that you can write here may be lost, as in a throwaway container, add "
                     "--unconfined; otherwise allow user namespaces, or use Linux 5.13 or later",
                     "nothing would keep a wrong candidate from your files: there is no Landlock, "
                     "and no overlay (%s)",
                     has->why_copy);
}

static Error *open_box(Box *box, Arena *arena, const BoxOptions *options, const char **refusal) {
    (void)refusal;
    TRY(linux_start(box, arena, options));
    TRY(require_confinement(arena, &box->confinement));
    const BoxLayout *layout = &box->layout;
    box->copy = (ProjectCopy){.from = layout->root,
                              .to = layout->copy,
                              .mirror = layout->mirror,
                              .scratch = layout->scratch,
                              .homes = private_home_folders(box->arena),
                              .writes = layout->permits.writes,
                              .hidden = layout->hidden};
    box->settings = private_settings(box->arena, layout->mirror, &layout->permits);
    box->tree_path = layout->copy;
    return options->like ? NULL : make_copy(box, arena);
}

static void watch_mirror(Box *box, Arena *arena) {
    (void)arena;
    box->watch.temporary[0] = watch_add(&box->watch, box->layout.temporary);
    watch_add_tree(&box->watch, box->layout.temporary, box->layout.temporary);
    watch_add_tree(&box->watch, box->layout.mirror, box->layout.mirror);
}

static int open_temporary(const Box *box) {
    return descriptor_open_folder(AT_FDCWD, box->layout.temporary);
}

static int open_changes(const Box *box) {
    return descriptor_open_folder(box->tree, ".");
}

const BoxBackend linux_copy_backend = {open_box,     linux_restart,  make_copy,
                                       watch_mirror, open_temporary, open_changes};
