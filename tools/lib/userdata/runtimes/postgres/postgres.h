/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The preset postgres gives the statement that a PostgreSQL backend is running, and for whom. */
#ifndef __USERDATA_RUNTIMES_POSTGRES_POSTGRES_H
#define __USERDATA_RUNTIMES_POSTGRES_POSTGRES_H

#include "decode/decoder.h"

/* These three enums are in stored schemas. The parts after the first are the extras. */
enum postgres_part {
	POSTGRES_SQL,
	POSTGRES_QUERY,
	POSTGRES_QUERY_ID,
	POSTGRES_USER,
	POSTGRES_DATABASE,
	POSTGRES_APPLICATION,
};

enum postgres_slot {
	/* This is debug_query_string. */
	POSTGRES_TEXT,
	/* These are MyProcPid, and what pg_stat_activity has for this backend. */
	POSTGRES_OWN_PID,
	POSTGRES_PID,
	POSTGRES_STATE,
	POSTGRES_ACTIVITY,
	POSTGRES_ACTIVITY_SIZE,
	POSTGRES_ID,
	/* These belong to the backend's connection. */
	POSTGRES_USER_NAME,
	POSTGRES_DATABASE_NAME,
	/* This is standard_conforming_strings. */
	POSTGRES_CONFORMING,
	/* This is the setting application_name, which a client can change at any time. */
	POSTGRES_APPLICATION_NAME,
};

enum postgres_param {
	/* This is the number of STATE_RUNNING. */
	POSTGRES_RUNNING,
	/* At most this many bytes of a statement were copied, so one that has as many is cut. */
	POSTGRES_COPIED,
};

/*
 * Write the @len bytes of SQL at @text without their literals and comments, and return
 * the length of the result. @cut says that @text is only the start of a statement.
 * @backslashes says that standard_conforming_strings is off, so that a backslash
 * escapes a character in any string.
 */
size_t postgres__shape(char *out, size_t size, const char *text, size_t len, bool cut,
		       bool backslashes);

/*
 * Replace the shape in @query by the one name that its statement has. @id is the server's
 * for that statement, or 0. *@memory is as for the finish() of a decoder.
 */
void postgres__name(void **memory, struct userdata_value *query, s64 id);
void postgres__forget(void *memory);

extern const struct decoder postgres_decoder;

#endif /* __USERDATA_RUNTIMES_POSTGRES_POSTGRES_H */
