# frozen_string_literal: true

module Toolrack
  # Hands one request's messages to the thread that made it, so that callbacks and Ctrl-C happen there.
  class Inbox
    CLOSED = "The client is closed."
    LONGEST_SLEEP = 86_400

    def self.now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

    def initialize
      @items = []
      @lock = Mutex.new
      @arrived = ConditionVariable.new
    end

    # Takes a message, or an error to raise.
    def <<(item)
      @lock.synchronize do
        @items << item
        @arrived.signal
      end
      self
    end

    # Yields each notification and gives the response, or nil if the time runs out.
    def answer(timeout)
      deadline = Inbox.now + timeout
      while (item = take(deadline))
        raise item if item.is_a?(Exception)
        return item unless item.key?("method")

        yield item
      end
    end

    private

    def take(deadline)
      @lock.synchronize do
        while (left = deadline - Inbox.now).positive?
          return @items.shift unless @items.empty?

          @arrived.wait(@lock, [left, LONGEST_SLEEP].min)
        end
      end
    end
  end
end
