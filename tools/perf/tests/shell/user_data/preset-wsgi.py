# SPDX-License-Identifier: GPL-2.0
"""A web application that takes one sample for each request."""
import ctypes
import os

marks = ctypes.PyDLL(os.environ['MARK_LIBRARY'])
marks.setup()


def application(environ, start_response):
    marks.sample()
    start_response('200 OK', [])
    return []
