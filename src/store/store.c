// SQLite's rollback journal makes each write atomic, also under SIGKILL. Nothing is synced to the
// disk, so a power cut may damage the file: SQLite notices that in its own structures, and a
// checksum in the entries.
#include "store/store.h"

#include "os/file.h"
#include "text/secret.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <unistd.h>

enum { USER_LIMIT = 1 << 30, ROW_BYTES = 64, BUSY_MILLISECONDS = 2000 };

// Raise it with each change of the schema. A database of another version is emptied.
enum { SCHEMA_VERSION = 1 };

static const char settings[] = "PRAGMA page_size = 16384; PRAGMA synchronous = OFF;"
                               "PRAGMA secure_delete = OFF; PRAGMA foreign_keys = ON;";

// Entries are numbered in the order of their writing. A table whose rows refer to an entry, as
// `parts` does, loses them when that entry is dropped.
static const char schema[] =
    "CREATE TABLE IF NOT EXISTS entries ("
    "  id INTEGER PRIMARY KEY, kind TEXT, hash INTEGER, size INTEGER, checksum INTEGER,"
    "  UNIQUE (kind, hash));"
    "CREATE TABLE IF NOT EXISTS parts ("
    "  entry INTEGER REFERENCES entries ON DELETE CASCADE, position INTEGER, bytes BLOB,"
    "  PRIMARY KEY (entry, position));";

// After the first failure, whose code stays in `status`, further statements do nothing.
typedef struct {
    Arena *arena;
    sqlite3 *handle;
    int status;
} Connection;

Store store_of_user(Arena *arena) {
    const char *chosen = getenv("DARN_CACHE");
    const char *shared = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const char *folder = chosen                     ? chosen
                         : shared && *shared == '/' ? path_join(arena, shared, "darn")
                         : home && *home == '/'     ? path_join(arena, home, ".cache/darn")
                                                    : "";
    return (Store){*folder ? folder : NULL, USER_LIMIT};
}

const char *store_path(Arena *arena, Store store) {
    return format(arena, "%s/store-%u/darn.sqlite", store.folder, geteuid());
}

static void execute(Connection *connection, const char *sql) {
    if (connection->status == SQLITE_OK)
        connection->status = sqlite3_exec(connection->handle, sql, NULL, NULL, NULL);
}

// The caller finalises the statement, which is NULL after a failure.
static sqlite3_stmt *prepare(Connection *connection, const char *sql) {
    sqlite3_stmt *statement = NULL;
    if (connection->status == SQLITE_OK)
        connection->status = sqlite3_prepare_v2(connection->handle, sql, -1, &statement, NULL);
    return statement;
}

// Binds the key to the parameters ?1 and ?2.
static sqlite3_stmt *prepare_for(Connection *connection, StoreKey key, const char *sql) {
    sqlite3_stmt *statement = prepare(connection, sql);
    sqlite3_bind_text(statement, 1, key.kind, -1, SQLITE_STATIC);
    sqlite3_bind_int64(statement, 2, (int64_t)key.hash);
    return statement;
}

// True when the statement has given a row.
static bool step(Connection *connection, sqlite3_stmt *statement) {
    int status = connection->status == SQLITE_OK ? sqlite3_step(statement) : connection->status;
    connection->status = status == SQLITE_ROW || status == SQLITE_DONE ? SQLITE_OK : status;
    return status == SQLITE_ROW;
}

static void finish(Connection *connection, sqlite3_stmt *statement) {
    step(connection, statement);
    sqlite3_finalize(statement);
}

static Connection open_database(Arena *arena, Store store) {
    Connection connection = {arena, NULL, SQLITE_CANTOPEN};
    const char *path = store.folder ? store_path(arena, store) : NULL;
    if (!path || folder_make_private(arena, path_folder(arena, path)))
        return connection;
    connection.status = sqlite3_open(path, &connection.handle);
    sqlite3_busy_timeout(connection.handle, BUSY_MILLISECONDS);
    execute(&connection, settings);
    sqlite3_stmt *query = prepare(&connection, "PRAGMA user_version");
    int version = step(&connection, query) ? sqlite3_column_int(query, 0) : 0;
    sqlite3_finalize(query);
    if (version == 0)
        execute(&connection, format(arena, "BEGIN IMMEDIATE; %s PRAGMA user_version = %d; COMMIT",
                                    schema, SCHEMA_VERSION));
    else if (version != SCHEMA_VERSION)
        connection.status = SQLITE_CORRUPT;
    return connection;
}

// Rolls back what was not committed. A damaged database is emptied in place, under SQLite's locks,
// since another darn may have it open. False when it was damaged.
static bool close_database(Connection *connection) {
    int status = connection->status;
    bool is_damaged = status == SQLITE_CORRUPT || status == SQLITE_NOTADB ||
                      status == SQLITE_ERROR || status == SQLITE_CONSTRAINT;
    if (is_damaged) {
        sqlite3_exec(connection->handle, "ROLLBACK", NULL, NULL, NULL);
        sqlite3_db_config(connection->handle, SQLITE_DBCONFIG_RESET_DATABASE, 1, NULL);
        sqlite3_exec(connection->handle, "VACUUM", NULL, NULL, NULL);
    }
    sqlite3_close(connection->handle);
    return !is_damaged;
}

static int64_t checksum_of(StoreKey key, Strs parts) {
    uint64_t checksum = str_hash(str_of(key.kind), key.hash);
    array_each (part, &parts)
        checksum = str_hash(*part, checksum);
    return (int64_t)checksum;
}

Strs store_get(Arena *arena, Store store, StoreKey key) {
    if (!store.folder || !file_exists(store_path(arena, store)))
        return (Strs){0};
    Connection connection = open_database(arena, store);
    sqlite3_stmt *query = prepare_for(&connection, key,
                                      "SELECT checksum, bytes FROM entries JOIN parts ON entry = id"
                                      " WHERE kind = ?1 AND hash = ?2 ORDER BY position");
    Strs parts = {0};
    int64_t checksum = 0;
    while (step(&connection, query)) {
        checksum = sqlite3_column_int64(query, 0);
        const char *bytes = sqlite3_column_blob(query, 1);
        Str part = {bytes, bytes ? (size_t)sqlite3_column_bytes(query, 1) : 0};
        array_push(arena, &parts, str_copy(arena, part));
    }
    sqlite3_finalize(query);
    close_database(&connection);
    return checksum == checksum_of(key, parts) ? parts : (Strs){0};
}

// No less than the entries hold, and known without reading them.
static uint64_t bytes_in_use(Connection *connection) {
    sqlite3_stmt *query =
        prepare(connection, "SELECT (page_count - freelist_count) * page_size FROM"
                            " pragma_page_count, pragma_freelist_count, pragma_page_size");
    int64_t bytes = step(connection, query) ? sqlite3_column_int64(query, 0) : 0;
    sqlite3_finalize(query);
    return (uint64_t)bytes;
}

// Room is made first, so that the new parts reuse its pages and the file stays within the limit.
static void write_entry(Connection *connection, StoreKey key, Strs parts, uint64_t size,
                        uint64_t limit) {
    execute(connection, "BEGIN IMMEDIATE");
    finish(connection,
           prepare_for(connection, key, "DELETE FROM entries WHERE kind = ?1 AND hash = ?2"));
    if (bytes_in_use(connection) > limit - size)
        execute(connection,
                format(connection->arena,
                       "DELETE FROM entries WHERE id IN (SELECT id FROM"
                       " (SELECT id, sum(size) OVER (ORDER BY id DESC) total FROM entries)"
                       " WHERE total > %" PRIu64 ")",
                       limit - size));
    sqlite3_stmt *insert =
        prepare_for(connection, key, "INSERT INTO entries VALUES (NULL, ?1, ?2, ?3, ?4)");
    sqlite3_bind_int64(insert, 3, (int64_t)size);
    sqlite3_bind_int64(insert, 4, checksum_of(key, parts));
    finish(connection, insert);
    array_each (part, &parts) {
        insert = prepare_for(connection, key,
                             "INSERT INTO parts"
                             " SELECT id, ?3, ?4 FROM entries WHERE kind = ?1 AND hash = ?2");
        sqlite3_bind_int64(insert, 3, part - parts.items);
        sqlite3_bind_blob64(insert, 4, part->data, part->size, SQLITE_STATIC);
        finish(connection, insert);
    }
    execute(connection, "COMMIT");
}

void store_put(Store store, StoreKey key, Strs parts) {
    uint64_t size = ROW_BYTES;
    array_each (part, &parts) {
        size += ROW_BYTES + part->size;
        if (size > store.limit || secret_occurs(*part))
            return;
    }
    Arena *arena = arena_new();
    for (int attempt = 0; attempt < 2; attempt++) {
        Connection connection = open_database(arena, store);
        write_entry(&connection, key, parts, size, store.limit);
        if (close_database(&connection))
            break;
    }
    arena_free(arena);
}
