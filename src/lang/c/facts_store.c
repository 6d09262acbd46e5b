// libclang takes most of the time that C needs to be parsed, so its facts are kept in the store.
// Their key is the file's text and flags, and they hold while each included file is as it was.
#include "lang/c/c.h"

#include "os/file.h"
#include "store/pack.h"
#include "store/store.h"

#include <string.h>

// Raise it with each change to the facts or their format.
enum { FACTS_VERSION = 3 };
enum { PART_INCLUDES, PART_FACTS, PART_COUNT };
enum { LARGEST_FILE = 64 << 20, LARGEST_EXERCISE = 8 << 10 };

static uint64_t hash_source(Source source, uint64_t hash) {
    return str_hash(source.bytes, str_hash(str_of(source.path ? source.path : ""), hash));
}

// The headers that a build generates lie in another folder in each run. So the key leaves out any
// flag that is a path outside the project, and an include names such a folder by its position.
static bool is_outside(const ParseRequest *request, const char *flag) {
    return *flag == '/' && !path_beneath(request->root, flag);
}

// The root, and then those folders.
static Strings folders_of(Arena *arena, const ParseRequest *request) {
    Strings folders = {0};
    array_push(arena, &folders, request->root);
    array_each (compilation, &request->compilations)
        array_each (flag, &compilation->flags)
            if (is_outside(request, *flag))
                array_push(arena, &folders, *flag);
    return folders;
}

static StoreKey key_of(const ParseRequest *request) {
    uint64_t hash = str_hash(str_of(request->root), str_hash(STR(DARN_VERSION), FACTS_VERSION));
    const char *variables[] = {getenv("DARN_LIBCLANG"), getenv("CPATH"), getenv("C_INCLUDE_PATH")};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        hash = str_hash(str_of(variables[i] ? variables[i] : ""), hash);
    array_each (compilation, &request->compilations) {
        hash = hash_source(compilation->includer, hash);
        array_each (flag, &compilation->flags)
            hash = str_hash(str_of(is_outside(request, *flag) ? "/" : *flag), hash);
    }
    return (StoreKey){"facts", hash_source(request->source, hash)};
}

// The text that libclang would read; its data is NULL when there is none.
static Str text_at(Arena *arena, const ParseRequest *request, const char *absolute) {
    const char *normal = path_without_dots(arena, "/", absolute);
    for (size_t i = request->overlay.count; i--;) {
        const Source *file = &request->overlay.items[i];
        if (file->bytes.data && strcmp(path_join(arena, request->root, file->path), normal) == 0)
            return file->bytes;
    }
    Str text;
    return file_read(arena, absolute, LARGEST_FILE, &text) ? (Str){0} : text;
}

static bool are_unchanged(const ParseRequest *request, Str includes) {
    Arena *scratch = arena_new();
    Unpacker in = {includes};
    Strings folders = folders_of(scratch, request);
    Arena *texts = arena_child(scratch);
    bool is_same = true;
    while (is_same && in.rest.size) {
        arena_reset(texts);
        const char *folder = folders.items[unpack_below(&in, folders.count)];
        Str text = text_at(texts, request, path_join(texts, folder, unpack_bytes(&in).data));
        is_same = unpack_number(&in) == str_hash(text, 0) && text.data && !in.has_failed;
    }
    arena_free(scratch);
    return is_same;
}

static bool look_up(Arena *arena, const ParseRequest *request, CFacts *facts) {
    Arena *scratch = arena_new();
    Strs parts = store_get(scratch, store_of_user(scratch), key_of(request));
    bool is_found = parts.count == PART_COUNT &&
                    are_unchanged(request, parts.items[PART_INCLUDES]) &&
                    facts_unpack(arena, str_copy(arena, parts.items[PART_FACTS]),
                                 request->source.bytes.size, facts);
    arena_free(scratch);
    return is_found;
}

// A patched text or a buffer is seldom seen again, and neither is a short program by itself. An
// error may come from a header that is missing, which the includes do not show.
static bool is_worth_keeping(Arena *arena, const ParseRequest *request, const CFacts *facts,
                             CIncludes includes) {
    bool is_in_project = request->source.bytes.size > LARGEST_EXERCISE;
    Strings folders = folders_of(arena, request);
    array_each (include, &includes)
        is_in_project |= *include->path != '/' || path_beneath_any(folders, include->path);
    Str disk;
    return is_in_project && facts->error_count == 0 &&
           !file_read(arena, path_join(arena, request->root, request->source.path), LARGEST_FILE,
                      &disk) &&
           str_equal(disk, request->source.bytes);
}

static Str pack_includes(Arena *arena, const ParseRequest *request, CIncludes includes) {
    Strings folders = folders_of(arena, request);
    Buffer out = {.arena = arena};
    Map seen = {0};
    array_each (include, &includes) {
        if (!map_add(arena, &seen, str_of(include->path)))
            continue;
        size_t at = folders.count - 1;
        while (at > 0 && !path_beneath(folders.items[at], include->path))
            at--;
        pack_number(&out, at);
        pack_bytes(&out,
                   str_of(at ? path_beneath(folders.items[at], include->path) : include->path));
        pack_number(&out, include->hash);
    }
    return buffer_str(&out);
}

static void keep(const ParseRequest *request, const CFacts *facts, CIncludes includes) {
    Arena *arena = arena_new();
    Store store = store_of_user(arena);
    if (store.folder && is_worth_keeping(arena, request, facts, includes)) {
        Str parts[PART_COUNT] = {[PART_INCLUDES] = pack_includes(arena, request, includes),
                                 [PART_FACTS] = facts_pack(arena, request->source.bytes, facts)};
        if (parts[PART_FACTS].size)
            store_put(store, key_of(request), (Strs){parts, PART_COUNT});
    }
    arena_free(arena);
}

Error *facts_obtain(Arena *arena, const ParseRequest *request, CFacts *facts) {
    if (look_up(arena, request, facts))
        return NULL;
    CIncludes includes = {0};
    TRY(facts_read(arena, request, facts, &includes));
    keep(request, facts, includes);
    return NULL;
}
