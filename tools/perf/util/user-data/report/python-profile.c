// SPDX-License-Identifier: GPL-2.0
/*
 * The Python module perf_profile, with which an export script has perf add the samples up.
 * The scripts use it through UserData.py.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "util/data.h"
#include "util/session.h"
#include "user-data/report/caveats.h"
#include "user-data/report/profile.h"
#include "user-data/report/python-profile.h"
#include "user-data/report/wall-clock.h"
#include "user-data/wait.h"

static struct user_data_profile profile;
/* perf deletes this session before it calls the script's trace_end(). */
static struct perf_session *source;
static const char *source_path;
/* What to add to the time of a sample to get the time of day, if that was recorded. */
static u64 day_offset;
/*
 * If it was not recorded, the end is taken to be when the file was written. This is 0 for a
 * pipe.
 */
static u64 day_of_end;

bool user_data_python__has_profile(void)
{
	return profile.strings.nr;
}

/* Drop the pages of the input. A file is mapped whole, so all of it would stay resident. */
static void release_input(void)
{
	const struct perf_header *header = &source->header;

	/* If the file has the other byte order, perf has changed those pages, and needs them. */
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

	/* A pipe has sent its clock data by the time that a sample comes. */
	if (env->clock.enabled)
		day_offset = env->clock.tod_ns - env->clock.clockid_ns;

	if (user_data_profile__add(&profile, evsel, sample, al, cursor))
		Py_FatalError("out of memory for the samples");
}

/* Append @item to @list, and take over both. Returns NULL if either is NULL, or on failure. */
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
	int as_roots, by_thread, keeps_samples, has_all;
	const char *event;
	PyObject *names;

	if (!PyArg_ParseTuple(args, "ppppyO!", &as_roots, &by_thread, &keeps_samples, &has_all,
			      &event, &PyList_Type, &names))
		return NULL;
	if (PyList_Size(names) > USER_DATA_MAX_LABELS)
		return PyErr_Format(PyExc_SystemExit, "Give at most %d names.",
				    USER_DATA_MAX_LABELS);

	user_data_profile__exit(&profile);
	profile.as_roots = as_roots;
	profile.by_thread = by_thread;
	profile.keeps_samples = keeps_samples;
	profile.export.has_all = has_all;
	profile.event = *event ? strdup(event) : NULL;
	if (*event && !profile.event)
		return PyErr_NoMemory();
	user_data_wall_clock |= !strcmp(event, USER_DATA_WALL_CLOCK);

	for (Py_ssize_t i = 0; i < PyList_Size(names); i++) {
		struct user_data_export_name *added;
		const char *name;
		int is_numeric;

		if (!PyArg_ParseTuple(PyList_GetItem(names, i), "yp", &name, &is_numeric))
			return NULL;

		added = user_data_export__add_name(&profile.export, name);
		if (!added)
			return PyErr_NoMemory();
		added->is_numeric = is_numeric;
	}

	if (user_data_profile__init(&profile))
		return PyErr_NoMemory();
	Py_RETURN_NONE;
}

static PyObject *finish(PyObject *self __maybe_unused, PyObject *args __maybe_unused)
{
	if (user_data_profile__rename_twins(&profile))
		return PyErr_NoMemory();
	Py_RETURN_NONE;
}

static PyObject *seen(PyObject *self __maybe_unused, PyObject *args __maybe_unused)
{
	PyObject *list = PyList_New(0);

	for (unsigned int i = 0; i < profile.export.nr_names; i++)
		list = append(list, PyBool_FromLong(profile.export.names[i].seen));
	return list;
}

static PyObject *caveats(PyObject *self __maybe_unused, PyObject *args __maybe_unused)
{
	return PyUnicode_FromString(user_data_caveats__text());
}

static PyObject *events(PyObject *self __maybe_unused, PyObject *args __maybe_unused)
{
	PyObject *list = PyList_New(0);

	for (u32 id = 0; id < profile.events.nr; id++) {
		struct user_data_profile_event *event = user_data_table__extra(&profile.events, id);

		list = append(list, Py_BuildValue("NiiK", string_of(&profile.events, id),
						  event->is_tracepoint, event->is_clock,
						  (unsigned long long)event->frequency));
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
	if (!profile.as_roots || profile.export.has_all || nr != profile.events.nr)
		return PyErr_Format(PyExc_ValueError, "expected roots, and a byte for each event");
	if (user_data_profile__fold(&profile, (const bool *)chosen, by_period, max, folded))
		return PyErr_NoMemory();

	list = PyList_New(0);
	for (unsigned int i = 0; i < profile.export.nr_names; i++)
		list = append(list, PyLong_FromUnsignedLong(folded[i]));
	return list;
}

static PyObject *frames(PyObject *self __maybe_unused, PyObject *args __maybe_unused)
{
	PyObject *list = PyList_New(0);

	for (u32 id = 0; id < profile.frames.nr; id++) {
		struct user_data_profile_frame *frame = user_data_table__extra(&profile.frames, id);

		list = append(list, Py_BuildValue("NNN",
						  string_of(&profile.strings, frame->function),
						  string_of(&profile.strings, frame->dso),
						  string_of(&profile.strings, frame->file)));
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
	for (const struct user_data_label *label = key->labels; nr_labels--; label++) {
		if (label->name)
			roots = append(roots,
				       Py_BuildValue("NN", string_of(&profile.strings, label->name),
						     string_of(&profile.strings, label->value)));
	}

	return Py_BuildValue("INNiiy#KK", key->event, roots, string_of(&profile.strings, key->comm),
			     key->pid, key->tid, stack, (Py_ssize_t)size,
			     (unsigned long long)total->samples, (unsigned long long)total->period);
}

static PyObject *sample(PyObject *self __maybe_unused, PyObject *args)
{
	const struct user_data_profile_sample *kept = (const void *)profile.samples.buf;
	Py_ssize_t id;

	if (!PyArg_ParseTuple(args, "n", &id))
		return NULL;
	if ((size_t)id >= profile.samples.len / sizeof(*kept))
		Py_RETURN_NONE;

	kept += id;
	return Py_BuildValue("IKKN", kept->sum, (unsigned long long)kept->time,
			     (unsigned long long)kept->period,
			     string_of(&profile.strings, kept->state));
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

static PyObject *began(PyObject *self __maybe_unused, PyObject *args __maybe_unused)
{
	if (!profile.end)
		Py_RETURN_NONE;
	return Py_BuildValue("KK", (unsigned long long)profile.start,
			     (unsigned long long)day_of_start());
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
	  "start(as_roots, by_thread, keeps_samples, has_all, event, [(name, is_numeric)])" },
	{ "seen", seen, METH_NOARGS, "For each of those names, whether a sample has had it." },
	{ "finish", finish, METH_NOARGS, "After the last sample, settle the names of functions." },
	{ "caveats", caveats, METH_NOARGS, "A line for each kind of time that the profile lacks." },
	{ "events", events, METH_NOARGS, "[(name, is_tracepoint, is_clock, frequency)]" },
	{ "fold", fold, METH_VARARGS,
	  "fold(chosen, by_period, max): for each name, how many values are merged." },
	{ "frames", frames, METH_NOARGS, "[(function, dso, file)]" },
	{ "sum", sum, METH_VARARGS,
	  "sum(n): (event, roots, comm, pid, tid, frames as u32, samples, period), or None." },
	{ "sample", sample, METH_VARARGS,
	  "sample(n): (sum, time, period, state of a wait), or None." },
	{ "began", began, METH_NOARGS,
	  "The start, by the clock of the samples and since the epoch; None without times." },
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
