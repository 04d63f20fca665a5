# As much of Rails as templates and site initializers call.
module Rails
  # Takes any call, for what only shapes OOD's own pages: menus, favourite paths, middleware.
  class Ignored
    def initialize(*, **); end
    def method_missing(*) = self
    def respond_to_missing?(*) = false
    def self.method_missing(*) = new
  end

  class Application
    # The blocks that run once every initializer is loaded.
    def deferred = @deferred ||= []
    def after_initialize(&block) = deferred << block
    alias to_prepare after_initialize

    def config = self
    alias reloader config

    def configure(&block) = instance_eval(&block)
    def x = @x ||= ActiveSupport::OrderedOptions.new { |all, name| all[name] = ActiveSupport::OrderedOptions.new }

    def method_missing(name, *arguments)
      return Ignored.new unless name.end_with?("=")

      define_singleton_method(name.to_s.chop) { arguments.first }
    end
  end

  class << self
    attr_writer :logger

    def logger = @logger || ActiveSupport::Logger.new($stdout)
    def cache = @cache ||= ActiveSupport::Cache::MemoryStore.new
    def env = "production".inquiry
    def root = Pathname.new("/var/www/ood/apps/sys/dashboard")
    def application = @application ||= Application.new
    def configuration = application
  end
end

%i[OodFilesApp FavoritePath NavConfig].each { |name| Object.const_set(name, Class.new(Rails::Ignored)) }
$LOADED_FEATURES.concat(%w[rails ood_core ood_support ood_appkit current_user].map { |name| "#{name}.rb" })
