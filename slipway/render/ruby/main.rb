# The Ruby worker's main loop. Of the files here, tree.rb is loaded first and the rest in any order.
module Slipway
  MEMORY_BYTES, OUTPUT_BYTES = ARGV.shift(2).map(&:to_i)
  # Process 1 of its own namespace, which only the sandbox makes it.
  CONFINED = Process.pid == 1
  PROCESSES = 256

  class << self
    def serve
      requests, answers, complaints = STDIN.dup, STDOUT.dup, STDERR.dup
      answers.sync = true
      return unless start(answers)

      app = nil
      while (line = requests.gets)
        request = JSON.parse(line)
        app ||= App.new(request.fetch("setup"), [requests, answers, complaints])
        app.answer(request) { |answer| answers.write(answer) }
      end
    rescue StandardError, NoMemoryError => error
      complaints.puts "#{error.backtrace&.first}: #{error.message}"
    ensure
      app&.close
    end

    def encode(serial, answer) = JSON.generate({ serial: serial, **answer }) << "\n"

    def text(value) = value.to_s.dup.force_encoding(Encoding::UTF_8).scrub

    private

    def start(answers)
      Libraries.load
      STDIN.reopen(File::NULL)
      Printed.capture
      limit_resources
      answers.write(encode(0, {}))
    rescue LoadError => error
      message = "ActiveSupport is not installed (#{error.message})"
      answers.write(%({"serial":0,"failure":{"kind":"no-library","message":#{message.dump}}}\n))
      false
    end

    def limit_resources
      # Some Ruby versions reserve hundreds of megabytes that they never touch.
      reserved = File.read("/proc/self/status")[/^VmData:\s*(\d+)/, 1].to_i * 1024
      Process.setrlimit(:DATA, reserved + MEMORY_BYTES)
      Process.setrlimit(:CORE, 0)
      Process.setrlimit(:NPROC, [PROCESSES, Process.getrlimit(:NPROC).last].min) if CONFINED
    end
  end
end
