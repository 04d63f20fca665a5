module Slipway
  # The commands that templates run. In the sandbox, those that need the site are reported. With
  # site access, what they printed is reused, so that typing does not call the scheduler.
  module Commands
    OF_THE_SITE = /\b(sinfo|squeue|scontrol|sacct|sacctmgr|sshare|qstat|pbsnodes|qconf|qhost|bqueues|
                      bhosts|condor_\w+|module|getent|groups|whoami|ssh)(?![\w=.-])/x

    module InKernel
      private

      def `(command)
        known = Account.answer(command) if CONFINED
        known ? super("echo #{known.shellescape}") : Commands.run(:`, [command]) { [super, $?] }.first
      end

      ruby2_keywords def system(*arguments)
        super.tap { |succeeded| Commands.judge(arguments, succeeded) }
      end
    end

    module InOpen3
      %i[capture2 capture2e capture3].each do |name|
        define_method(name) { |*arguments| Commands.run(name, arguments) { super(*arguments) } }
        ruby2_keywords name
      end

      # These talk to a running command, which cannot be replayed.
      %i[popen2 popen2e popen3].each do |name|
        define_method(name) do |*arguments, &block|
          Commands.judge(arguments, true)
          super(*arguments, &block)
        end
        ruby2_keywords name
      end
    end

    module InIO
      ruby2_keywords def popen(*arguments, &block)
        return super if arguments.drop(1).grep(String).any?(/\A[-w]|\+/)

        printed, = Commands.run(:popen, arguments) { [super(*arguments, &:read), $?] }
        block ? block.call(StringIO.new(printed)) : StringIO.new(printed)
      end
    end

    class << self
      def watch
        require "open3"
        Object.prepend(InKernel)
        Kernel.singleton_class.prepend(InKernel.dup.tap { |copy| copy.send(:public, :`, :system) })
        Open3.singleton_class.prepend(InOpen3)
        IO.singleton_class.prepend(InIO)
      end

      # The block gives what the command printed, then its status.
      def run(way, arguments, &command)
        return recall([way, arguments, Dir.pwd, ENV.to_h].inspect, &command) if Site.current.site_access?

        command.call.tap { |*, status| judge(arguments, status.success?) }
      rescue Errno::ENOENT
        judge(arguments, false)
        raise
      end

      def judge(arguments, succeeded)
        words = arguments.flatten.grep_v(Hash).join(" ")
        input = arguments.grep(Hash).filter_map { |options| options[:stdin_data] }.join
        of_the_site = Slipway.text("#{words} #{input}")[OF_THE_SITE]
        Missed.note("command", of_the_site || words.strip.truncate(80)) if of_the_site || !succeeded
      end

      private

      def recall(call)
        key = Digest::SHA256.hexdigest(call)
        return replay(*CommandCache[key]) if CommandCache[key]

        *printed, ending = yield
        CommandCache[key] = [printed.map { |text| [text].pack("m0") }, ending.exitstatus || 1]
        [*printed, ending]
      end

      def replay(printed, code)
        [*printed.map { |text| text.unpack1("m").force_encoding(Encoding::UTF_8) }, status(code)]
      end

      # Only a process that has ended can set `$?`.
      def status(code) = Process.wait2(Process.spawn("/bin/sh", "-c", "exit #{code}")).last
    end
  end
end
