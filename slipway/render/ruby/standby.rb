module Slipway
  # A fork that is made in advance, serves one request and exits, so that no state is left.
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
      # Merge the fork's cache before the last answer, after which the portal may ask again.
      (request["templates"].size - 1).times { yield next_line }
      last = next_line
      CommandCache.merge(next_line)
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
      answers.write(CommandCache.news)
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
