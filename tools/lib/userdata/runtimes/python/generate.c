// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This program is not part of the library. It prints the entry of offsets.h for the CPython
 * whose headers it is compiled with, and checks the constants of members.h against them:
 *
 *	cc -I/usr/include/python3.11 generate.c && ./a.out >>offsets.h
 */
#define Py_BUILD_CORE
#include <Python.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#endif

#include "members.h"

#define DEBUG_OFFSET(member)	offsetof(_PyRuntimeState, debug_offsets.member)

static const size_t offsets[NR_PYTHON_MEMBERS] = {
	[TEXT_WIDE]		= sizeof(PyCompactUnicodeObject) - sizeof(PyASCIIObject),
#if PY_MINOR_VERSION >= PYTHON_FIRST_DESCRIBED
	[RUNTIME_INTERPRETERS]	= DEBUG_OFFSET(runtime_state.interpreters_head),
	[INTERPRETER_NEXT]	= DEBUG_OFFSET(interpreter_state.next),
	[INTERPRETER_THREADS]	= DEBUG_OFFSET(interpreter_state.threads_head),
	[THREAD_NEXT]		= DEBUG_OFFSET(thread_state.next),
	[THREAD_ID]		= DEBUG_OFFSET(thread_state.thread_id),
	[THREAD_STATUS]		= DEBUG_OFFSET(thread_state.status),
	[THREAD_INTERPRETER]	= DEBUG_OFFSET(thread_state.interp),
	[INTERPRETER_ID]	= DEBUG_OFFSET(interpreter_state.id),
	[INTERPRETER_GIL]	= DEBUG_OFFSET(interpreter_state.ceval_gil),
	[INTERPRETER_BUILTINS]	= DEBUG_OFFSET(interpreter_state.builtins),
	[THREAD_FRAME]		= DEBUG_OFFSET(thread_state.current_frame),
	[FRAME_PREVIOUS]	= DEBUG_OFFSET(interpreter_frame.previous),
	[FRAME_CODE]		= DEBUG_OFFSET(interpreter_frame.executable),
	[FRAME_INSTRUCTION]	= DEBUG_OFFSET(interpreter_frame.instr_ptr),
	[FRAME_OWNER]		= DEBUG_OFFSET(interpreter_frame.owner),
	[CODE_FILE]		= DEBUG_OFFSET(code_object.filename),
	[CODE_QUALNAME]		= DEBUG_OFFSET(code_object.qualname),
	[CODE_LINES]		= DEBUG_OFFSET(code_object.linetable),
	[CODE_FIRST_LINE]	= DEBUG_OFFSET(code_object.firstlineno),
	[CODE_BYTECODE]		= DEBUG_OFFSET(code_object.co_code_adaptive),
	[TEXT_STATE]		= DEBUG_OFFSET(unicode_object.state),
	[TEXT_ASCII]		= DEBUG_OFFSET(unicode_object.asciiobject_size),
	[BYTES_DATA]		= DEBUG_OFFSET(bytes_object.ob_sval),
#else
	[RUNTIME_INTERPRETERS]	= offsetof(_PyRuntimeState, interpreters.head),
	[INTERPRETER_NEXT]	= offsetof(PyInterpreterState, next),
	[INTERPRETER_THREADS]	= offsetof(PyInterpreterState, threads.head),
	[THREAD_NEXT]		= offsetof(PyThreadState, next),
	[THREAD_ID]		= offsetof(PyThreadState, thread_id),
	[THREAD_FRAME]		= offsetof(_PyCFrame, current_frame),
	[FRAME_PREVIOUS]	= offsetof(_PyInterpreterFrame, previous),
	[FRAME_CODE]		= offsetof(_PyInterpreterFrame, f_code),
	[FRAME_INSTRUCTION]	= offsetof(_PyInterpreterFrame, prev_instr),
	[FRAME_OWNER]		= offsetof(_PyInterpreterFrame, owner),
	[CODE_FILE]		= offsetof(PyCodeObject, co_filename),
	[CODE_QUALNAME]		= offsetof(PyCodeObject, co_qualname),
	[CODE_LINES]		= offsetof(PyCodeObject, co_linetable),
	[CODE_FIRST_LINE]	= offsetof(PyCodeObject, co_firstlineno),
	[CODE_BYTECODE]		= offsetof(PyCodeObject, co_code_adaptive),
	[TEXT_STATE]		= offsetof(PyASCIIObject, state),
	[TEXT_ASCII]		= sizeof(PyASCIIObject),
	[BYTES_DATA]		= offsetof(PyBytesObject, ob_sval),
	[THREAD_CFRAME]		= offsetof(PyThreadState, cframe),
	[THREAD_STACK_TOP]	= offsetof(PyThreadState, datastack_top),
	[CFRAME_PREVIOUS]	= offsetof(_PyCFrame, previous),
#endif
#if PY_MINOR_VERSION == 11
	[FRAME_IS_ENTRY]	= offsetof(_PyInterpreterFrame, is_entry),
	[RUNTIME_NEXT_ID]	= offsetof(_PyRuntimeState, interpreters.next_id),
	[RUNTIME_CURRENT]	= offsetof(_PyRuntimeState, gilstate.tstate_current),
	[FRAME_FUNCTION]	= offsetof(_PyInterpreterFrame, f_func),
	[FUNCTION_VERSION]	= offsetof(PyFunctionObject, func_version),
	[RUNTIME_GIL]		= offsetof(_PyRuntimeState, ceval.gil),
#else
	[CODE_VERSION]		= offsetof(PyCodeObject, co_version),
#endif
#if PY_MINOR_VERSION == 12
	[THREAD_STATUS]		= offsetof(PyThreadState, _status),
	[THREAD_INTERPRETER]	= offsetof(PyThreadState, interp),
	[INTERPRETER_ID]	= offsetof(PyInterpreterState, id),
	[INTERPRETER_GIL]	= offsetof(PyInterpreterState, ceval.gil),
#endif
};

static void check_constants(void)
{
	PyASCIIObject text = { .state = { .kind = 1, .compact = 1, .ascii = 1 } };
#if PY_MINOR_VERSION >= 12
	PyThreadState thread = { ._status.active = 1 };

	if (*(unsigned char *)&thread._status != PYTHON_ACTIVE)
		abort();
#endif
#if PY_MINOR_VERSION >= PYTHON_FIRST_DESCRIBED
	static_assert(DEBUG_OFFSET(free_threaded) == 16);
#endif
	/* The preset refuses a free-threaded Python, by the member above. */
#ifndef Py_GIL_DISABLED
	static_assert(offsetof(PyObject, ob_type) == PYTHON_OB_TYPE);
	static_assert(offsetof(PyVarObject, ob_size) == PYTHON_OB_SIZE);
	static_assert(offsetof(PyASCIIObject, length) == PYTHON_OB_SIZE);
	static_assert(offsetof(PyTypeObject, tp_basicsize) == PYTHON_TYPE_BASIC_SIZE);
	static_assert(offsetof(PyTypeObject, tp_members) == PYTHON_TYPE_MEMBERS);
	static_assert(offsetof(struct _gil_runtime_state, switch_mutex) < PYTHON_GIL_SIZE);
	static_assert(sizeof(struct _gil_runtime_state) >= PYTHON_GIL_SIZE);
	if (*(unsigned char *)&text.state != PYTHON_ASCII << PYTHON_STATE_LOW)
		abort();
#endif
	static_assert(offsetof(PyThreadState, datastack_limit) ==
		      offsetof(PyThreadState, datastack_top) + sizeof(void *));
	static_assert(FRAME_OWNED_BY_THREAD == PYTHON_OWNED_BY_THREAD);
	static_assert(FRAME_OWNED_BY_FRAME_OBJECT + 1 == PYTHON_OWNED_BY_C);
#if PY_MINOR_VERSION == 11
	static_assert(offsetof(_PyRuntimeState, gilstate.autoTSSkey._key) < PYTHON_RUNTIME_HEAD);
#elif PY_MINOR_VERSION < 15
	static_assert(offsetof(_PyRuntimeState, autoTSSkey._key) < PYTHON_RUNTIME_HEAD);
#endif
#if PY_MINOR_VERSION >= 14
	static_assert(Py_TAG_BITS < 1 << PYTHON_TAG_BITS);
#endif
}

int main(void)
{
	check_constants();
	printf("[%d] = {", PY_MINOR_VERSION);
	for (int i = 0; i < NR_PYTHON_MEMBERS; i++) {
		int starts_line = !i || i == NR_DESCRIBED_MEMBERS / 2 || i == NR_DESCRIBED_MEMBERS;

		printf("%s%3zu,", starts_line ? "\n\t" : " ", offsets[i]);
	}
	return puts("\n},") < 0;
}
