// SPDX-License-Identifier: GPL-2.0
/* The values of a sample in Python, for scripts and for the perf module. */
#include "user-data/report/python.h"
#include "user-data/report/value.h"

static PyObject *string_of(const void *data, size_t len)
{
	return PyUnicode_DecodeUTF8(data, len, "backslashreplace");
}

static PyObject *object_of(const struct user_data_item *item)
{
	if (item->state)
		Py_RETURN_NONE;
	if (item->type == USER_DATA_TYPE_STRING)
		return string_of(item->data, item->len);
	if (item->type == USER_DATA_TYPE_BYTES)
		return PyBytes_FromStringAndSize((const char *)item->data, item->len);
	if (item->type == USER_DATA_TYPE_FLOAT)
		return PyFloat_FromDouble(item->real);
	if (item->type == USER_DATA_TYPE_SIGNED)
		return PyLong_FromLongLong(item->num);
	return PyLong_FromUnsignedLongLong(item->num);
}

struct dicts {
	PyObject	*values, *texts;
	int		err;
};

/* Takes over @val. */
static int set_entry(PyObject **dict, const struct user_data_item *item, PyObject *val)
{
	PyObject *name = string_of(item->name, item->name_len);
	int err;

	*dict = *dict ?: PyDict_New();
	err = *dict && name && val ? PyDict_SetItem(*dict, name, val) : -1;
	Py_XDECREF(name);
	Py_XDECREF(val);
	return err;
}

static void add_item(const struct user_data_item *item, void *arg)
{
	char text[USER_DATA_TEXT_SIZE];
	size_t len = user_data_item__text(item, USER_DATA_QUOTE_IF_UNCLEAR, "", text);
	struct dicts *dicts = arg;

	dicts->err = dicts->err ?: set_entry(&dicts->values, item, object_of(item)) ?:
				   set_entry(&dicts->texts, item, string_of(text, len));
}

int user_data_python__add_values(PyObject *dict, struct perf_sample *sample)
{
	struct dicts dicts = { };

	perf_sample__walk_user_data(sample, add_item, &dicts);
	if (!dicts.err && dicts.values)
		dicts.err = PyDict_SetItemString(dict, "user_data", dicts.values) ?:
			    PyDict_SetItemString(dict, "user_data_text", dicts.texts);

	Py_XDECREF(dicts.values);
	Py_XDECREF(dicts.texts);
	return dicts.err;
}
