import json
import subprocess
from random import Random

import pytest

from slipway.render.yaml.scalars import as_text, as_whole_number, typed

RUBY = """
scanner = Psych::ScalarScanner.new(Psych::ClassLoader::Restricted.new([], []))
puts JSON.parse($stdin.read).map { |text| value = scanner.tokenize(text) rescue value = text
                                          [value.to_s, text.to_i] }.to_json
"""


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("01:30:00", 5400),
        ("1:30", 5400),
        ("1,000", 1000),
        ("010", 8),
        ("08", "08"),
        ("No", False),
        ("=", "="),
        ("3.10", 3.1),
        ("2030-01-31", "2030-01-31"),
        ("~", None),
    ],
)
def test_unquoted_text_gets_the_type_that_ood_gives_it(written, value):
    assert typed(written) == value
    assert type(typed(written)) is type(value)


def test_ruby_agrees_on_random_text():
    random = Random(0)
    parts = [*"0011259:.,_-+", "x", "b", "no", "ON", "null", "00", "30"]
    texts = ["".join(random.choices(parts, k=random.randint(1, 5))) for _ in range(5000)]
    ruby = ["ruby", "-ryaml", "-rjson", "-e", RUBY]
    answers = json.loads(subprocess.check_output(ruby, input=json.dumps(texts), text=True))

    assert [[as_text(typed(text)), as_whole_number(text)] for text in texts] == answers
