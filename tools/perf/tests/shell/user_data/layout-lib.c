// SPDX-License-Identifier: GPL-2.0
#include "layout.h"

#ifndef ALIGN
#define ALIGN 8
#endif
#ifndef PADDING
#define PADDING 3
#endif

__thread char lib_padding[PADDING];
__thread void *lib_tls __attribute__((aligned(ALIGN)));
static __thread void *lib_static_tls __attribute__((used)) = (void *)1;
void *lib_global;

void lib_set(struct lib_addresses *addresses)
{
	lib_tls = &lib_tls;
	lib_static_tls = &lib_static_tls;
	lib_global = &lib_global;
	*addresses = (struct lib_addresses) { lib_tls, lib_static_tls, lib_global };
}
