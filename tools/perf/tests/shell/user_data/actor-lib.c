// SPDX-License-Identifier: GPL-2.0
/* With OTHER, its variables have other names, and are in the same places. */
#ifdef OTHER
#define lib_global odd_global
#define lib_tls odd_tls
#endif

long lib_global = 5;
__thread long lib_tls = 5;

long *lib_put(long value)
{
	lib_global = value;
	lib_tls = value;
	return &lib_global;
}
