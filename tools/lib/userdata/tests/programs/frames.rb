# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
# Threads wait in methods, blocks and a method of C, and one of them is in a fiber.

# From 3.4 on, a backtrace has these classes too.
OWNERS = { 'mark' => 'Marks#', 'open' => 'Cart.', 'each_key' => 'Hash#' }
OWNERS.default = 'Cart#'

def describe(frames)
  names = frames.map { |frame| frame.label.sub(/(\w+[#.])?(\w+)$/) { ($1 || OWNERS[$2]) + $2 } }
  stack = names.zip(frames).map do |name, frame|
    name == 'Hash#each_key' ? "<#{name}>" : "<#{name}:#{frame.lineno}>"
  end
  "#{Thread.current.native_thread_id} function=#{names[0]} line=#{frames[0].lineno} " \
    "file=#{__FILE__} stack: <IO#syswrite> #{stack.join(' ')} ok\n"
end

module Marks
  def mark(fifo)
    File.open(fifo, 'w').syswrite(describe(caller_locations(0)).ljust(2 << 20))
  end
end
include Marks

class Cart
  def a_method_whose_name_is_too_long_to_be_embedded(fifo)
    { fifo => 1 }.each_key { |key| mark(key) }
  end

  def self.open(fifo)
    allocate.a_method_whose_name_is_too_long_to_be_embedded(fifo) if fifo =~ /1/
  end
end

# The index of a method's lines has another form for each of these sizes, and the last is so
# long that its lines take several records.
[3, 12, 40, 85, 100, 130, 5000].each_with_index do |size, i|
  call = i.zero? ? 'mark(fifo)' : "long#{i - 1}(fifo)"
  Cart.class_eval("def long#{i}(fifo)\n#{"fifo += ''\n" * size}#{call}\nend", __FILE__, 100)
end

Thread.new { Cart.allocate.long6('3') }
Thread.new { Fiber.new { mark('2') }.resume }
Cart.open('1')
