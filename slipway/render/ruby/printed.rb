module Slipway
  # Not a StandardError, so that a template's own `rescue` lets it pass.
  class OutputLimit < Exception; end

  # What a template prints. It goes to a real file, so that commands can write there too.
  module Printed
    module Limited
      def write(*) = super.tap { raise OutputLimit if size > OUTPUT_BYTES }

      def size = stat.size
    end

    class << self
      def capture
        path = "/tmp/slipway-output-#{Random.urandom(12).unpack1('H*')}"
        @file = File.new(path, File::RDWR | File::CREAT | File::EXCL | File::APPEND, 0o600)
        File.unlink(path)
        [STDOUT, STDERR].each do |stream|
          stream.reopen(@file).sync = true
          stream.extend(Limited)
        end
        $VERBOSE = false # nil would silence `warn`
      end

      def overflowed? = @file.size > OUTPUT_BYTES

      def take
        return "" if @file.size.zero?

        Slipway.text(@file.pread(OUTPUT_BYTES, 0))[0, OUTPUT_BYTES].tap { @file.truncate(0) }
      end
    end
  end
end
