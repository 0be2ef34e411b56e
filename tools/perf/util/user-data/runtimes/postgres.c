// SPDX-License-Identifier: GPL-2.0
/* --user-data postgres: the statement that a PostgreSQL backend is running. */
#include <stdlib.h>
#include <string.h>

#include "user-data/plan/plan.h"
#include "user-data/program/target.h"
#include "user-data/runtimes/runtime.h"

#define OLDEST	15
#define NEWEST	18

/* No variable holds the version, but "postgres --version" prints a constant. */
static int major_version(struct user_data_module *module)
{
	static const char prefix[] = "postgres (PostgreSQL) ";
	size_t size;
	const char *file = elf_rawfile(module->file->elf.elf, &size);
	const char *text = file ? memmem(file, size, prefix, strlen(prefix)) : NULL;

	if (!text || !memchr(text, '\0', file + size - text))
		return 0;

	return atoi(text + strlen(prefix));
}

static int add(struct user_data_plan *plan, struct user_data_target *target,
	       const struct user_data_expr *expr)
{
	/* Not bytes: after the NUL is what earlier statements have left. */
	struct user_data_place sql = { .type = USER_DATA_TYPE_STRING, .size = 256 };
	struct user_data_module *exe = target->modules[0];
	struct user_data_symbol symbol;
	int err, version;

	if (user_data_module__find(exe, "debug_query_string", &symbol))
		return user_data_target__fail(target, USER_DATA_ABSENT,
					      "%s is not a PostgreSQL server\n%s", exe->path,
					      "If it only starts one, name that with --user-data-exe.");

	version = major_version(exe);
	if (version < OLDEST || version > NEWEST)
		return user_data_target__refuse(target,
						"PostgreSQL %d is not a known version (%d to %d are)\n%s",
						version, OLDEST, NEWEST,
						"The preset stands for 'sql=+0(@debug_query_string):string[256]'.");

	err = user_data_chain__to_symbol(&sql.chain, target, &symbol);
	if (err)
		return err;

	user_data_chain__load(&sql.chain, 0);
	return user_data_plan__add_preset(plan, target, &sql, expr);
}

const struct user_data_runtime user_data_runtime__postgres = {
	.name		= "postgres",
	.value		= "sql",
	.add		= add,
};
