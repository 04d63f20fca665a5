module Slipway
  # What a template may do besides making its output. One that can leave state behind is run in a
  # fork. This keeps results right; it is the sandbox that keeps the portal safe.
  class Effects
    include Tree

    LASTING_NODES = %i[
      CDECL OP_CDECL CLASS MODULE SCLASS DEFS GASGN CVASGN ALIAS VALIAS UNDEF POSTEXE ONCE
    ].freeze
    HARMLESS_METHODS = %i[
      ! != !~ == === =~ <=> Array Float Integer Rational String as_json blank? block_given? catch dup
      eql? equal? fail format freeze frozen? hash in? inspect instance_of? is_a? itself kind_of?
      lambda loop nil? p pp presence presence_in present? print printf proc puts raise rand
      respond_to? sleep sprintf tap then throw to_enum to_json to_param to_query to_s to_yaml try
      html_safe? warn yield_self deep_dup enum_for
    ].freeze
    READING_METHODS = %i[
      read readlines exist? exists? file? directory? readable? executable? symlink? glob children
      entries realpath mtime load_file foreach binread __dir__ each_child each_line size? zero?
    ].freeze
    WRITING_METHODS = %i[
      write binwrite mkdir mkpath rmdir rmtree unlink rename chmod chown make_link make_symlink open
      cache constantize safe_constantize class_eval
    ].freeze
    PATH_METHODS = %i[join basename dirname extname expand_path split].freeze
    # With the methods that may be called on them, where that is not all.
    CONSTANTS = {
      ENV: %i[[] fetch key? has_key? include? to_h keys values_at],
      File: PATH_METHODS + READING_METHODS, Dir: READING_METHODS + %i[home []],
      IO: READING_METHODS,
      Time: %i[now at new parse current], Date: %i[today new parse current],
      JSON: %i[parse generate dump pretty_generate], YAML: %i[safe_load load load_file dump],
      Process: %i[uid gid euid egid groups], Rails: %i[logger env root], ERB: [],
      Open3: %i[capture2 capture2e capture3]
    }.merge(
      %i[
        ArgumentError Array Base64 CGI Configuration CurrentUser Digest Errno Etc Float Hash Integer
        Math NameError NoMethodError Numeric OodAppkit OodCore OodSupport Pathname Range Regexp
        RuntimeError SecureRandom Set Shellwords StandardError String Symbol URI User
      ].to_h { |name| [name, nil] }
    ).freeze

    def self.lasting_methods
      @lasting_methods ||=
        (Object.instance_methods + Object.private_instance_methods - HARMLESS_METHODS - [:__dir__]).to_set
    end

    def initialize(tree)
      @lasting = @reads_files = @deletes = @runs_commands = false
      visit(tree, nil) if tree
    end

    # `delete` removes a file as readily as a key.
    def lasting? = @lasting || (@deletes && reads_files?)

    def reads_files? = @lasting || @reads_files || @runs_commands

    # These change nothing in Ruby, but may leave files and processes behind.
    def runs_commands? = @runs_commands

    private

    def visit(node, parent)
      return visit(items(node.children[2]).last, nil) if output?(node)
      return if known_library?(node)

      @lasting ||= lasting_node?(node, parent)
      @reads_files ||= node.type == :CONST && %i[File Dir IO Pathname YAML].include?(node.children.first)
      @reads_files ||= %i[CALL QCALL].include?(node.type) && READING_METHODS.include?(node.children[1])
      @runs_commands ||= %i[XSTR DXSTR].include?(node.type) || node.children.first == :Open3
      @deletes ||= node.children.include?(:delete)
      subnodes(node).each { |child| visit(child, node) }
    end

    def lasting_node?(node, parent)
      first, second = node.children
      case node.type
      when *LASTING_NODES then true
      when :GVAR then !%i[$~ $stdout $stderr].include?(first) || parent&.children&.at(1) != :puts
      when :VCALL, :FCALL then Effects.lasting_methods.include?(first)
      when :CALL, :QCALL then lasting_call?(second) || changes_class?(node)
      when :ATTRASGN then second != :[]= || first.type == :CONST
      when :OP_ASGN1 then first.type == :CONST
      when :OP_ASGN2 then true
      when :LIT, :SYM then %i[BLOCK_PASS LIST].include?(parent&.type) && lasting_call?(first)
      when :CONST, :COLON3 then !harmless_constant?(first, parent)
      end
    end

    def lasting_call?(name)
      WRITING_METHODS.include?(name) ||
        (Effects.lasting_methods.include?(name) && Object.method_defined?(name))
    end

    def changes_class?(node)
      receiver, name = node.children
      %i[CONST COLON2].include?(receiver.type) && name != :name && Module.method_defined?(name, false)
    end

    def harmless_constant?(name, parent)
      return false unless CONSTANTS.key?(name)
      return parent&.type == :COLON2 && parent.children.last == :Util if name == :ERB

      allowed = CONSTANTS[name]
      allowed.nil? || (parent&.type == :CALL && allowed.include?(parent.children[1]))
    end

    def known_library?(node)
      return false unless node.type == :FCALL && node.children.first == :require

      Libraries.usual?(literal(items(node.children[1]).first))
    end
  end
end
