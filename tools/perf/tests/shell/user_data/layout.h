/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LAYOUT_H
#define LAYOUT_H

/* Every variable is set to its own address, which is what perf has to show. */
struct lib_addresses {
	void	*tls;
	void	*static_tls;
	void	*global;
};

void lib_set(struct lib_addresses *addresses);

#endif
