// SPDX-License-Identifier: GPL-2.0
/* Letting runtimes look at the running programs while they are recorded. */
#include <stdlib.h>

#include "user-data/record/watch.h"
#include "user-data/runtimes/runtime.h"

/* There is one for each entry of user_data_runtimes[]. */
struct user_data_watch {
	void	*state;
};

struct user_data_watch *user_data_watch__start(struct evlist *evlist, const struct target *target)
{
	struct user_data_watch *watch;
	size_t nr = 0;

	while (user_data_runtimes[nr])
		nr++;

	watch = calloc(nr, sizeof(*watch));
	for (size_t i = 0; watch && i < nr; i++) {
		if (user_data_runtimes[i]->watcher)
			watch[i].state = user_data_runtimes[i]->watcher->start(evlist, target);
	}
	return watch;
}

bool user_data_watch__update(struct user_data_watch *watch)
{
	bool changed = false;

	for (size_t i = 0; watch && user_data_runtimes[i]; i++) {
		if (watch[i].state)
			changed |= user_data_runtimes[i]->watcher->update(watch[i].state);
	}
	return changed;
}

void user_data_watch__stop(struct user_data_watch *watch)
{
	for (size_t i = 0; watch && user_data_runtimes[i]; i++) {
		if (watch[i].state)
			user_data_runtimes[i]->watcher->stop(watch[i].state);
	}
	free(watch);
}
