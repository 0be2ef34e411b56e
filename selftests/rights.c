// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#include "fields.h"
#include "rights.h"
#include "util.h"

#define NOBODY		65534

void set_caps(__u64 caps)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[] = { { caps, caps }, { caps >> 32, caps >> 32 } };

	check(!syscall(__NR_capset, &header, data));
}

void become_nobody(__u64 caps)
{
	check(!prctl(PR_SET_KEEPCAPS, 1) && !setgroups(0, NULL));
	check(!setresgid(NOBODY, NOBODY, NOBODY) && !setresuid(NOBODY, NOBODY, NOBODY));
	set_caps(caps);
	check(!prctl(PR_SET_DUMPABLE, 1) && !prctl(PR_SET_PDEATHSIG, SIGKILL));
}

void copy_program(const char *from, char path[32], mode_t mode)
{
	int in = open(from, O_RDONLY), out = mkstemp(strcpy(path, "/tmp/user_data_XXXXXX"));
	struct statvfs fs;

	check(in >= 0 && out >= 0 && !fstatvfs(out, &fs));
	if (fs.f_flag & ST_NOSUID)
		skip("%s is on a nosuid mount", path);

	check(sendfile(out, in, NULL, 1 << 24) > 0);
	check(!fchmod(out, mode) && !close(out) && !close(in));
}

int status_after_exec(const char *path, bool window, pid_t pid)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(FIELD(TLS, 1)), .exclude_kernel = 1, .inherit = !pid,
	};
	struct ring ring;
	struct sample s;
	pid_t child;
	int status;

	if (!window)
		attr.sample_user_data[0].base = PERF_USER_DATA_BASE_EXE;

	/* On one CPU, the scheduler trades the events of tasks that it takes for clones. */
	pin_to_cpu(0);
	ring_map(&ring, event_open(&attr, pid, 0, 0), &attr, 32);

	child = fork_child();
	if (!child) {
		execl(path, path, NULL);
		_exit(1);
	}
	finish_child(child);

	ring_find(&ring, (void *)RELAY_FAULT, &s);
	status = field_of(&s, 0).res.status;

	/* Its child, and the ordinary program which that executes. */
	ring_find(&ring, (void *)RELAY_FAULT, &s);
	check(s.pid != child && field_of(&s, 0).res.status == status);
	ring_find(&ring, (void *)RELAY_FAULT, &s);
	check(field_of(&s, 0).res.status == status);

	ring_fault(&ring, &s);
	check(field_of(&s, 0).res.status == PERF_USER_DATA_OK);
	ring_close(&ring);

	return status;
}
