/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_SCRIPT_H
#define __PERF_USER_DATA_REPORT_SCRIPT_H

/* Before the options are parsed: put in those that another perf script has passed on. */
int script_options__inherit(int *argc, const char ***argv);
/* Before the wrapper of a script is run: pass on all but the last @nr_left arguments. */
int script_options__pass_on(int nr_left);

#endif /* __PERF_USER_DATA_REPORT_SCRIPT_H */
