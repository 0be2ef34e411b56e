// SPDX-License-Identifier: GPL-2.0
/* The module perf_profile, for the export scripts. UserData.py wraps it. */
#define PY_SSIZE_T_CLEAN
#include "user-data/report/python.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "util/data.h"
#include "util/session.h"
#include "user-data/report/profile.h"

static struct user_data_profile profile;
/* It is deleted before the script's trace_end() is called. */
static struct perf_session *source;
static const char *source_path;
/* What to add to the time of a sample to get the time of day, if that was recorded. */
static u64 day_offset;
/* Otherwise: when the file was last written to, or 0 for a pipe. */
static u64 day_of_end;

bool user_data_python__has_profile(void)
{
	return profile.strings.nr;
}

/* A file is mapped whole, and what has been read of it would stay resident. */
static void release_input(void)
{
	const struct perf_header *header = &source->header;

	/* With the other byte order, the pages have been changed. */
	if (source->one_mmap && !header->needs_swap && !source->data->in_place_update)
		madvise(source->one_mmap_addr,
			header->data_offset + header->data_size - source->one_mmap_offset,
			MADV_DONTNEED);
}

void user_data_python__add_sample(struct evsel *evsel, struct perf_sample *sample,
				  struct addr_location *al, struct callchain_cursor *cursor)
{
	const struct perf_env *env = &source->header.env;
	static unsigned int nr_samples;

	if (!(++nr_samples % 16384))
		release_input();

	/* A pipe has told this by now. */
	if (env->clock.enabled)
		day_offset = env->clock.tod_ns - env->clock.clockid_ns;

	if (user_data_profile__add(&profile, evsel, sample, al, cursor))
		Py_FatalError("out of memory for the samples");
}

/* Takes over @list and @item, either of which may be NULL. */
static PyObject *append(PyObject *list, PyObject *item)
{
	if (list && (!item || PyList_Append(list, item)))
		Py_CLEAR(list);
	Py_XDECREF(item);
	return list;
}

static PyObject *string_of(const struct user_data_table *table, u32 id)
{
	size_t len;
	const char *text = user_data_table__key(table, id, &len);

	return PyUnicode_DecodeUTF8(text, len, "backslashreplace");
}

static PyObject *start(PyObject *self __maybe_unused, PyObject *args)
{
	int as_roots, has_all;
	const char *event;
	PyObject *names;

	if (!PyArg_ParseTuple(args, "ppyO!", &as_roots, &has_all, &event, &PyList_Type, &names))
		return NULL;
	if (PyList_Size(names) > USER_DATA_MAX_LABELS)
		return PyErr_Format(PyExc_SystemExit, "Give at most %d names.",
				    USER_DATA_MAX_LABELS);

	user_data_profile__exit(&profile);
	profile.as_roots = as_roots;
	profile.has_all = has_all;
	profile.event = *event ? strdup(event) : NULL;
	profile.names = calloc(PyList_Size(names) + 1, sizeof(*profile.names));
	if (!profile.names || (*event && !profile.event))
		return PyErr_NoMemory();

	while (profile.nr_names < PyList_Size(names)) {
		struct user_data_profile_name *each = &profile.names[profile.nr_names];
		const char *name;
		int is_numeric;

		if (!PyArg_ParseTuple(PyList_GetItem(names, profile.nr_names), "yp", &name,
				      &is_numeric))
			return NULL;

		each->is_numeric = is_numeric;
		each->name = strdup(name);
		if (!each->name)
			return PyErr_NoMemory();
		profile.nr_names++;
	}

	if (user_data_profile__init(&profile))
		return PyErr_NoMemory();
	Py_RETURN_NONE;
}

static PyObject *seen(PyObject *self __maybe_unused, PyObject *args __maybe_unused)
{
	PyObject *list = PyList_New(0);

	for (unsigned int i = 0; i < profile.nr_names; i++)
		list = append(list, PyBool_FromLong(profile.names[i].seen));
	return list;
}

static PyObject *events(PyObject *self __maybe_unused, PyObject *args __maybe_unused)
{
	PyObject *list = PyList_New(0);

	for (u32 id = 0; id < profile.events.nr; id++) {
		struct user_data_profile_event *event = user_data_table__extra(&profile.events, id);

		list = append(list, Py_BuildValue("Ni", string_of(&profile.events, id),
						  event->is_tracepoint));
	}
	return list;
}

static PyObject *fold(PyObject *self __maybe_unused, PyObject *args)
{
	u32 folded[USER_DATA_MAX_LABELS];
	const char *chosen;
	unsigned int max;
	PyObject *list;
	Py_ssize_t nr;
	int by_period;

	if (!PyArg_ParseTuple(args, "y#pI", &chosen, &nr, &by_period, &max))
		return NULL;
	if (!profile.as_roots || nr != profile.events.nr)
		return PyErr_Format(PyExc_ValueError, "expected roots, and a byte for each event");
	if (user_data_profile__fold(&profile, (const bool *)chosen, by_period, max, folded))
		return PyErr_NoMemory();

	list = PyList_New(0);
	for (unsigned int i = 0; i < profile.nr_names; i++)
		list = append(list, PyLong_FromUnsignedLong(folded[i]));
	return list;
}

static PyObject *frames(PyObject *self __maybe_unused, PyObject *args __maybe_unused)
{
	PyObject *list = PyList_New(0);

	for (u32 id = 0; id < profile.frames.nr; id++) {
		struct user_data_profile_frame *frame = user_data_table__extra(&profile.frames, id);

		list = append(list, Py_BuildValue("NN",
						  string_of(&profile.strings, frame->function),
						  string_of(&profile.strings, frame->dso)));
	}
	return list;
}

static PyObject *sum(PyObject *self __maybe_unused, PyObject *args)
{
	const struct user_data_sum_key *key;
	const struct user_data_sum *total;
	unsigned int id, nr_labels;
	const char *stack;
	PyObject *roots;
	size_t size;

	if (!PyArg_ParseTuple(args, "I", &id))
		return NULL;
	if (!profile.as_roots || id >= profile.sums.nr)
		Py_RETURN_NONE;

	key = user_data_profile__key(&profile, id, &nr_labels);
	total = user_data_table__extra(&profile.sums, id);
	stack = user_data_table__key(&profile.stacks, key->stack, &size);

	roots = PyList_New(0);
	for (unsigned int i = 0; i < nr_labels; i++)
		roots = append(roots, string_of(&profile.strings, key->labels[i].value));

	return Py_BuildValue("NNiy#KK", roots, string_of(&profile.strings, key->comm), key->pid,
			     stack, (Py_ssize_t)size, (unsigned long long)total->samples,
			     (unsigned long long)total->period);
}

static u64 nanoseconds(const struct timespec *time)
{
	return (u64)time->tv_sec * NSEC_PER_SEC + time->tv_nsec;
}

static u64 day_of_start(void)
{
	struct timespec now;

	if (day_offset && profile.end)
		return profile.start + day_offset;

	clock_gettime(CLOCK_REALTIME, &now);
	return (day_of_end ?: nanoseconds(&now)) - (profile.end - profile.start);
}

static PyObject *pprof(PyObject *self __maybe_unused, PyObject *args)
{
	struct strbuf sb = STRBUF_INIT;
	PyObject *write, *view, *ret;
	unsigned long long when;

	if (!PyArg_ParseTuple(args, "OK", &write, &when))
		return NULL;

	if (user_data_profile__encode_pprof(&profile, when ?: day_of_start(), &sb))
		view = PyErr_NoMemory();
	else
		view = PyMemoryView_FromMemory(sb.buf, sb.len, PyBUF_READ);

	ret = view ? PyObject_CallFunctionObjArgs(write, view, NULL) : NULL;
	Py_XDECREF(view);
	strbuf_release(&sb);
	if (!ret)
		return NULL;

	Py_DECREF(ret);
	return PyLong_FromUnsignedLong(profile.sums.nr);
}

static PyObject *input(PyObject *self __maybe_unused, PyObject *args __maybe_unused)
{
	return PyUnicode_DecodeFSDefault(source_path);
}

static PyMethodDef methods[] = {
	{ "start", start, METH_VARARGS,
	  "start(as_roots, has_all, event, [(name, is_numeric)]): add up the samples." },
	{ "seen", seen, METH_NOARGS, "For each of those names, whether a sample has had it." },
	{ "events", events, METH_NOARGS, "[(name, is_tracepoint)]" },
	{ "fold", fold, METH_VARARGS,
	  "fold(chosen, by_period, max): for each name, how many values are merged." },
	{ "frames", frames, METH_NOARGS, "[(function, dso)]" },
	{ "sum", sum, METH_VARARGS,
	  "sum(n): (roots, comm, pid, frames as u32, samples, period), or None." },
	{ "pprof", pprof, METH_VARARGS,
	  "pprof(write, start or 0): pass the profile to write(); returns the number of sums." },
	{ "input", input, METH_NOARGS, "The file that perf reads, or '-'." },
	{ }
};

static void free_module(void *module __maybe_unused)
{
	user_data_profile__exit(&profile);
}

static PyObject *init_module(void)
{
	static struct PyModuleDef module = {
		PyModuleDef_HEAD_INIT,
		.m_name		= "perf_profile",
		.m_size		= -1,
		.m_methods	= methods,
		.m_free		= free_module,
	};

	return PyModule_Create(&module);
}

void user_data_python__offer_profile(struct perf_session *session)
{
	struct stat st;

	source = session;
	source_path = session->data->path ?: "-";
	if (!fstat(perf_data__fd(session->data), &st) && S_ISREG(st.st_mode))
		day_of_end = nanoseconds(&st.st_mtim);

	PyImport_AppendInittab("perf_profile", init_module);
}
