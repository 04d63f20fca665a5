module Slipway
  class NeedsSiteAccess < StandardError; end

  # The site's files and commands that a template asked for in vain, because of the sandbox.
  module Missed
    MOST = 10
    NETWORK_ERRORS = /\A(SocketError|Socket::|Errno::(ENETUNREACH|ECONNREFUSED|EADDRNOTAVAIL))/

    class << self
      attr_reader :all

      def reset(folder)
        @folder = folder
        @all = []
      end

      def note(kind, subject)
        return unless CONFINED && @all && @all.size < MOST

        subject = Slipway.text(subject)
        return if @all.any? { |missed| missed[:subject] == subject }

        @all << { kind: kind, subject: subject, **place(caller_locations) }
      end

      def site_path?(path) = path.start_with?("/") && !@folder&.file_at(path) && !path.start_with?("/tmp/")

      # The innermost line of the app's own files.
      def place(locations)
        location = locations&.find { |each| @folder.file_at(each.path) }
        location ? { file: @folder.file_at(location.path), line: location.lineno } : {}
      end

      def cause_of(error)
        return unless CONFINED

        path = Slipway.text(error.message).split(" - ", 2)[1].to_s
        case error
        when Errno::EROFS then { kind: "command", subject: "writing to #{path}" }
        when Errno::ENOENT, Errno::EACCES
          return @all.pop if @all.last&.fetch(:kind) == "command" && !error.message.include?(" @ ")

          { kind: "path", subject: path } if !@folder.file_at(path) && path.start_with?("/")
        when RuntimeError then nil
        else error.class.name&.match?(NETWORK_ERRORS) ? { kind: "command", subject: "the network" } : nil
        end
      end
    end
  end
end
