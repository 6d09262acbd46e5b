#include "support/stored.h"

#include "os/file.h"
#include "support/folder.h"

#include <sqlite3.h>

int stored_query(Store store, const char *sql) {
    Arena *arena = arena_new();
    sqlite3 *database = NULL;
    sqlite3_stmt *statement = NULL;
    assert_int_equal(sqlite3_open(store_path(arena, store), &database), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(database, sql, -1, &statement, NULL), SQLITE_OK);
    int number = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
    assert_int_equal(sqlite3_finalize(statement), SQLITE_OK);
    sqlite3_close(database);
    arena_free(arena);
    return number;
}

int stored_entries(Store store, const char *kind) {
    Arena *arena = arena_new();
    const char *sql = format(arena, "SELECT count(*) FROM entries WHERE kind = '%s'", kind);
    int count = file_exists(store_path(arena, store)) ? stored_query(store, sql) : 0;
    arena_free(arena);
    return count;
}
