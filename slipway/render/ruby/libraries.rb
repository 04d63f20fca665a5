module Slipway
  # What OOD's dashboard has loaded by the time it renders, so that templates never require it.
  module Libraries
    AT_START = %w[json erb set etc pathname shellwords active_support active_support/core_ext].freeze
    ON_USE = {
      Base64: "base64", CGI: "cgi", CSV: "csv", Digest: "digest", FileUtils: "fileutils",
      IPAddr: "ipaddr", Logger: "logger", Open3: "open3", OpenSSL: "openssl",
      OpenStruct: "ostruct", SecureRandom: "securerandom", Singleton: "singleton",
      Socket: "socket", StringIO: "stringio", Tempfile: "tempfile", Timeout: "timeout",
      URI: "uri", YAML: "yaml"
    }.freeze
    IMPLIED = %w[date time ood_core ood_support].freeze

    def self.usual?(library) = [*AT_START, *ON_USE.values, *IMPLIED].include?(library)

    def self.load
      GC.disable
      require "logger" # ActiveSupport before 7.1 counts on it without saying so
      AT_START.each { |library| require library }
      ON_USE.each { |name, library| Object.autoload(name, library) unless Object.const_defined?(name) }
      Time.define_singleton_method(:zone_default) { @zone_default ||= find_zone!("UTC") }
    ensure
      GC.enable
    end
  end
end
