/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_FORMAT_LAYOUT_H
#define __PERF_USER_DATA_FORMAT_LAYOUT_H

#include "user-data/format/desc.h"

#define USER_DATA_MAX_ID	262144

/**
 * struct user_data_layout - what the items of the samples with one id mean
 * @id: as given to the kernel
 * @program: the path of the executable, for display only
 * @sent: one more than the number of keys that a pipe has been told of, or 0
 * @values: one for each value of the description, whose names they borrow
 *
 * It has no addresses, so processes of one program usually share it.
 */
struct user_data_layout {
	u32			id;
	char			*program;
	u32			sent;
	struct user_data_value	values[];
};

/* A layout in which @desc's values are all absent. It is not part of @desc yet. */
struct user_data_layout *user_data_layout__new(const struct user_data_desc *desc, u32 id,
					       const char *program);
void user_data_layout__delete(struct user_data_layout *layout, const struct user_data_desc *desc);

/* Give the new layout @to the values of @from. */
int user_data_layout__copy(struct user_data_layout *to, const struct user_data_layout *from,
			   const struct user_data_desc *desc);
/* Are the two alike, but that @longer may have more keys? */
bool user_data_layout__extends(const struct user_data_layout *longer,
			       const struct user_data_layout *shorter,
			       const struct user_data_desc *desc);
/* Does it say no more than id 0 does? */
bool user_data_layout__is_empty(const struct user_data_layout *layout,
				const struct user_data_desc *desc);

/* Takes @layout, also on failure. If its id is known, only its new keys count. */
int user_data_desc__add_layout(struct user_data_desc *desc, struct user_data_layout *layout);
/* NULL for an id that is not known. */
struct user_data_layout *user_data_desc__layout(const struct user_data_desc *desc, u32 id);
/* The layout with the lowest id above @id, or NULL. */
struct user_data_layout *user_data_desc__next_layout(const struct user_data_desc *desc, u32 id);
void user_data_desc__drop_layouts(struct user_data_desc *desc);

#define user_data_desc__for_each_layout(desc, layout)						\
	for (struct user_data_layout *layout = user_data_desc__next_layout(desc, 0); layout;	\
	     layout = user_data_desc__next_layout(desc, layout->id))

#endif /* __PERF_USER_DATA_FORMAT_LAYOUT_H */
