module Slipway
  # `session` under template/, and `self` on a card.
  class Session
    STATES = %w[queued held suspended starting running completed].freeze
    FILES = {
      before_file: "before.sh", script_file: "script.sh", after_file: "after.sh",
      clean_file: "clean.sh", connect_file: "connection.yml", output_file: "output.log",
      user_defined_context_file: "user_defined_context.json",
      job_script_content_file: "job_script_content.sh",
      job_script_options_file: "job_script_options.json"
    }.freeze

    def initialize(attributes, connection, values)
      @attributes = attributes
      @connection = connection
      @values = values
    end

    %w[id token title cluster_id job_id script_type].each do |name|
      define_method(name) { @attributes[name] }
    end
    FILES.each { |name, file| define_method(name) { staged_root.join(file) } }
    STATES.each { |state| define_method("#{state}?") { status == state } }

    def staged_root = Pathname.new(@attributes["staged_root"].to_s)
    def cluster = OodAppkit.clusters[cluster_id]
    def connect = Receivers::Values.holding(@connection)
    def user_context = @values.each_key { |name| Trail.read(name) }.dup
    def active? = !completed?
    def info = OpenStruct.new(id: job_id, status: status, **@attributes.fetch("info", {}).symbolize_keys)
    def inspect = "#<Session #{id}>"

    # Seconds since the epoch.
    def created_at
      time = @attributes["created_at"]
      time.is_a?(String) ? Time.parse(time).to_i : time&.to_i
    end

    # OOD knows one state for every way that a job can end.
    def status
      state = @attributes["state"].to_s
      (%w[failed cancelled].include?(state) ? "completed" : state).inquiry
    end

    def method_missing(name, *)
      respond_to_missing?(name, false) ? @connection.fetch(name.to_s) { @attributes[name.to_s] } : super
    end

    def respond_to_missing?(name, _private) = @connection.key?(name.to_s) || @attributes.key?(name.to_s)
  end
end
