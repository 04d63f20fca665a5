module Slipway
  # The branches that depend on nothing but the form's fields, so that trying values can judge them.
  class Branches
    include Tree

    JOINING = %i[AND OR BEGIN LIST DOT2 DOT3].freeze
    CONSTANTS = (Tree::LITERALS + %i[REGX TRUE FALSE]).freeze
    COMPARING = %i[== != < > <= >= === eql? in? between? cover? include?].freeze
    CONVERTING = %i[to_i to_f to_s strip !].freeze
    AGAINST_ZERO = %i[zero? positive? negative?].freeze
    MATCHING = %i[=~ !~ match? match start_with? end_with? downcase upcase].freeze

    attr_reader :all

    # `variables` holds the value of each that is set once. The block names the field of a node.
    def initialize(template, variables, &field)
      @texts = template.texts
      @code = template.code.lines
      @variables = variables
      @field = field
      @all = []
      visit(template.tree, [])
    end

    private

    def visit(node, known)
      return unless node.is_a?(Tree::Node)

      case node.type
      when :IF, :UNLESS then condition(node, node, known)
      when :CASE, :CASE2 then choice(node, node.children[1], with(known, node.children[0]))
      when :ITER, :FOR, :WHILE, :UNTIL, :DEFN, :RESBODY, :AND, :OR, :CASE3 then nil
      else subnodes(node).each { |child| visit(child, known) }
      end
    end

    def condition(statement, node, outer)
      test, taken, other = node.children
      known = with(outer, test)
      branch("if", statement, test.first_lineno, taken, known)
      return condition(statement, other, known) if elsif?(other)

      branch(statement.equal?(node) ? "else" : "fallback", statement, test.first_lineno, other, known)
    end

    def choice(statement, clause, outer)
      return branch("fallback", statement, statement.first_lineno, clause, outer) unless clause&.type == :WHEN

      test, taken, others = clause.children
      known = with(outer, test)
      branch("if", statement, test.first_lineno, taken, known)
      choice(statement, others, known)
    end

    def elsif?(node) = node&.type == :IF && @code[node.first_lineno - 1].byteslice(node.first_column, 5) == "elsif"

    def branch(kind, statement, line, body, known)
      return unless body && known

      lines = (lines_of(body) - [line, statement.first_lineno]).minmax
      fields = known.grep(String).uniq
      if lines.first && fields.any?
        @all << { kind: kind, statement: statement.first_lineno, line: line, first: lines.first, last: lines.last,
                  fields: fields, numbers: known.grep(Numeric).uniq, matches_text: known.include?(:matching) }
      end
      visit(body, known)
    end

    def lines_of(node)
      return subnodes(node).flat_map { |child| lines_of(child) } if node.type == :BLOCK
      return [node.first_lineno, node.last_lineno] unless output?(node)

      text = @texts[literal(items(node.children[2])[1])] || "value"
      text.each_line.with_index(node.first_lineno).filter_map { |line, number| number if line.match?(/\S/) }
    end

    def with(known, test) = known && (test ? catch(:unknown) { known + parts(test, []) } : known)

    # The names of its fields, its numbers, and :matching. Anything else could depend on the world.
    def parts(node, entered)
      name = @field.call(node)
      return [name] if name
      return numbers(literal(node)) if CONSTANTS.include?(node.type)
      return subnodes(node).flat_map { |child| parts(child, entered) } if JOINING.include?(node.type)
      return [:matching, *subnodes(node).flat_map { |child| parts(child, entered) }] if node.type == :MATCH3
      return variable(node.children.first, entered) if Tree::VARIABLES.include?(node.type)

      Tree::CALLS.include?(node.type) ? call(node, entered) : throw(:unknown)
    end

    def variable(name, entered)
      value = @variables[name]
      throw :unknown if value.nil? || entered.include?(name) || value.type == :LIST

      parts(value, [*entered, name])
    end

    def call(node, entered)
      sides = subnodes(node).map { |child| parts(child, entered) }
      throw :unknown if sides.count { |side| side.any?(String) } > 1

      case node.children[1]
      when *MATCHING then [:matching, *sides.flatten]
      when :include? then sides.first.any?(String) ? [:matching, *sides.flatten] : sides.flatten
      when *COMPARING, *CONVERTING then sides.flatten
      when *AGAINST_ZERO then [0, *sides.flatten]
      else throw :unknown
      end
    end

    def numbers(value)
      value = value[/\A\d+\z/]&.to_i if value.is_a?(String)
      found = value.is_a?(Range) ? [value.begin, value.end] : [value]
      found.select { |each| (each.is_a?(Integer) || each.is_a?(Float)) && each.abs < 2**53 }
    end
  end
end
