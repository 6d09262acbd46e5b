#include "sandbox/obstacle.h"

#include "os/file.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The kernel writes white space and backslashes as three octal digits.
static const char *unescape(Arena *arena, Str field) {
    Buffer path = {.arena = arena};
    for (size_t i = 0; i < field.size; i++) {
        int byte = (unsigned char)field.data[i];
        if (byte == '\\' && i + 3 < field.size) {
            byte = 0;
            for (int digit = 0; digit < 3; digit++)
                byte = byte * 8 + (field.data[++i] - '0');
        }
        buffer_add_byte(&path, (char)byte);
    }
    return buffer_str(&path).data;
}

const char *obstacle_mount(Arena *arena, const char *folder) {
    Str table;
    if (file_read(arena, "/proc/self/mounts", SIZE_MAX, &table))
        return NULL;
    for (Str line, source, target; str_next(&table, '\n', &line);) {
        if (!str_next(&line, ' ', &source) || !str_next(&line, ' ', &target))
            continue;
        const char *path = unescape(arena, target);
        const char *below = path_beneath(folder, path);
        if (below && *below)
            return path;
    }
    return NULL;
}

// To change a folder, an overlay recreates it with its owner and group, and the namespace knows
// only ours.
static const char *folder_obstacle(Arena *arena, const char *folder) {
    struct stat status;
    if (stat(folder, &status) != 0)
        return NULL;
    if (status.st_uid != geteuid() || status.st_gid != getegid())
        return format(arena, "%s has another owner or group", folder);
    return status.st_mode & S_IWUSR ? NULL : format(arena, "%s is read-only", folder);
}

const char *obstacle_ownership(Arena *arena, const char *root, Strings editable) {
    const char *obstacle = folder_obstacle(arena, root);
    array_each (path, &editable) {
        for (const char *slash = *path; !obstacle && (slash = strchr(slash, '/')); slash++)
            obstacle =
                folder_obstacle(arena, format(arena, "%s/%.*s", root, (int)(slash - *path), *path));
    }
    return obstacle;
}
