#include "sandbox/copy.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "sandbox/bounds.h"
#include "sandbox/redirect.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    ProjectCopy *copy;
    Arena *arena;
    const Stop *stop;
    size_t bytes, entries; // of the project
    size_t outer_bytes;
    struct timespec newest;
} Copying;

typedef struct {
    const char *path; // relative to the project
    const char *from, *to;
    struct stat original;
    struct stat present; // in the copy; its mode is 0 when there is nothing
    bool is_redirected;  // it may name the project's path
} CopyEntry;

static int compare_times(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? ORDER(a.tv_sec, b.tv_sec) : ORDER(a.tv_nsec, b.tv_nsec);
}

static const char *read_link(Arena *arena, const char *path) {
    char target[PATH_MAX];
    ssize_t size = readlink(path, target, sizeof target);
    return str_terminated(arena, (Str){target, (size_t)MAX(size, 0)});
}

static Error *place_link(Copying *copying, const CopyEntry *entry, const char *target) {
    if (S_ISLNK(entry->present.st_mode) &&
        strcmp(read_link(copying->arena, entry->to), target) == 0)
        return NULL;
    if (entry->present.st_mode)
        file_remove(entry->to);
    return symlink(target, entry->to) == 0 ? NULL : file_error(copying->arena, "link", entry->to);
}

// Whether the relative `target` of the link at `path` ever climbs out of the project.
static bool climbs_out(const char *path, const char *target) {
    int depth = 0;
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        depth++;
    Str rest = str_of(target);
    for (Str part; depth >= 0 && str_next(&rest, '/', &part);)
        if (part.size > 0 && !str_is(part, "."))
            depth += str_is(part, "..") ? -1 : 1;
    return depth < 0;
}

const char *copy_link_target(Arena *arena, const char *from, const char *to, const char *path) {
    const char *link = path_join(arena, from, path);
    const char *target = read_link(arena, link);
    if (*target == '\0')
        return NULL;
    if (strcmp(from, to) == 0 || (target[0] != '/' && !climbs_out(path, target)))
        return target;
    target = path_join(arena, path_folder(arena, link), target);
    // The last name stays as it is, since it may be a link too, or be built later.
    const char *folder = NULL;
    if (*path_name(target) && !path_resolve(arena, path_folder(arena, target), &folder))
        target = path_join(arena, folder, path_name(target));
    const char *inside = path_beneath(from, target);
    const char *resolved = NULL;
    if (!inside && !path_resolve(arena, target, &resolved))
        inside = path_beneath(from, resolved);
    return inside && !climbs_out("", inside) ? path_join(arena, to, inside) : target;
}

static Error *copy_link(Copying *copying, const CopyEntry *entry) {
    const ProjectCopy *copy = copying->copy;
    const char *target = copy_link_target(copying->arena, copy->from, copy->to, entry->path);
    return target ? place_link(copying, entry, target) : NULL;
}

static bool is_up_to_date(const Copying *copying, const CopyEntry *entry) {
    const struct stat *present = &entry->present;
    return present->st_mode == (entry->original.st_mode & (S_IFMT | ACCESSPERMS)) &&
           (present->st_size == entry->original.st_size || entry->is_redirected) &&
           compare_times(present->st_mtim, entry->original.st_mtim) == 0 &&
           compare_times(present->st_ctim, copying->copy->finished) <= 0;
}

bool copy_has_written(const ProjectCopy *copy, const struct stat *file) {
    return compare_times(file->st_ctim, copy->finished) < 0;
}

static bool write_file(const Copying *copying, const CopyEntry *entry, int from, int to) {
    Str text = entry->is_redirected ? file_text(copying->arena, "/", entry->from) : STR("");
    Str own = str_contains(text, STR("\0"))
                  ? text
                  : redirect_text(copying->arena, text, copying->copy->from, copying->copy->to);
    return (own.data == text.data ? descriptor_copy(from, to) : descriptor_write(to, own)) &&
           descriptor_set_status(to, &entry->original);
}

static Error *copy_file(Copying *copying, const CopyEntry *entry) {
    if (is_up_to_date(copying, entry))
        return NULL;
    if (entry->present.st_mode)
        file_remove(entry->to);
    int from = open(entry->from, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    // What the user cannot read, their tests cannot either.
    if (from < 0)
        return errno == EACCES || errno == ENOENT ? NULL
                                                  : file_error(copying->arena, "read", entry->from);
    int to = open(entry->to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct stat written;
    bool done = to >= 0 && write_file(copying, entry, from, to) && fstat(to, &written) == 0;
    descriptor_close(&from);
    descriptor_close(&to);
    if (!done)
        return file_error(copying->arena, "write", entry->to);
    if (compare_times(written.st_ctim, copying->newest) > 0)
        copying->newest = written.st_ctim;
    return NULL;
}

static Error *count(Copying *copying, const CopyEntry *entry) {
    if (stop_is_due(copying->stop))
        return stop_error(copying->stop, copying->arena);
    if (S_ISREG(entry->original.st_mode))
        copying->bytes += (size_t)entry->original.st_size;
    if (++copying->entries <= MOST_COPIED_ENTRIES && copying->bytes <= LARGEST_COPY)
        return NULL;
    return error_new(copying->arena, ERROR_PROJECT,
                     "move the code and its tests to a folder of their own, or large data out of "
                     "the project",
                     "%s is too large to copy: it passes %d MB or %d files at %s",
                     copying->copy->from, LARGEST_COPY >> 20, MOST_COPIED_ENTRIES, entry->path);
}

static Error *copy_entry(Copying *copying, const char *path, Strings siblings, bool among_packages);

// Both lists are sorted.
static void remove_extras(Arena *arena, const char *folder, Strings present, Strings wanted) {
    size_t next = 0;
    array_each (name, &present) {
        while (next < wanted.count && strcmp(wanted.items[next], *name) < 0)
            next++;
        if (next == wanted.count || strcmp(wanted.items[next], *name) != 0)
            file_remove(path_join(arena, folder, *name));
    }
}

// The name in `folder` that leads to `path`, if one does.
static void add_leading_name(Arena *arena, const char *folder, const char *path, Strings *names) {
    const char *below = path_beneath(folder, path);
    if (below && *below)
        array_push(arena, names, format(arena, "%.*s", (int)strcspn(below, "/"), below));
}

// The names in a hidden folder that lead to something shown. Its other names may be thousands.
static Strings shown_names(Arena *arena, const HiddenPaths *hidden, const char *folder) {
    Strings names = {0};
    array_each (entry, hidden)
        add_leading_name(arena, folder, entry->path, &names);
    strings_sort(names);
    return names;
}

// Makes the entry a real folder that holds no other names than `wanted`, which are sorted.
static Error *place_folder(Arena *arena, const CopyEntry *entry, Strings wanted) {
    Strings present = {0};
    bool is_new = !S_ISDIR(entry->present.st_mode);
    if (is_new && entry->present.st_mode)
        file_remove(entry->to);
    mode_t mode = (entry->original.st_mode & ACCESSPERMS) | S_IRWXU;
    if ((is_new && mkdir(entry->to, S_IRWXU) != 0) ||
        (entry->present.st_mode != (S_IFDIR | mode) && chmod(entry->to, mode) != 0))
        return file_error(arena, "create the folder", entry->to);
    if (!is_new)
        TRY(folder_list(arena, entry->to, &present));
    remove_extras(arena, entry->to, present, wanted);
    return NULL;
}

static Error *copy_folder(Copying *copying, const CopyEntry *entry, bool holds_packages) {
    Arena *arena = copying->arena;
    Strings wanted = {0};
    if (hidden_paths_hide(&copying->copy->hidden, entry->from))
        wanted = shown_names(arena, &copying->copy->hidden, entry->from);
    else if (access(entry->from, R_OK | X_OK) == 0 || !*entry->path || errno != EACCES)
        TRY(folder_list(arena, entry->from, &wanted));
    TRY(place_folder(arena, entry, wanted));
    array_each (name, &wanted)
        if (name == wanted.items || strcmp(*name, name[-1]) != 0)
            TRY(copy_entry(copying, path_join(arena, entry->path, *name), wanted, holds_packages));
    struct timespec times[] = {entry->original.st_atim, entry->original.st_mtim};
    utimensat(AT_FDCWD, entry->to, times, 0);
    return NULL;
}

static bool is_virtualenv(Arena *arena, const CopyEntry *entry) {
    return *entry->path && file_exists(path_join(arena, entry->from, "pyvenv.cfg"));
}

// Of a repository only the files at its top are copied: enough for git to read it, and to refresh
// its index.
static bool is_in_git(Arena *arena, const CopyEntry *entry) {
    return *entry->path && str_is(str_of(path_name(path_folder(arena, entry->from))), ".git");
}

// node_modules and its scopes become real folders of links, so that the links of a workspace can
// lead into the copy, and tools can make their caches.
static Error *copy_entry(Copying *copying, const char *path, Strings siblings,
                         bool among_packages) {
    Arena *arena = copying->arena;
    CopyEntry entry = {.path = path,
                       .from = path_join(arena, copying->copy->from, path),
                       .to = path_join(arena, copying->copy->to, path)};
    if (lstat(entry.to, &entry.present) != 0)
        entry.present.st_mode = 0;
    Str name = str_of(path_name(path));
    const HiddenPaths *hidden = &copying->copy->hidden;
    bool skipped = (*path && hidden_paths_hide(hidden, entry.from) &&
                    !hidden_paths_divide(hidden, entry.from)) ||
                   (among_packages && str_is_one_of(name, ".cache .vite .vite-temp .vitest"));
    if (!skipped && lstat(entry.from, &entry.original) != 0 && errno != ENOENT && errno != EACCES)
        return file_error(arena, "read", entry.from);
    TRY(count(copying, &entry));
    switch (entry.original.st_mode & S_IFMT) {
    case S_IFREG:
        entry.is_redirected = redirect_applies_to(name.data, siblings);
        return copy_file(copying, &entry);
    case S_IFLNK: return copy_link(copying, &entry);
    case S_IFDIR:
        if (among_packages && (name.data[0] == '@' || str_is(name, ".bin")))
            return copy_folder(copying, &entry, true);
        if (among_packages || is_virtualenv(arena, &entry) || is_in_git(arena, &entry))
            return place_link(copying, &entry, entry.from);
        return copy_folder(copying, &entry, str_is(name, "node_modules"));
    default: file_remove(entry.to); return NULL;
    }
}

// The packages above a project may link to it, as those of an npm workspace do.
static bool holds_outer_packages(Arena *arena, const ProjectCopy *copy, const char *folder) {
    if (*path_name(folder) == '@')
        folder = path_folder(arena, folder);
    return str_is(str_of(path_name(folder)), "node_modules") &&
           path_beneath(path_folder(arena, folder), copy->from);
}

static bool is_real_in_mirror(Arena *arena, const ProjectCopy *copy, const char *folder) {
    bool leads_home = false;
    array_each (home, &copy->homes)
        leads_home |= path_beneath(folder, *home) && !path_beneath_any(copy->writes, *home);
    return leads_home || path_beneath(folder, copy->from) ||
           holds_outer_packages(arena, copy, folder);
}

// A folder that may be entered but not listed still leads on.
static Strings outer_names(Arena *arena, const ProjectCopy *copy, const char *folder) {
    Strings names = {0};
    if (hidden_paths_hide(&copy->hidden, folder))
        names = shown_names(arena, &copy->hidden, folder);
    else if (folder_list(arena, folder, &names))
        names = (Strings){0};
    add_leading_name(arena, folder, copy->from, &names);
    array_each (home, &copy->homes)
        add_leading_name(arena, folder, *home, &names);
    strings_sort(names);
    return names;
}

static const char *outer_target(Arena *arena, const ProjectCopy *copy, const CopyEntry *entry) {
    const char *resolved = NULL;
    bool is_mirrored =
        S_ISLNK(entry->original.st_mode) && !path_resolve(arena, entry->from, &resolved) &&
        resolved[1] &&
        (path_beneath(copy->from, resolved) || is_real_in_mirror(arena, copy, resolved));
    return is_mirrored ? format(arena, "%s%s", copy->mirror, resolved) : entry->from;
}

static bool is_small_home_file(Arena *arena, const ProjectCopy *copy, const CopyEntry *entry) {
    if (!S_ISREG(entry->original.st_mode) || entry->original.st_size > LARGEST_HOME_FILE ||
        path_beneath_any(copy->writes, entry->from))
        return false;
    const char *folder = path_folder(arena, entry->from);
    return strings_contain(copy->homes, folder);
}

// `path` is absolute. Other programs change these folders at any time.
static Error *mirror_entry(Copying *copying, const char *path) {
    Arena *arena = copying->arena;
    const ProjectCopy *copy = copying->copy;
    if (strcmp(path, copy->from) == 0)
        return copy_entry(copying, "", (Strings){0}, false);
    CopyEntry entry = {path, path, format(arena, "%s%s", copy->mirror, path)};
    if (lstat(entry.to, &entry.present) != 0)
        entry.present.st_mode = 0;
    bool exists = lstat(path, &entry.original) == 0;
    copying->outer_bytes += LEAST_ENTRY;
    if (exists && S_ISDIR(entry.original.st_mode) && is_real_in_mirror(arena, copy, path)) {
        Strings names = outer_names(arena, copy, path);
        TRY(place_folder(arena, &entry, names));
        array_each (name, &names)
            if (name == names.items || strcmp(*name, name[-1]) != 0)
                TRY(mirror_entry(copying, path_join(arena, path, *name)));
        return NULL;
    }
    if (!exists || strcmp(path, copy->scratch) == 0 ||
        (hidden_paths_hide(&copy->hidden, path) && !hidden_paths_divide(&copy->hidden, path))) {
        file_remove(entry.to);
        return NULL;
    }
    if (!is_small_home_file(arena, copy, &entry))
        return place_link(copying, &entry, outer_target(arena, copy, &entry));
    copying->outer_bytes += (size_t)entry.original.st_size;
    return copy_file(copying, &entry);
}

Error *copy_update(ProjectCopy *copy, Arena *arena, const Stop *stop) {
    Copying copying = {.copy = copy, .arena = arena_new(), .stop = stop, .newest = copy->finished};
    Error *error = error_copy(arena, mirror_entry(&copying, "/"));
    copy->finished = copying.newest;
    copy->size = copying.outer_bytes + copying.bytes + copying.entries * LEAST_ENTRY;
    arena_free(copying.arena);
    return error;
}
