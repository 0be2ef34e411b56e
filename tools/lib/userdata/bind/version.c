// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Asking the kernel for the version of its interface. */
#include <stdio.h>

#include "decode/util.h"

int userdata_kernel_version(void)
{
	FILE *file = fopen("/proc/sys/kernel/perf_event_user_data_version", "re");
	int version = -1;

	if (!file)
		return -1;

	if (fscanf(file, "%d", &version) != 1)
		version = -1;
	fclose(file);
	return version;
}
