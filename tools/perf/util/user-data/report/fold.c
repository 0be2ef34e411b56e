// SPDX-License-Identifier: GPL-2.0
/* Merging the values that would be too narrow to see in a flame graph. */
#include <errno.h>
#include <stdlib.h>

#include "user-data/report/profile.h"

/**
 * struct folding - the state of user_data_profile__fold()
 * @profile: the profile whose sums are folded
 * @weights: the weight of each sum, or 0 if its event is not chosen
 * @total: the total of @weights
 * @paths: for each sum, a number that stands for its labels at the levels folded so far
 * @narrow: the string that replaces the values which are merged
 */
struct folding {
	struct user_data_profile	*profile;
	u64				*weights;
	u64				total;
	u32				*paths;
	u32				narrow;
};

static struct user_data_label *label_of(const struct folding *f, u32 id, unsigned int level)
{
	unsigned int nr;
	const struct user_data_sum_key *key = user_data_profile__key(f->profile, id, &nr);

	/* The key may be changed in place, since the table of the sums is not searched again. */
	return (struct user_data_label *)&key->labels[level];
}

/* Merge the narrow values of label number @level. Returns how many they were, or an error. */
static s64 fold_level(struct folding *f, unsigned int level, u32 max)
{
	struct user_data_table table = { .extra = sizeof(u64) };
	u32 nr = f->profile->sums.nr, *own = calloc(nr, sizeof(*own));
	s64 folded = 0;

	for (u32 id = 0; own && id < nr && !table.failed; id++) {
		u32 path[] = { f->paths[id], label_of(f, id, level)->value };

		own[id] = f->weights[id] ? user_data_table__add(&table, path, sizeof(path)) : 0;
		if (f->weights[id] && !table.failed)
			*(u64 *)user_data_table__extra(&table, own[id]) += f->weights[id];
	}

	max = table.nr > max ? max : 0;
	for (u32 i = 0; max && i < table.nr; i++)
		folded += *(u64 *)user_data_table__extra(&table, i) <= (f->total - 1) / max;

	for (u32 id = 0; own && id < nr && !table.failed; id++) {
		u32 path[] = { f->paths[id], f->narrow };

		if (max && f->weights[id] &&
		    *(u64 *)user_data_table__extra(&table, own[id]) <= (f->total - 1) / max) {
			label_of(f, id, level)->value = f->narrow;
			own[id] = user_data_table__add(&table, path, sizeof(path));
		}
		f->paths[id] = own[id];
	}

	folded = own && !table.failed ? folded : -ENOMEM;
	user_data_table__exit(&table);
	free(own);
	return folded;
}

/* Make a new table of the sums, in which those that now have the same key are added up. */
static int sum_again(struct folding *f)
{
	struct user_data_table *old = &f->profile->sums, sums = { .extra = old->extra };

	for (u32 id = 0; id < old->nr && !sums.failed; id++) {
		const struct user_data_sum *sum = user_data_table__extra(old, id);
		size_t size;
		const void *key = user_data_table__key(old, id, &size);
		u32 new_id = f->weights[id] ? user_data_table__add(&sums, key, size) : 0;

		if (f->weights[id] && !sums.failed)
			user_data_sum__add(user_data_table__extra(&sums, new_id), sum);
	}

	user_data_table__exit(old);
	*old = sums;
	return sums.failed ? -ENOMEM : 0;
}

int user_data_profile__fold(struct user_data_profile *profile, const bool *chosen, bool by_period,
			    u32 max, u32 *folded)
{
	struct folding f = {
		.profile	= profile,
		.weights	= calloc(profile->sums.nr + 1, sizeof(*f.weights)),
		.paths		= calloc(profile->sums.nr + 1, sizeof(*f.paths)),
		.narrow		= user_data_profile__string(profile, "[too narrow]"),
	};
	s64 ret = f.weights && f.paths && !profile->strings.failed ? 0 : -ENOMEM;

	for (u32 id = 0; !ret && id < profile->sums.nr; id++) {
		const struct user_data_sum *sum = user_data_table__extra(&profile->sums, id);
		unsigned int nr;

		if (chosen[user_data_profile__key(profile, id, &nr)->event])
			f.weights[id] = by_period ? sum->period : sum->samples;
		f.total += f.weights[id];
	}

	for (unsigned int level = 0; ret >= 0 && level < profile->export.nr_names; level++) {
		ret = f.total ? fold_level(&f, level, max) : 0;
		folded[level] = ret;
	}

	ret = ret < 0 ? ret : sum_again(&f);
	free(f.weights);
	free(f.paths);
	return ret;
}
