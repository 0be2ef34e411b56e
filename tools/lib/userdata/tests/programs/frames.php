<?php
// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
// The process waits in a method that a builtin function has called.
namespace Shop;

function describe()
{
	$names = [];
	foreach (array_slice(debug_backtrace(), 1) as $frame)
		$names[] = (isset($frame['class']) ? "$frame[class]::" : '') . $frame['function'];

	// A value is shown with its backslashes escaped.
	return getmypid() . ' function=' . addslashes($names[0]) . ' file=' . __FILE__ .
	       ' stack: <fwrite> <' . implode('> <', $names) . "> <{main}> ok\n";
}

class Cart
{
	static function add($fifo)
	{
		fwrite(fopen($fifo, 'w'), str_pad(describe(), 2 << 20));
	}
}

function handle()
{
	array_map([Cart::class, 'add'], ['1']);
}

handle();
