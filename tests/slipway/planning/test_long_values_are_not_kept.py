import gc
import tracemalloc

FORM = """
form: [kind, cores]
attributes:
  kind: {widget: select, options: [[a, a, data-max-cores: 2]]}
  cores: {widget: number_field}
"""
FILES = {"form.yml": FORM, "submit.yml.j2": "batch_connect:\n  header: {{ kind }}\n"}


def test_no_cache_grows_with_what_a_user_types(engine):
    def type_long_values(numbers):
        for number in numbers:
            assert "kkk" in engine.plan(FILES, {"kind": f"{number}{'k' * 50_000}"}).script

    type_long_values(range(3))
    tracemalloc.start()
    type_long_values(range(3, 23))
    gc.collect()
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()

    assert kept < 10 * 50_000
