module Slipway
  # A fork, made ahead of need, that serves one request and takes its state with it.
  class Standby
    def initialize(portal, &work)
      @portal = portal
      @work = work
    end

    def prepare
      return if @pid

      requests, @requests = IO.pipe
      @answers, answers = IO.pipe
      @pid = fork { serve(requests, answers) }
      [requests, answers].each(&:close)
    end

    # Yields a line for each template. The portal checks them, as it does ours.
    def run(request)
      prepare
      @requests.write(Marshal.dump(request))
      # The last answer waits for the fork's news: once the portal has it, it may ask again.
      (request["templates"].size - 1).times { yield next_line }
      last = next_line
      Memory.merge(next_line)
      yield last
    end

    # Ends the fork and what it started. In the sandbox, that is all that any template started.
    def dismiss
      return unless @pid || CONFINED

      # There, -1 is every process but this one, and none of the machine's.
      (CONFINED ? [-1] : [-@pid, @pid]).each { |target| kill(target) }
      Process.waitall
      [@requests, @answers].each(&:close) if @pid
      @pid = nil
    end

    private

    def serve(requests, answers)
      [*@portal, @requests, @answers].each(&:close)
      Process.setpgid(0, 0)
      own = Process.pid
      @work.call(Marshal.load(requests)) { |line| Process.pid == own ? answers.write(line) : exit! }
      answers.write(Memory.news)
    ensure
      exit!
    end

    # The portal says nothing while it waits, so its pipe turns readable only when it gives up.
    def next_line
      ready, = IO.select([@answers, @portal.first])
      line = @answers.gets(OUTPUT_BYTES * 64) if ready.include?(@answers)
      line&.end_with?("\n") ? line : exit
    end

    def kill(target)
      Process.kill(:KILL, target)
    rescue Errno::ESRCH, Errno::EPERM
      nil
    end
  end
end
