module Slipway
  # The user and the site, as the portal described them.
  class Site
    class << self
      attr_accessor :current
    end

    attr_reader :failure

    def initialize(setup)
      @setup = setup
      Site.current = self
      ENV.update(setup["environment"])
    end

    def prepare; end

    def customised? = false
  end

  module Memory
    def self.clear; end
    def self.merge(_line); end
    def self.news = "\n"
  end
end

module Configuration; end

module Rails
  def self.logger = Logger.new($stdout, formatter: ->(_, _, _, message) { "#{message}\n" })
end
