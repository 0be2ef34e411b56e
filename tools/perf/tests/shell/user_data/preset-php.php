<?php
// SPDX-License-Identifier: GPL-2.0
// Does what its argument names. Each mark prints the stack that the interpreter sees.
namespace Shop;

function mark() {
	@mkdir('/dev/null/mark');
	$lines = [__LINE__ - 1, 0];
	$names = ['mkdir'];
	foreach (debug_backtrace() as $call) {
		$class = isset($call['class']) ? explode("\0", $call['class'])[0] . '::' : '';
		array_unshift($names,
			      $call['function'] == 'eval' ? '{main}' : $class . $call['function']);
		array_unshift($lines, $call['line'] ?? 0);
	}
	echo '{main};', implode(';', $names), "\n";
	if (getenv('LINES_TO'))
		file_put_contents(getenv('LINES_TO'), implode(';', $lines) . "\n", FILE_APPEND);
}

class Cart {
	function total() { mark(); }
	static function сумма() { (new Cart)->total(); }
	function __invoke() { mark(); }
}

function generate() { mark(); yield 1; }
function pages() { yield from generate(); mark(); }
function export($depth) { yield from $depth ? export($depth - 1) : pages(); }

function places() {
	mark();
	Cart::сумма();
	array_map(new Cart, [1]);
	array_map(function () { mark(); }, [1]);
	(new class { function run() { mark(); } })->run();
	foreach (generate() as $_);
	foreach (export(2) as $_);
	eval('\Shop\mark();');
}

// PHP's own trace has the line after "yield from" here, in some versions.
function waiting() {
	yield from generate();
	return;
}
function delegate() { foreach (waiting() as $_); }

// Each round frees its code, and the next gets the same memory. It changes one thing at a time.
function reuse() {
	for ($i = 0; $i < 30; $i++) {
		$file = getenv('FILES') . '/' . intdiv($i, 3) % 2 . '.php';
		$space = $i % 3 == 2 ? 'B' : 'A';
		$lines = str_repeat("\n", $i % 3 ? 1 : 0);
		$code = "namespace $space; $lines return function () { @mkdir('/dev/null/mark');
			echo __FUNCTION__, '@', __FILE__, ':', __LINE__ - 1, PHP_EOL; };";
		file_put_contents($file, "<?php $code");
		($i < 12 ? include $file : ($i % 2 ? eval($code) :
						     eval($code)))();
	}
}

// A closure has the class that it is bound to, and the same address each time.
function rebind() {
	$closure = static function () { mark(); };
	for ($i = 0; $i < 4; $i++)
		\Closure::bind($closure, null, $i % 2 ? Cart::class : Report::class)();
}

// After a fork, the pages that OPcache shares are not in the page table until they are read.
function fork() {
	for ($i = 0; $i < 20; $i++) {
		$code = "<?php function job$i(\$go) { if (\$go) @mkdir('/dev/null/mark'); }";
		for ($k = 0; $k < 150; $k++)
			$code .= "function help{$i}_$k() { return 'Message $k of part $i'; }";
		file_put_contents($file = getenv('FILES') . "/part$i.php", $code);
		require $file;
	}
	$code = '<?php function work($go) {' . implode(array_map(fn($i) => "job$i(\$go);", range(0, 19)));
	file_put_contents($file = getenv('FILES') . '/work.php', "$code }");
	require $file;

	\work(false);
	pcntl_fork() ? pcntl_wait($status) : \work(true);
}

// Builtin functions call each other here, so the program's own function is far down.
function builtins() {
	@array_map('array_map', ['array_map'], [['array_map']], [[['mkdir']]], [[[['/dev/null/mark']]]]);
}

function deep($calls) { $calls > 1 ? deep($calls - 1) : mark(); }
function depths() { deep(700); deep(3000); }

function now() {
	$used = getrusage();
	return $used['ru_utime.tv_sec'] + $used['ru_stime.tv_sec'] +
		($used['ru_utime.tv_usec'] + $used['ru_stime.tv_usec']) / 1e6;
}

class Report {
	function heavy($until) { while (now() < $until) for ($i = 0; $i < 20000; $i++); }
}

function spin() { for ($i = 0; $i < 20000000; $i++); }

function checksum($until) {
	for ($data = str_repeat('x', 1 << 16); now() < $until;)
		md5($data);
}

function split() {
	for ($round = $a = $b = 0; $round < 16; $round++) {
		$start = now();
		(new Report)->heavy($start + 0.075);
		$middle = now();
		checksum($middle + 0.025);
		$a += $middle - $start;
		$b += now() - $middle;
	}
	echo "$a $b\n";
}

if (($argv[2] ?? '') == 'wait') {
	fwrite(STDERR, "ready\n");
	fgets(STDIN);
}
('Shop\\' . ($argv[1] ?? $_SERVER['MODE']))();
