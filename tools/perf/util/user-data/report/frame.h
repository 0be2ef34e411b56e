/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_FRAME_H
#define __PERF_USER_DATA_REPORT_FRAME_H

#include <stdbool.h>
#include <userdata.h>
#include <linux/types.h>

struct map;
struct symbol;
struct user_name;

/**
 * struct user_function - a function of an interpreter, as one recording has it
 * @name: what it shares with its twins, which are the functions of its name in its file
 * @next: another function with that @name, from any recording
 * @map: stands for its source file
 * @sym: stands for the function itself
 * @recent: the frame that was looked up last
 * @cookie: the place that the cookies of its frames point to
 * @first_line: the line at which it starts, or 0
 * @twin_line: the line that a row shows after its name, or 0 if the name is enough
 * @recording: the number of the recording
 */
struct user_function {
	struct user_name	*name;
	struct user_function	*next;
	struct map		*map;
	struct symbol		*sym;
	struct user_frame	*recent;
	void			*cookie;
	u64			first_line;
	u64			twin_line;
	unsigned int		recording;
};

/* One line of a @function. @frame has a cookie, but never is_entry. @srcline is FILE:LINE. */
struct user_frame {
	struct userdata_frame	frame;
	struct user_function	*function;
	char			srcline[];
};

/* These return NULL without memory. What they return is never freed, and never moves. */
struct user_function *user_function__findnew(const struct userdata_frame *from);
struct user_frame *user_frame__findnew(const struct userdata_frame *from);

/* Does @map, which may be NULL, stand for a source file of an interpreter? */
bool map__is_interpreted(const struct map *map);

/*
 * From now on, name the symbols of twins NAME:LINE. A symbol gets that name only once its twin
 * has been seen, so this is for tools that print nothing before they have added samples up.
 */
void user_functions__rename_twins(void);

/* A recording has ended. In the next one, lines may have moved. */
void user_functions__end_recording(void);
/* After the last recording, give each function the same @twin_line in all. Returns 0 or -ENOMEM. */
int user_functions__pair_twins(void);

#endif /* __PERF_USER_DATA_REPORT_FRAME_H */
