/* A session file's life: created, written with a log beside it, sealed, or recovered.
 *
 * A recorder holds flock() on the log for as long as it writes. The lock is not on the database,
 * because closing any descriptor of that would drop SQLite's own locks in the whole process.
 *
 * Faults go to the database. Private to engine/session. One thread at a time for each database. */
#pragma once

#include "engine/session/database.h"

/* Absolute and through any link, as SQLite names the log after that. */
char *drt_file_resolve(const char *path);

/* Fills a new file's tables before it takes its name. */
typedef void (*DrtFileFill)(DrtDatabase *database, const void *data);

/* Connects for writing. Returns the lock, to be closed after the connection, or -1. */
int drt_file_create(DrtDatabase *database, const char *path, bool replace, DrtFileFill fill,
                    const void *data);

/* Folds the log in and disconnects. If a reader will not let go, the log stays for the next
 * opener to remove. */
void drt_file_seal(DrtDatabase *database);

void drt_file_remove(const char *path);

/* Connects for reading, and checks that it is a session. Returns whether it is being written, in
 * which case the connection must be short, so that the recorder can seal the file. */
bool drt_file_connect(DrtDatabase *database, const char *path);

/* Connects to the whole pages of a file that is cut short, under a header that is mended in memory
 * alone. The result, which may be NULL, must outlast the connection. */
GMappedFile *drt_file_connect_to_remains(DrtDatabase *database, const char *path);

/* Differs once a file that is at rest has been edited. */
uint32_t drt_file_read_changes(const DrtDatabase *database);

/* Connects to a session that is at rest, and begins a transaction. Disconnecting undoes it. */
bool drt_file_begin_edit(DrtDatabase *database, const char *path, GError **error);

/* Fails as drt_file_create() would if the name is taken. */
void drt_file_check_free(DrtDatabase *database, const char *path, bool replace);

/* Gives a sealed file its name, or else removes it. */
void drt_file_move(DrtDatabase *database, const char *draft, const char *path, bool replace);
