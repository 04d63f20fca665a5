module Slipway
  # Which lines did not run. It listens to the line events that Coverage counts; Coverage itself
  # sees only loaded files, and would cost a fork for each set of values.
  class LineCoverage
    def initialize(template, role)
      @template = template
      @role = role
      @seen = []
    end

    def during(program, &block)
      TracePoint.new(:line) { |event| @seen << event.lineno unless @seen.last == event.lineno }
                .enable(target: program, &block)
    end

    def lines_not_run
      outputs = @template.feeds(@role).outputs
      lines = outputs.to_h { |number, (line, _)| [number, lines_of(@template.texts[number], line)] }
      ran = @seen + lines.values_at(*Trail.ran.keys).compact.flatten
      ((code_lines(@template.iseq) | lines.values.flatten) - ran).sort
    rescue SyntaxError
      []
    end

    private

    def lines_of(text, first)
      return [first] unless text

      text.each_line.with_index(first).filter_map { |line, number| number if line.match?(/\S/) }
    end

    def code_lines(iseq)
      lines = iseq.trace_points.filter_map { |line, event| line if event == :line }
      iseq.each_child { |child| lines |= code_lines(child) }
      lines
    end
  end
end
