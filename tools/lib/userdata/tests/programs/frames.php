<?php
// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
// The process waits in a method that a builtin function has called.
namespace Shop;

function describe()
{
	$calls = debug_backtrace();
	$names = $stack = [];
	foreach ($calls as $i => $call) {
		$frame = $calls[$i + 1] ?? ['function' => '{main}'];
		$names[] = (isset($frame['class']) ? "$frame[class]::" : '') . $frame['function'];
		$stack[] = $names[$i] . (isset($call['line']) ? ":$call[line]" : '');
	}

	// A value is shown with its backslashes escaped.
	return getmypid() . ' function=' . addslashes($names[0]) . " line={$calls[0]['line']}" .
	       ' file=' . __FILE__ . ' stack: <fwrite> <' . implode('> <', $stack) . "> ok\n";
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
