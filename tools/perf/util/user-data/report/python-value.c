// SPDX-License-Identifier: GPL-2.0
/* The values of a sample in Python, for scripts and for the perf module. */
#include "user-data/report/python-value.h"
#include "user-data/report/value.h"

static PyObject *string_of(const void *data, size_t len)
{
	return PyUnicode_DecodeUTF8(data, len, "backslashreplace");
}

static PyObject *object_of(const struct userdata_value *value)
{
	if (value->state)
		Py_RETURN_NONE;
	if (value->type == USERDATA_TYPE_STRING)
		return string_of(value->data, value->len);
	if (value->type == USERDATA_TYPE_BYTES)
		return PyBytes_FromStringAndSize((const char *)value->data, value->len);
	if (value->type == USERDATA_TYPE_FLOAT)
		return PyFloat_FromDouble(value->real);
	if (value->type == USERDATA_TYPE_SIGNED)
		return PyLong_FromLongLong(value->num);
	return PyLong_FromUnsignedLongLong(value->num);
}

struct dicts {
	PyObject	*values, *texts;
	int		err;
};

/* Set the entry for @value in *@dict, which is made if it is NULL. This takes over @object. */
static int set_entry(PyObject **dict, const struct userdata_value *value, PyObject *object)
{
	PyObject *name = string_of(value->name, value->name_len);
	int err;

	*dict = *dict ?: PyDict_New();
	err = *dict && name && object ? PyDict_SetItem(*dict, name, object) : -1;
	Py_XDECREF(name);
	Py_XDECREF(object);
	return err;
}

static void add_value(const struct userdata_value *value, void *arg)
{
	char text[USERDATA_TEXT_SIZE];
	size_t len = userdata_value__text(value, USERDATA_QUOTE_IF_UNCLEAR, "", text);
	struct dicts *dicts = arg;

	dicts->err = dicts->err ?: set_entry(&dicts->values, value, object_of(value)) ?:
				   set_entry(&dicts->texts, value, string_of(text, len));
}

int user_data_python__add_values(PyObject *dict, struct perf_sample *sample)
{
	struct dicts dicts = { };

	perf_sample__walk_user_data(sample, add_value, &dicts);
	if (!dicts.err && dicts.values)
		dicts.err = PyDict_SetItemString(dict, "user_data", dicts.values) ?:
			    PyDict_SetItemString(dict, "user_data_text", dicts.texts);

	Py_XDECREF(dicts.values);
	Py_XDECREF(dicts.texts);
	return dicts.err;
}
