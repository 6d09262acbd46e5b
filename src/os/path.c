// The path functions of os/file.h.
#include "os/file.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

Error *path_resolve(Arena *arena, const char *path, const char **resolved) {
    char full[PATH_MAX];
    if (!realpath(path, full))
        return file_error(arena, "find", path);
    *resolved = str_terminated(arena, str_of(full));
    return NULL;
}

const char *path_resolve_start(Arena *arena, const char *path) {
    char full[PATH_MAX];
    if (realpath(path, full))
        return str_terminated(arena, str_of(full));
    const char *resolved = "/";
    for (Str rest = str_of(path), name; str_next(&rest, '/', &name);) {
        resolved = path_without_dots(arena, resolved, str_terminated(arena, name));
        if (realpath(resolved, full))
            resolved = str_terminated(arena, str_of(full));
    }
    return resolved;
}

const char *path_join(Arena *arena, const char *folder, const char *path) {
    if (path[0] == '/' || folder[0] == '\0')
        return path;
    if (path[0] == '\0')
        return folder;
    return format(arena, "%s%s%s", folder, str_ends_with(str_of(folder), STR("/")) ? "" : "/",
                  path);
}

const char *path_folder(Arena *arena, const char *path) {
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/')
        end--;
    while (end > 0 && path[end - 1] != '/')
        end--;
    while (end > 1 && path[end - 1] == '/')
        end--;
    return end ? str_terminated(arena, (Str){path, end}) : ".";
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path) {
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : "";
}

bool path_has_extension(const char *path, const char *extensions) {
    return str_is_one_of(str_of(path_extension(path)), extensions);
}

const char *path_without_dots(Arena *arena, const char *folder, const char *path) {
    Buffer clean = {.arena = arena};
    Str rest = str_of(path_join(arena, folder, path));
    for (Str part; str_next(&rest, '/', &part);) {
        if (str_is(part, ".."))
            while (clean.size && clean.data[--clean.size] != '/')
                continue;
        else if (part.size && !str_is(part, "."))
            buffer_format(&clean, "/%.*s", STR_ARG(part));
    }
    return clean.size ? buffer_str(&clean).data : "/";
}

const char *path_find_above(Arena *arena, const char *folder, const char *name) {
    for (;; folder = path_folder(arena, folder)) {
        const char *path = path_join(arena, folder, name);
        if (file_exists(path))
            return path;
        if (strcmp(folder, path_folder(arena, folder)) == 0)
            return NULL;
    }
}

const char *path_beneath(const char *folder, const char *path) {
    size_t size = strlen(folder);
    while (size > 0 && folder[size - 1] == '/')
        size--;
    if (strncmp(folder, path, size) != 0 || (path[size] != '/' && path[size] != '\0'))
        return NULL;
    return path + size + strspn(path + size, "/");
}

// Links are kept: a compiler or a virtualenv's Python acts on the name that it was called by.
static const char *program_at(Arena *arena, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, X_OK) != 0)
        return NULL;
    char here[PATH_MAX];
    if (path[0] == '/')
        return path;
    if (strncmp(path, "./", 2) == 0)
        path += 1 + strspn(path + 1, "/");
    if (!getcwd(here, sizeof here))
        return NULL;
    return path_join(arena, str_terminated(arena, str_of(here)), path);
}

const char *path_find_program(Arena *arena, const char *name) {
    if (strchr(name, '/'))
        return program_at(arena, name);
    const char *folders = getenv("PATH");
    Str rest = str_of(folders ? folders : DEFAULT_PATH);
    for (Str folder; str_next(&rest, ':', &folder);) {
        const char *found =
            program_at(arena, path_join(arena, str_terminated(arena, folder), name));
        if (found)
            return found;
    }
    return NULL;
}

const char *path_relative(const char *folder, const char *path) {
    const char *inside = path_beneath(folder, path);
    return inside ? inside : path;
}

bool path_has_folder(const char *path, const char *names) {
    for (Str rest = str_of(path), name; str_next(&rest, '/', &name) && rest.size;)
        if (str_is_one_of(name, names))
            return true;
    return false;
}

bool path_beneath_any(Strings folders, const char *path) {
    array_each (folder, &folders)
        if (path_beneath(*folder, path))
            return true;
    return false;
}
