// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Finding out which program a command runs, by way of PATH and of scripts. */
#include <stdio.h>
#include <unistd.h>
#include <sys/stat.h>

#include "bind/command.h"

static bool is_executable(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode) && !access(path, X_OK);
}

static bool search_path(const char *command, char path[PATH_MAX])
{
	const char *dir = getenv("PATH") ?: "/bin:/usr/bin";

	if (strchr(command, '/')) {
		scnprintf(path, PATH_MAX, "%s", command);
		return is_executable(path);
	}

	do {
		int len = strcspn(dir, ":");

		scnprintf(path, PATH_MAX, "%.*s/%s", len ?: 1, len ? dir : ".", command);
		if (is_executable(path))
			return true;
		dir += len;
	} while (*dir++);

	return false;
}

bool script__read(const char *path, char interpreter[SCRIPT_LINE], char arg[SCRIPT_LINE])
{
	char line[SCRIPT_LINE] = "";
	FILE *file = fopen(path, "re");
	bool script;

	if (!file)
		return false;

	arg[0] = '\0';
	script = fgets(line, sizeof(line), file) && sscanf(line, "#!%s %s", interpreter, arg) > 0;
	fclose(file);
	return script;
}

int command__find_program(const char *command, char path[PATH_MAX], struct userdata_error *error)
{
	char interpreter[SCRIPT_LINE], arg[SCRIPT_LINE];

	for (int i = 0; i <= MAX_SCRIPTS; i++) {
		const char *base;

		if (!search_path(command, path))
			return error__set(error, USERDATA_ERR_REFUSED, -1,
					  "cannot find an executable file '%s'", command);
		if (!script__read(path, interpreter, arg))
			break;

		/* With "#!/usr/bin/env python3", the program is python3. */
		base = strrchr(interpreter, '/');
		command = interpreter;
		if (base && !strcmp(base, "/env") && arg[0] && arg[0] != '-')
			command = arg;
	}
	return 0;
}
