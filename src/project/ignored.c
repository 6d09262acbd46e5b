// Each repository is asked for itself, since git does not look into one that lies in another.
#include "project/ignored.h"

#include "os/file.h"
#include "os/scratch.h"
#include "project/git.h"
#include "text/words.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const char *root;
    const char *folder; // relative to the root, with a last slash; "" for the root
    Strings paths;      // beneath it, and relative to it
    const char *store;  // an empty repository that stands in for its own, or NULL
} WorkTree;

static bool ask_git(const WorkTree *tree, const char *question, Str input, Str *answer) {
    Arena *arena = tree->arena;
    GitRepository repository = {arena, path_join(arena, tree->root, tree->folder)};
    Strings arguments = {0};
    if (tree->store)
        strings_add(arena, &arguments, format(arena, "--git-dir=%s", tree->store), "--work-tree=.");
    words_split(arena, question, &arguments);
    return !git_run(&repository, "", arguments, input, answer);
}

static void give_reason(const WorkTree *tree, Str path, const char *reason, Map *reasons) {
    map_put(tree->arena, reasons,
            str_of(format(tree->arena, "%s%.*s", tree->folder, STR_ARG(path))), reason);
}

// The next folder above `path` after its first `*size` bytes, with its last slash.
static bool next_folder(const char *path, size_t *size, Str *folder) {
    const char *slash = strchr(path + *size, '/');
    *size = slash ? (size_t)(slash - path) + 1 : *size;
    *folder = (Str){path, *size};
    return slash;
}

// False when there is no repository, or it ignores the tree as a whole.
static bool mark_ignored(const WorkTree *tree, Map *reasons) {
    Str listing;
    if (!ask_git(tree, "ls-files -z --others --ignored --exclude-standard --directory", STR(""),
                 &listing))
        return false;
    Map ignored = {0};
    for (Str name; str_next(&listing, '\0', &name);)
        map_add(tree->arena, &ignored, name);
    if (map_get(&ignored, STR("./")))
        return false;
    array_each (path, &tree->paths) {
        bool is_ignored = map_get(&ignored, str_of(*path));
        size_t size = 0;
        for (Str folder; next_folder(*path, &size, &folder);)
            is_ignored |= map_get(&ignored, folder) != NULL;
        if (is_ignored)
            give_reason(tree, str_of(*path), "git ignores it", reasons);
    }
    return true;
}

static void mark_generated(const WorkTree *tree, Map *reasons) {
    Str names = strings_with_nuls(tree->arena, tree->paths);
    Str rest;
    if (!ask_git(tree, "check-attr -z --stdin linguist-generated", names, &rest))
        return;
    for (Str path, attribute, value; str_next(&rest, '\0', &path) &&
                                     str_next(&rest, '\0', &attribute) &&
                                     str_next(&rest, '\0', &value);)
        if (str_is_one_of(value, "set true"))
            give_reason(tree, path, "it is marked linguist-generated", reasons);
}

static bool holds(const WorkTree *tree, Str folder, const char *name) {
    return file_exists(
        format(tree->arena, "%s/%s%.*s%s", tree->root, tree->folder, STR_ARG(folder), name));
}

static bool has_rules(const WorkTree *tree) {
    Map seen = {0};
    array_each (path, &tree->paths) {
        size_t size = 0;
        Str folder = STR("");
        do {
            if (map_add(tree->arena, &seen, folder) &&
                (holds(tree, folder, ".gitignore") || holds(tree, folder, ".gitattributes")))
                return true;
        } while (next_folder(*path, &size, &folder));
    }
    return false;
}

static void mark_without_repository(WorkTree tree, Map *reasons) {
    Arena *arena = tree.arena;
    Scratch scratch;
    if (!has_rules(&tree) || scratch_open(arena, tree.root, &scratch))
        return;
    tree.store = path_join(arena, scratch.path, "git");
    Str output;
    if (ask_git(&tree, "init --quiet --template=", STR(""), &output) &&
        mark_ignored(&tree, reasons))
        mark_generated(&tree, reasons);
    scratch_close(&scratch);
}

typedef Array(WorkTree *) WorkTrees;

// The outermost repositories that lie in the tree, with those of their paths that have no reason.
static WorkTrees inner_trees(const WorkTree *tree, const Map *reasons) {
    Arena *arena = tree->arena;
    WorkTrees trees = {0};
    Map seen = {0};
    Map by_folder = {0};
    array_each (path, &tree->paths) {
        if (map_get(reasons, str_of(format(arena, "%s%s", tree->folder, *path))))
            continue;
        WorkTree *inner = NULL;
        size_t size = 0;
        for (Str folder; !inner && next_folder(*path, &size, &folder);) {
            if (map_add(arena, &seen, folder) && holds(tree, folder, ".git")) {
                WorkTree made = {arena, tree->root,
                                 format(arena, "%s%.*s", tree->folder, STR_ARG(folder))};
                array_push(arena, &trees, arena_copy(arena, &made, sizeof made));
                map_put(arena, &by_folder, folder, array_last(&trees));
            }
            inner = map_get(&by_folder, folder);
        }
        if (inner)
            array_push(arena, &inner->paths, *path + size);
    }
    return trees;
}

static void mark_tree(const WorkTree *tree, Map *reasons) {
    if (mark_ignored(tree, reasons))
        mark_generated(tree, reasons);
    else
        mark_without_repository(*tree, reasons);
    WorkTrees trees = inner_trees(tree, reasons);
    array_each (inner, &trees)
        mark_tree(*inner, reasons);
}

void ignored_find(Arena *arena, const char *root, Strings paths, Map *reasons) {
    if (paths.count)
        mark_tree(&(WorkTree){arena, root, "", paths}, reasons);
}
