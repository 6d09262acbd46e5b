// darn is not confined, and commands may have left links anywhere, so the tree is walked from its
// descriptor, one name at a time.
#include "sandbox/relocate.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "sandbox/box_private.h"

#include <assert.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// A compiler copies a constant string in words of this size, which lie apart among its
// instructions.
enum { WORD_BYTES = 8 };

const char *relocate_origin(const Box *box) {
    return box->confinement.overlay ? "" : box->layout.mirror;
}

const char *relocate_base(Arena *arena, const char *origin) {
    return *origin ? path_folder(arena, path_folder(arena, path_folder(arena, origin))) : "";
}

// Whether what follows a scratch folder's path leads to `name` in the folder of a box.
static bool leads_to(Str rest, const char *name) {
    Str number;
    return str_skip(&rest, "/") && str_next(&rest, '/', &number) &&
           number.size == BOX_NUMBER_DIGITS && str_skip(&rest, name);
}

Str relocate_text(const Box *box, Arena *arena, Str text) {
    Str own = str_of(relocate_origin(box));
    Str scratch = str_of(box->layout.scratch);
    Str folder = {own.data, scratch.size + strlen("/") + BOX_NUMBER_DIGITS};
    char *changed = NULL;
    for (size_t at = 0, found;
         own.size && (found = str_find(str_from(text, at), scratch)) != STR_NOT_FOUND;
         at += found + scratch.size) {
        Str rest = str_from(text, at + found);
        Str inner = str_from(rest, scratch.size);
        if (!(leads_to(inner, BOX_MIRROR) || leads_to(inner, BOX_TEMPORARY)) ||
            str_starts_with(rest, folder))
            continue;
        changed = changed ? changed : (char *)str_copy(arena, text).data;
        memcpy(changed + at + found, folder.data, folder.size);
    }
    return changed ? (Str){changed, text.size} : text;
}

const char *relocate_inside(const Box *box, Arena *arena, const char *path) {
    return path_beneath(box_tree(box), relocate_text(box, arena, str_of(path)).data);
}

typedef struct {
    Arena *arena;
    const Box *box;
    Str from, to;
    Str scratch; // the start of `from`, with the slash after it
    Str wide;    // the end of that as a wide string has it
    bool has_removed;
} Relocation;

// However the words fall, one of them lies within the end of the scratch folder's random name.
static bool has_word_of_origin(const Relocation *relocation, Str bytes) {
    Str end = str_tail(relocation->scratch, 2 * WORD_BYTES - 1);
    for (size_t at = 0; at + WORD_BYTES <= end.size; at++)
        if (str_contains(bytes, str_slice(end, at, at + WORD_BYTES)))
            return true;
    return false;
}

// Objects for link-time optimisation and precompiled headers have their strings in forms of their
// own.
static bool may_hide_origin(const Relocation *relocation, Str bytes) {
    if (str_starts_with_any(bytes, "BC\xC0\xDE|gpch|CPCH"))
        return true;
    bool is_library = str_starts_with(bytes, STR("!<arch>\n"));
    if (!is_library && !str_starts_with(bytes, STR("\177ELF")))
        return false;
    if (str_contains(bytes, STR("\0.gnu.lto_.")) || str_contains(bytes, relocation->wide) ||
        (is_library && str_contains(bytes, STR("`\nBC\xC0\xDE"))))
        return true;
    for (size_t at; (at = str_find(bytes, relocation->scratch)) != STR_NOT_FOUND;) {
        Str rest = str_from(bytes, at + relocation->scratch.size - 1);
        if (has_word_of_origin(relocation, str_head(bytes, at)) ||
            !(str_starts_with(str_from(bytes, at), relocation->from) || leads_to(rest, BOX_SHELF)))
            return true;
        bytes = rest;
    }
    return has_word_of_origin(relocation, bytes);
}

static bool overwrite_origins(const Relocation *relocation, int original, Str bytes,
                              const struct stat *status) {
    size_t at = str_find(bytes, relocation->from);
    if (at == STR_NOT_FOUND)
        return true;
    int file = fchmod(original, S_IRUSR | S_IWUSR) == 0
                   ? open(descriptor_path(original).text, O_WRONLY | O_CLOEXEC)
                   : -1;
    bool done = file >= 0;
    for (size_t next = 0; done && next != STR_NOT_FOUND;
         next = str_find(str_from(bytes, at), relocation->from)) {
        at += next;
        done = pwrite(file, relocation->to.data, relocation->to.size, (off_t)at) ==
               (ssize_t)relocation->to.size;
        at += relocation->to.size;
    }
    done = done && descriptor_set_status(file, status);
    descriptor_close(&file);
    return done;
}

static bool relocate_file(Relocation *relocation, int folder, const char *name,
                          const struct stat *status) {
    int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    size_t size = (size_t)status->st_size;
    char *mapped = file < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    bool done = mapped != MAP_FAILED;
    if (done && may_hide_origin(relocation, (Str){mapped, size})) {
        relocation->has_removed = true;
        done = unlinkat(folder, name, 0) == 0;
    } else if (done) {
        done = overwrite_origins(relocation, file, (Str){mapped, size}, status);
    }
    if (mapped != MAP_FAILED)
        munmap(mapped, size);
    descriptor_close(&file);
    return done;
}

static bool relocate_link(const Relocation *relocation, int folder, const char *name) {
    char target[PATH_MAX] = "";
    if (readlinkat(folder, name, target, sizeof target - 1) < 0)
        return false;
    if (!str_starts_with(str_of(target), relocation->from))
        return true;
    memcpy(target, relocation->to.data, relocation->to.size);
    return unlinkat(folder, name, 0) == 0 && symlinkat(target, folder, name) == 0;
}

// CMake keeps the object of a source from outside the project under that source's whole path.
static bool relocate_name(const Relocation *relocation, int folder, const char *path) {
    size_t start =
        str_find(str_of(path), str_head(relocation->scratch, relocation->scratch.size - 1));
    Str end = start == STR_NOT_FOUND ? STR("") : str_of(path + start);
    if (end.size == 0 || !str_starts_with(relocation->from, end))
        return true;
    const char *own = str_terminated(relocation->arena, str_head(relocation->to, end.size));
    return renameat(folder, path_name(path), folder, path_name(own)) == 0;
}

static Error *relocate_folder(Relocation *relocation, int folder, const char *path);

static Error *relocate_entry(Relocation *relocation, int folder, const char *path) {
    const char *name = path_name(path);
    struct stat status;
    bool done = fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    if (done && S_ISDIR(status.st_mode)) {
        int inner = descriptor_open_folder(folder, name);
        Error *error = relocate_folder(relocation, inner, path);
        descriptor_close(&inner);
        TRY(error);
        done = relocate_name(relocation, folder, path);
    } else if (done && S_ISLNK(status.st_mode)) {
        done = relocate_link(relocation, folder, name);
    } else if (done && S_ISREG(status.st_mode) && status.st_size > 0 &&
               !copy_has_written(&relocation->box->copy, &status)) {
        done = relocate_file(relocation, folder, name, &status);
    }
    return done ? NULL : file_error(relocation->arena, "relocate", path);
}

static Error *relocate_folder(Relocation *relocation, int folder, const char *path) {
    Strings names = {0};
    if (folder < 0 || folder_list(relocation->arena, descriptor_path(folder).text, &names))
        return file_error(relocation->arena, "list", path);
    array_each (name, &names)
        if (!str_is_one_of(str_of(*name), ".git node_modules"))
            TRY(relocate_entry(relocation, folder, path_join(relocation->arena, path, *name)));
    return NULL;
}

Error *relocate_files(Box *box, Arena *arena, const char *from, bool *has_removed) {
    Str to = str_of(relocate_origin(box));
    if (str_is(to, from))
        return NULL;
    assert(to.size == strlen(from));
    Arena *own = arena_new();
    Relocation relocation = {own, box, str_of(from), to,
                             str_head(str_of(from), strlen(box->layout.scratch) + 1)};
    Buffer wide = {.arena = own};
    Str end = str_tail(relocation.scratch, WORD_BYTES);
    for (size_t i = 0; i < end.size; i++)
        buffer_add_bytes(&wide, &(wchar_t){end.data[i]}, sizeof(wchar_t));
    relocation.wide = buffer_str(&wide);
    Error *error = error_copy(arena, relocate_folder(&relocation, box->tree, "."));
    *has_removed |= relocation.has_removed;
    arena_free(own);
    return error;
}
