# Scripts ask for their own app's folder, to run programs that are kept in it.
module BatchConnect
  class App
    def self.from_token(_token) = new

    def root
      folder = Slipway::Site.current.app_root or raise Slipway::Unsupported, "BatchConnect::App#root"
      # The path is real already, and the sandbox cannot see it.
      Pathname.new(folder).tap { |path| path.define_singleton_method(:realpath) { |*| self } }
    end

    def method_missing(name, *) = raise(Slipway::Unsupported, "BatchConnect::App##{name}")
    def respond_to_missing?(*) = false
  end
end
