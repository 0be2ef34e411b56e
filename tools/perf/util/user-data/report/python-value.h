/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_PYTHON_VALUE_H
#define __PERF_USER_DATA_REPORT_PYTHON_VALUE_H

#include <Python.h>

struct perf_sample;

/* Add "user_data" and "user_data_text" to @dict, if @sample has values. Returns 0 or -1. */
int user_data_python__add_values(PyObject *dict, struct perf_sample *sample);

#endif /* __PERF_USER_DATA_REPORT_PYTHON_VALUE_H */
