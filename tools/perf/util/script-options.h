/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCRIPT_OPTIONS_H
#define __PERF_SCRIPT_OPTIONS_H

/* Insert the options that another perf script has passed on. Call this before parsing. */
int script_options__inherit(int *argc, const char ***argv);
/* Pass on all but the last @nr_left arguments. Call this before running the shell script. */
int script_options__pass_on(int nr_left);

#endif /* __PERF_SCRIPT_OPTIONS_H */
