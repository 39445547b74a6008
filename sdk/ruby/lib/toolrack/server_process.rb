# frozen_string_literal: true

require "open3"

module Toolrack
  # A running stdio server. Each pipe has a thread, so that no caller blocks on one and a full one stalls nobody.
  class ServerProcess
    GRACE = 1
    LOG_BYTES = 2000

    def initialize(command, env, cwd)
      input, output, errors, @process = start(command, env, cwd)
      @owner = Process.pid
      @lock = Mutex.new
      @inboxes = {}
      @outbox = Queue.new
      @stopping = Queue.new
      @log = "".b
      @ending = nil
      @pumps = [watch { write(input) }, watch { read(output) }, watch { @process.join }, Thread.new { read_log(errors) }]
      @supervisor = Thread.new { supervise }
      at_exit { close }
    end

    def exchange(request, timeout, &notify)
      id = request["id"]
      line = Protocol.encode(request)
      inbox = inbox_for(id)
      begin
        @outbox << line
        response = inbox.answer(timeout, &notify)
      ensure
        cancel(id) unless response
        @lock.synchronize { @inboxes.delete(id) }
      end
    end

    def close
      return unless Process.pid == @owner

      @lock.synchronize do
        @ending ||= Inbox::CLOSED
        @inboxes.each do |id, inbox|
          cancel(id)
          inbox << CancelledError.new(Inbox::CLOSED)
        end
      end
      @stopping.close
      @supervisor.join
    end

    private

    # A group of its own: Ctrl-C cancels a call and spares the server, and the whole group can be ended.
    def start((program, *args), env, cwd)
      group = Gem.win_platform? ? :new_pgroup : :pgroup
      Open3.popen3(env, [program, program], *args, chdir: cwd, group => true)
    rescue SystemCallError => e
      raise ConnectionFailedError, "The server \"#{program}\" could not be started: #{e.message}"
    end

    def inbox_for(id)
      unless Process.pid == @owner
        raise ConnectionFailedError, "This server belongs to the process before the fork. Make a new client."
      end

      @lock.synchronize { @ending ? raise(ConnectionFailedError, @ending) : @inboxes[id] = Inbox.new }
    end

    def cancel(id)
      @outbox << Protocol.encode({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } })
    end

    # A thread whose end is the server's end.
    def watch
      Thread.new do
        yield
      rescue SystemCallError, IOError
        nil
      ensure
        @stopping.close
      end
    end

    def write(pipe)
      pipe.binmode
      while (line = @outbox.pop)
        pipe.write(line, "\n")
      end
    ensure
      pipe.close
    end

    def read(pipe)
      pipe.binmode.each_line do |line|
        # A banner with no newline may stand before a message.
        message = Protocol.decode(line[(line.index('{"') || 0)..])
        next note(line) unless message

        id = message.key?("method") ? Protocol.dig(message, "params", "progressToken") : message["id"]
        @lock.synchronize { @inboxes[id] }&.<<(message)
      end
    ensure
      pipe.close
    end

    def read_log(pipe)
      note(pipe.readpartial(65_536)) until pipe.eof?
    ensure
      pipe.close
    end

    def note(bytes) = @lock.synchronize { @log = (@log + bytes.b).then { |log| log[-LOG_BYTES..] || log } }

    # Closes standard input, then sends SIGTERM, then SIGKILL, with a moment's grace after each.
    def supervise
      @stopping.pop
      @outbox << nil
      %w[TERM KILL].each do |name|
        @process.join(GRACE)
        signal(name)
      end
      status = @process.value
      @pumps.each { |pump| pump.join(GRACE) }
      @lock.synchronize do
        @ending = ending_of(status)
        @inboxes.each_value { |inbox| inbox << ConnectionFailedError.new(@ending) }
      end
    end

    def ending_of(status)
      how = status.signaled? ? "It was ended by signal #{status.termsig}." : "It exited with code #{status.exitstatus}."
      log = Protocol.utf8(@log).strip
      "The server is not running. #{how}#{"\nThe end of its stderr:\n#{log}" unless log.empty?}"
    end

    def signal(name)
      Process.kill(name, Gem.win_platform? ? @process.pid : -@process.pid)
    rescue SystemCallError
      nil # The group is already empty.
    end
  end
end
