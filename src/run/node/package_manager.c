#include "run/node/package_manager.h"

#include "os/file.h"
#include "project/glob.h"
#include "project/snapshot.h"
#include "run/node/manifest.h"

#include <string.h>

enum { DEEPEST_PACKAGE = 3, LIST_SIZE_LIMIT = 1 << 20 };

static const char folder_options[] = "--prefix -C --dir --cwd";
static const char filter_options[] = "--workspace --filter -F --scope --include workspace";
static const char other_options[] = "--concurrency --workspace-concurrency --jobs -j --ignore "
                                    "--exclude --loglevel --reporter";
static const char member_words[] = "--workspaces -ws --ws -r --recursive recursive workspaces";

bool manager_is_called(Word word) {
    return word_is_program(word, "npm yarn pnpm lerna turbo $npm_execpath");
}

// The value of the option at `*at`, which moves to its last word.
static Str value_of(Words words, size_t *at) {
    const char *sign = strchr(words.items[*at].text.data, '=');
    return sign ? str_of(sign + 1) : *at + 1 < words.count ? words.items[++*at].text : STR("");
}

// False when the word at `*at` is not the manager's own.
static bool read_option(Arena *arena, Words words, size_t *at, ManagerCall *call) {
    Word word = words.items[*at];
    Str name = {word.text.data, strcspn(word.text.data, "=")};
    const char *folder;
    if (str_is_one_of(name, folder_options)) {
        const char *path = path_join(arena, call->folder, value_of(words, at).data);
        call->folder = path_resolve(arena, path, &folder) ? path : folder;
    } else if (str_is_one_of(name, filter_options) ||
               (str_is(name, "-w") && word_is_program(words.items[0], "npm"))) {
        call->is_for_members = true;
        array_push(arena, &call->filters, value_of(words, at));
    } else if (str_is_one_of(name, other_options)) {
        value_of(words, at);
    } else if (str_is_one_of(name, member_words)) {
        call->is_for_members = true;
    } else {
        return word_is_flag(word) ||
               (call->command.count == 0 && str_is_one_of(name, "run run-script exec foreach"));
    }
    return true;
}

ManagerCall manager_read(Arena *arena, const char *folder, Words words) {
    ManagerCall call = {.folder = folder,
                        .is_for_members = word_is_program(words.items[0], "lerna turbo")};
    // Yarn and pnpm pass on all that follows the script's name, and the others what follows `--`.
    bool passes_all = word_is_program(words.items[0], "yarn pnpm");
    bool is_passing = false;
    for (size_t at = 1; at < words.count; at++) {
        Word word = words.items[at];
        if (call.command.count && str_is(word.text, "--")) {
            is_passing = true;
        } else if (!is_passing && read_option(arena, words, &at, &call)) {
            continue;
        } else if (call.command.count) {
            array_push(arena, &call.arguments, word);
        } else {
            call.command = words_from(words, at);
            is_passing = passes_all;
        }
    }
    return call;
}

// The patterns of npm's and Yarn's "workspaces", or of pnpm's list.
static Strings workspace_patterns(Arena *arena, const char *folder) {
    Strings patterns = {0};
    ManifestMembers listed =
        manifest_leaves(arena, path_join(arena, folder, "package.json"), "workspaces", ' ');
    // Yarn's other form has them under "packages", beside those of "nohoist".
    array_each (member, &listed)
        if (!str_contains(str_of(member->name), STR("nohoist")))
            array_push(arena, &patterns, member->text);
    listed = manifest_members(arena, path_join(arena, folder, "lerna.json"), "packages");
    array_each (member, &listed)
        array_push(arena, &patterns, member->text);
    Str rest = {0};
    if (file_read(arena, path_join(arena, folder, "pnpm-workspace.yaml"), LIST_SIZE_LIMIT, &rest))
        return patterns;
    for (Str line; str_next(&rest, '\n', &line);) {
        if (!str_starts_with(str_trim(line), STR("- ")))
            continue;
        const char *item = str_terminated(arena, str_trim(line));
        item += strspn(item, "- \"'");
        array_push(arena, &patterns, str_terminated(arena, (Str){item, strcspn(item, " \"'")}));
    }
    return patterns;
}

static bool is_member(Strings patterns, const char *path) {
    bool is_listed = false;
    array_each (pattern, &patterns) {
        const char *glob = *pattern + (**pattern == '!');
        if (glob_matches(str_starts_with(str_of(glob), STR("./")) ? glob + 2 : glob, path))
            is_listed = **pattern != '!';
    }
    return is_listed;
}

Strings manager_workspace(Arena *arena, const char *folder) {
    Strings patterns = workspace_patterns(arena, folder);
    Strings members = {0};
    if (patterns.count == 0)
        return members;
    Snapshot snapshot =
        snapshot_take(arena, (SnapshotOptions){folder, SNAPSHOT_CODE, .most_depth = DEEPEST_PACKAGE,
                                               .follows_links = true});
    array_each (entry, &snapshot.entries) {
        const char *path = path_join(arena, folder, entry->path);
        if (entry->facts.is_folder && !path_beneath_any(members, path) &&
            is_member(patterns, entry->path) && file_exists(path_join(arena, path, "package.json")))
            array_push(arena, &members, path);
    }
    return members;
}

// pnpm's `name...` adds the packages that one depends on, and is taken as the name alone.
static bool matches(Arena *arena, const ManagerCall *call, const char *member, Str filter) {
    str_skip(&filter, "./");
    filter.size -= str_ends_with(filter, STR("...")) ? 3 : 0;
    const char *glob = str_terminated(arena, filter);
    const char *name = package_field(arena, member, "name");
    return glob_matches(glob, path_beneath(call->folder, member)) ||
           (name && (glob_matches(glob, name) || glob_matches(glob, path_name(name))));
}

Strings manager_members(Arena *arena, const ManagerCall *call) {
    Strings all = manager_workspace(arena, call->folder);
    Strings chosen = {0};
    array_each (member, &all) {
        bool is_chosen = call->filters.count == 0 || call->filters.items[0].data[0] == '!';
        array_each (filter, &call->filters) {
            bool excludes = filter->data[0] == '!';
            if (matches(arena, call, *member, str_from(*filter, excludes)))
                is_chosen = !excludes;
        }
        if (is_chosen)
            array_push(arena, &chosen, *member);
    }
    return chosen;
}
