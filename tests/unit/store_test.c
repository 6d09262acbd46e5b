// The store: its entries, its limit, and what it survives.
#include "os/file.h"
#include "support/repository.h"
#include "support/stored.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KIB = 1 << 10, MIB = 1 << 20 };

static Arena *arena;

static Store store_in(void **state) {
    return (Store){path_join(arena, *state, "cache/darn"), (uint64_t)16 * MIB};
}

static StoreKey key(uint64_t hash) {
    return (StoreKey){"test", hash};
}

// An entry of two equal parts, each `size` times the letter.
static void put(Store store, uint64_t hash, char letter, size_t size) {
    Arena *scratch = arena_new();
    Str part = {memset(arena_alloc(scratch, size, 1), letter, size), size};
    store_put(store, key(hash), (Strs){(Str[]){part, part}, 2});
    arena_free(scratch);
}

// The letter of such an entry, or '-' when there is none.
static char get(Store store, uint64_t hash) {
    Strs parts = store_get(arena, store, key(hash));
    if (parts.count == 0)
        return '-';
    assert_int_equal(parts.count, 2);
    assert_true(str_equal(parts.items[0], parts.items[1]));
    return parts.items[0].data[0];
}

static void an_entry_is_found_by_its_kind_and_hash(void **state) {
    Store store = store_in(state);
    assert_int_equal(get(store, UINT64_MAX), '-');
    assert_false(file_exists(store.folder));
    Str parts[] = {STR("a\0b"), {0}, STR(""), STR("last")};
    store_put(store, key(UINT64_MAX), (Strs){parts, COUNT_OF(parts)});
    Strs found = store_get(arena, store, key(UINT64_MAX));
    assert_int_equal(found.count, COUNT_OF(parts));
    for (size_t i = 0; i < found.count; i++)
        assert_true(str_equal(found.items[i], parts[i]));
    assert_int_equal(get(store, 1), '-');
    assert_int_equal(store_get(arena, store, (StoreKey){"other", UINT64_MAX}).count, 0);
    put(store, UINT64_MAX, 'n', 1);
    assert_int_equal(get(store, UINT64_MAX), 'n');
    assert_int_equal(stored_query(store, "SELECT count(*) FROM parts"), 2);
}

static void a_store_that_is_off_or_cannot_be_written_holds_nothing(void **state) {
    Store stores[] = {{NULL, MIB}, {folder_put(arena, *state, "file", ""), MIB}};
    for (size_t i = 0; i < COUNT_OF(stores); i++) {
        put(stores[i], 1, 'a', 1);
        assert_int_equal(get(stores[i], 1), '-');
    }
}

static void the_oldest_entries_make_room(void **state) {
    Store store = {store_in(state).folder, MIB};
    for (uint64_t hash = 0; hash < 20; hash++)
        put(store, hash, 'a', (size_t)150 * KIB);
    assert_int_equal(stored_entries(store, "test"), 3);
    put(store, 17, 'b', (size_t)150 * KIB);
    put(store, 20, 'c', (size_t)150 * KIB);
    put(store, 21, 'd', MIB);
    char found[] = {get(store, 17), get(store, 18), get(store, 19),
                    get(store, 20), get(store, 21), '\0'};
    assert_string_equal(found, "b-ac-");
    assert_in_range(file_facts(store_path(arena, store)).size, MIB / 2, MIB + MIB / 4);
}

static void only_its_user_can_enter_it(void **state) {
    Store store = store_in(state);
    const char *folder = path_folder(arena, store_path(arena, store));
    mode_t mask = umask(0);
    put(store, 1, 'a', 1);
    umask(mask);
    assert_int_equal(file_facts(folder).mode, 0700);
    assert_int_equal(chmod(folder, 0777), 0);
    assert_int_equal(get(store, 1), '-');
    assert_int_equal(file_facts(folder).mode, 0700);

    file_remove(folder);
    const char *kept = folder_put(arena, *state, "elsewhere/kept", "");
    assert_int_equal(symlink(path_folder(arena, kept), folder), 0);
    put(store, 1, 'b', 1);
    assert_int_equal(get(store, 1), 'b');
    assert_true(file_facts(folder).is_folder && file_exists(kept));
}

static void assert_rebuilt(Store store) {
    assert_int_equal(get(store, 1), '-');
    put(store, 1, 'b', 1);
    assert_int_equal(get(store, 1), 'b');
    assert_int_equal(stored_query(store, "SELECT integrity_check = 'ok' FROM "
                                         "pragma_integrity_check"),
                     1);
}

static void a_damaged_database_is_rebuilt(void **state) {
    Store store = store_in(state);
    const char *path = store_path(arena, store);
    put(store, 1, 'a', (size_t)100 * KIB);
    Str sound;
    assert_ok(file_read(arena, path, MIB, &sound));
    // The header, the schema, the tables, and one byte of a part.
    const size_t damages[][2] = {{0, 100},
                                 {100, (size_t)16 * KIB},
                                 {(size_t)16 * KIB, (size_t)64 * KIB},
                                 {sound.size - KIB, 1}};
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        char *bytes = arena_copy(arena, sound.data, sound.size);
        memset(bytes + damages[i][0], 'x', damages[i][1]);
        assert_ok(file_write(arena, path, (Str){bytes, sound.size}));
        assert_rebuilt(store);
        // A write may be the first to meet the damage.
        assert_ok(file_write(arena, path, (Str){bytes, sound.size}));
        put(store, 1, 'c', 1);
        assert_int_equal(get(store, 1), 'c');
    }
    assert_ok(file_write(arena, path, str_slice(sound, 0, sound.size / 2)));
    assert_rebuilt(store);
}

static void a_database_of_another_version_is_rebuilt(void **state) {
    Store store = store_in(state);
    const char *changes[] = {"PRAGMA user_version = 999", "ALTER TABLE parts RENAME TO others"};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        put(store, 1, 'a', 1);
        stored_query(store, changes[i]);
        assert_rebuilt(store);
    }
}

static void two_processes_share_it(void **state) {
    enum { EACH = 25 };
    Store store = store_in(state);
    pid_t child = fork();
    for (uint64_t i = 1; i <= EACH; i++) {
        put(store, child ? i : EACH + i, child ? 'p' : 'c', KIB);
        put(store, 0, child ? 'p' : 'c', (size_t)50 * KIB);
        if (child)
            assert_int_not_equal(get(store, 0), '-');
    }
    if (child == 0)
        _exit(0);
    assert_int_equal(waitpid(child, NULL, 0), child);
    for (uint64_t i = 1; i <= EACH + EACH; i++)
        assert_int_equal(get(store, i), i <= EACH ? 'p' : 'c');
}

// The writer is stopped and looked at until it is caught with half of an entry in the file.
static void a_killed_writer_loses_only_its_own_entry(void **state) {
    Store store = {store_in(state).folder, (uint64_t)64 * MIB};
    const char *path = store_path(arena, store);
    const char *journal = format(arena, "%s-journal", path);
    for (bool is_caught = false; !is_caught;) {
        file_remove(path);
        put(store, 1, 'a', KIB);
        put(store, 2, 'b', KIB);
        pid_t child = fork();
        if (child == 0) {
            put(store, 2, 'c', (size_t)16 * MIB);
            _exit(0);
        }
        int status = 0;
        do {
            kill(child, SIGCONT);
            usleep(200);
            kill(child, SIGSTOP);
            assert_int_equal(waitpid(child, &status, WUNTRACED), child);
            is_caught = file_exists(journal) && file_facts(path).size > MIB;
        } while (WIFSTOPPED(status) && !is_caught);
        assert_true(file_facts(path).size > MIB);
        if (WIFSTOPPED(status) && kill(child, SIGKILL) == 0)
            waitpid(child, NULL, 0);
    }
    assert_int_equal(get(store, 1), 'a');
    assert_int_equal(get(store, 2), 'b');
    put(store, 2, 'd', KIB);
    assert_int_equal(get(store, 2), 'd');
}

int main(void) {
    arena = arena_new();
    const struct CMUnitTest tests[] = {
        test_in_folder(an_entry_is_found_by_its_kind_and_hash),
        test_in_folder(a_store_that_is_off_or_cannot_be_written_holds_nothing),
        test_in_folder(the_oldest_entries_make_room),
        test_in_folder(only_its_user_can_enter_it),
        test_in_folder(a_damaged_database_is_rebuilt),
        test_in_folder(a_database_of_another_version_is_rebuilt),
        test_in_folder(two_processes_share_it),
        test_in_folder(a_killed_writer_loses_only_its_own_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
