/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_PROCESS_H
#define __USERDATA_RESOLVE_PROCESS_H

#include "decode/util.h"

/* One line of /proc/PID/maps. */
struct mapping {
	u64		start, end;
	u32		maj, min;
	u64		ino;
	bool		is_code;
	const char	*name;
};

/**
 * enum process_part - what the library can ask about a process
 * @PROCESS_MEMORY: the bytes at an address. Fewer bytes than were asked for, or -EIO, mean
 *	that the rest is not mapped. 0 means that the address space is gone.
 * @PROCESS_AUXV: the contents of /proc/PID/auxv
 * @PROCESS_MAPS: the contents of /proc/PID/maps. If they fill the buffer, the library asks
 *	again with a larger buffer.
 * @PROCESS_EXE: the path of the executable, as the process knows it
 * @PROCESS_FILE: a path by which the library can open a file of the process
 */
enum process_part {
	PROCESS_MEMORY,
	PROCESS_AUXV,
	PROCESS_MAPS,
	PROCESS_EXE,
	PROCESS_FILE,
};

/**
 * struct process_request - one question about a process
 * @part: what is asked for
 * @addr: for %PROCESS_MEMORY, the address
 * @mapping: for %PROCESS_FILE, a mapping of the file, or %NULL for the executable. If the file
 *	is known only by its path, all members but the name are 0.
 * @pid: a thread of the process
 * @mem: its /proc/PID/mem, or a negative errno; only process__read_proc() needs this
 * @arg: what the function was given to the program with
 */
struct process_request {
	enum process_part	part;
	u64			addr;
	const struct mapping	*mapping;
	pid_t			pid;
	int			mem;
	void			*arg;
};

/* Put the answer in @buf, with no NUL after a path. Returns its size, or a negative errno. */
typedef ssize_t (*process_read_fn)(const struct process_request *request, void *buf, size_t size);

/* This is the function for a process that is running. */
ssize_t process__read_proc(const struct process_request *request, void *buf, size_t size);

#endif /* __USERDATA_RESOLVE_PROCESS_H */
