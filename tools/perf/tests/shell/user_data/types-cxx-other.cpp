// SPDX-License-Identifier: GPL-2.0
namespace web {
// Of the same size as db::Context.
struct Context { long status, id; };
extern Context *context;

void open()
{
	static Context first = { 404, 21 };

	context = &first;
}
}
