# SPDX-License-Identifier: GPL-2.0
# Does what its argument names. Each mark prints the stack that the interpreter sees.

def mark
  begin
    Dir.mkdir('/dev/null/mark')
  rescue SystemCallError
    nil
  end
  places = caller_locations(1).reverse
  puts [*places.map(&:label), 'Object#mark', 'Dir.mkdir'].join(';')
  File.write(ENV['LINES_TO'], "#{places.last.lineno}\n", mode: 'a') if ENV['LINES_TO']
end

class Cart
  def сумма = mark
  def a_method_whose_name_is_too_long_to_be_inside_its_object = mark
  def self.matches = 'a' =~ /a/ && [1].sort_by { [1].sort_by { mark } }
end

module Shop
  module Prices
    def total = mark
    module_function :total
    public :total
  end

  class Order
    include Prices
  end
end

def places
  mark
  Cart.allocate.сумма
  Cart.allocate.a_method_whose_name_is_too_long_to_be_inside_its_object
  classes
  [1].sort_by { mark }
  { 1 => 2 }.each_pair { 'a'.gsub(/a/) { mark } }
  Thread.new { mark }.join
  Fiber.new { mark }.resume
  RubyVM::InstructionSequence.compile('mark', "/#{'long' * 50}.rb").eval
end

def classes
  Cart.matches
  Shop::Prices.total
  Shop::Order.allocate.total
  cart = Cart.allocate
  def cart.own = mark
  cart.own
end

# Each round frees its code, and the next tends to get the same memory.
def reuse
  60.times do |i|
    source = "class Cart; def m#{i % 10} = [1].sort_by { mark }; end"
    eval(source, TOPLEVEL_BINDING, "f#{i % 7}.rb", i % 9 + 1)
    Cart.allocate.send("m#{i % 10}")
    Cart.remove_method("m#{i % 10}")
    eval('mark', TOPLEVEL_BINDING, "e#{i % 7}.rb", i % 9 + 1)
    GC.start
  end
end

# Methods of C call each other here, so the program's own method is far down.
def builtins
  enum = ['/dev/null/mark'].each_entry
  20.times { enum = enum.each_entry }
  enum.each(&Dir.method(:mkdir))
rescue SystemCallError
  nil
end

def extension
  require 'stringio'
  warn 'ready'
  $stdin.gets
  StringIO.new('a').each_char { mark }
end

def deep(calls) = calls > 1 ? deep(calls - 1) : mark

def depths
  deep(1000)
  deep(3000)
end

def now = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)

def heavy(stop)
  while now < stop
    i = 0
    i += 1 while i < 20_000
  end
end

def arrange(stop, data = (1..5000).to_a.shuffle)
  data.sort while now < stop
end

def split
  times = Array.new(16) do
    start = now
    heavy(start + 0.075)
    middle = now
    arrange(middle + 0.025)
    [middle - start, now - middle]
  end
  puts times.transpose.map(&:sum).join(' ')
end

if ARGV[1] == 'wait'
  warn 'ready'
  $stdin.gets
end
send(ARGV[0])
