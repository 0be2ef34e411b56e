// SPDX-License-Identifier: GPL-2.0
/*
 * Which package has the debug symbols of a file. This reads dpkg's lists itself:
 * a child process would get in the way of the workload that perf is tracing.
 */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "user-data/program/module.h"
#include "user-data/program/package.h"

#define ADVICE_SIZE	400

static bool is_packaged(const char *path)
{
	return strstarts(path, "/usr/") ? !strstarts(path, "/usr/local/") :
	       strstarts(path, "/bin/") || strstarts(path, "/sbin/") || strstarts(path, "/lib");
}

/* /bin and /usr/bin may be one directory, so the list can have either. */
static bool lists(const char *list, const char *path)
{
	const char *tail = path + (strstarts(path, "/usr/") ? strlen("/usr") : 0);
	char line[2][PATH_MAX + 8], *text;
	size_t size;
	bool found;

	if (filename__read_str(list, &text, &size))
		return false;

	found = memmem(text, size, line[0], scnprintf(line[0], sizeof(line[0]), "\n%s\n", path)) ||
		memmem(text, size, line[1], scnprintf(line[1], sizeof(line[1]), "\n%s\n", tail));
	free(text);
	return found;
}

static bool find_deb(const char *path, char *name, size_t size)
{
	char pattern[PATH_MAX];
	bool found = false;
	glob_t all;

	scnprintf(pattern, sizeof(pattern), "%s/info/*.list",
		  getenv("DPKG_ADMINDIR") ?: "/var/lib/dpkg");
	if (glob(pattern, GLOB_NOSORT, NULL, &all))
		return false;

	for (size_t i = 0; !found && i < all.gl_pathc; i++) {
		found = lists(all.gl_pathv[i], path);
		scnprintf(name, size, "%s", strrchr(all.gl_pathv[i], '/') + 1);
	}
	globfree(&all);

	if (found) {
		*strrchr(name, '.') = '\0';
		name[strcspn(name, ":")] = '\0';
	}
	return found;
}

static int name_package(const char *path, char *advice)
{
	char name[NAME_MAX + 1];
	int minor;

	if (!find_deb(path, name, sizeof(name)))
		return access("/var/lib/rpm", F_OK) ? 0 :
		       scnprintf(advice, ADVICE_SIZE, "(dnf debuginfo-install $(rpm -qf %s))",
				 path);

	/* These two are from before packages of debug symbols were made automatically. */
	if (!strcmp(name, "libc6"))
		return scnprintf(advice, ADVICE_SIZE, "(the package libc6-dbg)");
	if (sscanf(name + (strstarts(name, "lib") ? 3 : 0), "python3.%d", &minor) == 1)
		return scnprintf(advice, ADVICE_SIZE, "(the package python3.%d-dbg)", minor);
	return scnprintf(advice, ADVICE_SIZE, "(the package %s-dbgsym)", name);
}

const char *user_data_module__debug_advice(struct user_data_module *module)
{
	static const char general[] = "install its debug symbols";
	static const char stale[] = " (those that are there are of another build)";
	char *advice = user_data_file__memo(module->file, general, ""), package[ADVICE_SIZE];

	if (advice)
		return advice;

	advice = user_data_file__add_memo(module->file, general, "", ADVICE_SIZE);
	if (!advice)
		return general;

	/* If the two names differ, it is in a container or has been replaced. */
	if (!strcmp(module->path, module->source) && is_packaged(module->path) &&
	    name_package(module->path, package))
		scnprintf(advice, ADVICE_SIZE, "%s %s, or fetch them with --debuginfod",
			  general, package);
	else
		scnprintf(advice, ADVICE_SIZE, "%s%s, or build it with -g", general,
			  module->file->debug_stale ? stale : "");
	return advice;
}
