module Slipway
  # Notes where each numbered output of the running template lands, and which fields are read.
  module Trail
    class << self
      attr_reader :fields_read, :ran

      def reset
        @marks = {}.compare_by_identity
        @fields_read = {}
        @ran = {}
      end

      def __append(buffer, number, text)
        start = buffer.bytesize
        buffer << text
        raise OutputLimit if buffer.bytesize > OUTPUT_BYTES

        @ran[number] = true
        (@marks[buffer] ||= []) << [start, buffer.bytesize, number]
        buffer
      end

      def read(name) = @fields_read[name.to_s] = true

      # [start, line, kind, fields] for each stretch of the output.
      def pieces(buffer, template, role, values)
        sites = template.feeds(role).outputs
        pieces = []
        reached = 0
        @marks.fetch(buffer, []).each do |start, finish, number|
          # The template may have cut or rewritten its own output.
          next if start < reached || finish > buffer.bytesize

          line, names = sites[number] || [1, []]
          pieces << [reached, line, "markup", []] if start > reached
          kind = template.texts[number] ? "text" : "value"
          pieces << [start, line, kind, names.select { |name| values.key?(name) }]
          reached = finish
        end
        pieces << [reached, pieces.dig(-1, 1) || 1, "markup", []] if reached < buffer.bytesize
        buffer.ascii_only? ? pieces : in_characters(pieces, buffer)
      end

      private

      def in_characters(pieces, buffer)
        bytes = characters = 0
        length = Slipway.text(buffer).length
        pieces.each do |piece|
          characters += Slipway.text(buffer.byteslice(bytes...piece[0])).length
          bytes, piece[0] = piece[0], [characters, length].min
        end
      end
    end
  end
end
