// SPDX-License-Identifier: GPL-2.0
#include "mark.h"

namespace app {
struct first { long a; };
struct second { int tenant; };
struct session : first, second { int id; };

thread_local session *active;
}

int main()
{
	static app::session session;

	session.tenant = 17;
	session.id = 4;
	app::active = &session;
	mark_init();
	mark();
	return 0;
}
