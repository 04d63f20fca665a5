module Slipway
  # The output of commands. A fork sends its new entries to its parent, for the next fork.
  module CommandCache
    SECONDS = 300
    MOST = 100
    @known = {}
    @news = {}

    class << self
      def [](key)
        learnt_at, value = @known[key]
        value if learnt_at && Time.now.to_i - learnt_at < SECONDS
      end

      def []=(key, value)
        @news[key] = [Time.now.to_i, value]
      end

      def news = JSON.generate(@news) << "\n"

      def merge(line)
        @known = @known.merge(JSON.parse(line)).to_a.last(MOST).to_h
      end

      def clear = [@known, @news].each(&:clear)
    end
  end
end
