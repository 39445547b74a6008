# frozen_string_literal: true

module Toolrack
  # A server as a child process. Its process group ends on +close+ or at exit, and is never restarted.
  class Stdio
    # +command+ is the program and its arguments, and no shell reads it. +env+ is added to this process's variables.
    def initialize(command, env: {}, cwd: ".")
      unless command.is_a?(Array) && command.any?
        raise ArgumentError, "command must be an Array, such as %w[toolrack serve]."
      end

      @launch = [command.map(&:to_s), env.transform_keys(&:to_s), cwd]
      @lock = Mutex.new
      @server = nil
      @closed = false
    end

    def exchange(request, timeout:, &notify)
      server = @lock.synchronize do
        raise ConnectionFailedError, Inbox::CLOSED if @closed

        @server ||= ServerProcess.new(*@launch)
      end
      server.exchange(request, timeout, &notify)
    end

    def close
      @lock.synchronize { @closed = true }
      @server&.close
    end

    # Leaves out the variables, which may be secret.
    def inspect = "#<#{self.class} #{@launch.dig(0, 0)}>"
  end
end
