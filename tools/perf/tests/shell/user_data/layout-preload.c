// SPDX-License-Identifier: GPL-2.0
/* Moves the thread-local storage of every library that comes after it. */
__thread char preloaded[56] = { 1 };
