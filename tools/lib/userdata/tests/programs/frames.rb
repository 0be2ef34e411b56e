# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
# Two threads wait in methods, blocks and a method of C, and one of them is in a fiber.

def describe(frames)
  # From 3.4 on, a backtrace puts the class before the name of a method.
  names = frames.map { |frame| frame.label.sub(/\w+[#.](?=\w+$)/, '') }
  stack = ['syswrite', *names].map { |name| "<#{name}>" }.join(' ')
  "#{Thread.current.native_thread_id} function=#{names[0]} file=#{__FILE__} stack: #{stack} ok\n"
end

def mark(fifo)
  File.open(fifo, 'w').syswrite(describe(caller_locations(0)).ljust(2 << 20))
end

class Cart
  def a_method_whose_name_is_too_long_to_be_embedded(fifo)
    { fifo => 1 }.each_key { |key| mark(key) }
  end
end

Thread.new { Fiber.new { mark('2') }.resume }
Cart.new.a_method_whose_name_is_too_long_to_be_embedded('1')
