module Slipway
  # Where the text of each field and variable can go, on any branch. Only the uses that are listed
  # here are followed. Any other may put the text anywhere.
  class Flows
    include Tree

    ANY_FIELD = "*".freeze
    # Their result holds nothing of the text.
    TESTS = %i[
      == != ! < > <= >= eql? nil? blank? present? empty? any? none? is_a? in? include? exclude?
      start_with? end_with? starts_with? ends_with? match? casecmp? to_i to_f size length count
    ].freeze
    PRINTING = %i[puts warn raise fail].freeze
    # They leave escaped text escaped.
    KEEPING = %i[to_s to_str presence value freeze dup compact flatten].freeze
    CHANGING = %i[
      strip lstrip rstrip chomp squish downcase upcase capitalize split lines first last uniq sort
      compact_blank delete []
    ].freeze
    # They can add quotes to the text.
    REPLACING = %i[inspect dump tr gsub sub].freeze
    ESCAPING = { shellescape: "shell", shelljoin: "shell", to_json: "json" }.freeze
    LOOPS = %i[each each_with_index each_line].freeze
    # They reach fields or variables without naming them, whatever they are called on.
    REFLECTING = %i[
      binding eval instance_eval instance_exec instance_variable_get instance_values context
      local_variable_get __send__ __value user_context user_defined_context_file last_match
    ].freeze
    # The same, when they are called on the template itself.
    OF_SELF = %i[load require_relative].freeze
    # Text beside an escaped value that changes neither its quoting nor the command that reads it.
    HARMLESS = %r{\A(?!.*\b(eval|ssh|su|trap|\w*sh)\b)[\w =.,:/@+-]*\z}

    attr_reader :all, :outputs

    def initialize(template, role)
      @role = role
      @all = []
      @outputs = template.texts.map { |text| { text: text && Slipway.text(text), blocks: [] } }
      visit(template.tree, [])
      @all.uniq!
    end

    private

    def visit(node, ancestors)
      note_output(node, ancestors) if output?(node)
      @all << { source: ANY_FIELD, unless_field: plain_name(node, ancestors) } if reflects?(node, ancestors.last)
      sources(node).each { |source| follow(source, [], node, ancestors.dup) }
      ancestors.push(node)
      subnodes(node).each { |child| visit(child, ancestors) }
      ancestors.pop
    end

    def note_output(node, ancestors)
      steps = [*ancestors, node].each_cons(2).drop(1)
      blocks = steps.filter_map { |outer, inner| inner.node_id unless outer.type == :BLOCK }
      @outputs[number_of(node)][:blocks] = blocks
    end

    def number_of(output) = literal(items(output.children[2])[1])

    # A bare name may be a variable of an earlier file.
    def sources(node)
      name = node.children.first
      field = node.type == :FCALL && @role == "submit" && node.children[1].nil? ? name : field_of(node, @role)
      is_variable = [*Tree::VARIABLES, :VCALL].include?(node.type)
      [field&.to_s&.downcase, ("$#{name}" if is_variable)].compact
    end

    def reflects?(node, parent)
      first, second = node.children
      return !names_one_field?(parent, node) if context?(node)
      return !(@role == "submit" && names_one_field?(parent, node)) if node.type == :SELF
      return first == :@table if node.type == :IVAR
      # A regular expression leaves parts of any text that it has matched in $1 and its like.
      return true if %i[NTH_REF BACK_REF].include?(node.type) || (node.type == :GVAR && first == :$~)
      return REFLECTING.include?(second) if Tree::CALLS.include?(node.type)
      return false unless %i[VCALL FCALL].include?(node.type)
      return !Libraries.usual?(literal(items(second).first)) if first == :require
      return !field_of(node, @role) if first == :[]

      REFLECTING.include?(first) || OF_SELF.include?(first) || reads_the_receiver?(first)
    end

    # A field hides a method of the same name, such as `partition`, that is given nothing.
    def plain_name(node, ancestors)
      *, outer, parent = ancestors
      call = context?(node) ? parent : node
      return if call.type != (@role == "submit" ? :VCALL : :CALL) || call.children[2] || outer&.type == :ITER

      name = field_of(call, @role)
      name unless Receivers::Values::NEVER_HIDDEN.include?(name)
    end

    def names_one_field?(call, receiver)
      return false unless Tree::CALLS.include?(call.type) && same?(call.children.first, receiver)
      return true if call.children[1] == :respond_to?

      name = field_of(call, @role)
      name && !(@role == "submit" ? Receivers::Values : Receivers::Context).method_defined?(name)
    end

    # A method that a site's initializer defines runs with the template as its `self` too.
    def reads_the_receiver?(name)
      kind = @role == "submit" ? Receivers::Values : Receivers::TemplateScope
      return name != :session && name != :respond_to? if kind.method_defined?(name)

      Object.private_method_defined?(name) && Object.instance_method(name).owner != Kernel
    end

    # Climbs from a value to whatever takes it. `steps` says what was done to it on the way.
    def follow(source, steps, node, ancestors)
      while (parent = ancestors.pop)
        if parent.type == :LIST && argument_of?(ancestors.last, parent)
          parent = ancestors.pop
          return reach_output(source, steps, parent, ancestors) if output?(parent)

          step = as_argument(parent)
        else
          step = through(parent, node, ancestors) do |name|
            @all << { source: source, steps: steps, variable: "$#{name}" }
          end
        end
        return if step == :gone
        return @all << { source: source } unless step

        steps += [step] unless step == :kept
        node = parent
      end
    end

    def argument_of?(call, list)
      [*Tree::CALLS, :FCALL].include?(call.type) && same?(call.children.last, list)
    end

    # What a method or a block of some other kind prints can be captured, and used elsewhere.
    def reach_output(source, steps, output, ancestors)
      is_in_place = ancestors.each_cons(2).all? do |outer, inner|
        inner.type != :SCOPE || outer.type == :FOR || (outer.type == :ITER && loop?(outer.children.first))
      end
      @all << (is_in_place ? { source: source, steps: steps, output: number_of(output) } : { source: source })
    end

    def loop?(call) = Tree::CALLS.include?(call.type) && LOOPS.include?(call.children[1])

    def as_argument(call)
      return (:gone if PRINTING.include?(call.children.first)) if call.type == :FCALL

      receiver, name = call.children
      return "shell" if shellwords?(receiver) && %i[escape shellescape join shelljoin].include?(name)
      return "changed" if shellwords?(receiver) && %i[split shellsplit].include?(name)
      return beside([receiver]) if name == :+

      :gone if TESTS.include?(name)
    end

    def shellwords?(node) = %i[CONST COLON3].include?(node.type) && node.children.first == :Shellwords

    # Gives :gone where the text goes no further, and nil where its way is not known.
    def through(parent, node, ancestors, &assign)
      is_first = same?(parent.children.first, node)
      case parent.type
      when :BLOCK then same?(parent.children.last, node) ? :kept : :gone
      when :IF, :UNLESS, :CASE, :WHEN then is_first ? :gone : :kept
      when :WHILE, :UNTIL, :DEFINED then :gone
      when :BEGIN, :AND, :OR, :EVSTR, :LIST, :CASE2, :OP_ASGN_OR, :OP_ASGN_AND then :kept
      when :DSTR then beside([parent])
      when *Tree::ASSIGNMENTS then assign.call(parent.children.first) && :kept
      when *Tree::CALLS then as_receiver(parent, ancestors.last) if is_first
      when :ITER then in_block(parent, &assign) if is_first
      when :SCOPE then :gone if ancestors.empty? || (ancestors.last.type == :ITER && loop?(ancestors.last.children.first))
      end
    end

    def as_receiver(call, outer)
      _, name, arguments = call.children
      return ("changed" if loop?(call)) if outer.type == :ITER && same?(outer.children.first, call)
      return with_symbol(name, arguments) if arguments&.type == :BLOCK_PASS
      return :gone if TESTS.include?(name)
      return :kept if KEEPING.include?(name)
      return beside(items(arguments)) if %i[+ join].include?(name)
      return "mixed" if REPLACING.include?(name)

      ESCAPING.fetch(name) { "changed" if CHANGING.include?(name) }
    end

    def with_symbol(name, pass)
      method = literal(pass.children[1])
      return :kept if %i[reject select].include?(name) && TESTS.include?(method)
      return unless name == :map

      ESCAPING.fetch(method) { "changed" if [*KEEPING, *CHANGING].include?(method) }
    end

    def in_block(iteration, &assign)
      iteration.children.last.children.first.each(&assign)
      :kept
    end

    # The text is joined to other text, which must be known for the place of the whole to count.
    def beside(nodes)
      texts = nodes.flat_map { |node| literal_texts(node) }
      return if texts.any? { |text| text.include?("--wrap") || text.include?("--export") }
      return "joined" if texts.all? { |text| HARMLESS.match?(text.scrub) }

      "mixed" if texts.none? { |text| text.include?("\n") }
    end

    def literal_texts(node)
      texts = []
      each_node(node) { |each| texts << each.children.first if %i[STR DSTR].include?(each.type) }
      texts.compact
    end
  end
end
