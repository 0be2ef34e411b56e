// SPDX-License-Identifier: GPL-2.0
/*
 * The process, the container and the systemd unit that a sample comes from. The last two are
 * read off the path of its cgroup, so a report needs to ask no daemon, and can be made anywhere.
 */
#include <string.h>
#include <userdata.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/cgroup.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/thread.h"
#include "user-data/report/origin.h"

/* Each runtime for OCI containers gives ids of this many hexadecimal digits. */
#define ID_DIGITS	64

const char * const origin_names[ORIGIN_MAX] = {
	"pid", "tid", "comm", "cgroup", "container", "unit",
};

enum origin origin__find(const char *name, size_t len)
{
	enum origin origin = 0;

	while (origin < ORIGIN_MAX &&
	       (strlen(origin_names[origin]) != len || memcmp(origin_names[origin], name, len)))
		origin++;
	return origin;
}

bool evsel__has_origin(struct evsel *evsel, enum origin origin)
{
	const struct userdata_declaration *d;

	if (origin == ORIGIN_MAX ||
	    (origin >= ORIGIN_CGROUP && !(evsel->core.attr.sample_type & PERF_SAMPLE_CGROUP)))
		return false;

	for (unsigned int i = 0; (d = userdata_schema__declaration(evsel->user_data, i)); i++) {
		if (!strcmp(d->name, origin_names[origin]))
			return false;
	}
	return true;
}

/* If @name is @prefix, something and @suffix, write that something to @text. */
static bool cut_out(const char *name, const char *prefix, const char *suffix, char *text)
{
	int len = (int)strlen(name) - (int)strlen(prefix) - (int)strlen(suffix);

	if (len <= 0 || !strstarts(name, prefix) || strcmp(name + strlen(prefix) + len, suffix))
		return false;

	scnprintf(text, PATH_MAX, "%.*s", len, name + strlen(prefix));
	return true;
}

/* The cgroup is ID, RUNTIME-ID, RUNTIME-ID.scope or SLICE:RUNTIME:ID. conmon only watches one. */
static bool cut_out_id(const char *name, char *text)
{
	const char *end = strstr(name, ".scope") ?: name + strlen(name), *id;

	if (end - name < ID_DIGITS || strstr(name, "-conmon-"))
		return false;

	id = end - ID_DIGITS;
	if (strspn(id, "0123456789abcdef") != ID_DIGITS || (id > name && !strchr("-:", id[-1])))
		return false;

	scnprintf(text, PATH_MAX, "%.*s", ID_DIGITS, id);
	return true;
}

/* Of containers within containers, the innermost counts. LXC and nspawn have names for ids. */
static void find_container(char *path, char *text)
{
	const char *name, *parent = "";

	for (; (name = strsep(&path, "/")); parent = name) {
		if (cut_out_id(name, text) || cut_out(name, "lxc.payload.", "", text) ||
		    cut_out(name, "systemd-nspawn@", ".service", text))
			continue;

		if (!strcmp(parent, "lxc"))
			cut_out(name, "", "", text);
	}
}

/* As for sd_pid_get_unit(3), it is the first cgroup below the slices. */
static void find_unit(char *path, char *text)
{
	static const char * const kinds[] = { ".service", ".scope", ".socket", ".mount", ".swap" };
	const char *name, *kind;

	do {
		name = strsep(&path, "/");
		kind = strrchr(name, '.') ?: "";
	} while (path && (!*name || !strcmp(kind, ".slice")));

	/* systemd puts an underscore before a name that the kernel could use for a file. */
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcmp(kind, kinds[i]))
			strlcpy(text, name + (*name == '_'), PATH_MAX);
	}
}

bool perf_sample__origin(const struct perf_sample *sample, struct thread *thread,
			 enum origin origin, char text[PATH_MAX])
{
	struct cgroup *cgroup;
	char path[PATH_MAX];

	*text = '\0';
	if (origin == ORIGIN_PID || origin == ORIGIN_TID)
		scnprintf(text, PATH_MAX, "%d", origin == ORIGIN_PID ? sample->pid : sample->tid);
	if (origin == ORIGIN_COMM)
		strlcpy(text, thread__comm_str(thread), PATH_MAX);
	if (origin < ORIGIN_CGROUP)
		return true;

	cgroup = cgroup__find(maps__machine(thread__maps(thread))->env, sample->cgroup);
	if (!cgroup)
		return false;

	strlcpy(origin == ORIGIN_CGROUP ? text : path, cgroup->name, PATH_MAX);
	if (origin == ORIGIN_CONTAINER)
		find_container(path, text);
	if (origin == ORIGIN_UNIT)
		find_unit(path, text);
	return true;
}
